"""Where the channels of a file go in a surround layout."""

import math
from collections.abc import Sequence

from ...schema.layouts import Layout

_HALF_POWER = math.sqrt(0.5)
_PLACES = {
    "FL TFL BFL WL": "L",
    "FR TFR BFR WR": "R",
    "FC TFC BFC": "C",
    "FLC": "L C",
    "FRC": "R C",
    "LFE LFE2": "LFE",
    "SL SDL SSL TSL TTL": "Lss",
    "SR SDR SSR TSR TTR": "Rss",
    "TC": "Lss Rss",
    "BL TBL": "Lrs",
    "BR TBR": "Rrs",
    "BC TBC": "Lrs Rrs",
}
"""The channels of 7.1, by FFmpeg's names. A speaker that stands between two is shared by them."""
_IN_SEVEN_ONE = {name: places.split() for names, places in _PLACES.items() for name in names.split()}
_IN_FIVE_ONE = {"Lss": "Ls", "Lrs": "Ls", "Rss": "Rs", "Rrs": "Rs"}
_AS_SIDES = {"BL": "SL", "BR": "SR"}


def are_placeable(speakers: Sequence[str]) -> bool:
    return bool(speakers) and all(name in _IN_SEVEN_ONE for name in speakers)


def gains_in(layout: Layout, speakers: Sequence[str]) -> tuple[tuple[float, ...], ...]:
    """For each of a file's channels, its gain to each of the layout's."""
    if "SL" not in speakers:  # A mask may call the one pair of surrounds the back or the side.
        speakers = [_AS_SIDES.get(name, name) for name in speakers]
    rows = []
    for name in speakers:
        places = [place if place in layout.channels else _IN_FIVE_ONE[place] for place in _IN_SEVEN_ONE[name]]
        gain = 1.0 if len(places) == 1 else _HALF_POWER
        rows.append(tuple(gain * (channel in places) for channel in layout.channels))
    return tuple(rows)


def keeps_apart(layout: Layout, speakers: Sequence[str]) -> bool:
    """Whether each of a file's channels has one of the layout's to itself."""
    rows = gains_in(layout, speakers)
    return len(set(rows)) == len(rows) and all(max(row) == 1 for row in rows)

"""Resolve's edit index, which lists a clip's marker once for each track, under the clip's name."""

import re
from dataclasses import replace

from .spots import Spot, Time

_UNNAMED = re.compile(r"Marker \d+", re.IGNORECASE)


def clip_markers(spots: list[Spot], on_tracks: set[str]) -> list[Spot]:
    """One spot for each marker. `on_tracks` has the `where` of the rows that name a track."""
    clips: dict[tuple[Time, str], list[Spot]] = {}
    for spot in spots:
        clips.setdefault((spot.time, spot.name if spot.where in on_tracks else spot.where), []).append(spot)
    markers = []
    for copies in clips.values():
        first = copies[0]
        texts = list(dict.fromkeys(spot.note for spot in copies if spot.note))
        if first.where in on_tracks and texts:
            texts = [text for text in texts if not _UNNAMED.fullmatch(text)] or texts[:1]
            first = replace(first, name=texts[0], note=". ".join(texts[1:]))
        markers.append(first)
    return markers

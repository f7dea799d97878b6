"""Whether a cue can be made for a span, by the rules of the render."""

from contextlib import suppress
from typing import NamedTuple

from ...schema.cue_sheet import Cue
from ...schema.errors import Faults, HitpointError
from ...sounds.styles import styles
from ...sounds.words.directions import kind_of
from ...store import takes
from ...timeline.clock import exact
from ...timeline.spans import Span
from ...timeline.strokes import stroke_times
from ..cue_shapes import check_work, shape_of
from ..fitting import Room, span_fit
from ..new_sound import NewSound
from ..parts import Parts
from .timed import TimedSheet

_ROUNDING_S = 1e-5


class Limit(NamedTuple):
    reason: str
    is_refused: bool
    """A render would refuse the sheet."""


def past_its_limit(timed: TimedSheet, index: int, span: Span) -> Limit | None:
    faults = Faults()
    short = None
    if timed.sourced[index].cue.repeat:
        _check_pattern(timed, index, span, faults)
    else:
        for kind, room in _rooms(timed, index, span):
            lead_s = span_fit(kind, [room], faults).lead_s
            if lead_s and room.before_s is not None and room.cue.sync == "hit" and lead_s > room.before_s + _ROUNDING_S:
                short = f"A {kind} needs {lead_s:g} s before its cue, and has {float(room.before_s):.3g} s."
    try:
        faults.raise_any()
    except HitpointError as error:
        return Limit(error.faults[0].message, is_refused=True)
    return Limit(short, is_refused=False) if short else None


def _check_pattern(timed: TimedSheet, index: int, span: Span, faults: Faults) -> None:
    item = timed.sourced[index]
    times = stroke_times(item.cue, span, timed.positions, "", faults)
    if times and item.owner is not None:
        with suppress(HitpointError):  # A conform does not need the sound, so its drive may be unplugged.
            parts = Parts(timed.sourced, timed.spans, timed.sheet.defaults, Faults(), stored=False).of(index)
            check_work(parts, shape_of(item.cue, parts, span, times, timed.clock.sample_rate), "", faults)


def _rooms(timed: TimedSheet, index: int, span: Span) -> list[tuple[str, Room]]:
    """Of the cue's own sound and of its layers, but for files."""
    item = timed.sourced[index]
    if item.owner is None or span.at is None:
        return []
    at = span.at + exact(item.cue.offset_ms) / 1000
    before_s = None if span.start is None else at - span.start
    room = Room(before_s, None if span.stop is None else span.stop - at, item.cue, "")
    rooms = [(_kind(timed.sourced[item.owner].cue, item.variations), room)]
    for layer in item.layers:
        rooms.append((_kind(layer.cue, layer.variations), room.later_by(exact(layer.offset_ms) / 1000, layer.cue)))
    return [(kind, room) for kind, room in rooms if kind]


def _kind(owner: Cue, described: tuple[NewSound, ...]) -> str | None:
    if described:
        sound = described[0].sound
        return kind_of(sound) if sound.style is None or sound.style in styles() else None
    with suppress(HitpointError):  # The take may be on another home.
        return takes.get(owner.take_id).kind if owner.take_id else None
    return None

"""Whether a cue's kinds of sound can be made for a span, by the render's rules, with no file opened."""

from collections.abc import Sequence
from contextlib import suppress

from ..schema.cue_sheet import Cue
from ..schema.errors import Faults, HitpointError
from ..schema.landing import is_suck_in, lies_before_cue
from ..sounds.styles import styles
from ..sounds.words.directions import kind_of
from ..store import takes
from ..timeline.clock import exact
from ..timeline.spans import Span
from .cue_sounds import SourcedCue
from .fitting import Room, span_fit
from .new_sound import NewSound

_ROUNDING_S = 1e-5
_LASTING = ("drone", "braam", "downer")


def check_span(sourced: Sequence[SourcedCue], index: int, span: Span, faults: Faults) -> str | None:
    """A span that is too long is a fault. Of one that is too short, which only cuts the sound, it returns a word."""
    short = None
    for kind, room in _rooms(sourced, index, span):
        lead_s = span_fit(kind, [room], faults).lead_s
        if lead_s and room.before_s is not None and room.cue.sync == "hit" and lead_s > room.before_s + _ROUNDING_S:
            short = f"A {kind} needs {lead_s:g} s before its cue, and has {float(room.before_s):.3g} s."
    return short


def is_bed(sourced: Sequence[SourcedCue], index: int) -> bool:
    """Whether a cue plays from its place up to its `ends`, and is not just a moment that may be cut short."""
    item = sourced[index]
    if item.owner is None or item.cue.ends is None:
        return False
    if item.cue.repeat:
        return True
    sounds = [(layer.cue, layer.cue, layer.variations) for layer in item.layers]
    sounds += [] if item.only_layers else [(item.cue, sourced[item.owner].cue, item.variations)]
    return not is_suck_in(item.cue) and any(
        not lies_before_cue(cue) and (_lands_by_start(cue) or _kind(owner, described) in _LASTING)
        for cue, owner, described in sounds
    )


def _lands_by_start(cue: Cue) -> bool:
    return cue.sync == "start" if cue.sync_at_s is None else cue.sync_at_s == 0 and not cue.edit


def _rooms(sourced: Sequence[SourcedCue], index: int, span: Span) -> list[tuple[str, Room]]:
    """Of the cue's own sound and of its layers, but for files. A pattern's strokes are not fitted."""
    item = sourced[index]
    if item.owner is None or item.cue.repeat or span.at is None or span.start is span.stop is None:
        return []
    at = span.at + exact(item.cue.offset_ms) / 1000
    before_s = None if span.start is None else at - span.start
    room = Room(before_s, None if span.stop is None else span.stop - at, item.cue, f"/cues/{index}")
    rooms = [(_kind(sourced[item.owner].cue, item.variations), room)]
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

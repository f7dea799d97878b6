"""Whether a cue's kinds of sound can be made for a span, by the render's rules, with no file opened."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..schema.cue_sheet import Cue
from ..schema.errors import Faults, HitpointError
from ..schema.landing import is_suck_in, lies_before_cue
from ..sounds.lengths import lengths_of
from ..sounds.styles import can_be_read
from ..sounds.words.directions import kind_of
from ..store import takes
from ..timeline.clock import exact, to_samples
from ..timeline.spans import Span
from .cue_sounds import SourcedCue
from .fitting import Room, span_fit
from .new_sound import NewSound

_ROUNDING_S = 1e-5
_LASTING = ("drone", "braam", "downer")


class _Sound(NamedTuple):
    """A cue's own, or one of its layers."""

    cue: Cue
    owner: Cue
    described: tuple[NewSound, ...]
    offset_ms: float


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
    return not is_suck_in(item.cue) and any(
        not lies_before_cue(cue) and (_lands_by_start(cue) or _kind(owner, described) in _LASTING)
        for cue, owner, described, _ in _sounds(sourced, index)
    )


def check_end(sourced: Sequence[SourcedCue], index: int, span: Span, sample_rate: int, faults: Faults) -> None:
    """Only a sound that leads up to its cue may end there."""
    item = sourced[index]
    if item.owner is None or span.at is None or span.stop is None or is_suck_in(item.cue):
        return
    if to_samples(span.stop, sample_rate) != to_samples(span.at, sample_rate):
        return
    may_swell_in = any(sourced[link].cue.starts for link in item.chain)
    if all(_has_no_lead(sound, may_swell_in=may_swell_in) for sound in _sounds(sourced, index)):
        message = "It starts on its cue and ends there too, so nothing would sound."
        faults.add(f"/cues/{index}/ends", message, "End it after the cue.")


def _sounds(sourced: Sequence[SourcedCue], index: int) -> list[_Sound]:
    item = sourced[index]
    late_ms = item.cue.offset_ms
    own = _Sound(item.cue, sourced[item.owner or 0].cue, item.variations, late_ms)
    layers = [_Sound(layer.cue, layer.cue, layer.variations, late_ms + layer.offset_ms) for layer in item.layers]
    return layers if item.only_layers else [own, *layers]


def _has_no_lead(sound: _Sound, *, may_swell_in: bool) -> bool:
    """False where only its audio could tell."""
    cue, owner, described, offset_ms = sound
    if offset_ms < 0 or lies_before_cue(cue):
        return False
    if _lands_by_start(cue):
        return True
    if cue.sync_at_s is not None or (may_swell_in and _kind(owner, described) == "drone"):
        return False
    if described:
        return not lengths_of(described[0].sound, described[0].fit).lead_s
    with suppress(HitpointError):  # The take may be on another home.
        return owner.take_id is not None and not takes.get(owner.take_id).hit_sample
    return False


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
        return kind_of(sound) if can_be_read(sound.style) else None
    with suppress(HitpointError):  # The take may be on another home.
        return takes.get(owner.take_id).kind if owner.take_id else None
    return None

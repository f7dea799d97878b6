"""What a mixer can change of a cue: as it was delivered, as the sheet has it now, and as the session plays it."""

from dataclasses import dataclass
from math import log10

from ...dsp.fades import DECLICK_S
from ...dsp.trims import Trim
from ...schema.base import Json
from ...sounds.clip_edits import Trims, trims_of
from ...timeline.sessions.played import Extra
from .pieces import Piece
from .sent import Sent

_FADE_ON_FADE = Extra("fade_shape", "An edit lies on a fade that the clip already had. Only the later one is kept.")


@dataclass(frozen=True)
class State:
    target: int
    """Samples since midnight."""
    gain_db: float
    head: Trim
    tail: Trim
    enabled: bool = True


def delivered_state(sent: Sent) -> State:
    return State(sent.hit, sent.cue.gain_db, *trims_of(sent.cue.clip_edit, sent.delivery.track.sample_rate))


def played_state(piece: Piece) -> tuple[State, list[Extra]]:
    """The session's edits, on top of those that were in the clip."""
    cue = piece.sent.cue
    was = delivered_state(piece.sent)
    head, tail = _in_the_clip(piece, was)
    clip_start = -piece.sent.clip.hit_offset_samples
    sound_start = max(clip_start, (cue.starts_sample or 0) - cue.hit_sample)
    sound_stop = min(clip_start + piece.sent.clip.duration_samples, (cue.ends_sample or 0) - cue.hit_sample)
    head, head_is_exact = _over(piece.head, head, sound_start)
    mirrored, tail_is_exact = _over(_mirrored(piece.tail), _mirrored(tail), -sound_stop)
    change_db = round(20 * log10(piece.gain), 4) if piece.gain else 0
    gain_db = round(was.gain_db + change_db, 6) if change_db else was.gain_db
    state = State(was.target + piece.shift, gain_db, head, _mirrored(mirrored), not piece.muted)
    return state, [] if head_is_exact and tail_is_exact else [_FADE_ON_FADE]


def clip_keys(trims: Trims, sample_rate: int) -> Json:
    keys: Json = {}
    for end, trim in zip(("in", "out"), trims, strict=True):
        keys |= {} if trim.at is None else {f"{end}_s": round(trim.at / sample_rate, 7)}
        keys |= {f"fade_{end}_s": round(trim.fade / sample_rate, 7)} if trim.fade else {}
        keys |= {f"curve_{end}": trim.curve} if trim.fade and trim.curve != "linear" else {}
    return keys


def _in_the_clip(piece: Piece, was: State) -> Trims:
    """A clip that the track's edge cut stays as short when it is moved away from there."""
    cue = piece.sent.cue
    track = piece.sent.delivery.track
    declick = round(DECLICK_S * track.sample_rate)
    after = track.duration_samples - cue.hit_sample
    head, tail = was.head, was.tail
    if cue.lead_truncated_s and piece.shift > 0:
        before = cue.hit_sample - max(0, cue.starts_sample or 0)
        head = Trim(-before, min(declick, before), "s")
    if cue.tail_truncated_s and piece.shift < 0:
        tail = Trim(after, max(0, min(declick, after - 1)), "s")
    return head, tail


def _over(new: Trim, old: Trim, sound_start: int) -> tuple[Trim, bool]:
    """One head that does what both do, and whether it does so exactly."""
    assert new.at is not None
    start = sound_start if old.at is None else max(sound_start, old.at)
    if new.at + new.fade <= start:
        return old, True
    old_fade_ends = (sound_start if old.at is None else old.at) + old.fade
    return new, new.at >= old_fade_ends or (not old.fade and start == sound_start and old.at is None)


def _mirrored(trim: Trim) -> Trim:
    return Trim(None if trim.at is None else -trim.at, trim.fade, trim.curve)

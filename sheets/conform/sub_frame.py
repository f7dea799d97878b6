"""Moves a cue by the part of a frame that only a guide track can tell."""

from dataclasses import replace
from fractions import Fraction

from ...schema.base import Json
from ...schema.cue_sheet import Cue, CueDefaults
from ...timeline.clock import Clock, exact, to_samples
from .moves import Move

_MOST_OFFSET_MS = 1000


def to_the_sample(cue: Cue, frame: int, move: Move, clock: Clock) -> Move:
    """The move in whole samples. A position in seconds or samples may come to lie in the next frame."""
    rate = clock.sample_rate
    late = to_samples(move.landing.late_s, rate)
    sample = cue.at_samples if cue.at_seconds is None else to_samples(exact(cue.at_seconds), rate)
    if not late or sample is None:
        return replace(move, landing=replace(move.landing, late_s=Fraction(late, rate)))
    carry = clock.start_frame + clock.frame_at(sample + late) - frame
    landing = replace(move.landing, frame=move.landing.frame + carry, late_s=Fraction(late, rate) - carry / clock.fps)
    was = move.keys["was"]
    return replace(move, landing=landing, keys=move.keys | {"was": was and was | {"left_at": landing.frame}})


def later_by(cue: Json, late_s: Fraction, defaults: CueDefaults, clock: Clock) -> Json:
    """The key to set. A position in frames cannot hold part of one, so its offset does."""
    if cue.get("at_samples") is not None:
        return {"at_samples": max(0, int(cue["at_samples"]) + to_samples(late_s, clock.sample_rate))}
    if cue.get("at_seconds") is not None:
        return {"at_seconds": max(0.0, round(float(cue["at_seconds"]) + float(late_s), 9))}
    offset_ms = float(cue.get("offset_ms") or (0 if "offset_ms" in cue else defaults.offset_ms)) + 1000 * float(late_s)
    return {"offset_ms": round(min(max(offset_ms, -_MOST_OFFSET_MS), _MOST_OFFSET_MS), 4)}

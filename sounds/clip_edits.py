"""A cue's `clip`: its finished sound, trimmed and faded."""

from dataclasses import astuple, dataclass, field
from typing import Any

from ..dsp.trims import Trim, trimmed_clip
from ..schema.clip_edit import ClipEdit
from ..schema.delivery import OnsetCheck
from ..timeline.clock import exact, to_samples
from .placeable import Sound, cached_sound

Trims = tuple[Trim, Trim]
"""A clip's head and its tail."""
WHOLE: Trims = (Trim(), Trim())


@dataclass(frozen=True)
class ClipOrder:
    sound: Sound
    trims: Trims
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        return [self.sound.digest, self.sound.sync_sample, self.sound.sync_by, *map(astuple, self.trims)]


def trims_of(edit: ClipEdit | None, sample_rate: int) -> Trims:
    def trim(at_s: float | None, fade_s: float, curve: Any) -> Trim:
        at = None if at_s is None else to_samples(exact(at_s), sample_rate)
        fade = to_samples(exact(fade_s), sample_rate)
        return Trim(at, fade, curve) if fade else Trim(at)

    if edit is None:
        return WHOLE
    return trim(edit.in_s, edit.fade_in_s, edit.curve_in), trim(edit.out_s, edit.fade_out_s, edit.curve_out)


def render_clip(order: ClipOrder) -> Sound:
    audio, sync = trimmed_clip(order.sound.load(), order.sound.sync_sample, *order.trims)
    return cached_sound(audio, sync, order.sound.sync_by)


def clipped_onset(check: OnsetCheck, trims: Trims, sound: Sound, *, swells: bool) -> OnsetCheck:
    """`check` was made before the trims, and `sound` after. A sound that swells up to its cue may stop there."""
    if check.status != "ok" or trims == WHOLE:
        return check
    head, tail = trims
    start = -sound.sync_sample if head.at is None else head.at
    stop = sound.frames - sound.sync_sample if tail.at is None else tail.at
    last = 0 if swells and check.point != "start" else 1
    if start > 0 or stop < last:
        what = "cuts off"
    elif start + head.fade > 0 or stop - tail.fade < last:
        what = "fades over"
    else:
        return check
    reason = f"The cue's `clip` {what} its {check.point or 'HIT'}."
    return check.model_copy(update={"status": "review", "measured_offset_ms": None, "reason": reason})

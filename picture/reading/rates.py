"""Chooses the standard rate at which a picture's frames are counted."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from ...store.formats.container import unusable
from ...timeline.timecode import RATES, FrameRate

_STANDARD = [rate for rate in RATES.values() if not rate.dropped]
_SAME_RATE = 2e-4
"""23.98 and 23.976 are one rate, and 24 is another."""
_DRIFTING_CLOCK = 2e-3
"""A telephone's 30.02 fps is meant to be 30."""
_USUAL_STEP = 0.25
_STEADY_SHARE = 0.9
_MOST_JITTER_FRAMES = 0.25


def choose_rate(path: Path, stamps: Sequence[int], tick_s: Fraction, declared: Fraction | None) -> FrameRate:
    """`stamps` are two or more, distinct and in order. A steady rate that is not a standard one is refused."""
    steps = np.diff(stamps)
    if declared:
        rate = _nearest(float(declared))
        shortest = round(int(steps.min()) * tick_s * rate.fps)
        if abs(declared / rate.fps - 1) < _SAME_RATE and shortest == 1 and _on_grid(stamps, tick_s, rate):
            return rate
    median = np.sort(steps)[len(steps) // 2]
    usual = steps[np.abs(steps - median) <= _USUAL_STEP * median]
    fps = 1 / (usual.mean() * float(tick_s))
    rate = _nearest(fps)
    rounding = 1 if median > 1 / _USUAL_STEP else 0
    is_steady = np.mean(np.abs(steps - median) <= rounding) >= _STEADY_SHARE
    if is_steady and abs(fps / rate.fps - 1) > _DRIFTING_CLOCK + rounding / usual.sum():
        named = float(declared) if declared and abs(declared / fps - 1) < 0.02 else fps
        hint = f"Export it at the sequence's own rate, one of {', '.join(rate.name for rate in _STANDARD)}."
        raise unusable(path, f"runs at {round(named, 3):g} fps, which is not a timecode rate", hint)
    return rate


def varies(stamps: Sequence[int], tick_s: Fraction, rate: FrameRate) -> bool:
    """Whether counting at `rate` repeats a picture or leaves one out."""
    return bool(np.any(np.diff(np.floor(_in_frames(stamps, tick_s, rate) + 0.5)) != 1))


def varying_note(path: Path, rate: FrameRate) -> str:
    return (
        f"{path.name} has a variable frame rate, or dropped frames. "
        f"It was read at {rate.name} fps, by the time of each frame."
    )


def _nearest(fps: float) -> FrameRate:
    return min(_STANDARD, key=lambda rate: abs(rate.fps - fps))


def _on_grid(stamps: Sequence[int], tick_s: Fraction, rate: FrameRate) -> bool:
    frames = _in_frames(stamps, tick_s, rate)
    allowed = min(float(tick_s * rate.fps), _MOST_JITTER_FRAMES) + 1e-6
    return bool(np.abs(frames - frames.round()).max() <= allowed)


def _in_frames(stamps: Sequence[int], tick_s: Fraction, rate: FrameRate) -> np.ndarray:
    return (np.asarray(stamps) - stamps[0]) * float(tick_s * rate.fps)

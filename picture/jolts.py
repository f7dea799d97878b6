"""Finds what happens suddenly inside a shot: flashes, and motion that starts or stops."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, maximum_filter1d

from .change import Curve, chunks, halved
from .edit_points import Edit
from .fingerprint import Fingerprint
from .transitions import Frames, fresh_frames

Flags = NDArray[np.bool_]

_AFTER = 2
_BEFORE = 4
_LEAST_FLASH_LEVELS = 1
_HALF_SCORE_FLASH_LEVELS = 4
_BRIEF_LEVELS = 40
_LONGEST_FLASH = 5
_LEAST_MOTION = 0.08
_HALF_SCORE_MOTION = 0.35
_STILL_MOTION = 4
_MOTION_RATIO = 1.6


@dataclass(frozen=True)
class Jolt:
    frame: int
    kind: str
    """`flash`, `sudden_motion` or `sudden_stop`."""
    size: float
    """For a flash, the new light in percent of a white frame. For motion, how many times faster or slower."""
    score: float
    """From 0 to 1."""


def find_jolts(fingerprint: Fingerprint, edit: Edit) -> list[Jolt]:
    light, motion = _light_and_motion(fingerprint, edit)
    is_edited = np.zeros(len(light), bool)
    is_edited[[0, *edit.cuts]] = True
    for point in edit.points:
        first = max(0, point.frame - 1) if point.frames else point.frame  # A fade starts before it can be seen.
        is_edited[first : point.frame + point.frames + 1] = True
    flashes = _flashes(light, is_edited & ~_is_brief(edit.changes.level))
    is_lit = np.zeros(len(light), bool)
    for flash in flashes:
        is_lit[flash.frame : flash.frame + _BEFORE] = True
    return flashes + _changes_of_pace(motion, is_edited | is_lit, fresh_frames(edit.changes))


def _light_and_motion(fingerprint: Fingerprint, edit: Edit) -> tuple[Curve, Curve]:
    """In levels: the light that was nowhere near in the frame before, and all that changed since."""
    light, motion = np.zeros((2, len(fingerprint.luma)), np.float32)
    for span in chunks(len(light), overlap=1):
        small = halved(fingerprint.luma[span], edit.area)
        before, after = small[..., :-1], small[..., 1:]
        gained = (after - maximum_filter(before, (3, 3, 1))).clip(0).mean((0, 1))
        lost = (before - maximum_filter(after, (3, 3, 1))).clip(0).mean((0, 1))
        light[span][1:] = (gained - lost).clip(0)  # What only moves far is lost in one place, and gained in another.
        motion[span][1:] = np.abs(after - before).mean((0, 1))
    return light, motion


def _is_brief(level: Curve) -> Flags:
    """Much lighter than the frame before, and not for long: a flash, even on a cut or in the black."""
    jump = np.diff(level, prepend=level[:1])
    soon = sliding_window_view(np.pad(level, (0, _LONGEST_FLASH), "edge"), _LONGEST_FLASH + 1).min(1)
    return (jump > _BRIEF_LEVELS) & (soon < level - jump / 2)


def _flashes(light: Curve, is_edited: Flags) -> list[Jolt]:
    light = np.where(is_edited, 0, light)
    usual = np.median(sliding_window_view(np.pad(light, (_BEFORE, 0)), _BEFORE)[:-1], 1)
    excess = light - 2 * usual
    flashes = []
    for peak in np.flatnonzero((excess >= _LEAST_FLASH_LEVELS) & (excess == maximum_filter1d(excess, 3))).tolist():
        first = peak - 1 if excess[peak - 1] > excess[peak] / 3 else peak
        levels = float(excess[first : peak + 1].sum())
        flashes.append(Jolt(first, "flash", levels / 2.55, levels / (levels + _HALF_SCORE_FLASH_LEVELS)))
    return flashes


def _changes_of_pace(motion: Curve, is_barred: Flags, fresh: Frames) -> list[Jolt]:
    width = _BEFORE + _AFTER
    if len(fresh) < width:
        return []
    windows = sliding_window_view(motion[fresh], width)
    is_clear = ~sliding_window_view(is_barred[fresh], width).any(1)
    starts = windows[:, :_BEFORE].max(1), windows[:, _BEFORE:].mean(1)
    stops = windows[:, _AFTER:].max(1), windows[:, :_AFTER].min(1)
    jolts = []
    for kind, (slow, fast), lag in (("sudden_motion", starts, _BEFORE), ("sudden_stop", stops, _AFTER - 1)):
        step = is_clear * (fast > _MOTION_RATIO * slow) * (fast - slow) / (fast + slow + 2 * _STILL_MOTION)
        for at in np.flatnonzero((step >= _LEAST_MOTION) & (step == maximum_filter1d(step, width))):
            times = float(fast[at] / max(slow[at], 0.1))
            jolts.append(Jolt(int(fresh[at + lag]), kind, times, float(step[at] / (step[at] + _HALF_SCORE_MOTION))))
    return jolts

"""Decides, for each moment of a sound, how much of it goes to the centre, the surrounds and the LFE."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..audio import Audio
from .curves import power, smoothed, step_frames

# Milliseconds from an attack. The sound is wholly in front between the middle two, and opens out to the others.
_STRIKE_MS = (-80, -20, 60, 300)
_ATTACK_MS = (-40, -20, 55, 100)
"""The same for the Debris, which flies out sooner."""
_HELD_AROUND = 0.6
"""How far a sound that has not begun to die away is spread."""
_TAIL_DB = 20
"""A sound that has fallen this far is all tail."""
_CENTRE_IN_TAIL = 0.25
_LEVEL_MS = 100
_GATE_MS = 12
_SILENT = 1e-6
"""Power, against the highest that is within a filter's reach."""
_REACH_MS = 25


@dataclass(frozen=True)
class Steering:
    """Curves from 0 to 1."""

    centre: np.ndarray
    around: np.ndarray
    debris_around: np.ndarray
    lfe: np.ndarray
    sounding: np.ndarray
    """0 where the sound is silent, so that no filter rings ahead of it or after it."""

    def for_a_pan(self, across: np.ndarray) -> "Steering":
        """The panner feeds the centre itself. The LFE keeps its level, although a sound at one side has less middle."""
        middle = np.cos(np.pi / 4 * across)
        return replace(self, centre=np.zeros(1), lfe=self.lfe / middle)


def steer(audio: Audio, sample_rate: int, attacks: Sequence[int]) -> Steering:
    """`attacks` are frames. All of the sound's bass counts as its Sub."""
    levels = power(audio, sample_rate)
    marks = [frame // step_frames(sample_rate) for frame in attacks]
    strike = _near(marks, _STRIKE_MS, len(levels))
    level = smoothed(levels, _LEVEL_MS) + 1e-30
    fallen = np.minimum(10 * np.log10(np.maximum.accumulate(level) / level) / _TAIL_DB, 1)
    around = (1 - strike) * (_HELD_AROUND + (1 - _HELD_AROUND) * smoothed(fallen, _LEVEL_MS))
    sounding = _sounding(levels)
    return Steering(
        centre=_CENTRE_IN_TAIL + (1 - _CENTRE_IN_TAIL) * strike,
        around=around * sounding**2,
        debris_around=(1 - _near(marks, _ATTACK_MS, len(levels))) * sounding**2,
        lfe=np.ones(len(levels)),
        sounding=sounding,
    )


def _near(marks: Sequence[int], corners_ms: tuple[int, int, int, int], steps: int) -> np.ndarray:
    offsets = np.arange(corners_ms[0], corners_ms[-1])
    window = np.sin(np.pi / 2 * np.interp(offsets, corners_ms, (0, 1, 1, 0))) ** 2
    near = np.zeros(steps)
    for mark in marks:
        inside = (mark + offsets >= 0) & (mark + offsets < steps)
        np.maximum.at(near, mark + offsets[inside], window[inside])
    return near


def _sounding(levels: np.ndarray) -> np.ndarray:
    is_heard = levels > _SILENT * ndimage.maximum_filter1d(levels, 2 * _REACH_MS + 1)
    inside = ndimage.minimum_filter1d(is_heard.astype(float), _GATE_MS + 3, mode="constant")
    return smoothed(inside, _GATE_MS)

"""Decides, for each moment of a sound, how much of it goes to the centre, the surrounds and the LFE."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ...schema.sound import Layer
from ...schema.sound_kinds import CONTROL_GROUP
from ..audio import Audio
from ..filters import high_pass, low_pass
from .curves import power, smoothed, step_frames

LFE_HZ = 120
AROUND_FROM_HZ = 200
# Milliseconds from an attack. The sound is wholly in front between the middle two, and opens out to the others.
_STRIKE_MS = (-80, -20, 60, 300)
_ATTACK_MS = (-40, -20, 40, 90)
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
_SUBS = {layer for layer, group in CONTROL_GROUP.items() if group == "sub"} | {"fall"}
"""A downer's main layer is itself a sub."""
_DEBRIS = {layer for layer, group in CONTROL_GROUP.items() if group == "debris"}


@dataclass(frozen=True)
class Steering:
    """Curves from 0 to 1."""

    centre: np.ndarray
    around: np.ndarray
    lfe: np.ndarray
    sounding: np.ndarray
    """0 where the sound is silent, so that no filter rings ahead of it or after it."""

    def for_a_pan(self, across: np.ndarray) -> "Steering":
        """The panner feeds the centre itself. The LFE keeps its level, although a sound at one side has less middle."""
        middle = np.cos(np.pi / 4 * across)
        return replace(self, centre=np.zeros(1), lfe=self.lfe / middle)


@dataclass(frozen=True)
class LayerShares:
    """Curves of the Debris's share of the power above the bass, and of the Sub's share of the bass."""

    debris: np.ndarray
    sub: np.ndarray


def layer_shares(layers: Mapping[Layer, Audio], sample_rate: int) -> LayerShares:
    """Where the layers have ended and only their room sounds, the shares are those of the whole take."""
    highs = {}
    lows = {}
    for name, audio in layers.items():
        highs[name] = power(high_pass(audio, sample_rate, AROUND_FROM_HZ), sample_rate)
        lows[name] = power(low_pass(audio, sample_rate, LFE_HZ, order=4), sample_rate)
    return LayerShares(_share(highs, _DEBRIS), _share(lows, _SUBS))


def _share(powers: Mapping[Layer, np.ndarray], names: set[str]) -> np.ndarray:
    whole = smoothed(np.sum(list(powers.values()), axis=0), _LEVEL_MS)
    part = smoothed(sum((powers[name] for name in powers if name in names), np.zeros_like(whole)), _LEVEL_MS)
    floor = _SILENT * whole.max() + 1e-30
    return (part + floor * part.sum() / (whole.sum() + 1e-30)) / (whole + floor)


def steer(audio: Audio, sample_rate: int, attacks: Sequence[int], shares: LayerShares | None) -> Steering:
    """`attacks` are frames. `shares` start where the audio does; without them, all of its bass counts as the Sub."""
    levels = power(audio, sample_rate)
    steps = np.arange(len(levels))
    marks = [frame // step_frames(sample_rate) for frame in attacks]
    strike = _near(marks, _STRIKE_MS, len(levels))
    level = smoothed(levels, _LEVEL_MS) + 1e-30
    fallen = np.minimum(10 * np.log10(np.maximum.accumulate(level) / level) / _TAIL_DB, 1)
    around = (1 - strike) * (_HELD_AROUND + (1 - _HELD_AROUND) * smoothed(fallen, _LEVEL_MS))
    lfe = np.ones(len(levels))
    if shares:
        debris, sub = (np.interp(steps, np.arange(len(curve)), curve) for curve in (shares.debris, shares.sub))
        around = np.maximum(around, debris * (1 - _near(marks, _ATTACK_MS, len(levels))))
        lfe = np.sqrt(sub)
    sounding = _sounding(levels)
    return Steering(_CENTRE_IN_TAIL + (1 - _CENTRE_IN_TAIL) * strike, around * sounding**2, lfe, sounding)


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

"""Finds the sudden, loud onsets of a guide track."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from .fingerprint import GUIDE_RATE, Guide

_BLOCK = GUIDE_RATE // 200
_CHUNK = 12_000 * _BLOCK
_ATTACK_BLOCKS = 4
_BODY_BLOCKS = 16
_BEFORE_BLOCKS = 20
_APART_BLOCKS = 10
_FULL_SCALE = 32768
_SILENCE = 1e-7
_QUIETEST_DB = -55
_LEAST_RISE_DB = 6
_HALF_SCORE_RISE_DB = 8
_HALVING_DB = 10
_SEARCH = GUIDE_RATE // 40
_PRE_ECHO = 0.003


@dataclass(frozen=True)
class Transient:
    sample: int
    """Its first, at `GUIDE_RATE`."""
    rise_db: float
    level_db: float
    """The RMS of its first 20 ms, below full scale."""
    score: float
    """From 0 to 1: higher if it is steeper, and nearer to the loudest in the guide."""


def find_transients(guide: Guide) -> list[Transient]:
    if len(guide) < _BODY_BLOCKS * _BLOCK:
        return []
    powers = _powers(guide)
    attack = _means(powers, 0, _ATTACK_BLOCKS)
    rises = 10 * np.log10(attack / _means(powers, -_BEFORE_BLOCKS, 0))
    rise = rises.max(0)
    level = 10 * np.log10(attack[0])
    gained = (attack * (1 - 10 ** (-rises / 10)) / attack.max(1, keepdims=True)).max(0) * rise.clip(0)
    is_peak = gained == maximum_filter1d(gained, 2 * _APART_BLOCKS + 1)
    blocks = np.flatnonzero(is_peak & (rise >= _LEAST_RISE_DB) & (level > _QUIETEST_DB))
    if not len(blocks):
        return []
    body = 10 * np.log10(_means(powers, 0, _BODY_BLOCKS)[:, blocks])
    below = (body.max(1, keepdims=True) - body).mean(0)
    transients = []
    for block, quieter_db in zip(blocks.tolist(), below, strict=True):
        earlier = slice(max(0, block - _ATTACK_BLOCKS), block + 1)
        band, _ = np.unravel_index(rises[:, earlier].argmax(), rises[:, earlier].shape)
        rise_db = float(rise[earlier].max())
        score = rise_db / (rise_db + _HALF_SCORE_RISE_DB) * 0.5 ** float(quieter_db / _HALVING_DB)
        sample = _first_sample(guide, block * _BLOCK, is_treble=bool(band))
        transients.append(Transient(sample, rise_db, float(level[block]), score))
    return transients


def _powers(guide: Guide) -> NDArray[np.float64]:
    """2 by blocks: the power of the sound, and that of its treble, in which a crack shows over a rumble."""
    parts = []
    whole = len(guide) // _BLOCK * _BLOCK
    for start in range(0, whole, _CHUNK):
        sound = guide[start : min(start + _CHUNK, whole)] / np.float32(_FULL_SCALE)
        treble = np.diff(sound, prepend=np.float32(guide[max(0, start - 1)] / _FULL_SCALE))
        parts.append([np.square(band).reshape(-1, _BLOCK).mean(1) for band in (sound, treble)])
    return np.concatenate(parts, 1, dtype=float)


def _means(powers: NDArray[np.float64], first: int, stop: int) -> NDArray[np.float64]:
    """For each block, the mean from `first` to `stop` blocks later. What comes before the guide is like its start."""
    opening = np.repeat(powers[:, :_BODY_BLOCKS].mean(1, keepdims=True), -first, 1)
    padded = np.pad(np.hstack([opening, powers]), ((0, 0), (0, stop)))
    return sliding_window_view(padded, stop - first, 1)[:, : powers.shape[1]].mean(2) + _SILENCE


def _first_sample(guide: Guide, near: int, *, is_treble: bool) -> int:
    """Where the sound splits best into a quiet part and a loud one."""
    start = max(0, near - _SEARCH)
    sound = guide[start : near + _SEARCH].astype(float)
    power = np.square(np.diff(sound, prepend=sound[0]) if is_treble else sound)
    power += _PRE_ECHO * power.max() + 1
    before = np.arange(1, len(power))
    after = len(power) - before
    sums = np.cumsum(power)
    quiet, loud = sums[:-1] / before, (sums[-1] - sums[:-1]) / after
    cost = before * np.log(quiet) + after * np.log(loud)
    return start + 1 + int(np.where(loud > quiet, cost, np.inf).argmin())

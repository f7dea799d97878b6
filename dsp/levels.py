"""Measures a whole track, and finds the one gain that keeps it under its ceiling."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .audio import db_to_gain, gain_to_db, sample_peak
from .loudness import HOPS_PER_SECOND, hop_powers, integrated_loudness
from .mix import Mixer, blocks, in_order
from .true_peak import REACH, true_peak_within


@dataclass(frozen=True)
class Measurement:
    powers: np.ndarray
    sample_peak: float
    true_peak: float

    def loudness_lufs(self, gain_db: float) -> float | None:
        return integrated_loudness(self.powers * db_to_gain(gain_db) ** 2)


def measure_mix(mixer: Mixer, frames: int, sample_rate: int, progress: Callable[[int, int], None]) -> Measurement:
    hop = sample_rate // HOPS_PER_SECOND
    powers = np.zeros(frames // hop)
    highest_sample = true_peak = 0.0

    def measure(span: tuple[int, int]) -> Measurement | None:
        audio = mixer.mix(span[0] - hop, span[1] + REACH)
        if audio is None:
            return None
        peak = true_peak_within(audio[hop - REACH :], at_least=true_peak)
        return Measurement(hop_powers(audio[:-REACH], sample_rate)[1:], sample_peak(audio[hop:-REACH]), peak)

    spans = blocks(0, frames, sample_rate)
    for done, (span, block) in enumerate(zip(spans, in_order(measure, spans), strict=True), 1):
        if block:
            powers[span[0] // hop : span[1] // hop] = block.powers
            highest_sample, true_peak = max(highest_sample, block.sample_peak), max(true_peak, block.true_peak)
        progress(done, len(spans))
    return Measurement(powers, highest_sample, true_peak)


def gain_to_fit_db(peak: float, limit: float) -> float:
    """The least cut, in steps of 0.01 dB, that brings `peak` down to `limit`; never a boost."""
    return math.floor(100 * gain_to_db(limit / peak)) / 100 if peak > limit else 0.0

"""Measures a whole track, and finds the gains that its ceiling allows and its loudness target asks for.

The track is measured in passages that start where sounds start. A passage is described without its position, so
after a picture change the passages that merely moved need not be mixed or measured again.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from ..schema.levels import Figures
from .audio import db_to_gain, gain_to_db, sample_peak
from .compiled import kernel
from .leq_m import leq_m_db, m_energies
from .loudness import (
    CELL,
    HOPS_PER_SECOND,
    MOMENTARY_HOPS,
    SHORT_TERM_HOPS,
    STEPS_PER_HOP,
    cell_energies,
    highest_loudness,
    integrated_loudness,
    loudness_range,
)
from .mix import Mixer, blocks, in_runs
from .true_peak import REACH, true_peak_within

Span = tuple[int, int]
_RUN = 4
_KEPT_TOGETHER = 32
_AIMS = 8
_ATTACK = 100
"""The rise in energy from one cell to the next that marks an attack."""
_SAMPLE_PEAK = 0
_TRUE_PEAK = 1
_FLOOR = 2
_M_ENERGY = 3
_ENERGIES = slice(4, None)
"""A passage's numbers. Its true peak is only an upper bound unless it is above the floor that was searched from."""


class Memory(Protocol):
    """Keeps arrays by a JSON description of their inputs. It may forget."""

    def get(self, content: Any) -> np.ndarray | None: ...
    def put(self, entries: Iterable[tuple[Any, np.ndarray]]) -> None: ...


class Forgetful:
    def get(self, content: Any) -> None: ...
    def put(self, entries: Iterable[tuple[Any, np.ndarray]]) -> None: ...


@dataclass(frozen=True)
class Measurement:
    steps: np.ndarray
    """K-weighted power of each 10 ms."""
    m_power: float
    sample_peak: float
    true_peak: float
    peak_span: Span
    """The passage that has the true peak."""

    @cached_property
    def powers(self) -> np.ndarray:
        """Of each 100 ms."""
        return self.steps[: len(self.steps) // STEPS_PER_HOP * STEPS_PER_HOP].reshape(-1, STEPS_PER_HOP).mean(axis=1)

    def loudness_lufs(self, gain_db: float) -> float | None:
        return integrated_loudness(self.powers * db_to_gain(gain_db) ** 2)

    def gain_for_db(self, target_lufs: float) -> float | None:
        """The gain, in steps of 0.01 dB, that comes nearest to a loudness; None if there is no loudness.

        A gain moves passages across the gate at -70 LUFS, so the aim is corrected until it holds.
        """
        misses: dict[float, float] = {}
        gain_db = 0.0
        for _ in range(_AIMS):
            if gain_db in misses or (loudness := self.loudness_lufs(gain_db)) is None:
                break
            misses[gain_db] = abs(target_lufs - loudness)
            gain_db = round(gain_db + target_lufs - loudness, 2)
        return min(misses, key=misses.__getitem__, default=None)

    def figures(self, gain_db: float) -> Figures:
        power = db_to_gain(gain_db) ** 2
        found = {
            "loudness_lufs": self.loudness_lufs(gain_db),
            "true_peak_dbtp": gain_to_db(self.true_peak) + gain_db if self.true_peak else None,
            "loudness_range_lu": loudness_range(self.powers * power),
            "max_momentary_lufs": highest_loudness(self.steps * power, MOMENTARY_HOPS),
            "max_short_term_lufs": highest_loudness(self.steps * power, SHORT_TERM_HOPS),
            "leq_m_db": leq_m_db(self.m_power * power),
        }
        return Figures(**{name: value and round(value, 2) for name, value in found.items()})


def measure_mix(
    mixer: Mixer, frames: int, sample_rate: int, memory: Memory, progress: Callable[[int, int], None], *, head: int = 0
) -> Measurement:
    """The first `head` frames are a leader, which Leq(m) is not averaged over."""
    hop = sample_rate // HOPS_PER_SECOND
    settle = -(-hop // CELL) * CELL
    spans = list(_passages(mixer, frames, sample_rate))
    step = hop // STEPS_PER_HOP
    steps = np.zeros(frames // step)
    m_energy = 0.0
    highest_sample = 0.0
    true_peak = 0.0
    peak_span = 0, 0

    def key(span: Span) -> Any:
        return [sample_rate, mixer.describe(span[0] - settle, span[1] + REACH)]

    def measure(span: Span) -> np.ndarray:
        audio = mixer.mix(span[0] - settle, span[1] + REACH)
        floor = true_peak
        peaks = [sample_peak(audio[settle:-REACH]), true_peak_within(audio[settle - REACH :], floor), floor]
        m_weighted = m_energies(audio[:-REACH], sample_rate, CELL)[settle // CELL :]
        k_weighted = cell_energies(audio[:-REACH], sample_rate)[settle // CELL :]
        return np.concatenate([peaks, [m_weighted.sum()], k_weighted], dtype="<f4")

    def measured() -> Iterator[tuple[Span, np.ndarray]]:
        """The remembered ones first: they need no thread, and their peak spares the others a search."""
        new = []
        for span in spans:
            if (known := memory.get(key(span))) is None:
                new.append(span)
            else:
                yield span, known
        entries = []
        for span, numbers in zip(new, in_runs(measure, new, _RUN), strict=True):
            entries.append((key(span), numbers))
            if len(entries) == _KEPT_TOGETHER or span == new[-1]:
                memory.put(entries)
                entries = []
            yield span, numbers

    bounds: list[tuple[float, Span]] = []
    for done, (span, numbers) in enumerate(measured(), 1):
        _add_to_steps(steps, step, span, numbers[_ENERGIES], CELL)
        m_energy += float(numbers[_M_ENERGY])
        highest_sample = max(highest_sample, float(numbers[_SAMPLE_PEAK]))
        if numbers[_TRUE_PEAK] > numbers[_FLOOR]:
            true_peak, peak_span = max((true_peak, peak_span), (float(numbers[_TRUE_PEAK]), span))
        else:
            bounds.append((float(numbers[_TRUE_PEAK]), span))
        if done % _RUN == 0 or done == len(spans):
            progress(done, len(spans))
    # A remembered bound may come from a track that had a louder passage than this one has.
    for bound, span in bounds:
        if bound > true_peak:
            numbers = measure(span)
            memory.put([(key(span), numbers)])
            if numbers[_TRUE_PEAK] > numbers[_FLOOR]:
                true_peak, peak_span = float(numbers[_TRUE_PEAK]), span
            progress(len(spans), len(spans))
    return Measurement(steps, m_energy / max(frames - head, 1), highest_sample, true_peak, peak_span)


def room_db(peak: float, limit: float) -> float:
    """The most gain, in steps of 0.01 dB, that leaves `peak` at or under `limit`."""
    return math.floor(100 * gain_to_db(limit / peak)) / 100 if peak else math.inf


def gain_to_fit_db(peak: float, limit: float) -> float:
    """The least cut, in steps of 0.01 dB, that brings `peak` down to `limit`; never a boost."""
    return min(room_db(peak, limit), 0.0)


def _passages(mixer: Mixer, frames: int, sample_rate: int) -> Iterator[Span]:
    """All that sounds, with the ringing of the interpolator before it and of the weighting filter after it."""
    ends: dict[int, int] = {}
    for voice in mixer.voices:
        start = max(0, voice.start - REACH)
        ends[start] = max(ends.get(start, 0), voice.stop + sample_rate // (2 * HOPS_PER_SECOND))
    end = 0
    for start, following in pairwise([*sorted(ends), frames]):
        end = max(end, ends[start])
        yield from blocks(start, min(end, following), sample_rate)


@kernel()
def _add_to_steps(steps: np.ndarray, step: int, span: Span, energies: np.ndarray, cell: int) -> None:
    """A cell that straddles two steps is shared between them, unless it holds an attack.

    Hits often land on a step's edge. What leaked ahead of one would pass the gate as a window of its own.
    """
    before = 0.0
    for number, energy in enumerate(energies):
        start = span[0] + number * cell
        stop = min(start + cell, span[1])
        first = start // step
        share = min(1.0, ((first + 1) * step - start) / (stop - start))
        if share < 1 and energy > _ATTACK * before:
            share *= before / energy
        before = energy
        if first < len(steps):
            steps[first] += share * energy / step
        if first + 1 < len(steps):
            steps[first + 1] += (1 - share) * energy / step

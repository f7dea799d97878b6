"""Measures a whole track, and finds the one gain that keeps it under its ceiling.

The track is measured in passages that start where sounds start. A passage is described without its position, so
after a picture change the passages that merely moved need not be mixed or measured again.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from .audio import db_to_gain, gain_to_db, sample_peak
from .compiled import kernel
from .loudness import CELL, HOPS_PER_SECOND, cell_energies, integrated_loudness
from .mix import Mixer, blocks, in_runs
from .true_peak import REACH, true_peak_within

Span = tuple[int, int]
_RUN = 4
_KEPT_TOGETHER = 32
_SAMPLE_PEAK = 0
_TRUE_PEAK = 1
_FLOOR = 2
_ENERGIES = slice(3, None)
"""A passage's numbers. Its true peak is only an upper bound unless it is above the floor that was searched from."""


class Memory(Protocol):
    """Keeps arrays by a JSON description of their inputs. It may forget."""

    def get(self, content: Any) -> np.ndarray | None: ...
    def put(self, entries: Iterable[tuple[Any, np.ndarray]]) -> None: ...


@dataclass(frozen=True)
class Measurement:
    powers: np.ndarray
    sample_peak: float
    true_peak: float

    def loudness_lufs(self, gain_db: float) -> float | None:
        return integrated_loudness(self.powers * db_to_gain(gain_db) ** 2)


def measure_mix(
    mixer: Mixer, frames: int, sample_rate: int, memory: Memory, progress: Callable[[int, int], None]
) -> Measurement:
    hop = sample_rate // HOPS_PER_SECOND
    settle = -(-hop // CELL) * CELL
    spans = list(_passages(mixer, frames, sample_rate))
    powers = np.zeros(frames // hop)
    highest_sample = 0.0
    true_peak = 0.0

    def key(span: Span) -> Any:
        return [sample_rate, mixer.describe(span[0] - settle, span[1] + REACH)]

    def measure(span: Span) -> np.ndarray:
        audio = mixer.mix(span[0] - settle, span[1] + REACH)
        floor = true_peak
        peaks = [sample_peak(audio[settle:-REACH]), true_peak_within(audio[settle - REACH :], floor), floor]
        return np.concatenate([peaks, cell_energies(audio[:-REACH], sample_rate)[settle // CELL :]], dtype="<f4")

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
        _add_to_hops(powers, hop, span, numbers[_ENERGIES], CELL)
        highest_sample = max(highest_sample, float(numbers[_SAMPLE_PEAK]))
        if numbers[_TRUE_PEAK] > numbers[_FLOOR]:
            true_peak = max(true_peak, float(numbers[_TRUE_PEAK]))
        else:
            bounds.append((float(numbers[_TRUE_PEAK]), span))
        if done % _RUN == 0 or done == len(spans):
            progress(done, len(spans))
    # A remembered bound may come from a track that had a louder passage than this one has.
    for bound, span in bounds:
        if bound > true_peak:
            numbers = measure(span)
            memory.put([(key(span), numbers)])
            true_peak = float(numbers[_TRUE_PEAK])
            progress(len(spans), len(spans))
    return Measurement(powers, highest_sample, true_peak)


def gain_to_fit_db(peak: float, limit: float) -> float:
    """The least cut, in steps of 0.01 dB, that brings `peak` down to `limit`; never a boost."""
    return math.floor(100 * gain_to_db(limit / peak)) / 100 if peak > limit else 0.0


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
def _add_to_hops(powers: np.ndarray, hop: int, span: Span, energies: np.ndarray, cell: int) -> None:
    """A cell that straddles two hops is shared between them."""
    for number, energy in enumerate(energies):
        start = span[0] + number * cell
        stop = min(start + cell, span[1])
        first = start // hop
        share = min(1.0, ((first + 1) * hop - start) / (stop - start))
        if first < len(powers):
            powers[first] += share * energy / hop
        if first + 1 < len(powers):
            powers[first + 1] += (1 - share) * energy / hop

"""Tests proposed shifts, and follows each true one for as long as it fits. Stretches may overlap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .correlation import Alignment, align, by_frame, by_lag
from .track import HOP, Indices, Track, Values

CLEAR = 5.0
"""A score that chance hardly ever gives to one frame."""
_SEED_SAMPLES = (-640, 1920)
_SEED_REACH = HOP + 32
_PEAK_WIDTH = 6
_SEED_LEAD = 1.6
_LEAD = 1.9
"""How far the best lag must stand above all others near it. A held note fits at each of its periods."""
_PROOF_FRAMES = 24
_DRIFT = 1.0
_LEAST_TOTAL = 9.0
_PATIENCE_S = 4.0
_MOST_DEPTH = 12
_SAME_SAMPLES = 0.6


@dataclass(frozen=True, eq=False)
class Stretch:
    alignment: Alignment
    offset: int
    """The shift, to the nearest frame."""
    start: int
    fits: Values
    """The correlation of each new frame from `start` on."""

    @property
    def stop(self) -> int:
        return self.start + len(self.fits)

    def over(self, start: int, stop: int) -> Values:
        """`fits` for any new frames."""
        fits = np.zeros(stop - start, np.float32)
        first, last = max(start, self.start), min(stop, self.stop)
        if first < last:
            fits[first - start : last - start] = self.fits[first - self.start : last - self.start]
        return fits


def chance(track: Track) -> float:
    """The spread of the correlation of unrelated frames. A score is a correlation in this unit."""
    return 1.15 / track.frame_samples**0.5


class Stretches:
    def __init__(self, old: Track, new: Track) -> None:
        self.old = old
        self.new = new
        self._by_hop: dict[int, list[Stretch]] = defaultdict(list)
        self._depth = np.zeros(new.frames, np.int32)
        self._chance = chance(new)
        self._frame_samples = new.frame_samples
        self._patience = new.frames_in(_PATIENCE_S)

    def all(self) -> list[Stretch]:
        return [stretch for stretches in self._by_hop.values() for stretch in stretches]

    def try_proposals(self, proposals: Iterable[tuple[int, int]], most: int) -> None:
        """Tests at most `most` of those that are not yet known."""
        for sample, shift in proposals:
            frame = min(int(sample / self._frame_samples), self.new.frames - 1)
            if self._depth[frame] >= _MOST_DEPTH or self._known(frame, shift, _SEED_REACH):
                continue
            starts, stops = (np.array([sample + reach]) for reach in _SEED_SAMPLES)
            lag, lead = self._peak(starts, stops, shift)
            if lead > _SEED_LEAD:
                self.follow(int(starts[0]), int(stops[0]), lag)
            most -= 1
            if most <= 0:
                return

    def follow(self, start: int, stop: int, lag: int) -> None:
        """From the new samples `[start, stop)`, which seem to fit at `lag`."""
        alignment = align(self.old.white, self.new.white, np.array([start]), np.array([stop]), lag)
        first = max(0, int(start / self._frame_samples))
        seed = self._fits(alignment, first, int(stop / self._frame_samples) + 1)
        if not len(seed):
            return
        frame = first + int(np.argmax(seed))
        if self._known(frame, lag, 2):
            return
        first, last = self._extent(alignment, frame)
        best = first + np.argsort(-self._fits(alignment, first, last))[:_PROOF_FRAMES]
        spread = first + np.flatnonzero(self._fits(alignment, first, last) > 2 * self._chance)
        best = np.union1d(best[: max(4, len(spread)) // 2], spread[:: len(spread) // _PROOF_FRAMES + 1])
        starts, stops = self.new.bounds[best], self.new.bounds[best + 1]
        peak, lead = self._peak(starts, stops, lag)
        if abs(peak - lag) > 2 or lead < _LEAD:
            return
        alignment = align(self.old.white, self.new.white, starts, stops, peak)
        first, last = self._extent(alignment, frame)
        if (self._fits(alignment, first, last) / self._chance - _DRIFT).clip(0).sum() > _LEAST_TOTAL:
            self._add(alignment, first, last)

    def _near(self, shift: float) -> list[Stretch]:
        hop = round(shift / HOP)
        return [stretch for step in (-1, 0, 1) for stretch in self._by_hop.get(hop + step, ())]

    def _known(self, frame: int, shift: int, reach: int) -> bool:
        for stretch in self._near(shift):
            if stretch.start <= frame < stretch.stop and abs(stretch.alignment.shift - shift) <= reach:
                at = frame - stretch.start
                if stretch.fits[at : at + 4].sum() > 8 * self._chance:
                    return True
        return False

    def _peak(self, starts: Indices, stops: Indices, shift: int) -> tuple[int, float]:
        sizes = np.abs(by_lag(self.old.white, self.new.white, starts, stops, shift, _SEED_REACH))
        at = int(sizes.argmax())
        peak = float(sizes[at])
        sizes[max(at - _PEAK_WIDTH, 0) : at + _PEAK_WIDTH + 1] = 0
        return shift - _SEED_REACH + at, peak / (float(sizes.max()) + 1)

    def _fits(self, alignment: Alignment, start: int, stop: int) -> Values:
        return by_frame(self.old.white, self.new.white, self.new.bounds[start : stop + 1], alignment)

    def _extent(self, alignment: Alignment, frame: int) -> tuple[int, int]:
        """From the first to the last frame with evidence, across lulls of up to `_PATIENCE_S`."""
        start, stop = frame, frame + 1
        while True:
            found = self._evident(self._fits(alignment, stop, stop + self._patience))
            if not len(found):
                break
            stop += int(found[-1]) + 1
        while True:
            first = max(0, start - self._patience)
            found = self._evident(self._fits(alignment, first, start))
            if not len(found):
                return start, stop
            start = first + int(found[0])

    def _evident(self, fits: Values) -> Indices:
        scores = fits / self._chance
        if not len(scores):
            return np.zeros(0, np.int64)
        lasting = np.convolve(scores, np.ones(7))[3:-3]
        return np.flatnonzero((scores > CLEAR) | ((scores > 2) & (lasting > 12)))

    def _add(self, alignment: Alignment, start: int, stop: int) -> None:
        """It is joined to those of the same shift that it nearly touches."""
        start, stop = max(0, start - self._patience), min(self.new.frames, stop + self._patience)
        alike = [
            other
            for other in self._near(alignment.shift)
            if abs(other.alignment.shift - alignment.shift) < _SAME_SAMPLES
            and other.start <= stop
            and start <= other.stop
        ]
        offset = round(alignment.shift / self._frame_samples)
        start = min([max(start, offset), *(other.start for other in alike)])
        stop = max([min(stop, self.old.frames + offset), *(other.stop for other in alike)])
        if stop <= start:
            return
        fits = self._fits(alignment, start, stop)
        for other in alike:
            theirs = other.over(start, stop)
            if (theirs**2).sum() > (fits**2).sum():
                alignment, fits, theirs = other.alignment, theirs, fits
            fits = np.where(theirs > np.maximum(fits, CLEAR * self._chance), theirs, fits)
            self._by_hop[round(other.alignment.shift / HOP)].remove(other)
            self._depth[other.start : other.stop] -= other.fits > 2 * self._chance
        self._by_hop[round(alignment.shift / HOP)].append(Stretch(alignment, offset, start, fits))
        self._depth[start:stop] += fits > 2 * self._chance

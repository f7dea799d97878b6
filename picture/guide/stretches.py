"""Tests proposed shifts, and follows each true one for as long as it fits. Stretches may overlap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...dsp.compiled import kernel
from .correlation import Alignment, align, best_lag, by_frame
from .track import HOP, Indices, Track, Values

CLEAR = 5.0
"""A score that chance hardly ever gives to one frame."""
LEAST_EFFORT_S = 600
"""Work is rationed by the length of the new guide. A shorter one gets the ration of this."""
_SEED_SAMPLES = (-640, 1920)
_SEED_REACH = HOP + 32
_SEED_LEAD = 1.6
_LEAD = 1.9
"""How far the best lag must stand above all others near it."""
_PROOF_FRAMES = 24
_LEAST_PROOF_FRAMES = 6
_ECHOES = 3
_MOST_PASSES = 8
"""Over the whole guide. After so many, a stretch is not followed far."""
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
        self._best = np.zeros(new.frames, np.float32)
        self._ration = _MOST_PASSES * max(new.frames, new.frames_in(LEAST_EFFORT_S))
        self._chance = chance(new)
        self._frame_samples = new.frame_samples
        self._patience = new.frames_in(_PATIENCE_S)

    def all(self) -> list[Stretch]:
        return [stretch for stretches in self._by_hop.values() for stretch in stretches]

    def try_proposals(self, proposals: Iterable[tuple[int, int]], most: int) -> None:
        """Tests at most `most` of those that are not yet known."""
        for sample, shift in proposals:
            frame = min(int(sample / self._frame_samples), self.new.frames - 1)
            if self._depth[frame] >= _MOST_DEPTH or self._known(frame, shift):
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
        if any(
            abs(each.alignment.shift - lag) < 2 and each.over(frame, frame + 1) > 0.7 * seed.max()
            for each in self._near(lag)
        ):
            return
        start, stop = max(0, frame - self._patience), min(self.new.frames, frame + self._patience)
        fits = self._fits(alignment, start, stop)
        if self._is_echo(start, fits):
            return
        best = np.argsort(-fits)[:_PROOF_FRAMES]
        best = start + best[fits[best] >= min(3 * self._chance, fits[best[:_LEAST_PROOF_FRAMES]].min())]
        starts, stops = self.new.bounds[best], self.new.bounds[best + 1]
        peak, lead = self._peak(starts, stops, lag)
        if abs(peak - lag) > 2 or lead < _LEAD:
            return
        alignment = align(self.old.white, self.new.white, starts, stops, peak)
        start, stop = self._extent(alignment, frame)
        if stop - start > 4 * self._patience:
            good = start + np.flatnonzero(self._fits(alignment, start, stop) > fits.max() / 2)
            spread = np.union1d(best, good[:: len(good) // (4 * _PROOF_FRAMES) + 1])
            alignment = align(
                self.old.white, self.new.white, self.new.bounds[spread], self.new.bounds[spread + 1], peak
            )
        self._add(alignment, start, stop)

    def _is_echo(self, start: int, fits: Values) -> bool:
        """A loop fits at each of its periods. Once a few shifts are known, a further one must do better somewhere."""
        here = slice(start, start + len(fits))
        heard = fits > 3 * self._chance
        better = fits > 1.2 * self._best[here] + 2 * self._chance
        return not heard.any() or (self._depth[here][heard].mean() > _ECHOES and better.sum() < _ECHOES)

    def _near(self, shift: float) -> list[Stretch]:
        hop = round(shift / HOP)
        return [stretch for step in (-1, 0, 1) for stretch in self._by_hop.get(hop + step, ())]

    def _known(self, frame: int, shift: int) -> bool:
        for stretch in self._near(shift):
            if stretch.start <= frame < stretch.stop and abs(stretch.alignment.shift - shift) <= _SEED_REACH:
                at = frame - stretch.start
                if stretch.fits[at : at + 4].sum() > 8 * self._chance:
                    return True
        return False

    def _peak(self, starts: Indices, stops: Indices, shift: int) -> tuple[int, float]:
        return best_lag(self.old.white, self.new.white, starts, stops, shift, _SEED_REACH)

    def _fits(self, alignment: Alignment, start: int, stop: int) -> Values:
        bounds = self.new.bounds[start : stop + 1]
        return by_frame(self.old.white, self.new.white, bounds[:-1], bounds[1:], alignment)

    def _extent(self, alignment: Alignment, frame: int) -> tuple[int, int]:
        """From the first to the last frame with evidence, across lulls of up to `_PATIENCE_S`."""
        start, stop = frame, frame + 1
        step = self._patience
        while self._ration > 0:
            grown = _grown(self._fits(alignment, stop, stop + step) / self._chance, self._patience)
            stop += grown
            if step - grown >= self._patience:
                break
            step *= 2
        step = self._patience
        while self._ration > 0:
            grown = _grown(self._fits(alignment, max(0, start - step), start)[::-1] / self._chance, self._patience)
            start -= grown
            if step - grown >= self._patience:
                break
            step *= 2
        self._ration -= stop - start
        return start, stop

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
        self._best[start:stop] = np.maximum(self._best[start:stop], fits)


@kernel()
def _grown(scores: Values, patience: int) -> int:
    """The number of frames up to the last with evidence, before `patience` frames pass without any."""
    grown = 0
    proof = 0.0
    for frame in range(len(scores)):
        if frame - grown >= patience:
            break
        proof = max(0.0, proof + scores[frame] - 1.2)
        if proof > CLEAR:
            grown = frame + 1
            proof = CLEAR / 2
    return grown

"""Finds the frames of the chosen path that are heard beyond doubt, and so where each piece begins and ends."""

import itertools
from dataclasses import dataclass

import numpy as np

from ...dsp.compiled import kernel
from .buried import hear
from .correlation import best_lag
from .path import NONE, Path
from .stretches import CLEAR, Stretch, chance
from .track import Flags, Indices, Track, Values

CLEAN_FIT = 0.75
"""The correlation of sound that nothing was added to."""
SHORTEST_S = 0.25
"""No piece is taken to hide in less."""
_LULL_S = 0.2
_LULL_SCORE = 3.0
_INSIDE_S = 0.4
_EDGE_PROOF = 4.5
_LEAST_PROOF = 16.0
_FADED = 0.78
_LEAST_S = 0.2
_DISTINCT_LEAD = 2.4
_DISTINCT_REACH = 400
_PARTIAL_FIT = 0.5
_NOTE_S = 1.2
_PARTIAL_S = 3.0


@dataclass(frozen=True, eq=False)
class Piece:
    """The new frames `[start, stop)`, through which one stretch is heard."""

    stretch: Stretch
    start: int
    stop: int
    slight: bool
    """Too little matches to tell the same shot from the same sound effect."""

    @property
    def fits(self) -> Values:
        return self.stretch.over(self.start, self.stop)


def spans_of(flags: Flags) -> list[tuple[int, int]]:
    return [
        (start, stop)
        for start, stop in np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    ]


def level_spans(values: Indices) -> list[tuple[int, int]]:
    """The spans over which the value stays the same."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return list(itertools.pairwise(edges)) if len(values) else []


def find_pieces(stretches: list[Stretch], path: Path, old: Track, new: Track) -> list[Piece]:
    """In order."""
    chosen = [(stretches[path.choice[a]], a, b) for a, b in level_spans(path.choice) if path.choice[a] != NONE]
    found = [(stretch, _heard_spans(stretch, start, stop, old, new)) for stretch, start, stop in chosen]
    heard = [np.concatenate([stretch.over(*span) for span in spans]) for stretch, spans in found if spans]
    clean = bool(heard and np.percentile(np.concatenate(heard), 25) > CLEAN_FIT)
    pieces = []
    for (stretch, spans), fits in zip((pair for pair in found if pair[1]), heard, strict=True):
        slight = len(fits) < new.frames_in(_PARTIAL_S) and _is_slight(stretch, spans, fits, clean, old, new)
        pieces += [Piece(stretch, start, stop, slight) for start, stop in spans]
    return pieces


def _is_slight(
    stretch: Stretch, spans: list[tuple[int, int]], fits: Values, clean: bool, old: Track, new: Track
) -> bool:
    """A short piece may be a stock effect, or a note that two tunes share."""
    heard = (fits > 3 * chance(new)).sum()
    if heard < new.frames_in(_LEAST_S):
        return True
    typical = np.percentile(fits, 75)
    if typical > CLEAN_FIT:
        return False
    if heard > new.frames_in(_NOTE_S) or (
        not clean and _heard_closer(stretch, spans, old, new) > new.frames_in(_NOTE_S)
    ):
        return bool(clean and typical < _PARTIAL_FIT)
    starts, stops = new.bounds[np.array(spans).T]
    _, lead = best_lag(old.white, new.white, starts, stops, stretch.alignment.lag, _DISTINCT_REACH)
    return bool(lead < _DISTINCT_LEAD or (clean and typical < _PARTIAL_FIT))


def _heard_closer(stretch: Stretch, spans: list[tuple[int, int]], old: Track, new: Track) -> int:
    """How many frames in and near the spans are heard on a closer look."""
    start = max(spans[0][0] - new.frames_in(_NOTE_S), 0)
    stop = min(spans[-1][1] + new.frames_in(_NOTE_S), start + new.frames_in(2 * _PARTIAL_S), new.frames)
    hearing = hear(old, new, start, stretch.over(start, stop) > 3 * chance(new), stretch.alignment.shift)
    return int((hearing.found > 3 * hearing.spread).sum())


def _heard_spans(stretch: Stretch, start: int, stop: int, old: Track, new: Track) -> list[tuple[int, int]]:
    fits = stretch.over(start, stop)
    scores = fits / chance(new)
    old_db = old.level_db[np.clip(np.arange(start, stop) - stretch.offset, 0, old.frames - 1)]
    gains = fits * 10 ** ((new.level_db[start:stop] - old_db) / 20)
    width = new.frames_in(_LULL_S)
    window = np.ones(width)
    quiet = np.convolve(np.minimum(scores, 2 * CLEAR), window)[width - 1 : len(scores)] < _LULL_SCORE * width**0.5
    lull = np.convolve(quiet, window) > 0 if len(quiet) else np.zeros(len(scores), bool)
    inside = new.frames_in(_INSIDE_S)
    spans = []
    for first, last in spans_of(~lull | (scores > CLEAR)):
        first += _unclear(scores[first:last], gains[first:last], inside)
        last -= _unclear(scores[first:last][::-1].copy(), gains[first:last][::-1].copy(), inside)
        if (scores[first:last] - 1.5).sum() > _LEAST_PROOF:
            spans.append((start + first, start + last))
    return spans


@kernel()
def _unclear(scores: Values, gains: Values, inside: int) -> int:
    """How many frames at the head fit only as chance might have it, or belong to a fade."""
    proof = 0.0
    first = 0
    while first < len(scores):
        proof = max(0.0, proof + scores[first] - 2)
        if proof > _EDGE_PROOF:
            break
        first += 1
    for frame in range(first, min(first + inside, len(scores) - 1)):
        after = gains[frame + 1 : frame + 1 + inside]
        if 2 * (gains[frame] * (1 + 1 / max(scores[frame], 1)) >= _FADED * after).sum() >= len(after):
            return frame
    return first

"""Finds passages whose sound moved in two ways at once, as when the music stays put while the dialogue moves."""

from dataclasses import dataclass

import numpy as np

from .correlation import align, by_frame
from .pieces import Piece, level_spans
from .stretches import CLEAR, Stretch, chance
from .track import Flags, Indices, Track, Values

_LEAST_PROOF = 14.0
_OVERLAP_S = 1.0
"""Two shifts that meet for no longer than this are a crossfade."""
_REACH_S = 8.0
_BRIDGE_S = 30.0


@dataclass(frozen=True, eq=False)
class Layer:
    """In the new frames `[start, stop)`, each of two stretches may be the one that went with the picture."""

    start: int
    stop: int
    one: Stretch
    other: Stretch


def find_layers(stretches: list[Stretch], pieces: list[Piece], old: Track, new: Track) -> list[Layer]:
    numbers = {stretch: number for number, stretch in enumerate(stretches)}
    owners = np.full(new.frames, -1)
    homes = np.full(old.frames, -1)
    for piece in sorted(pieces, key=lambda piece: piece.stop - piece.start):
        owners[piece.start : piece.stop] = numbers[piece.stretch]
        homes[max(piece.start - piece.stretch.offset, 0) : piece.stop - piece.stretch.offset] = numbers[piece.stretch]
    layers = []
    for number, stretch in enumerate(stretches):
        frames = np.arange(stretch.start, stretch.stop)
        beside = np.where(owners[frames] == number, -1, owners[frames])
        scores = np.where(beside < 0, 0, stretch.fits / chance(new))
        if _proof(scores).sum() < _LEAST_PROOF:
            continue
        home = homes[np.clip(frames - stretch.offset, 0, old.frames - 1)]
        home = np.where((home == number) | (beside < 0), -1, home)
        echoes = np.maximum(
            _echoes(stretch, beside, stretches, old, True), _echoes(stretch, home, stretches, new, False)
        )
        proof = _proof(scores - 1.3 * echoes / chance(new))
        for owner in np.unique(beside[proof > 0]).tolist():
            here = proof * (beside == owner)
            if here.sum() >= _LEAST_PROOF:
                layers += _reach(frames[here > 0], stretch, stretches[owner], new)
    return layers


def _proof(scores: Values) -> Values:
    """What each frame adds to the proof that a sound is there."""
    lasting = np.convolve(scores, np.ones(9))[4:-4] > 15
    return np.where(lasting | (scores > CLEAR), (scores - 1.5).clip(0, 6), 0)


def _echoes(stretch: Stretch, others: Indices, stretches: list[Stretch], track: Track, in_old: bool) -> Values:
    """How well one guide fits itself, between the places of the stretch and of another. There it has a loop."""
    echoes = np.zeros(len(others), np.float32)
    for start, stop in level_spans(others):
        if others[start] < 0 or not (stretch.fits[start:stop] > 3 * chance(track)).any():
            continue
        bounds = np.rint(np.arange(stretch.start + start, stretch.start + stop + 1) * track.frame_samples).astype(
            np.int64
        )
        lag = round(stretch.alignment.shift - stretches[others[start]].alignment.shift)
        if in_old:
            bounds, lag = (bounds - stretch.alignment.lag).clip(0), -lag
        best = np.argsort(-stretch.fits[start:stop])[:24]
        alignment = align(track.white, track.white, bounds[best], bounds[best + 1], lag)
        echoes[start:stop] = by_frame(track.white, track.white, bounds, alignment).clip(0)
    return echoes


def _reach(frames: Indices, one: Stretch, other: Stretch, new: Track) -> list[Layer]:
    """Between and around the lines of dialogue only the music is heard, and it says nothing of the picture."""
    layers = []
    for group in np.split(frames, np.flatnonzero(np.diff(frames) > new.frames_in(_BRIDGE_S)) + 1):
        start, stop = int(group[0]), int(group[-1]) + 1
        reach = 0 if _is_crossfade(start, stop, one, other, new) else new.frames_in(_REACH_S)
        layers.append(Layer(max(start - reach, 0), min(stop + reach, new.frames), one, other))
    return layers


def _is_crossfade(start: int, stop: int, one: Stretch, other: Stretch, new: Track) -> bool:
    width = new.frames_in(_OVERLAP_S)

    def heard(first: int) -> Flags:
        return np.array(
            [_proof(each.over(first, first + width) / chance(new)).sum() > _LEAST_PROOF for each in (one, other)]
        )

    return stop - start <= width and not (heard(start - width) & heard(stop)).any()

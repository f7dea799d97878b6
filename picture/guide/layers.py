"""Finds passages whose sound moved in two ways at once, as when the music stays put while the dialogue moves."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .correlation import align, by_frame
from .pieces import Piece
from .stretches import CLEAR, Stretch, chance
from .track import Indices, Track, Values

_LEAST_PROOF = 14.0
_ECHO_WEIGHT = 1.3
_ECHO_FRAMES = 24
_NONE = -1
_OVERLAP_S = 1.0
"""Two shifts that meet for no longer than this are a crossfade."""
_BRIDGE_S = 30.0
_REACH_S = 8.0
_BED_S = 10.0
_BED_REACH_S = 60.0
_PAUSE_DB = 10

Meeting = tuple[int, int, Stretch, Stretch]


@dataclass(frozen=True, eq=False)
class Layer:
    """Both stretches are heard in the new frames `[start, stop)`. Either may be the one that went with the picture."""

    start: int
    stop: int
    bed: Stretch
    """The longer of the two."""
    mover: Stretch
    reach: int
    """For so many frames on either side, what is heard may be the bed alone, which says nothing of the picture."""


def find_layers(stretches: list[Stretch], pieces: list[Piece], old: Track, new: Track) -> list[Layer]:
    pieces = [piece for piece in pieces if not piece.slight]
    meetings = [*_at_once(stretches, pieces, old, new), *_by_turns(pieces, old)]
    meetings = [(start, stop, one, other) for start, stop, one, other in meetings if one.offset != other.offset]
    crossfades = [_is_crossfade(*meeting, new) for meeting in meetings]
    layered: Counter[Stretch] = Counter()
    for (start, stop, one, other), crossfade in zip(meetings, crossfades, strict=True):
        if not crossfade:
            layered.update(dict.fromkeys((one, other), max(stop - start, new.frames_in(_BED_S / 3))))
    layers = []
    for (start, stop, *both), crossfade in zip(meetings, crossfades, strict=True):
        mover, bed = sorted(both, key=lambda stretch: len(stretch.fits))
        reach = new.frames_in(_BED_REACH_S if layered[bed] >= new.frames_in(_BED_S) else _REACH_S)
        layers.append(Layer(start, stop, bed, mover, 0 if crossfade else reach))
    return layers


def _at_once(stretches: list[Stretch], pieces: list[Piece], old: Track, new: Track) -> list[Meeting]:
    """Where a stretch is heard through another's frames, and not because either guide repeats itself."""
    numbers = {stretch: number for number, stretch in enumerate(stretches)}
    owners = np.full(new.frames, _NONE)
    homes = np.full(old.frames, _NONE)
    for piece in sorted(pieces, key=lambda piece: len(piece.stretch.fits)):
        owners[piece.start : piece.stop] = numbers[piece.stretch]
        homes[max(piece.start - piece.stretch.offset, 0) : piece.stop - piece.stretch.offset] = numbers[piece.stretch]
    meetings = []
    for number, stretch in enumerate(stretches):
        frames = np.arange(stretch.start, stretch.stop)
        beside = np.where(owners[frames] == number, _NONE, owners[frames])
        scores = np.where(beside == _NONE, 0, stretch.fits / chance(new))
        if _proof(scores).sum() < _LEAST_PROOF:
            continue
        beside[_proof(scores) == 0] = _NONE
        scores -= _ECHO_WEIGHT * _echoes(stretch, beside, stretches, old, in_old=True)
        home = homes[np.clip(frames - stretch.offset, 0, old.frames - 1)]
        home[(home == number) | (beside == _NONE) | (_proof(scores) == 0)] = _NONE
        scores = np.minimum(
            scores, stretch.fits / chance(new) - _ECHO_WEIGHT * _echoes(stretch, home, stretches, new, in_old=False)
        )
        proof = _proof(scores) * (beside != _NONE)
        for owner, places in _places_by_value(np.where(proof > 0, beside, _NONE)):
            for group in np.split(places, np.flatnonzero(np.diff(places) > new.frames_in(_BRIDGE_S)) + 1):
                if proof[group].sum() >= _LEAST_PROOF:
                    meetings.append((int(frames[group[0]]), int(frames[group[-1]]) + 1, stretch, stretches[owner]))
    return meetings


def _by_turns(pieces: list[Piece], old: Track) -> list[Meeting]:
    """A quiet bed is heard only in the pauses, so that two shifts alternate."""
    turns = [(stretch, list(group)) for stretch, group in groupby(pieces, lambda piece: piece.stretch)]
    meetings = []
    for at in range(1, len(turns) - 1):
        (outer, before), (inner, between), (last, after) = turns[at - 1 : at + 2]
        if outer is not last:
            continue
        start, stop = between[0].start, between[-1].stop
        again = at + 2 < len(turns) and turns[at + 2][0] is inner
        flanks = (before[-1], after[0])
        around_db = np.concatenate(
            [old.level_db[max(p.start - outer.offset, 0) : p.stop - outer.offset] for p in flanks]
        )
        in_place_db = old.level_db[max(start - outer.offset, 0) : stop - outer.offset]
        shown_db = old.level_db[max(start - inner.offset, 0) : stop - inner.offset]
        pause = max(np.median(in_place_db), np.median(shown_db)) < np.median(around_db) - _PAUSE_DB
        if again or pause:
            meetings.append((start, after[-1].stop if again else stop, outer, inner))
    return meetings


def _proof(scores: Values) -> Values:
    """What each frame adds to the proof that a sound is there."""
    lasting = np.convolve(scores, np.ones(9))[4:-4] > 3 * CLEAR
    return np.where(lasting | (scores > CLEAR), (scores - 1.5).clip(0, CLEAR + 1), 0)


def _places_by_value(values: Indices) -> list[tuple[int, Indices]]:
    places = np.flatnonzero(values != _NONE)
    places = places[np.argsort(values[places], kind="stable")]
    groups = np.split(places, np.flatnonzero(np.diff(values[places])) + 1)
    return [(int(values[group[0]]), group) for group in groups if len(group)]


def _echoes(stretch: Stretch, others: Indices, stretches: list[Stretch], track: Track, *, in_old: bool) -> Values:
    """For each frame of the stretch, the score of one guide against itself, between its place and another's."""
    echoes = np.zeros(len(others), np.float32)
    for other, places in _places_by_value(others):
        starts = np.rint((stretch.start + places) * track.frame_samples).astype(np.int64)
        lag = round(stretch.alignment.shift - stretches[other].alignment.shift)
        if in_old:
            starts, lag = (starts - stretch.alignment.lag).clip(0), -lag
        stops = starts + round(track.frame_samples)
        best = np.argsort(-stretch.fits[places])[:_ECHO_FRAMES]
        alignment = align(track.white, track.white, starts[best], stops[best], lag)
        echoes[places] = by_frame(track.white, track.white, starts, stops, alignment).clip(0)
    return echoes / chance(track)


def _is_crossfade(start: int, stop: int, one: Stretch, other: Stretch, new: Track) -> bool:
    """Whether they meet briefly, and neither is heard both before and after."""
    width = new.frames_in(_OVERLAP_S)

    def is_heard(stretch: Stretch, first: int) -> bool:
        return _proof(stretch.over(first, first + width) / chance(new)).sum() > _LEAST_PROOF

    return stop - start <= width and not any(
        is_heard(each, start - width) and is_heard(each, stop) for each in (one, other)
    )

"""Under other sound, searches again with finer bins for the pieces of which nothing was found at first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from .buried import whitened
from .closer import proven_frames
from .pieces import SHORTEST_S, Piece, spans_of
from .placing import NOWHERE, Placing
from .search import search_among
from .stretches import LEAST_EFFORT_S, Stretch, Stretches, chance
from .timing import shifts_s
from .track import WHITE_RMS, Flags, Indices, Track

_TRIALS_PER_S = 1.0
_HEARD_PER_S = 0.05
_CHUNK_S = 20.0
_KNOWN_FRAMES = 7
_KNOWN_SCORE = 1.2
_LEAST_S = 0.4
_LEAST_SLIPPED_S = 1.5
"""A note that two tunes share is shorter than this, and seldom moves by whole frames."""


def search_finer(placing: Placing, old: Track, new: Track) -> Flags:
    """Adds the pieces that it is sure of, and returns their new frames."""
    added = np.zeros(new.frames, bool)
    rooms = placing.covered_rooms(new)
    missing = ~placing.shown(placing.sure) & ~old.faint
    if placing.has_layers or not rooms.any() or not missing.any():
        return added
    fine_old, fine_new = _finer(old, missing), _finer(new, rooms)
    found = Stretches(fine_old, fine_new)
    seconds = max(float(new.frames / new.fps), LEAST_EFFORT_S)
    last_placed = np.maximum.accumulate(np.arange(new.frames) * (placing.shift != NOWHERE))
    search_among(found, missing, rooms, placing.offset[last_placed], round(_TRIALS_PER_S * seconds), [])
    claims = [
        (stretch, frames)
        for stretch in sorted(found.all(), key=lambda stretch: -(stretch.fits**2).sum())[
            : round(seconds * _HEARD_PER_S)
        ]
        for frames in _claims(stretch, rooms, old, new)
    ]
    claimed = np.bincount(np.concatenate([np.zeros(0, np.int64), *(frames for _, frames in claims)]))
    settled = placing.shown(placing.sure)
    for stretch, frames in claims:
        own = np.zeros(new.frames, bool)
        own[frames] = (claimed[frames] == 1) & ~settled[frames - stretch.offset]
        pieces = [Piece(stretch, start, stop, False) for start, stop in spans_of(own)]
        if own.sum() >= new.frames_in(_LEAST_S):
            shift_s = shifts_s(pieces, fine_old, fine_new)[stretch]
            if (shift_s * new.fps).denominator == 1 or own.sum() >= new.frames_in(_LEAST_SLIPPED_S):
                placing.add(own, shift_s, stretch.offset)
                added |= own
    return added


def _claims(stretch: Stretch, rooms: Flags, old: Track, new: Track) -> Iterator[Indices]:
    """For each room in which the stretch is heard, the frames that are proven to have its shift."""
    for start, stop in spans_of(rooms[stretch.start : stretch.stop]):
        known = uniform_filter1d(stretch.fits[start:stop], _KNOWN_FRAMES) > _KNOWN_SCORE * chance(new)
        if known.sum() >= new.frames_in(SHORTEST_S):
            first = stretch.start + start
            yield first + np.flatnonzero(proven_frames(old, new, first, known, stretch.alignment.shift))


def _finer(track: Track, frames: Flags) -> Track:
    """The other frames are left silent."""
    white = np.zeros(len(track.white), np.int8)
    chunk = track.frames_in(_CHUNK_S)
    for start, stop in spans_of(frames):
        for first in range(start, stop, chunk):
            here = slice(int(track.bounds[first]), int(track.bounds[min(first + chunk, stop)]))
            white[here] = np.rint(WHITE_RMS * whitened(track.samples, here.start, here.stop).clip(-2.5, 2.5))
    return replace(track, white=white)

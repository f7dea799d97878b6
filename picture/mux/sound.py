"""The sound of a reference movie: the track and the guide, as long as the picture, block by block."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain

import numpy as np

from ...dsp.audio import Audio, db_to_gain
from ...dsp.mix import Reader
from ...dsp.true_peak import REACH, true_peak_within
from ...schema.output import STEREO
from ...store.progress import report
from ..movie import Movie
from .reference import Reference
from .source import guide_pieces, guide_tracks

_BLOCKS_PER_S = 2


def mixed_blocks(reference: Reference, track: Reader, stage: str) -> Generator[Audio, None, None]:
    """`track` reads the delivered track, and gives fewer samples past its end. Progress is told in seconds."""
    rate = reference.clock.sample_rate
    length = reference.samples
    size = rate // _BLOCKS_PER_S
    guide_db = reference.guide_db
    with closing(guide_blocks(reference.movie, rate, length, size)) as guide:
        for start in range(0, length, size):
            report(stage, start // rate, -(-length // rate))
            block = np.zeros((min(size, length - start), STEREO), np.float32)
            at = reference.track_sample + start
            if at + len(block) > 0:
                _lay(block, max(0, -at), track(max(0, at), at + len(block)))
            if guide_db is not None:
                block += db_to_gain(guide_db) * next(guide)
            yield block


def guide_blocks(movie: Movie, sample_rate: int, length: int, size: int) -> Generator[Audio, None, None]:
    """The movie's own sound in stereo, for `length` samples from frame 0, in blocks of `size`."""
    with ExitStack() as stack:
        guides = []
        for index, sides in guide_tracks(movie):
            pieces = stack.enter_context(closing(guide_pieces(movie, index, sample_rate)))
            guides.append((_Laid(pieces), np.array(sides, np.float32)))
        for start in range(0, length, size):
            block = np.zeros((min(size, length - start), STEREO), np.float32)
            for guide, gains in guides:
                block += gains * guide.read(start, len(block))
            yield block


def true_peak_of(blocks: Iterable[Audio], at_least: float) -> float:
    """Or `at_least`, if that is higher. What is well under it takes no time."""
    edge = before = np.zeros((2 * REACH, STEREO), np.float32)
    peak = at_least
    for block in chain(blocks, [edge]):
        joined = np.concatenate([before, block])
        peak = true_peak_within(joined, peak)
        before = joined[-2 * REACH :]
    return peak


class _Laid:
    """Reads forwards through pieces of sound, with silence where there is none."""

    def __init__(self, pieces: Iterator[tuple[int, Audio]]) -> None:
        self._pieces = pieces
        self._piece = next(pieces, None)

    def read(self, start: int, frames: int) -> Audio:
        block = np.zeros((frames, STEREO), np.float32)
        while self._piece is not None:
            at, audio = self._piece
            _lay(block, at - start, audio)
            if at + len(audio) > start + frames:
                break
            self._piece = next(self._pieces, None)
        return block


def _lay(block: Audio, at: int, audio: Audio) -> None:
    """Writes what falls within the block. Mono goes to both sides."""
    first = max(0, at)
    stop = min(len(block), at + len(audio))
    if first < stop:
        block[first:stop] = audio[first - at : stop - at]

"""Moves a sound among the loudspeakers at constant power. Only gains change, so every sample keeps its time.

A move is a matrix for each step of a curve, from the channels (columns) to the same channels (rows). Channels that
carry one signal add by amplitude where they meet, so each matrix is scaled to keep the power of this very sound.
"""

from itertools import combinations_with_replacement

import numpy as np

from ...schema.layouts import LAYOUT_OF_COUNT
from ...schema.output import STEREO
from ...schema.pan import Pan
from ..audio import Audio
from .curves import at_frames, blocks, power, products, smoothed, step_frames
from .speakers import CENTRE, FRONT, LFE, surround_pairs

_HALF_POWER = 0.5**0.5
_HEARD_DB = 25
_PASSING_DB = 15
"""A move lasts while the sound is within so much of its loudest. A pass-by is at the side once it is faint."""
_LEVEL_MS = 50
_POWER_MS = 300
_SHORTEST_MS = 10
_OPPOSED = -0.2
"""Two sides with less correlation than this would cancel, so one is turned over as it crosses to the other."""
_MOST_MAKE_UP = 2.0
_MOST_EVENING = 10.0


def path_of(pan: Pan, audio: Audio, sample_rate: int, middle: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Curves of how far across and how deep the sound is; one value if it stands still.

    With a `middle`, the move is half done on that frame, and is fastest there, as a thing that passes is.
    """
    done = np.zeros(1)
    if pan.moves:
        level = smoothed(power(audio, sample_rate), _LEVEL_MS)
        within_db = _HEARD_DB if middle is None else _PASSING_DB
        first, last = np.flatnonzero(level >= level.max() * 10 ** (-within_db / 10))[[0, -1]]
        steps = np.arange(len(level))
        if middle is None:
            done = np.interp(steps, (first, max(last, first + _SHORTEST_MS)), (0, 1))
        else:
            half = middle / step_frames(sample_rate)
            corners = min(first, half - _SHORTEST_MS), half, max(last, half + _SHORTEST_MS)
            done = np.sin(np.interp(steps, corners, (0, np.pi / 4, np.pi / 2))) ** 2
    across, depth = (start + (end - start) * done for start, end in zip(pan.start, pan.end, strict=True))
    return across, depth


def hold_still(audio: Audio, sample_rate: int) -> None:
    """In place. Evens out the two sides of a stereo pass-by, whose own travel would work against a move."""
    sides = np.stack([smoothed(products(side, side, sample_rate), _POWER_MS) + 1e-30 for side in audio.T], axis=1)
    gains = np.minimum(np.sqrt(sides.mean(1, keepdims=True) / sides), _MOST_EVENING)
    _apply(audio, sample_rate, _unchanged(len(gains), STEREO) * gains[:, None, :])


def pan_across(audio: Audio, sample_rate: int, across: np.ndarray) -> None:
    """In place. The far side of each pair crosses to the near one, so neither is lost; mono follows the sine law."""
    channels = audio.shape[1]
    matrices = _unchanged(len(across), channels)
    to_left, to_right = (np.pi / 2 * np.maximum(sign * across, 0) for sign in (-1, 1))
    for pair in (FRONT, *surround_pairs(LAYOUT_OF_COUNT[channels])):
        left, right = pair.start, pair.start + 1
        polarity = -1 if _are_opposed(audio[:, left], audio[:, right], sample_rate) else 1
        matrices[:, left, left] = _cos(to_right)
        matrices[:, right, left] = polarity * np.sin(to_right)
        matrices[:, right, right] = _cos(to_left)
        matrices[:, left, right] = polarity * np.sin(to_left)
    if channels > STEREO:
        matrices[:, :LFE, CENTRE] = np.stack([np.sin(to_left), np.sin(to_right), _cos(to_left + to_right)], axis=1)
    _apply(audio, sample_rate, matrices)


def through_centre(audio: Audio, sample_rate: int, across: np.ndarray, depth: np.ndarray) -> None:
    """In place. What the left and right of a panned sound have in common goes to the centre speaker."""
    angle = np.pi / 4 * (1 + across)
    gains = np.stack([_cos(angle), np.sin(angle)], axis=1)
    common = (gains * (gains.min(1) * (1 - depth))[:, None])[:, None, :]
    matrices = _unchanged(len(across), audio.shape[1])
    matrices[:, FRONT, FRONT] -= common
    matrices[:, CENTRE, FRONT] = common[:, 0] / _HALF_POWER
    _apply(audio, sample_rate, matrices)


def pan_back(audio: Audio, sample_rate: int, depth: np.ndarray) -> None:
    """In place. The front moves down the room: in 7.1, by way of the sides."""
    pairs = surround_pairs(LAYOUT_OF_COUNT[audio.shape[1]])
    in_front, *behind = (
        _cos(np.pi / 2 * np.minimum(abs(depth * len(pairs) - row), 1)) for row in range(len(pairs) + 1)
    )
    matrices = _unchanged(len(depth), audio.shape[1])
    matrices[:, :LFE, :LFE] *= in_front[:, None, None]
    for pair, gain in zip(pairs, behind, strict=True):
        matrices[:, pair, :LFE] = gain[:, None, None] * np.array([[1, 0, _HALF_POWER], [0, 1, _HALF_POWER]])
    _apply(audio, sample_rate, matrices)


def _cos(angle: np.ndarray) -> np.ndarray:
    """Exactly 0 at a quarter turn."""
    return np.sin(np.pi / 2 - angle)


def _unchanged(steps: int, channels: int) -> np.ndarray:
    return np.tile(np.eye(channels, dtype=np.float32), (steps, 1, 1))


def _are_opposed(left: np.ndarray, right: np.ndarray, sample_rate: int) -> bool:
    both, lefts, rights = (products(*two, sample_rate).sum() for two in ((left, right), (left, left), (right, right)))
    return bool(both < _OPPOSED * np.sqrt(lefts * rights))


def _apply(audio: Audio, sample_rate: int, matrices: np.ndarray) -> None:
    if (matrices == np.eye(audio.shape[1])).all():
        return
    mains = [channel for channel in range(audio.shape[1]) if channel != LFE]
    matrices[:, mains] *= _make_up(audio, sample_rate, matrices, mains)[:, None, None]
    for start, stop in blocks(len(audio)):
        block = audio[start:stop].T.copy()
        moved = np.zeros_like(block)
        for row, column in np.argwhere(matrices.any(0)):
            moved[row] += at_frames(matrices[:, row, column], sample_rate, start, stop) * block[column]
        audio[start:stop] = moved.T


def _make_up(audio: Audio, sample_rate: int, matrices: np.ndarray, mains: list[int]) -> np.ndarray:
    """The gain for each matrix: by the whole sound if there is one matrix, and else by the sound around its step."""
    before = np.full(len(matrices), 1e-30)
    after = before.copy()
    for one, other in combinations_with_replacement(mains, 2):
        shared = products(audio[:, one], audio[:, other], sample_rate)
        shared = shared.sum() if len(matrices) == 1 else smoothed(shared, _POWER_MS)
        after += (1 if one == other else 2) * shared * (matrices[:, :, one] * matrices[:, :, other]).sum(1)
        before += shared if one == other else 0
    gain = np.sqrt(before / np.maximum(after, before / _MOST_MAKE_UP**2))
    return smoothed(gain, _LEVEL_MS)

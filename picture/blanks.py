"""Tells black frames, white frames and title cards from picture."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, uniform_filter

from .change import Area, Changes, chunks
from .fingerprint import Fingerprint, Thumbnails

_BLACK_LEVEL = 24
_WHITE_LEVEL = 225
_FLAT_LEVELS = 2
_FLAT_SHARE = 0.6
_BLANK_CONTRAST = 8
_TEXT_CONTRAST = 32
_SHORTEST_CARD_S = 0.3
_SHORTEST_WHITE_S = 0.15
_STILL = 0.05
_DIP_S = 0.5
_DIP_SHARE = 0.15
_SAMPLED_FRAMES = 200
_SHOWS_THROUGH = 0.25
_HIDES = 0.4


class Shows(IntEnum):
    PICTURE = 0
    BLACK = 1
    WHITE = 2
    CARD = 3


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The half-open spans in which it is true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def what_shows(fingerprint: Fingerprint, area: Area, changes: Changes, cuts: list[int], fps: float) -> NDArray[np.int8]:
    """One of `Shows` for each frame."""
    luma = fingerprint.luma[:, area[0], area[1]]
    ground, is_flat = _grounds(luma)
    clear = ~_burnt_in(luma, is_flat & (ground <= _BLACK_LEVEL), ~is_flat)
    contrast = np.full(len(luma), 255, np.int16)
    is_framed = np.zeros(len(luma), bool)
    flat = np.flatnonzero(is_flat | (ground <= _BLACK_LEVEL))
    for span in chunks(len(flat)):
        frames = flat[span]
        marks = np.abs(luma[frames] - ground[frames, None, None]) * clear
        contrast[frames] = marks.max((1, 2))
        is_framed[frames] = marks[:, :, [1, -2]].max((1, 2)) <= _BLANK_CONTRAST

    shows = np.zeros(len(luma), np.int8)
    is_blank = contrast <= _BLANK_CONTRAST
    is_dip = _dips(changes.level, round(_DIP_S * fps))
    is_dip[[frame for cut in cuts for frame in (cut - 1, cut)]] = False
    shows[(is_blank & (ground <= _BLACK_LEVEL)) | is_dip] = Shows.BLACK
    for start, stop in runs(shows != Shows.BLACK):
        if ground[start:stop].max() <= _BLACK_LEVEL and contrast[start:stop].max() <= 2 * _BLANK_CONTRAST:
            shows[start:stop] = Shows.BLACK  # A codec's blocks, at the dark end of a fade.
    for start, stop in runs(is_blank & (ground >= _WHITE_LEVEL)):
        if stop - start >= _SHORTEST_WHITE_S * fps:
            shows[start:stop] = Shows.WHITE
    for start, stop in runs(is_flat & is_framed & ~is_blank):
        edges = [start, *(cut for cut in cuts if start < cut < stop), stop]
        for span in map(slice, edges, edges[1:]):
            is_read = (contrast[span] >= _TEXT_CONTRAST) & (changes.change[span] < _STILL)
            if is_read.sum() >= _SHORTEST_CARD_S * fps:
                shows[span] = Shows.CARD
    return shows


def _grounds(luma: Thumbnails) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
    """Each frame's median, and whether most of the frame has that level."""
    ground = np.zeros(len(luma), np.int16)
    is_flat = np.zeros(len(luma), bool)
    for span in chunks(len(luma)):
        points = np.sort(luma[span, ::2, ::2].astype(np.int16).reshape(span.stop - span.start, -1))
        ground[span] = points[:, points.shape[1] // 2]
        is_flat[span] = (np.abs(points - ground[span, None]) <= _FLAT_LEVELS).mean(1) >= _FLAT_SHARE
    return ground, is_flat


def _burnt_in(luma: Thumbnails, is_dark: NDArray[np.bool_], is_picture: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Timecode and watermarks: what all the dark frames have in common, if it marks or hides the picture too."""
    if not (is_dark.any() and is_picture.any()):
        return np.zeros(luma.shape[1:], bool)
    dark, picture = (np.flatnonzero(flags) for flags in (is_dark, is_picture))
    common = np.min([luma[dark[span]].min(0) for span in chunks(len(dark))], 0).astype(float)
    pictures = luma[picture[:: max(1, len(picture) // _SAMPLED_FRAMES)]]
    is_marked = common > np.median(common) + _FLAT_LEVELS
    if not is_marked.any():
        return is_marked
    marks, usual_marks = (image - uniform_filter(image, 3) for image in (common, pictures.mean(0)))
    shows_through = (marks * usual_marks).sum() > _SHOWS_THROUGH * (marks * marks).sum()
    spread = pictures.std(0)
    is_boxed = np.average(spread[is_marked], weights=common[is_marked]) < _HIDES * np.median(spread)
    return binary_dilation(is_marked, iterations=2) & (shows_through or is_boxed)


def _dips(level: NDArray[np.float32], reach: int) -> NDArray[np.bool_]:
    """The darkest frame of a quick dip to black, which may not be quite black."""
    padded = np.pad(level, reach, "edge")
    around = np.minimum(padded[: -2 * reach], padded[2 * reach :])
    beside = np.minimum(padded[reach - 1 : -reach - 1], padded[reach + 1 : len(padded) - reach + 1])
    farther = np.minimum(padded[reach - 2 : -reach - 2], padded[reach + 2 : len(padded) - reach + 2])
    return (level <= beside) & (level < np.minimum(_DIP_SHARE * around, farther / 2)) & (level <= _BLACK_LEVEL)

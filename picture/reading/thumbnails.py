"""Averages a picture of any size, depth and range down to a fingerprint's thumbnails."""

import re
from functools import cache

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter

from ...dsp.compiled import kernel
from ..fingerprint import CHROMA_HEIGHT, CHROMA_WIDTH, HEIGHT, WIDTH
from .orientation import Orientation

_PLANAR_YUV = re.compile(r"yuv[aj]?4[0-4]{2}p(?:([0-9]+)le)?")
_BLACK = 16
_LUMA_SPAN = 219
_CHROMA_SPAN = 224
_GREY = 128
_WHITE = 255


class Thumbnailer:
    def __init__(self, orientation: Orientation) -> None:
        self._turn = orientation.turn
        self._luma = np.empty(orientation.coded(HEIGHT, WIDTH), np.uint8)
        self._chroma = np.empty(orientation.coded(CHROMA_HEIGHT, CHROMA_WIDTH), np.uint8)
        self._converter = VideoReformatter()

    def of(self, picture: av.VideoFrame) -> tuple[bytes, bytes]:
        """One frame of a fingerprint's `luma`, and one of its `chroma`."""
        if not _bits(picture.format.name):
            picture = self._converter.reformat(
                picture, format="yuv444p", src_color_range=picture.color_range, dst_color_range=ColorRange.JPEG
            )
        bits = _bits(picture.format.name)
        step = 1 << bits - 8
        if picture.color_range == ColorRange.JPEG or picture.format.name.startswith("yuvj"):
            black = 0
            luma_gain = chroma_gain = _WHITE / ((1 << bits) - 1)
        else:
            black = _BLACK * step
            luma_gain = _WHITE / (_LUMA_SPAN * step)
            chroma_gain = _WHITE / (_CHROMA_SPAN * step)
        luma, blue, red, *_ = picture.planes
        offset = _GREY - _GREY * step * chroma_gain
        return (
            self._averaged(luma, bits, luma_gain, -black * luma_gain, self._luma),
            b"".join(self._averaged(plane, bits, chroma_gain, offset, self._chroma) for plane in (blue, red)),
        )

    def _averaged(self, plane: VideoPlane, bits: int, gain: float, offset: float, cells: np.ndarray) -> bytes:
        pixels = np.frombuffer(plane, np.uint8 if bits == 8 else "<u2").reshape(plane.height, -1)  # pyright: ignore[reportCallIssue, reportArgumentType]
        _average(pixels, plane.width, gain, offset, cells)
        return self._turn(cells).tobytes()


@cache
def _bits(pixel_format: str) -> int:
    """0 for a format whose planes are not Y, Cb and Cr."""
    planar = _PLANAR_YUV.fullmatch(pixel_format)
    return int(planar[1] or 8) if planar else 0


@kernel("reassoc", "contract")
def _average(pixels: np.ndarray, width: int, gain: float, offset: float, cells: np.ndarray) -> None:
    """A pixel on the edge between two cells counts for each by its share. Edges are in parts of a pixel."""
    height = len(pixels)
    rows, columns = cells.shape
    sums = np.empty(width, np.float32)
    for row in range(rows):
        top = row * height
        bottom = top + height
        sums[:] = 0
        for y in range(top // rows, (bottom - 1) // rows + 1):
            share = np.float32(min(bottom, (y + 1) * rows) - max(top, y * rows))
            line = pixels[y]
            for x in range(width):
                sums[x] += share * np.float32(line[x])
        for column in range(columns):
            left = column * width
            right = left + width
            total = 0.0
            for x in range(left // columns, (right - 1) // columns + 1):
                total += sums[x] * (min(right, (x + 1) * columns) - max(left, x * columns))
            cells[row, column] = int(min(max(total / (width * height) * gain + offset + 0.5, 0.0), 255.0))

"""Frames of a movie, side by side in one labelled image."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ..schema.errors import HitpointError
from ..store.progress import stop_if_asked
from .fingerprint import Fingerprint
from .movie import Movie, frames_of, open_movie, upright

Rgb = NDArray[np.uint8]
"""Height by width by red, green and blue."""

LABEL_HEIGHT = 26
GAP = 6
_FONT_SIZE = 18
_PAPER = (128, 128, 128)
"""It outlines each picture together with its label, so that no label can be taken for that of the row below."""
_CAPTION = (36, 36, 36)
_MARK = (255, 210, 0)
_JPEG_QUALITY = 88
_SEEK_FRAMES = 48
"""A frame that is further ahead than this is sought. A nearer one is reached by decoding on."""


@dataclass(frozen=True, eq=False)
class Panel:
    picture: Rgb
    label: str
    """One line of ASCII, which is all that the font has. It stands under the picture, and is cut to its width."""
    marked: bool = False
    """Its label stands on yellow."""


def contact_sheet(rows: Sequence[Sequence[Panel]]) -> bytes:
    """A JPEG file. Rows may differ in length, and pictures in size; there must be at least one."""
    panels = [panel for row in rows for panel in row]
    height = max(panel.picture.shape[0] for panel in panels)
    width = max(panel.picture.shape[1] for panel in panels)
    across = width + GAP
    down = height + LABEL_HEIGHT + GAP
    sheet = Image.new("RGB", (GAP + across * max(map(len, rows)), GAP + down * len(rows)), _PAPER)
    font = ImageFont.load_default(_FONT_SIZE)
    for row_number, row in enumerate(rows):
        for column, panel in enumerate(row):
            left = GAP + column * across
            bottom = GAP + row_number * down + height
            sheet.paste(Image.fromarray(panel.picture), (left, bottom - len(panel.picture)))
            sheet.paste(_caption(panel, width, font), (left, bottom))
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling="4:4:4")
    return file.getvalue()


def pictures_at(path: Path, frames: Sequence[int], width: int) -> list[Rgb]:
    """Upright, in the order asked for. Frames count from the movie's first. One that it lacks is a `HitpointError`."""
    return pictures_of(open_movie(path), frames, width)


def pictures_of(movie: Movie, frames: Sequence[int], width: int) -> list[Rgb]:
    """`pictures_at`, for a movie that is open."""
    found: dict[int, Rgb] = {}
    for run in _runs(sorted({frame for frame in frames if frame >= 0})):
        for number, frame in zip(range(run[0], run[-1] + 1), frames_of(movie, run[0]), strict=False):
            stop_if_asked()
            if number in run:
                found[number] = np.asarray(upright(frame, width).to_ndarray(), np.uint8)
    if missing := [frame for frame in frames if frame not in found]:
        message = f"{movie.path.name} has no frame {missing[0]}, counted from its first."
        raise HitpointError("invalid_request", message, hint="If it should have, the file is cut short.")
    return [found[frame] for frame in frames]


def thumbnails_at(fingerprint: Fingerprint, frames: Sequence[int], width: int) -> list[Rgb]:
    """Like `pictures_at`, for a movie whose file is gone: blurred, but in colour. The frames must be in the movie."""
    size = (width, max(1, math.ceil(width / fingerprint.aspect)))

    def enlarged(frame: int) -> Rgb:
        planes = [Image.fromarray(plane) for plane in (fingerprint.luma[frame], *fingerprint.chroma[frame])]
        picture = Image.merge("YCbCr", [plane.resize(size, Image.Resampling.BICUBIC) for plane in planes])
        return np.asarray(picture.convert("RGB"))

    return [enlarged(frame) for frame in frames]


def _caption(panel: Panel, width: int, font: ImageFont.FreeTypeFont | ImageFont.ImageFont) -> Image.Image:
    paper, ink = (_MARK, "black") if panel.marked else (_CAPTION, "white")
    caption = Image.new("RGB", (width, LABEL_HEIGHT), paper)
    ImageDraw.Draw(caption).text((4, LABEL_HEIGHT // 2), " ".join(panel.label.split()), ink, font, anchor="lm")
    return caption


def _runs(frames: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for frame in frames:
        if not runs or frame - runs[-1][-1] > _SEEK_FRAMES:
            runs.append([])
        runs[-1].append(frame)
    return runs

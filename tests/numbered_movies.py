"""Movies in which each frame's colour spells its number, and the means to read that back from a contact sheet."""

import struct

import numpy as np
from PIL import Image

from hitpoint.picture.contact_sheet import GAP, LABEL_HEIGHT
from movies import write_movie

_BASE = 6
_STEP = 40


def numbered_movie(path, frames=120, size=(64, 36), **options):
    digits = np.array([[number // _BASE**place % _BASE for place in range(3)] for number in range(frames)])
    pictures = np.broadcast_to((20 + _STEP * digits)[:, None, None], (frames, size[1], size[0], 3))
    return write_movie(path, pictures.astype(np.uint8), **options)


def number_of(picture):
    digits = np.round((picture[len(picture) // 2, picture.shape[1] // 2] - 20.0) / _STEP)
    return int(digits @ _BASE ** np.arange(3))


def shown(frames, image):
    """The number of the frame that the image has at each label's place. `frames` are as in a result's JSON."""
    pixels = np.asarray(Image.open(image))
    down = (pixels.shape[0] - GAP) // max(frame["row"] for frame in frames)
    across = (pixels.shape[1] - GAP) // max(frame["column"] for frame in frames)
    corners = {frame["timecode"]: ((frame["row"] - 1) * down, (frame["column"] - 1) * across) for frame in frames}
    return {label: number_of(pixels[y:, x:][: down - LABEL_HEIGHT, :across]) for label, (y, x) in corners.items()}


def swollen(path, size):
    """The MOV file with an empty atom that brings it to this size. It takes no room where files may be sparse."""
    with path.open("ab") as file:
        file.write(struct.pack(">I4sQ", 1, b"free", size - file.tell()))
        file.truncate(size)
    return path

"""How a coded picture is turned and stretched for showing."""

import struct
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np


@dataclass(frozen=True)
class Orientation:
    aspect: Fraction
    """Width over height, as it is shown."""
    transposed: bool = False
    mirrored: bool = False
    """Left for right, after any transposing."""
    flipped: bool = False
    """Top for bottom, after any transposing."""

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: Fraction | None = None) -> "Orientation":
        """A rotation is taken to the nearest quarter turn."""
        aspect = Fraction(frame.width, frame.height) * (pixel_aspect or 1)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(aspect)
        x_to_x, x_to_y, _, y_to_x, y_to_y = struct.unpack_from("5i", bytes(matrix))
        if abs(x_to_y) > abs(x_to_x):
            return cls(1 / aspect, transposed=True, mirrored=y_to_x < 0, flipped=x_to_y < 0)
        return cls(aspect, mirrored=x_to_x < 0, flipped=y_to_y < 0)

    def coded(self, rows: int, columns: int) -> tuple[int, int]:
        """The rows and columns of a picture that has this shape once it is turned."""
        return (columns, rows) if self.transposed else (rows, columns)

    def turn(self, pixels: np.ndarray) -> np.ndarray:
        """A view of `pixels`, whose first two axes are rows and columns."""
        pixels = pixels.swapaxes(0, 1) if self.transposed else pixels
        return pixels[:: -1 if self.flipped else 1, :: -1 if self.mirrored else 1]

"""All that Hitpoint needs of a movie or a guide track, once it has been read."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from ..timeline.timecode import FrameRate

HEIGHT = 36
WIDTH = 64
CHROMA_HEIGHT = 9
CHROMA_WIDTH = 16
GUIDE_RATE = 8000

Thumbnails = NDArray[np.uint8]
Guide = NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    digest: str
    """Names the file's content, in 32 hexadecimal digits."""
    name: str
    """The file's name, without its suffix."""
    rate: FrameRate | None
    stamp_s: Fraction | None
    luma: Thumbnails
    """Frames by `HEIGHT` by `WIDTH`: the whole upright frame, bars included, averaged. Black is 0 and white 255."""
    chroma: Thumbnails
    """Frames by 2 (Cb, Cr) by `CHROMA_HEIGHT` by `CHROMA_WIDTH`. Grey is 128."""
    aspect: float
    """The frame's width over its height, as it is shown."""
    guide: Guide
    """Mono, at `GUIDE_RATE`. Sample 0 is at the start of frame 0. It is empty for a mute movie."""
    notes: tuple[str, ...] = ()

    @property
    def has_picture(self) -> bool:
        return len(self.luma) > 0

    def frames(self, rate: FrameRate) -> int:
        """Its length. `rate` is for a guide track."""
        return len(self.luma) or round(len(self.guide) * rate.fps / GUIDE_RATE)

    def start(self, rate: FrameRate) -> int | None:
        """Frames from midnight to frame 0, if the file says. `rate` is for a guide track."""
        return None if self.stamp_s is None else round(self.stamp_s * (self.rate or rate).fps)

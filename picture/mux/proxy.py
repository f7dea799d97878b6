"""Encodes a proxy. Its frame n is the movie's frame n, whatever the movie's codec, edits and shape."""

from collections.abc import Callable
from typing import BinaryIO

import av
import numpy as np
import soundfile

from ...schema.output import STEREO
from ...store.progress import report
from ...timeline.clock import to_samples
from ..movie import Movie
from .review_copy import add_small_picture, small_packets
from .sound import guide_blocks

GUIDE_RATE = 48_000
GUIDE_HEADROOM = 4
"""The guide is stored this many times lower, because channels that are folded together can pass full scale."""
KEY_FRAME_EVERY = 6
"""A step or a seek decodes at most this many frames."""
_OPTIONS = {
    "deadline": "realtime",
    "cpu-used": "8",
    "row-mt": "1",
    "lag-in-frames": "0",
    "crf": "34",
    "b": "0",
    "g": str(KEY_FRAME_EVERY),
}


def write_picture(file: BinaryIO, movie: Movie, after_frame: Callable[[], None]) -> None:
    """VP9, which browsers decode with no codec of the system's, in MP4, whose time stamps are exact."""
    assert movie.picture
    with av.open(file, "w", "mp4") as proxy:
        stream = add_small_picture(proxy, movie, "libvpx-vp9", _OPTIONS)
        for number, packet in enumerate(small_packets(movie, stream)):
            report("Making the picture's proxy", number, movie.picture.frames)
            proxy.mux(packet)
            after_frame()


def write_guide(file: BinaryIO, movie: Movie) -> None:
    """FLAC, from frame 0 to the picture's end."""
    samples = to_samples(movie.seconds, GUIDE_RATE)
    with soundfile.SoundFile(file, "w", GUIDE_RATE, STEREO, "PCM_16", format="FLAC") as guide:
        for second, block in enumerate(guide_blocks(movie, GUIDE_RATE, samples, GUIDE_RATE)):
            report("Reading the guide", second, -(-samples // GUIDE_RATE))
            guide.write(np.clip(np.nan_to_num(block) / GUIDE_HEADROOM, -1, 1))

"""Reads a movie once, and makes its fingerprint."""

from pathlib import Path

import av
import numpy as np
import xxhash

from .fingerprint import CHROMA_HEIGHT, CHROMA_WIDTH, GUIDE_RATE, HEIGHT, WIDTH, Fingerprint
from .movie import frames_of, open_movie


def make_fingerprint(path: Path) -> Fingerprint:
    """It uses no home folder."""
    movie = open_movie(path)
    luma = []
    chroma = []
    aspect = 0.0
    for frame in frames_of(movie) if movie.rate else ():
        aspect = frame.width / frame.height
        luma.append(frame.reformat(WIDTH, HEIGHT, "gray", interpolation="AREA").to_ndarray())
        chroma.append(frame.reformat(CHROMA_WIDTH, CHROMA_HEIGHT, "yuv444p", interpolation="AREA").to_ndarray()[1:])
    guide = [np.zeros(0, np.int16)]
    if movie.has_sound:
        resampler = av.AudioResampler("s16", "mono", GUIDE_RATE)
        with av.open(str(path)) as container:
            guide += [part.to_ndarray()[0] for frame in container.decode(audio=0) for part in resampler.resample(frame)]
    return Fingerprint(
        xxhash.xxh3_128_hexdigest(path.read_bytes()),
        path.stem,
        movie.rate,
        movie.stamp_s,
        np.array(luma, np.uint8).reshape(-1, HEIGHT, WIDTH),
        np.array(chroma, np.uint8).reshape(-1, 2, CHROMA_HEIGHT, CHROMA_WIDTH),
        aspect,
        np.concatenate(guide),
        movie.notes,
    )

"""Made footage, and movies of it."""

import os
import shutil
import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from hitpoint.timeline.timecode import RATES

SOUND_RATE = 48_000


def ffmpeg(*arguments, program="ffmpeg"):
    """The system's own FFmpeg, as an independent reader and writer. Returns what it prints."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("REQUIRE_FFMPEG") else pytest.skip)(f"{program} is not installed")
    return subprocess.run([program, "-v", "error", *map(str, arguments)], capture_output=True, check=True).stdout


def shot(seed, frames, size=(160, 90), pace=1.0):
    """RGB frames of a camera that wanders over a landscape while a disc flies by. A `pace` of 0 gives a still."""
    rng = np.random.default_rng(seed)
    width, height = size
    noise = rng.standard_normal((2 * height, 2 * width, 3))
    land = gaussian_filter(noise + 2 * noise[..., :1], (width / 32, width / 32, 0), mode="wrap")
    land = np.clip(rng.uniform(80, 160, 3) + 45 * land / land.std(), 0, 255).astype(np.uint8)
    turns = rng.uniform(0, 2 * np.pi, (2, 1)) + np.cumsum(rng.normal(0, 0.12, (2, frames)), 1)
    camera, disc = np.cumsum(np.exp(1j * turns), 1) * pace * width / np.array([[120], [50]])
    rows, columns = np.ogrid[:height, :width]
    colour = rng.integers(0, 256, 3)
    pictures = np.empty((frames, height, width, 3), np.uint8)
    for picture, at, to in zip(pictures, camera, disc + complex(*rng.uniform(0, size)), strict=True):
        picture[:] = land[(rows + round(at.imag)) % (2 * height), (columns + round(at.real)) % (2 * width)]
        picture[np.hypot(rows - to.imag % height, columns - to.real % width) < height / 8] = colour
    return pictures


def write_movie(path, pictures, fps="24", timecode=None, sound=None, codec="libx264", crf=20):
    """`pictures` are RGB frames, and `sound` is mono at `SOUND_RATE`."""
    rate = RATES[fps].fps
    with av.open(str(path), "w") as movie:
        # Without this, x264 gives other bytes from run to run, and a seeded test is not repeatable.
        repeatable = {"x264-params": "cpu-independent=1"} if codec == "libx264" else {}
        video = movie.add_stream(codec, rate, {"crf": str(crf), "preset": "veryfast"} | repeatable)
        video.height, video.width = pictures[0].shape[:2]
        video.pix_fmt = "yuv420p"
        if timecode:
            video.metadata["timecode"] = timecode
        if sound is not None:
            audio = movie.add_stream("pcm_s16le" if path.suffix == ".mov" else "aac", SOUND_RATE, layout="mono")
            frame = av.AudioFrame.from_ndarray(np.asarray(sound, np.float32)[None], "flt", "mono")
            frame.sample_rate = SOUND_RATE
            frame.time_base = Fraction(1, SOUND_RATE)
            frame.pts = 0
            movie.mux([*audio.encode(frame), *audio.encode()])
        for picture in pictures:
            movie.mux(video.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")))
        movie.mux(video.encode())
    return path

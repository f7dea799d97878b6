"""Movies that tell where they are: each frame has its number painted on it, and the sound's level is its time."""

from fractions import Fraction

import av
import numpy as np

from hitpoint.timeline.timecode import RATES

BITS = 16
SIZE = (256, 144)
SOUND_RATE = 48_000
LEVEL_PER_S = 0.05
CODECS = {
    "prores": ("prores_ks", {"profile": "0"}, "yuv422p10le"),
    "dnxhr": ("dnxhd", {"profile": "dnxhr_lb"}, "yuv422p"),
    "h264": ("libx264", {"preset": "veryfast", "bf": "3"}, "yuv420p"),
}


def painted(number, grain=0):
    """Upright bars, the lowest bit at the left. `grain` makes the frame costly to code."""
    width, height = SIZE
    bars = np.repeat(number >> np.arange(BITS) & 1, width // BITS) * (255 - grain)
    noise = np.random.default_rng(number).integers(0, grain + 1, (height, width, 3))
    return (bars[None, :, None] + noise).astype(np.uint8)


def number_on(frame):
    row = frame.to_ndarray(format="gray")[frame.height // 2]
    return sum(int(row[(2 * bit + 1) * len(row) // (2 * BITS)] > 128) << bit for bit in range(BITS))


def write_numbered(path, frames, fps="24", timecode=None, codec="prores", sides=(1,), grain=0):
    """It has a mono PCM track for each of `sides`, which is the ramp's gain on it."""
    rate = RATES[fps].fps
    name, options, pixels = CODECS[codec]
    with av.open(str(path), "w") as movie:
        movie.metadata["comment"] = ascii(path)  # So that no two share a proxy.
        video = movie.add_stream(name, rate, options)
        video.width, video.height = SIZE
        video.pix_fmt = pixels
        if timecode:
            video.metadata["timecode"] = timecode
        tracks = [movie.add_stream("pcm_s24le", SOUND_RATE, layout="mono") for _ in sides]
        ramp = np.arange(round(frames / rate * SOUND_RATE)) / SOUND_RATE * LEVEL_PER_S
        for track, gain in zip(tracks, sides, strict=True):
            sound = av.AudioFrame.from_ndarray((gain * ramp).astype(np.float32)[None], "flt", "mono")
            sound.sample_rate = SOUND_RATE
            sound.time_base = Fraction(1, SOUND_RATE)
            sound.pts = 0
            movie.mux([*track.encode(sound), *track.encode()])
        for number in range(frames):
            movie.mux(video.encode(av.VideoFrame.from_ndarray(painted(number, grain), "rgb24")))
        movie.mux(video.encode())
    return path

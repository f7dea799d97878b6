"""Movies whose every frame shows its own number and whose sound has clicks at known times, coded by FFmpeg."""

import numpy as np
import soundfile

from hitpoint.picture.fingerprint import GUIDE_RATE
from hitpoint.timeline.timecode import RATES
from movies import SOUND_RATE, ffmpeg, write_movie

BITS = 8
FRAMES = 72
CLICK_S = 1.5
H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -g 12 -bf 3 -x264-params b-adapt=0:scenecut=0"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=12:min-keyint=12"
DNXHR = "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p"


def numbered(frames=FRAMES, size=(256, 144)):
    """The top half has the number in eight bars. The bottom half is grey on the left, and red on the right."""
    width, height = size
    pictures = np.empty((frames, height, width, 3), np.uint8)
    bits = np.arange(frames)[:, None] >> np.arange(width) * BITS // width & 1
    pictures[:, : height // 2] = 255 * bits[:, None, :, None]
    pictures[:, height // 2 :, : width // 2] = 64
    pictures[:, height // 2 :, width // 2 :] = (200, 40, 40)
    return pictures


def number_in(picture):
    """Of a thumbnail, or of any other upright array of rows and columns."""
    bars = picture[len(picture) // 4, (2 * np.arange(BITS) + 1) * picture.shape[1] // (2 * BITS)]
    return int((bars.reshape(BITS, -1).mean(1) > 128) @ 2 ** np.arange(BITS))


def click(seconds=3, at_s=CLICK_S, rate=SOUND_RATE):
    """A bell curve, whose middle any resampling keeps."""
    return 0.5 * np.exp(-(((np.arange(round(seconds * rate)) / rate - at_s) / 0.0004) ** 2))


def click_in(guide):
    """The middle of the loudest click, in samples at 48 kHz."""
    around = np.arange(-16, 17) + np.abs(guide).argmax()
    power = guide[around].astype(float) ** 2
    return (around @ power) / power.sum() * SOUND_RATE / GUIDE_RATE


def small_movie(path, frames=24, **options):
    return write_movie(path, numbered(frames, (64, 36)), **options)


class Studio:
    """Codes the same pictures and click in any way. What it has made once, it does not make again."""

    def __init__(self, folder):
        self.folder = folder
        self.raw = folder / "pictures.rgb"
        self.raw.write_bytes(numbered().tobytes())
        self.sound = folder / "click.wav"
        soundfile.write(self.sound, click(), SOUND_RATE, "PCM_24")

    def movie(self, name, options, fps="24", picture_input="", sound_input=""):
        path = self.folder / name
        rate = RATES[fps].fps if fps in RATES else fps
        pictures = f"-f rawvideo -pix_fmt rgb24 -s 256x144 -framerate {rate} {picture_input}".split()
        if not path.exists():
            ffmpeg(*pictures, "-i", self.raw, *sound_input.split(), "-i", self.sound, *options.split(), path)
        return path

    def copy(self, source, name, before="", after=""):
        ffmpeg("-y", *before.split(), "-i", source, "-c", "copy", *after.split(), self.folder / name)
        return self.folder / name

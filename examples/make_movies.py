"""Makes a movie of each of the teaser's cuts: `python examples/make_movies.py FOLDER` writes cut1.mov and cut2.mov."""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from footage import HEIGHT, SIZE, SOUND_RATE, WIDTH, Clip
from PIL import Image, ImageDraw, ImageFont

from hitpoint.timeline.cut import Cut
from hitpoint.timeline.cuts.reader import read_cut
from hitpoint.timeline.timecode import RATES

RATE = RATES["23.976"]
FRAME_SAMPLES = int(SOUND_RATE / RATE.fps)
CUTS = ("cut1", "cut2")
_DIGIT = 9, 16

clip_named = cache(Clip)


def pictures(cut: Cut) -> Iterator[Image.Image]:
    """With the record timecode burnt in."""
    shots = {frame: shot for shot in cut.shots for frame in range(shot.start, shot.stop)}
    for frame in range(cut.start, cut.stop):
        shot = shots.get(frame)
        picture = clip_named(shot.label).picture(int(shot.source_at(frame))) if shot else Image.new("RGB", SIZE)
        for place, character in enumerate(label := RATE.label(frame)):
            picture.paste(digit(character), ((WIDTH + (2 * place - len(label)) * _DIGIT[0]) // 2, HEIGHT - 22))
        yield picture


@cache
def digit(character: str) -> Image.Image:
    image = Image.new("RGB", _DIGIT)
    ImageDraw.Draw(image).text((_DIGIT[0] / 2, _DIGIT[1] / 2), character, "white", ImageFont.load_default(13), "mm")
    return image


def guide(cut: Cut) -> np.ndarray:
    """A row of samples for each frame."""
    sound = np.zeros((cut.stop - cut.start, FRAME_SAMPLES), np.float32)
    for shot in cut.shots:
        heard = clip_named(shot.label).sound(int(shot.source_in), shot.length, FRAME_SAMPLES)
        sound[shot.start - cut.start : shot.stop - cut.start] = heard.reshape(-1, FRAME_SAMPLES)
    return sound


def make_movie(name: str, folder: Path) -> Path:
    cut = read_cut(Path(__file__).with_name(f"trailer-{name}.edl"), RATE)
    path = folder / f"{name}.mov"
    with path.open("xb") as file, av.open(file, "w", "mov") as movie:
        video = movie.add_stream("libx264", RATE.fps, {"preset": "superfast", "crf": "25", "threads": "1"})
        video.width, video.height = SIZE
        video.metadata["timecode"] = RATE.label(cut.start)
        audio = movie.add_stream("pcm_s16le", SOUND_RATE, layout="mono")
        convert = av.video.reformatter.VideoReformatter().reformat
        for number, (picture, samples) in enumerate(zip(pictures(cut), guide(cut), strict=True)):
            sound = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            sound.sample_rate = SOUND_RATE
            sound.time_base = Fraction(1, SOUND_RATE)
            sound.pts = number * FRAME_SAMPLES
            frame = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")
            movie.mux([*video.encode(convert(frame, format="yuv420p", threads=1)), *audio.encode(sound)])
        movie.mux([*video.encode(), *audio.encode()])
    return path


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    if taken := [name for name in CUTS if (folder / f"{name}.mov").exists()]:
        sys.exit(f"{folder} has {taken[0]}.mov already. Name another folder.")
    with ProcessPoolExecutor(len(CUTS)) as pool:
        for made in pool.map(make_movie, CUTS, [folder] * len(CUTS)):
            print(f"Made {made}")

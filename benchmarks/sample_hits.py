"""Counts the real one-shots whose HIT moves when something is put in front: the table of docs/reference/samples.md.

It needs `data/sounds` in a folder `shared` beside the checkout.
"""

import csv
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from hitpoint.dsp.sample_measures import measure_sample

SOUNDS = Path(__file__).parents[2] / "shared" / "data" / "sounds"
RATE, MOST_MS, LEVELS_DB = 48000, 0.5, (-20, -12, -6)


def real(*categories: str) -> list[np.ndarray]:
    """Stereo, with a peak of 1."""
    with (SOUNDS / "SOURCES.tsv").open(encoding="utf-8") as table:
        names = [row["file"] for row in csv.DictReader(table, delimiter="\t") if row["category"] in categories]
    files = (soundfile.read(SOUNDS / name, dtype="float32", always_2d=True) for name in names)
    sounds = (signal.resample_poly(audio[: 2 * rate, [0, -1]], RATE, rate) for audio, rate in files)
    return [sound / abs(sound).max() for sound in sounds]


def hit_s(audio: np.ndarray) -> float:
    return measure_sample(audio.astype("f4"), RATE).hit_s


def main() -> None:
    noise = np.random.default_rng(1).normal(size=(RATE // 2, 2))
    noise = signal.sosfilt(signal.butter(2, [300, 3000], "band", fs=RATE, output="sos"), noise, axis=0)
    noise *= np.linspace(0, 1, len(noise))[:, None] ** 2
    fronts = {"Silence": [0 * noise], "Real whooshes": real("whoosh"), "Rising noise": [noise / abs(noise).max()]}
    hits = [(sound, hit_s(sound)) for sound in real("body", "crack")]
    print(f"Of {len(hits)}, at {LEVELS_DB} dB:")
    for name, sounds in fronts.items():
        counts = [
            sum(
                abs(hit_s(np.r_[front * 10 ** (level / 20), sound]) - len(front) / RATE - alone) > MOST_MS / 1000
                for (sound, alone), front in zip(hits, cycle(sounds))
            )
            for level in LEVELS_DB
        ]
        print(f"{name}: {counts}")


if __name__ == "__main__":
    main()

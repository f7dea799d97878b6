"""The sample library as whole commands: a scan of one-shots, and then a library of 50,000."""

import os
import shutil
import sys
import time
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from standard_reel import RATE, hitpoint, scratch_home

from hitpoint.clients.connect import connect

ONE_SHOTS, LIBRARY = 1000, 50_000
KINDS = ("Impact", "Whoosh", "SubBoom", "Crack", "Debris")
THINGS = ("Metal", "Wood", "Glass", "Stone", "Door", "Drum", "Car", "Body", "Ice", "Dark")


def timed(*arguments: object) -> float:
    time.sleep(1.5)  # The Prefect server finishes storing the last run.
    started = time.perf_counter()
    hitpoint(*arguments)
    return time.perf_counter() - started


def write_files(folder: Path, count: int, seconds: float) -> None:
    """48 kHz 24-bit stereo. Past the first fifty, they are links to those."""
    rng, names = np.random.default_rng(1), list(product(THINGS, KINDS))
    for number in range(count):
        thing, kind = names[number % len(names)]
        path = folder / f"Pack {number // 500}" / f"{thing}{kind}_{number:05}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number < len(names):
            age = np.arange(round(seconds * rng.uniform(0.5, 1.5) * RATE))[:, None] / RATE
            soundfile.write(path, 0.2 * rng.normal(size=(len(age), 2)) * np.exp(-7 * age / age[-1]), RATE, "PCM_24")
        else:
            os.link(folder / "Pack 0" / f"{thing}{kind}_{number % len(names):05}.wav", path)


def main() -> int:
    with scratch_home() as folder:
        write_files(folder / "One-shots", ONE_SHOTS, 1.5)
        rate = ONE_SHOTS / timed("samples", "add", folder / "One-shots")
        write_files(folder / "Large", LIBRARY - ONE_SHOTS, 0.1)
        hitpoint("samples", "add", folder / "Large")
        rescan = median(timed("samples", "rescan") for _ in range(3))
        service, searches = connect(print), []
        for words in ("metal", "m", "woosh -glass", "pack dark impact", "", "-door", "00042"):
            started = time.perf_counter()
            assert service.call("list_takes", {"scope": "samples", "search": words})["total"]
            searches.append(time.perf_counter() - started)
        build = median(timed("generate", f"a heavy {thing} slam", "--source", "samples") for thing in THINGS)
        shutil.rmtree(folder / "Large")
    print(f"scan: {rate:.0f} one-shots a second (target 100)\nunchanged rescan: {rescan:.2f} s (5)")
    print(f"search, one call: median {median(searches):.3f} s, slowest {max(searches):.3f} s (0.1)")
    print(f"A and B: {build:.2f} s (1.5)")
    return rate < 100 or rescan > 5 or max(searches) > 0.1 or build > 1.5


if __name__ == "__main__":
    sys.exit(main())

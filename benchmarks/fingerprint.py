"""Fingerprinting 1080p H.264, beside FFmpeg's bare decode and PySceneDetect: `python benchmarks/fingerprint.py`.

PySceneDetect runs in an environment of its own. Name that environment's Python in SCENEDETECT_PYTHON. Unix only.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hitpoint.picture.fingerprint import HEIGHT, WIDTH
from hitpoint.picture.fingerprint_store import fingerprint_of

SECONDS = 20
ROUNDS = 3
TARGET = 1.1
FOOTAGE = Path(__file__).parents[2] / "shared/data/picture/tears-of-steel-battle.webm"
MADE = "-f lavfi -i testsrc2=s=800x450:r=24,noise=alls=12:allf=t -f lavfi -i anoisesrc=r=48000"
H264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -c:a aac -ar 48000 -ac 2"
PEER = """
import sys, time
from scenedetect import AdaptiveDetector, detect
wall, cpu = time.perf_counter(), time.process_time()
detect(sys.argv[1], AdaptiveDetector())
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
Times = tuple[float, float]
"""Seconds on the clock, and of CPU."""


def ffmpeg(*arguments: object) -> bytes:
    command = ["ffmpeg", "-v", "error", "-nostdin", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def cpu_s() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(work: Callable[[], object]) -> Times:
    wall, cpu = time.perf_counter(), cpu_s()
    work()
    return time.perf_counter() - wall, cpu_s() - cpu


def in_a_new_home(movie: Path) -> Times:
    """Hashing, thumbnails, guide, writing and reading back."""
    os.environ["HITPOINT_HOME"] = tempfile.mkdtemp(dir=movie.parent)
    return timed(lambda: fingerprint_of(movie))


def peer(python: str, movie: Path) -> Times:
    """Without its imports, as Hitpoint is timed."""
    wall, cpu = subprocess.run([python, "-c", PEER, movie], capture_output=True, check=True).stdout.split()[-2:]
    return float(wall), float(cpu)


def true_thumbnails(movie: Path, seconds: int) -> np.ndarray:
    """FFmpeg's own decode with no shortcut, averaged by NumPy."""
    planes = ffmpeg("-i", movie, "-t", seconds, "-vf", "extractplanes=y", "-f", "rawvideo", "-")
    cells = np.frombuffer(planes, np.uint8).reshape(-1, HEIGHT, 1080 // HEIGHT, WIDTH, 1920 // WIDTH)
    return np.clip((cells.mean((2, 4)) - 16) * 255 / 219, 0, 255)


def print_error(what: str, found: np.ndarray, expected: np.ndarray) -> None:
    error = np.abs(found[: len(expected)].astype(float) - expected)
    print(f"Thumbnails against {what}: {error.mean():.2f} of 255 on average, {error.max():.1f} at most")


def main(folder: Path) -> bool:
    movie, small = folder / "hd.mp4", folder / "small.mp4"
    source = ["-ss", 20, "-i", FOOTAGE] if FOOTAGE.exists() else MADE.split()
    ffmpeg(*source, "-t", SECONDS, "-vf", "scale=1920:1080,setsar=1", *H264.split(), movie)
    ffmpeg("-i", movie, "-t", 4, "-vf", "scale=854:480", *H264.split(), small)
    megabits = movie.stat().st_size * 8 / SECONDS / 1e6
    print(f"{SECONDS} s of {'real' if FOOTAGE.exists() else 'made'} footage, 1080p H.264 at {megabits:.1f} Mbit/s")
    in_a_new_home(small)  # The service, too, loads its kernels only once.

    runs = {"ffmpeg -f null": lambda: timed(lambda: ffmpeg("-i", movie, "-f", "null", "-"))}
    runs["Hitpoint"] = lambda: in_a_new_home(movie)
    if python := os.environ.get("SCENEDETECT_PYTHON"):
        runs["PySceneDetect"] = lambda: peer(python, movie)
    else:
        print("PySceneDetect is skipped: SCENEDETECT_PYTHON does not name a Python that has it.")
    rounds = [{name: run() for name, run in runs.items()} for _ in range(ROUNDS)]
    ratios = {}
    for name in runs:
        wall, cpu = np.median([times[name] for times in rounds], 0)
        by_round = [np.divide(times[name], times["ffmpeg -f null"]) for times in rounds]
        ratios[name] = [statistics.median(ratio) for ratio in zip(*by_round, strict=True)]
        print(
            f"{name:<15} {wall:5.2f} s ({ratios[name][0]:.2f} times)   CPU {cpu:5.2f} s ({ratios[name][1]:.2f} times)"
        )
    print(f"From the cache: {1000 * timed(lambda: fingerprint_of(movie))[0]:.0f} ms")

    luma = fingerprint_of(movie).luma
    print_error("true averages", luma, true_thumbnails(movie, 4))
    print_error("a copy at 854 by 480", luma, fingerprint_of(small).luma)
    is_met = max(ratios["Hitpoint"]) <= TARGET
    print(f"At most {TARGET} times FFmpeg, by the clock and in CPU time: {'met' if is_met else 'MISSED'}")
    return is_met


if __name__ == "__main__":
    if not shutil.which("ffmpeg"):
        sys.exit("This benchmark needs the ffmpeg program.")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)

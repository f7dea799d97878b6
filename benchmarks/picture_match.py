"""Time and memory to conform 500 cues by two fingerprints: 20-minute reels, and ten times that.

The footage is made at the size of a fingerprint, and no shot of it is used twice. The new cut is regraded, and about
one shot in five is trimmed, cut, moved or new. Both reels have guide sound.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np
from scipy import ndimage

FPS = 24
SAMPLES_A_SECOND = 8000
SECONDS_TARGET = 5
MEGABYTES_TARGET = 500
GROWTH_TARGET = 12
CUES = 500


def made_shot(rng: np.random.Generator, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """A hand-held camera over a landscape, and bursts of noise. `frames` is a multiple of 3."""
    land = sum(ndimage.gaussian_filter(rng.standard_normal((256, 384)), size) * size for size in (5, 12))
    land = (rng.uniform(70, 150) + 35 * land / land.std()).clip(0, 255).astype(np.uint8)
    drift = ndimage.gaussian_filter1d(rng.standard_normal((2, frames)), 4, axis=1).cumsum(1)
    y, x = (drift * rng.choice([2, 5, 10]) + 56).clip(0, 111).astype(int)
    pictures = np.array([land[top : top + 144 : 4, left : left + 256 : 4] for top, left in zip(y, x, strict=True)])
    level = np.repeat(rng.gamma(0.7, 1500, frames // 3), 3 * SAMPLES_A_SECOND // FPS)
    return pictures, (rng.standard_normal(len(level)) * level).clip(-32000, 32000).astype(np.int16)


def keep_reels(minutes: int) -> None:
    from hitpoint.picture.fingerprint import Fingerprint
    from hitpoint.picture.fingerprint_store import keep_fingerprint
    from hitpoint.timeline.timecode import RATES

    rng = np.random.default_rng(minutes)
    old = []
    while sum(len(pictures) for pictures, _ in old) < minutes * 60 * FPS:
        old.append(made_shot(rng, 3 * int(rng.integers(6, 56))))
    new = list(old)
    for edit in rng.integers(0, 4, len(old) // 5):
        at = int(rng.integers(len(new)))
        pictures, sound = shot = new.pop(at)
        if edit == 0:
            new.insert(at, (pictures[6:], sound[6 * SAMPLES_A_SECOND // FPS :]))
        elif edit == 1:
            new.insert(int(rng.integers(len(new))), shot)
        elif edit == 2:
            new[at:at] = [made_shot(rng, len(pictures)), shot]
    grade = (255 * (np.arange(256) / 255) ** 0.8).astype(np.uint8)
    for digit, shots, curve in (("0", old, np.arange(256, dtype=np.uint8)), ("1", new, grade)):
        noisy = (curve[pictures] | rng.integers(0, 2, pictures.shape, np.uint8) for pictures, _ in shots)
        luma = np.concatenate([*noisy])
        chroma = np.full((len(luma), 2, 9, 16), 128, np.uint8)
        guide = np.concatenate([sound for _, sound in shots])
        keep_fingerprint(Fingerprint(digit * 32, digit, RATES["24"], None, luma, chroma, 16 / 9, guide))


def conform() -> None:
    from hitpoint.dsp.blas import one_blas_thread
    from hitpoint.picture.fingerprint_store import find_fingerprint
    from hitpoint.sheets.conform.comparing import conform_turnovers
    from hitpoint.sheets.conform.sheet import time_sheet
    from hitpoint.sheets.conform.turnovers import Turnover

    one_blas_thread()
    began = time.perf_counter()
    cpu = time.process_time()
    old, new = (find_fingerprint(digit * 32) for digit in "01")
    frames = min(len(old.luma), 3 * 3600 * FPS)  # A sheet has at most 3 hours.
    cues = [{"at_frame": int(frame), "style": "metal.door"} for frame in np.linspace(1, frames - 2, CUES)]
    timed = time_sheet({"timeline": {"fps": FPS, "duration_frames": frames}, "cues": cues}, 48000)
    counts = conform_turnovers(timed, Turnover(movie=old), Turnover(movie=new)).plan.counts
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)
    print(time.perf_counter() - began, time.process_time() - cpu, megabytes, counts["review"])


def measured(minutes: int, rounds: int) -> np.ndarray:
    """Each round is a new process. The first of all compiles the kernels, and does not count."""
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"HITPOINT_HOME": home}
        subprocess.run([sys.executable, __file__, "keep", str(minutes)], env=env, check=True)
        runs = [subprocess.check_output([sys.executable, __file__, "conform"], env=env) for _ in range(rounds)]
    seconds, cpu, megabytes, review = row = np.median([[*map(float, run.split())] for run in runs[rounds > 1 :]], 0)
    print(f"{minutes} minutes: {seconds:.2f} s ({cpu:.2f} s of CPU), {megabytes:.0f} MB, {review:.0f} cues to review")
    return row


if __name__ == "__main__":
    if sys.argv[1:2] == ["keep"]:
        keep_reels(int(sys.argv[2]))
    elif sys.argv[1:2] == ["conform"]:
        conform()
    else:
        reel = measured(20, 4)
        growth = measured(200, 1)[:3] / reel[:3]
        print(f"Ten times the length costs {growth[0]:.1f} times the time and {growth[2]:.1f} times the memory.")
        met = reel[0] < SECONDS_TARGET and reel[2] < MEGABYTES_TARGET and max(growth[[0, 2]]) <= GROWTH_TARGET
        sys.exit(None if met else "A target is missed.")

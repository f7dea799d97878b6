"""Scores the cuts that Hitpoint finds beside PySceneDetect's, and its dissolves and hits beside the truth and chance.

SCENEDETECT_PYTHON names a Python that has `scenedetect` and `opencv-python-headless`, which Hitpoint does not need.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binom

from hitpoint.picture.edit_points import read_edit
from hitpoint.picture.fingerprint import Fingerprint
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.transitions import hard_cuts

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import known_cuts as known
from movies import write_movie

SEEDS, CRF, REEL_FRAMES, MOST_CPU_S = (1, 2), 26, 28_800, 0.3
PEER = """
import json, sys
from scenedetect import AdaptiveDetector, detect
detectors = AdaptiveDetector(), AdaptiveDetector(min_scene_len=1)
print(json.dumps([[start.frame_num for start, _ in detect(sys.argv[1], one)[1:]] for one in detectors]))
"""
COLUMNS = ("Hitpoint", "Adaptive", "Adaptive, any length")


def all_cuts(movie: Path) -> list[list[int]]:
    """Hitpoint's, and the peer's with its defaults and with no least length of a shot."""
    ours = hard_cuts(make_fingerprint(movie))
    if not (python := os.environ.get("SCENEDETECT_PYTHON")):
        return [ours]
    return [ours, *json.loads(subprocess.run([python, "-c", PEER, movie], capture_output=True, check=True).stdout)]


def print_row(name: str, tallies: np.ndarray) -> bool:
    """Returns whether a peer's F1 is the higher."""
    scores = [known.scores(*tally) for tally in tallies]
    cells = ("{:.3f} {:.3f} {:.3f}".format(*three) for three in scores)
    print(f"{name:36}{tallies[0, 0] + tallies[0, 2]:5}   " + "".join(f"{cell:22}" for cell in cells), flush=True)
    return any(f1 > scores[0][2] for _, _, f1 in scores)


def score_edits(footage: str, shots: list[np.ndarray], movie: Path) -> bool:
    rows = []
    is_behind = False
    for kind in known.EDITS:
        tallies = []
        for seed in SEEDS:
            pictures, cuts = known.edit(kind, shots, seed)
            tallies.append([known.tally(found, cuts) for found in all_cuts(write_movie(movie, pictures, crf=CRF))])
        rows.append(np.sum(tallies, 0))
        is_behind |= print_row(f"{footage}, {kind}", rows[-1])
    return print_row(f"{footage}, all", np.sum(rows, 0)) or is_behind


def score_dissolves(footage: str, shots: list[np.ndarray], movie: Path) -> None:
    total, errors = np.zeros(3, int), []
    for seed in SEEDS:
        pictures, spans = known.dissolved(shots, seed)
        points = read_edit(make_fingerprint(write_movie(movie, pictures, crf=CRF)), 24).points
        tally, off = known.tally_dissolves(points, spans)
        total += tally
        errors += off
    median, most = np.quantile(errors, [0.5, 0.9])
    print("{} dissolves: {} found, {} false, {} missed.".format(footage, *total), end=" ")
    print(f"Half start within {median:.0f} frames of the truth, and nine in ten within {most:.0f}.")


def score_hits(fingerprint: Fingerprint) -> None:
    most = round(len(fingerprint.luma) / 24 / 3)  # As many as a sheet gets by default.
    for name, is_near in known.near_transients(known.BATTLE, len(fingerprint.luma)).items():
        print(f"Within 2 frames of the track's {name} are {is_near.mean():.0%} of all frames, which is chance.")
        for sound in ("off", "on"):
            count = is_near[known.hit_frames(fingerprint, with_sound=sound == "on")[:most]].sum()
            luck = binom.sf(count - 1, most, is_near.mean())
            print(f"    With the sound {sound}, {count} of the first {most} hits: {count / most:.0%}, p = {luck:.2g}.")


def time_a_reel(fingerprint: Fingerprint) -> float:
    frames = np.arange(REEL_FRAMES) % len(fingerprint.luma)
    reel = replace(fingerprint, luma=fingerprint.luma[frames], chroma=fingerprint.chroma[frames])
    times = []
    for work in (hard_cuts, lambda reel: read_edit(reel, 24)):
        start = time.process_time()
        work(reel)
        times.append(time.process_time() - start)
    print("20 minutes of picture take {:.2f} s of CPU for the cuts, and {:.2f} s for all kinds.".format(*times))
    return times[0]


def main() -> int:
    if not os.environ.get("SCENEDETECT_PYTHON"):
        print("PySceneDetect is skipped: SCENEDETECT_PYTHON names no Python that has it.")
    footage = {"Made": known.made_shots()}
    if has_clips := known.REAL_CLIPS.is_dir():
        footage["Real"] = known.real_shots()
    else:
        print("Real footage is skipped: ../shared/data/picture is absent.")
    print(f"{'Precision, recall and F1':36} Cuts   " + "".join(f"{name:22}" for name in COLUMNS))
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        movie = Path(folder, "edit.mp4")
        missed += [score_edits(name, shots, movie) for name, shots in footage.items()]
        for clip in known.CUTS if has_clips else ():
            missed.append(print_row(clip.stem, np.array([known.tally_clip(found, clip) for found in all_cuts(clip)])))
        for name, shots in footage.items():
            score_dissolves(name, shots, movie)
        fingerprint = make_fingerprint(known.BATTLE if has_clips else movie)
    if has_clips:
        score_hits(fingerprint)
    return time_a_reel(fingerprint) > MOST_CPU_S or any(missed)


if __name__ == "__main__":
    sys.exit(main())

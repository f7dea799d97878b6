"""Times the match of two guides, and scores it on re-cuts. Arguments: `speed`, or `recuts` and how many seeds."""

import sys
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import numpy as np

from hitpoint.picture.fingerprint import GUIDE_RATE, Guide
from hitpoint.picture.guide import heard, match_guides

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from guides import DISGUISES, EDITS, FPS, RATE, assembled, edited, music, real_track, recut, scene, tally  # noqa: E402

FILMS = ROOT.parent / "shared" / "data" / "picture"
FILM_RATE = Fraction(24)
MOST_S = {heard: 1.5, match_guides: 4.0}
MOST_MB = 200
MOST_GROWTH = 11
LEAST_SHARE = 0.95
FIRST_SEED = 1000


def reels(minutes: int, with_music: bool) -> tuple[Guide, Guide]:
    """Made sound, with 54 edits in every ten minutes."""
    seconds = 60 * minutes
    old = scene(1, seconds, GUIDE_RATE)
    clips = edited(np.random.default_rng(0), 24 * seconds, 4 * seconds, EDITS * (seconds // 100))
    new = assembled(clips, old, scene(2, seconds / 6, GUIDE_RATE), FILM_RATE, rate=GUIDE_RATE)
    if with_music:
        new += np.resize(music(1, 600, GUIDE_RATE), len(new))
    return np.rint(old * 16_000).astype(np.int16), np.rint(new * 16_000).astype(np.int16)


def cpu_s(function: Callable[..., object], guides: tuple[Guide, Guide]) -> float:
    started = time.process_time()
    function(*guides, FILM_RATE)
    return time.process_time() - started


def speed() -> bool:
    met = True
    match_guides(*reels(2, True), FILM_RATE)
    for with_music in (False, True):
        short, long = reels(20, with_music), reels(200, with_music)
        for function, most_s in MOST_S.items():
            short_s = float(np.median([cpu_s(function, short) for _ in range(3)]))
            growth = cpu_s(function, long) / short_s
            tracemalloc.start()
            function(*short, FILM_RATE)
            peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            name = function.__name__ + ", new music" * with_music
            print(f"{name:24} {short_s:.2f} s, {peak_mb:.0f} MB; ten times the length: {growth:.1f} times", flush=True)
            met &= short_s <= most_s and peak_mb <= MOST_MB and growth <= MOST_GROWTH
    return met


def recuts(seeds: int) -> bool:
    sources = {"made": (scene(FIRST_SEED, 60), scene(FIRST_SEED + 1, 10))}
    if FILMS.is_dir():
        sintel, tears = (real_track(FILMS / name) for name in ("sintel-trailer.mp4", "tears-of-steel-battle.webm"))
        sources |= {"sintel": (sintel, tears[3 * RATE : 12 * RATE]), "tears": (tears, sintel[3 * RATE : 12 * RATE])}
    met = True
    print("disguise     source    kept  exact     cut   gone  close  wrong")
    for number, disguise in enumerate(DISGUISES):
        for source, sounds in sources.items():
            total = Counter()
            for seed in range(seeds):
                case = recut(FIRST_SEED + seed * len(DISGUISES) + number, *sounds, FPS[seed % 3], disguise)
                total += tally(match_guides(case.old, case.new, case.fps), case)
            kept, cut = (f"{total[name]:7} {total[f'{name} exact'] / total[name]:6.1%}" for name in ("kept", "cut"))
            print(f"{disguise:12} {source:6} {kept} {cut} {total['close']:6} {total['wrong']:6}", flush=True)
            met &= not total["wrong"] and total["kept exact"] >= LEAST_SHARE * total["kept"]
    return met


if __name__ == "__main__":
    part = sys.argv[1] if len(sys.argv) > 1 else ""
    fast = part == "recuts" or speed()
    right = part == "speed" or recuts(int(sys.argv[2]) if len(sys.argv) > 2 else 6)
    sys.exit(0 if fast and right else 1)

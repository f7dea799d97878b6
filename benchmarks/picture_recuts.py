"""How often a conform by picture is right: random re-cuts of each film, with a cue on every frame.

    python benchmarks/picture_recuts.py [FIRST_SEED [COUNT [MOVIE ...]]]

With no movie, it takes made footage and the films in ../shared/data/picture, if they are there.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from hitpoint.dsp.blas import one_blas_thread  # noqa: E402
from refilm import footage, made_footage, trial  # noqa: E402

TARGET = 0.95
FILMS = ("sintel-trailer.mp4", "tears-of-steel-battle.webm")


def main(first: str = "1000", count: str = "18", *movies: str) -> bool:
    shared = (ROOT.parent / "shared/data/picture" / name for name in FILMS)
    films = [*map(Path, movies)] or [None, *(path for path in shared if path.exists())]
    total = Counter()
    for film in films:
        pictures = film and footage(film, 256)
        counts = Counter()
        for seed in range(int(first), int(first) + int(count)):
            with tempfile.TemporaryDirectory() as folder:
                own, wrong = trial(made_footage(seed, 16) if pictures is None else pictures, seed, Path(folder))
            counts += own + Counter(wrong=len(wrong))
            if wrong:
                print(f"  seed {seed}: {len(wrong)} wrong, the first (frame, verdict, place, truth) {wrong[0]}")
        report(film.name if film else "Made footage", counts)
        total += counts
    report("All", total)
    return not total["wrong"] and total["exact"] >= TARGET * total["moving"]


def report(name: str, counts: Counter) -> None:
    print(
        f"{name}: {counts['cues']:,} cues, {counts['wrong']} wrong without review, "
        f"{counts['review'] / counts['cues']:.1%} review; {counts['exact'] / counts['moving']:.1%} of those on moving "
        f"picture sure and exact; {counts['marked']} of {counts['altered']} on a new effect marked",
        flush=True,
    )


if __name__ == "__main__":
    one_blas_thread()
    sys.exit(None if main(*sys.argv[1:]) else "A target is missed.")

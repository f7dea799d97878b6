"""A re-run of the standard reel with each kind of AAF, against one without: `python benchmarks/aaf.py`.

It fails if the AAF makes the job more than 3 times as long.
"""

import json
import shutil
import statistics
import sys
import time
from pathlib import Path

from standard_reel import hitpoint, make_reel, scratch_home

MOST_RATIO = 3
RUNS = 5
KINDS = {"none": [], "aaf": ["aaf"], "aaf_linked": ["aaf_linked"]}


def timed(folder: Path, kind: str) -> tuple[float, float]:
    """The job's seconds, and the megabytes of the AAF with its media."""
    sheet = json.loads((folder / "cut2.json").read_text())
    path = folder / f"{kind}.json"
    path.write_text(json.dumps(sheet | {"markers": sheet["markers"] + KINDS[kind]}))
    out = folder / "out"
    started = time.perf_counter()
    hitpoint("render", path, "--out", out)
    seconds = time.perf_counter() - started
    size = sum(file.stat().st_size for file in [*out.glob("*.aaf"), *out.glob("Media/*")])
    shutil.rmtree(out)
    return seconds, size / 1e6


with scratch_home() as scratch:
    make_reel(scratch)
    timed(scratch, "aaf")  # Fills the caches.
    rounds = [{kind: timed(scratch, kind) for kind in KINDS} for _ in range(RUNS)]

medians = {kind: statistics.median(each[kind][0] for each in rounds) for kind in KINDS}
for kind, seconds in medians.items():
    print(f"{kind:<11} {seconds:5.2f} s  {seconds / medians['none']:4.2f} times  {rounds[0][kind][1]:4.0f} MB")
sys.exit(max(medians.values()) > MOST_RATIO * medians["none"])

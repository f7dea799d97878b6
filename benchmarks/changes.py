"""Times a delivery of changes against a full one, on the standard reel with 10 cues moved."""

import json
import shutil
import sys
import time
from collections import defaultdict
from statistics import median

from standard_reel import hitpoint, make_reel, scratch_home

ROUNDS = 7
MOVED = 10
TARGET = 0.6


def main() -> int:
    times: dict[str, list[float]] = defaultdict(list)
    with scratch_home() as folder:
        make_reel(folder)
        first, out, recut = folder / "first", folder / "out", folder / "recut.json"
        sheet = json.loads((folder / "cut1.json").read_text())
        moved = sheet["cues"][25 :: len(sheet["cues"]) // MOVED]
        hitpoint("render", folder / "cut1.json", "--out", first)
        kinds = {"full": (), "changes": ("--since", first)}
        for _ in range(ROUNDS):
            for kind, flags in kinds.items():
                for cue in moved:  # To new places each time, so that neither finds the other's work in the cache.
                    cue["at_frame"] += 1
                recut.write_text(json.dumps(sheet))
                time.sleep(2)  # The Prefect server finishes storing the last run.
                started = time.perf_counter()
                result = hitpoint("render", recut, "--out", out, *flags)["result"]
                times[kind].append(time.perf_counter() - started)
                assert len(list(out.glob("Clips/*.wav"))) == (MOVED if flags else len(sheet["cues"]))
                assert not flags or result["changes"]["moved"] == [cue["id"] for cue in moved]
                shutil.rmtree(out)
    for kind, seconds in times.items():
        print(f"{kind}: median {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    ratio = median(times["changes"]) / median(times["full"])
    print(f"ratio: {ratio:.2f}; target {TARGET}")
    return ratio > TARGET


if __name__ == "__main__":
    sys.exit(main())

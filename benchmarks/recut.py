"""Times the standard reel and two smaller jobs as whole commands, with the service warm, beside the peers."""

import json
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from standard_reel import floor, hitpoint, make_reel, numpy_peer, scratch_home

ROUNDS = 9
EXAMPLE = Path(__file__).parents[1] / "examples" / "trailer.yaml"


def main() -> int:
    times: dict[str, list[float]] = defaultdict(list)
    with scratch_home() as folder:
        make_reel(folder)
        out, cut1, cut2 = folder / "out", folder / "cut1.json", folder / "cut2.json"

        def timed(name: str, work: Callable[[], object]) -> None:
            time.sleep(2)  # The Prefect server finishes storing the last run.
            started = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - started)
            if name.startswith("cut"):
                cues = json.loads((out / "report.json").read_text())["cues"]
                assert [(cue["placement_check"], cue["onset_check"]["status"]) for cue in cues] == [("ok", "ok")] * 500
            shutil.rmtree(out, ignore_errors=True)

        for _ in range(ROUNDS):
            # Each round starts with no cache, so that cut 2 is never a repeat of itself.
            shutil.rmtree(folder / "home" / "cache", ignore_errors=True)
            timed("cut 1, empty cache", lambda: hitpoint("render", cut1, "--out", out))
            timed("cut 2 after cut 1", lambda: hitpoint("render", cut2, "--out", out))
            timed("NumPy peer", lambda: numpy_peer(cut2, out))
            timed("floor", lambda: floor(cut2, out))
            timed("500-cue dry run", lambda: hitpoint("render", cut2, "--dry-run"))
        hitpoint("render", EXAMPLE)
        for _ in range(ROUNDS):
            timed("the example again", lambda: hitpoint("render", EXAMPLE, "--out", out))
    usual = {name: median(seconds) for name, seconds in times.items()}
    peer = usual["NumPy peer"]
    most = {
        "cut 1, empty cache": peer / 1.5,
        "cut 2 after cut 1": peer / 5,
        "500-cue dry run": 0.4,
        "the example again": 0.6,
    }
    for name, seconds in times.items():
        target = f"; target {most[name]:.2f}" if name in most else ""
        print(f"{name}: median {usual[name]:.2f} s ({min(seconds):.2f} to {max(seconds):.2f}){target}")
    return any(usual[name] > limit for name, limit in most.items())


if __name__ == "__main__":
    sys.exit(main())

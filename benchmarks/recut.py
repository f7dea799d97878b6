"""Times `cut2.json` after `cut1.json`, as a whole command with the service warm, beside the NumPy peer."""

import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from standard_reel import hitpoint, make_reel, numpy_peer, scratch_home

ROUNDS = 5
MOST_OF_PEER = 0.5


def timed(work: Callable[[], object], out: Path) -> float:
    time.sleep(2)  # The Prefect server finishes storing the last run.
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    shutil.rmtree(out)
    return seconds


def main() -> int:
    times: dict[str, list[float]] = {"cut1, empty cache": [], "cut2 after cut1": [], "NumPy peer": []}
    with scratch_home() as folder:
        make_reel(folder)
        out = folder / "out"

        def render(name: str) -> None:
            report = hitpoint("render", folder / name, "--out", out)["result"]["files"]["report_json"]
            cues = json.loads(Path(report).read_text())["cues"]
            assert [(cue["placement_check"], cue["onset_check"]["status"]) for cue in cues] == [("ok", "ok")] * 500

        for _ in range(ROUNDS):
            # Each round starts with no cache, so that cut 2 is never a repeat of itself.
            shutil.rmtree(folder / "home" / "cache", ignore_errors=True)
            times["cut1, empty cache"].append(timed(lambda: render("cut1.json"), out))
            times["cut2 after cut1"].append(timed(lambda: render("cut2.json"), out))
            times["NumPy peer"].append(timed(lambda: numpy_peer(folder / "cut2.json", out), out))
    for name, seconds in times.items():
        print(f"{name}: median {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    share = median(times["cut2 after cut1"]) / median(times["NumPy peer"])
    print(f"cut2 takes {share:.2f} of the peer's time; the target is {MOST_OF_PEER} or less")
    return share > MOST_OF_PEER


if __name__ == "__main__":
    sys.exit(main())

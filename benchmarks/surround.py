"""Times a re-run of the standard reel in 5.1 against one in stereo, and watches the service's memory.

Usage: surround.py [ROUNDS]. It needs 6 GB of disk.
"""

import json
import shutil
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import psutil
from standard_reel import hitpoint, make_reel, scratch_home

MOST_TIMES_STEREO = 3.5
MOST_MB = 500
CHANNELS = {"stereo": 2, "5.1": 6}


def render(service: psutil.Process, sheet_path: Path, layout: str) -> tuple[float, float, float]:
    """The whole command's seconds, and the service's CPU seconds and peak MB."""
    out = sheet_path.with_name("out")
    in_layout = sheet_path.with_name("sheet.json")
    in_layout.write_text(json.dumps(json.loads(sheet_path.read_text()) | {"output": {"channels": layout}}))
    time.sleep(2)  # The Prefect server finishes storing the last run.
    readings = [service.memory_info().rss]
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            readings.append(service.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    cpu_started = sum(service.cpu_times()[:2])
    try:
        track = hitpoint("render", in_layout, "--out", out)["result"]["track"]
    finally:
        done.set()
        watcher.join()
    figures = time.perf_counter() - started, sum(service.cpu_times()[:2]) - cpu_started, max(readings) / 1e6
    cues = json.loads((out / "report.json").read_text())["cues"]
    assert track["channels"] == CHANNELS[layout]
    assert [(cue["placement_check"], cue["onset_check"]["status"]) for cue in cues] == [("ok", "ok")] * 500
    shutil.rmtree(out)
    return figures


def main(rounds: int = 5) -> int:
    runs: dict[tuple[str, str], list[tuple[float, float, float]]] = defaultdict(list)
    with scratch_home() as folder:
        make_reel(folder)
        service = psutil.Process(hitpoint("status")["service"]["pid"])
        for _ in range(rounds):
            for layout in CHANNELS:
                # Each layout starts with no cache, so that cut 2 is never a repeat of itself.
                shutil.rmtree(folder / "home" / "cache", ignore_errors=True)
                for run, cut in {"first run": "cut1.json", "re-run": "cut2.json"}.items():
                    runs[layout, run].append(render(service, folder / cut, layout))
    seconds = {}
    for (layout, run), figures in runs.items():
        whole_s, cpu_s, megabytes = zip(*figures, strict=True)
        seconds[layout, run] = median(whole_s)
        print(f"{layout}, {run}: {median(whole_s):.2f} s, {median(cpu_s):.2f} s of CPU, peak {max(megabytes):.0f} MB")
    ratio = seconds["5.1", "re-run"] / seconds["stereo", "re-run"]
    peak = max(megabytes for figures in runs.values() for _, _, megabytes in figures)
    print(f"A re-run in 5.1 takes {ratio:.2f} times one in stereo; the target is at most {MOST_TIMES_STEREO}")
    print(f"The service's peak is {peak:.0f} MB; the target is under {MOST_MB}")
    return ratio > MOST_TIMES_STEREO or peak >= MOST_MB


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

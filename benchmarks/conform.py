"""Times a conform of 500 cues as a whole command, against cuts of 4,000 events and of ten times as many."""

import json
import random
import sys
import time
from pathlib import Path
from statistics import median
from timeit import repeat

from standard_reel import hitpoint, scratch_home

from hitpoint.flows import plan_conform
from hitpoint.timeline.timecode import RATES

MOST_S, MOST_GROWTH, ROUNDS, START = 1.0, 12, 5, 86_400
MOST_FOR_REUSE = 3
Event = tuple[int, int, int]


def write_edl(path: Path, events: list[Event]) -> None:
    lines, at, label = ["TITLE: Reel", "FCM: NON-DROP FRAME"], START, RATES["24"].label
    for number, (take, source, frames) in enumerate(events, 1):
        times = " ".join(map(label, (source, source + frames, at, at + frames)))
        lines += [f"{number:06}  A{take:07} V     C        {times}", f"* FROM CLIP NAME: Take {take}.mov"]
        at += frames
    path.write_text("\n".join(lines))


def timed_conform(folder: Path, count: int) -> list[float]:
    """The film is 2 h 46 min long whatever its count. One event in twenty is trimmed, deleted, moved or repeated."""
    rng, mean = random.Random(count), 240_000 // count
    old = [(rng.randrange(count // 3), rng.randrange(800_000), rng.randint(4, 2 * mean - 4)) for _ in range(count)]
    new = list(old)
    for edit in range(count // 20):
        take, source, frames = event = new.pop(at := rng.randrange(len(new)))
        new[at:at] = [[(take, source + 2, frames - 1)], [], [], [event]][edit % 4]
        new[rng.randrange(len(new)) : 0] = [event] * (edit % 4 > 1)
    write_edl(folder / "old.edl", old)
    write_edl(folder / "new.edl", new)
    length = sum(event[2] for event in old)
    cues = [{"at_frame": frame, "direction": "a thud"} for frame in sorted(rng.sample(range(length), 500))]
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": length}
    (folder / "reel.json").write_text(json.dumps({"timeline": timeline, "cues": cues}))
    times = []
    for _ in range(ROUNDS):
        time.sleep(2)  # The Prefect server finishes storing the last run.
        started = time.perf_counter()
        job = hitpoint("conform", folder / "reel.json", "--old", folder / "old.edl", "--new", folder / "new.edl")
        times.append(time.perf_counter() - started)
    print(
        f"{count} events: median {median(times):.2f} s ({min(times):.2f} to {max(times):.2f})", job["result"]["counts"]
    )
    return times


def reused_footage(folder: Path) -> float:
    """The CPU that 400 uses of the same frames cost, as a multiple of what 400 distinct shots do."""
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": 400 * 48}
    sheet = {"timeline": timeline, "cues": [{"at_frame": 38 * n, "direction": "a thud"} for n in range(500)]}
    request = {"sheet": sheet, "old_cut": str(folder / "old.edl"), "new_cut": str(folder / "new.edl")}
    costs = []
    for takes in (range(400), [0] * 400):
        old = [(take, 1000, 48) for take in takes]
        write_edl(folder / "old.edl", old)
        write_edl(folder / "new.edl", [*old[:100], (999, 0, 30), *old[100:]])
        costs.append(min(repeat(lambda: plan_conform(request), timer=time.process_time, number=1, repeat=ROUNDS)))
    print(f"400 distinct shots: {costs[0]:.2f} s of CPU. 400 uses of the same frames: {costs[1]:.2f} s.")
    return costs[1] / costs[0]


def main() -> int:
    with scratch_home() as folder:
        usual, large = (median(timed_conform(folder, count)) for count in (4000, 40_000))
        reuse = reused_footage(folder)
    print(f"Ten times the events take {large / usual:.1f} times as long. The target for 4,000 is {MOST_S} s.")
    return usual > MOST_S or large > MOST_GROWTH * usual or reuse > MOST_FOR_REUSE


if __name__ == "__main__":
    sys.exit(main())

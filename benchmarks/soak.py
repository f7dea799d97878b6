"""200 jobs in a row, with limits small enough to bite. Memory, open files and latency must stay flat."""

import os
import shutil
import sys
import time
from statistics import median

import numpy as np
import psutil
import soundfile
from standard_reel import RATE, scratch_home

from hitpoint.clients.connect import connect

JOBS, WINDOW = 200, 40
EARLY, LATE = slice(20, 20 + WINDOW), slice(-WINDOW, None)
MOST_GROWTH = {"memory, MB": 1.15, "open files": 1.15, "latency, s": 1.5}


def main() -> int:
    os.environ.update(HITPOINT_CACHE_GB="0.05", HITPOINT_PREFECT_MB="10", HITPOINT_JOBS_KEPT="100")
    rng, figures, sizes = np.random.default_rng(1), {name: [] for name in MOST_GROWTH}, []
    with scratch_home() as folder:
        service = connect(lambda *_: None)
        process = psutil.Process(service.call("studio_status")["service"]["pid"])
        for number in range(JOBS):
            hit = 0.1 * rng.standard_normal((RATE, 2)) * np.exp(-7 * np.arange(RATE)[:, None] / RATE)
            soundfile.write(folder / "hit.wav", hit, RATE, "PCM_24")
            cues = [
                {"at_frame": 24 + number, "audio_path": str(folder / "hit.wav")},
                {"at_frame": 300, "direction": "a thud", "length_s": 1, "seed": number // 10},
            ]
            sheet = {"name": "Soak", "timeline": {"fps": "24", "duration_seconds": 15}, "cues": cues}
            started = time.perf_counter()
            job = service.finish(service.call("render_cue_sheet", sheet, out=folder / "out"), lambda *_: None)
            figures["latency, s"].append(time.perf_counter() - started)
            assert job["state"] == "complete", job["error"]
            figures["memory, MB"].append(process.memory_info().rss / 1e6)
            figures["open files"].append(process.num_fds() if os.name == "posix" else process.num_handles())
            sizes.append(service.call("cache_info"))
            shutil.rmtree(folder / "out")
        time.sleep(15)
        rested = service.call("cache_info")
    misses = 0
    for name, values in figures.items():
        early, late = median(values[EARLY]), median(values[LATE])
        print(f"{name}: {early:.3g} early, {late:.3g} late, {max(values[EARLY.start :]):.3g} at most")
        misses += late > MOST_GROWTH[name] * early
    for name, key, limit in (("cache", "files", "limit_bytes"), ("Prefect", "prefect", "prefect_limit_bytes")):
        most, left = max(about[key]["bytes"] for about in sizes), rested[key]["bytes"]
        print(f"{name}, MB: {most / 1e6:.1f} at most, {left / 1e6:.1f} at rest, limit {rested[limit] / 1e6:g}")
        misses += left > rested[limit]
    print(f"job records at rest: {rested['jobs']}")
    return misses > 0


if __name__ == "__main__":
    sys.exit(main())

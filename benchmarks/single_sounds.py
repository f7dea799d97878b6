"""The CPU that a new 3-second sound costs the service, and the time of an adjustment as a whole command."""

import sys
import time
from statistics import median

import psutil
from standard_reel import hitpoint, scratch_home

MOST_CPU_S, MOST_ADJUST_S = 0.5, 1.0


def main() -> int:
    times: dict[str, list[float]] = {"generate, CPU": [], "generate, whole command": [], "adjust, whole command": []}
    with scratch_home():
        service = psutil.Process(hitpoint("status")["service"]["pid"])
        hitpoint("generate", "a thud")
        for style in hitpoint("styles")["styles"]:
            time.sleep(2)  # The Prefect server finishes storing the last run.
            cpu, started = sum(service.cpu_times()[:2]), time.perf_counter()
            sound = hitpoint("generate", "--style", style["id"], "--variations", 1)["result"]["variations"][0]
            times["generate, whole command"].append(time.perf_counter() - started)
            times["generate, CPU"].append(sum(service.cpu_times()[:2]) - cpu)
            for words in (["bigger", "more_reverb"], ["more_aggressive"]):
                time.sleep(2)
                started = time.perf_counter()
                hitpoint("adjust", sound["take_id"], *words)
                times["adjust, whole command"].append(time.perf_counter() - started)
    for name, seconds in times.items():
        print(f"{name}: median {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    print(f"The targets are {MOST_CPU_S} s of CPU and {MOST_ADJUST_S} s for an adjustment.")
    return median(times["generate, CPU"]) > MOST_CPU_S or median(times["adjust, whole command"]) > MOST_ADJUST_S


if __name__ == "__main__":
    sys.exit(main())

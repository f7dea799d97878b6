"""The service's peak memory while it renders the standard reel's 500 cues over three hours. Needs 4 GB of disk."""

import sys
import threading
import time

import psutil
from standard_reel import hitpoint, make_reel, scratch_home

MOST_MB = 500


def main() -> int:
    with scratch_home() as folder:
        make_reel(folder, minutes=180)
        service = psutil.Process(hitpoint("status")["service"]["pid"])
        readings, done = [service.memory_info().rss], threading.Event()

        def watch() -> None:
            while not done.wait(0.005):
                readings.append(service.memory_info().rss)

        watcher = threading.Thread(target=watch)
        watcher.start()
        started = time.perf_counter()
        try:
            track = hitpoint("render", folder / "cut1.json", "--out", folder / "out")["result"]["track"]
        finally:
            done.set()
            watcher.join()
        print(f"{track['duration_seconds'] / 3600:g} hours in {time.perf_counter() - started:.1f} s")
        print(f"Prefect server, a process of its own: {service.children()[0].memory_info().rss / 1e6:.0f} MB")
    peak = max(readings) / 1e6
    print(f"service: {readings[0] / 1e6:.0f} MB before, {peak:.0f} MB at its peak; the target is under {MOST_MB}")
    return peak >= MOST_MB


if __name__ == "__main__":
    sys.exit(main())

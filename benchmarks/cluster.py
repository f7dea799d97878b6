"""A show of four standard reels, on one machine and on two Dask workers: the same samples, and what stays serial.

Each reel has 100 recordings of its own, and 4 cues whose sounds are still to be made. The output is in the shared
folder. The serial share is taken from CPU time, so it needs no more cores than the machine has.
"""

import hashlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import soundfile
from distributed import Client
from standard_reel import hitpoint, make_reel, scratch_home

REELS = 4
WORKERS = 2
ESTIMATED_REELS = 6


def make_show(folder: Path, seed: int, **size: int) -> list[Path]:
    sheets = []
    for number in range(REELS):
        (reel := folder / f"reel{seed + number}").mkdir()
        make_reel(reel, seed=seed + number, **size)
        sheet = json.loads((reel / "cut1.json").read_text()) | {"name": reel.name}
        sheet["cues"][-4:] = [
            {"id": f"{reel.name}-{n}", "at_seconds": 5 + n, "direction": "metal slam"} for n in range(4)
        ]
        sheets.append(reel / "sheet.json")
        sheets[-1].write_text(json.dumps(sheet))
    return sheets


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """Its address, and the ids of its processes, of which the scheduler's is the first."""
    file = folder / "scheduler.json"
    dask = Path(sys.executable).with_name("dask")
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--preload", "hitpoint.flows"]
    common += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    commands = [["scheduler", "--port", "0"], *[worker] * WORKERS]
    processes = [subprocess.Popen([dask, *command, *common], stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(scheduler_file=str(file), timeout=300) as client:
            client.wait_for_workers(WORKERS, timeout=300)
        yield json.loads(file.read_text())["address"], [process.pid for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def cpu_s(pids: list[int]) -> float:
    """With that of their children, such as the service's Prefect server."""
    parents = list(map(psutil.Process, pids))
    family = [member for parent in parents for member in (parent, *parent.children(recursive=True))]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def render(label: str, sheets: list[Path], out: Path, dask: list[int]) -> tuple[dict[str, str], float]:
    """The digest of each file's samples, and the coordinator's share of the CPU time."""
    service = json.loads(Path(os.environ["HITPOINT_HOME"], "service", "connection.json").read_text())["pid"]
    groups = [service, *dask[:1]], dask[1:]
    before = list(map(cpu_s, groups))
    service_before = sum(psutil.Process(service).cpu_times()[:2])
    started = time.perf_counter()
    show = hitpoint("render", *sheets, "--out", out)["result"]
    wall = time.perf_counter() - started
    serial, parallel = (cpu_s(group) - earlier for group, earlier in zip(groups, before, strict=True))
    if any(notice["code"] == "rendered_here" for reel in show["reels"] for notice in reel["result"]["warnings"]):
        sys.exit("A reel was not rendered on a worker.")
    own = sum(psutil.Process(service).cpu_times()[:2]) - service_before
    share = serial / (serial + parallel)
    if label:
        print(f"{label:<18}{wall:7.1f} s{serial:11.1f} s{parallel:9.1f} s{share:13.0%}{own:15.1f} s", flush=True)
    samples = {path.relative_to(out).as_posix(): samples_digest(path) for path in out.rglob("*.wav")}
    shutil.rmtree(out)
    return samples, share


def samples_digest(path: Path) -> str:
    digest = hashlib.sha256()
    for block in soundfile.blocks(path, 2**20, dtype="int32"):
        digest.update(block.data)
    return digest.hexdigest()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (shared := folder / "shared").mkdir()
        out = shared / "out"
        warm_up = make_show(folder, 100, minutes=1, cues=8, sounds=2)
        sheets = make_show(folder, 1)
        print(f"{psutil.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
        print(f"{'':<18}{'Wall':>9}{'Coordinator':>13}{'Workers':>11}{'Serial share':>13}{'Service alone':>17}")
        with scratch_home():
            render("", warm_up, out, [])
            local, _ = render("One machine", sheets, out, [])
        with cluster(folder) as (address, pids):
            os.environ.update(HITPOINT_DASK_SCHEDULER=address, HITPOINT_SHARED_FOLDER=str(shared))
            with scratch_home():
                render("", warm_up, out, pids)
                remote, share = render(f"{WORKERS} workers", sheets, out, pids)
                again, _ = render(f"{WORKERS} workers, again", sheets, out, pids)
    for machines in (2, 4, 6):
        reels = ESTIMATED_REELS * share + math.ceil(ESTIMATED_REELS / machines) * (1 - share)
        print(f"Estimate: {ESTIMATED_REELS} reels on {machines} machines take the time of {reels:.1f} reels.")
    if not local or not local == remote == again:
        sys.exit("The samples differ.")
    print(f"All {len(local)} audio files have the same samples.")


if __name__ == "__main__":
    main()

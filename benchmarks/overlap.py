"""An adjustment as a whole command, alone and while a show renders; and what the service holds and uses when idle.

The show is four standard reels with sounds of their own, so nothing of it is cached.
"""

import json
import shutil
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median

import psutil
from standard_reel import hitpoint, make_reel, scratch_home

from hitpoint.clients.connect import connect
from hitpoint.service.resting import REST_AFTER_S

MOST_RATIO = 2.0
REELS, PAUSE_S, IDLE_S = 4, 1.5, 20
_amounts = count()


def adjust(take_id: str) -> float:
    """Each has another amount, so none is found in the cache."""
    time.sleep(PAUSE_S)
    started = time.perf_counter()
    hitpoint("adjust", take_id, "bigger", "--set", f"reverb={0.3 + next(_amounts) / 500}")
    return time.perf_counter() - started


def make_show(folder: Path) -> dict[str, object]:
    reels = []
    for number in range(REELS):
        (place := folder / f"reel{number}").mkdir()
        make_reel(place, minutes=20 + number)
        sheet = json.loads((place / "cut1.json").read_text()) | {"name": place.name}
        for cue in sheet["cues"]:
            cue["finish"] = {"reverb": 0.1 + number / 20}
        (place / "sheet.json").write_text(json.dumps(sheet))
        reels.append(str(place / "sheet.json"))
    return {"reels": reels}


def rerun(sheet: Path, out: Path) -> float:
    started = time.perf_counter()
    hitpoint("render", sheet, "--out", out)
    seconds = time.perf_counter() - started
    shutil.rmtree(out)
    return seconds


def processes() -> list[psutil.Process]:
    service = psutil.Process(hitpoint("status")["service"]["pid"])
    return [service, *service.children()]


def memory() -> str:
    return " + ".join(f"{process.memory_info().rss / 1e6:.0f}" for process in processes())


def report_idling(folder: Path) -> None:
    family = processes()

    def cpu() -> list[float]:
        return [sum(process.cpu_times()[:2]) for process in family]

    sheet = folder / "reel0" / "cut2.json"
    busy = [rerun(sheet, folder / "again") for _ in range(3)][-1]
    print(f"After the work: {memory()} MB")
    time.sleep(REST_AFTER_S + 10)
    before = cpu()
    time.sleep(IDLE_S)
    shares = " + ".join(f"{(now - then) / IDLE_S:.1%}" for now, then in zip(cpu(), before, strict=True))
    print(f"At rest: {memory()} MB, and {shares} of a core")
    print(f"A re-run: {busy:.2f} s before the rest, and {rerun(sheet, folder / 'again'):.2f} s after it")


def main() -> int:
    with scratch_home() as folder:
        print(f"Memory of the service and its children at the start: {memory()} MB")
        show = make_show(folder)
        take_id = hitpoint("generate", "a thud", "--seed", 1)["result"]["variations"][0]["take_id"]
        alone = [adjust(take_id) for _ in range(8)][1:]
        service = connect(lambda *_: None)
        started = time.perf_counter()
        job = service.call("render_show", show, out=folder / "show")
        during = []
        while job["state"] == "running":
            during.append(adjust(take_id))
            job = service.call("get_job", {"job_id": job["job_id"]})
        during.pop()  # The show ended before it did.
        assert (job["state"], job["result"]["failed_reels"]) == ("complete", 0), job
        print(f"The show took {time.perf_counter() - started:.0f} s.")
        shutil.rmtree(folder / "show")
        for name, seconds in {"alone": alone, "during the show": during}.items():
            spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
            print(f"{len(seconds)} adjustments {name}: median {median(seconds):.2f} s ({spread})")
        ratio = median(during) / median(alone)
        print(f"The ratio is {ratio:.2f}, and the target is at most {MOST_RATIO:g}.")
        report_idling(folder)
    return ratio > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main())

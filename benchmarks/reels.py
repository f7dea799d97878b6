"""Times an edit, and its undo, of a reel with 500 cues and 1,000 versions, as calls to the warm service."""

import sys
import time
from statistics import median, quantiles
from typing import Any

from standard_reel import scratch_home

from hitpoint.clients.connect import connect

MOST_S, CUES, VERSIONS, ROUNDS = 0.1, 500, 1000, 30
REEL = {"reel": "Reel 1"}


def edit(number: int) -> dict[str, Any]:
    """Each number gives a gain that its cue has not had."""
    return REEL | {"ops": [{"type": "cue.set", "cue": f"C{number % CUES}", "patch": {"gain_db": -number / 100}}]}


def main() -> int:
    cues = [{"id": f"C{n}", "name": f"Hit {n}", "at_frame": 57 * n, "direction": "a thud"} for n in range(CUES)]
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_seconds": 1200}
    times: dict[str, list[float]] = {"apply_ops": [], "undo": []}
    with scratch_home():
        service = connect(lambda *_: None)
        version = service.call("create_reel", REEL | {"sheet": {"timeline": timeline, "cues": cues}})["version"]
        for number in range(1, VERSIONS):
            version = service.call("apply_ops", edit(number))["version"]
        assert version == VERSIONS
        for number in range(VERSIONS, VERSIONS + ROUNDS):
            for tool, arguments in (("apply_ops", edit(number)), ("undo", REEL)):
                started = time.perf_counter()
                assert service.call(tool, arguments)["diff"]
                times[tool].append(time.perf_counter() - started)
    for tool, taken in times.items():
        print(f"{tool}: median {median(taken):.3f} s, nine in ten under {quantiles(taken, n=10)[-1]:.3f} s")
    print(f"The target for an edit is {MOST_S} s.")
    return median(times["apply_ops"]) > MOST_S


if __name__ == "__main__":
    sys.exit(main())

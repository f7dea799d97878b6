"""Time and memory to write an AAF: `python benchmarks/aaf.py CLIPS SECONDS_EACH`. Unix only."""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from hitpoint.delivery.handoffs.aaf import write
from hitpoint.delivery.session import Hit, Region, Session
from hitpoint.dsp.warm_up import warm_up
from hitpoint.store.outputs.folder import Slot, open_delivery
from hitpoint.timeline.clock import Clock
from hitpoint.timeline.timecode import RATES


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


warm_up()  # As the service does.
clips, seconds = map(int, sys.argv[1:])
clock, length = Clock(48000, RATES["29.97df"]), 48000 * seconds
hits = [Hit(f"C{n}", f"C{n}", clock.frame_start(60 * n)) for n in range(clips)]
with tempfile.TemporaryDirectory() as folder:
    os.environ["HITPOINT_HOME"] = f"{folder}/home"
    source = Path(folder, "clip.wav")
    regions = [
        Region(Slot(Path(hit.cue), source), hit.cue, range(hit.sample, hit.sample + length), range(0), hit)
        for hit in hits
    ]
    with soundfile.SoundFile(source, "w", 48000, 2, "PCM_24") as file:
        for second in range(seconds):
            file.write(np.random.default_rng(second).uniform(-0.5, 0.5, (48000, 2)))
    before, started = peak_mb(), time.perf_counter()
    with open_delivery(Path(folder, "out")) as delivery:
        aaf = write(Session("Reel", clock, regions[-1].samples.stop, 24, regions, hits), delivery)
    spent = time.perf_counter() - started
    print(f"{aaf.stat().st_size / 1e6:.0f} MB in {spent:.1f} s, with {peak_mb() - before:.0f} MB more memory")

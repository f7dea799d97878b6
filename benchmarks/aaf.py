"""Time and memory to write an AAF: `python benchmarks/aaf.py CLIPS SECONDS_EACH`. Unix only."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from hitpoint.delivery.handoffs.aaf import write_aaf
from hitpoint.dsp.warm_up import warm_up
from hitpoint.timeline.clock import Clock
from hitpoint.timeline.otio_timeline import Hit
from hitpoint.timeline.session import Region, build_session
from hitpoint.timeline.timecode import RATES


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


warm_up()  # As the service does.
clips, seconds = map(int, sys.argv[1:])
clock, length = Clock(48000, RATES["29.97df"]), 48000 * seconds
regions = [Region(f"C{n}", Path(f"C{n}.wav"), f"R{n}", clock.frame_start(60 * n), length) for n in range(clips)]
hits = [Hit(region.name, region.name, region.start) for region in regions]
session = build_session("Reel", clock, regions[-1].start + length, regions, hits)
with tempfile.TemporaryDirectory() as folder:
    source, aaf = Path(folder, "clip.wav"), Path(folder, "Reel.aaf")
    with soundfile.SoundFile(source, "w", 48000, 2, "PCM_24") as file:
        for second in range(seconds):
            file.write(np.random.default_rng(second).uniform(-0.5, 0.5, (48000, 2)))
    before, started = peak_mb(), time.perf_counter()
    write_aaf(aaf, session, {region.path: source for region in regions}, 24, lambda done, total: None)
    spent = time.perf_counter() - started
    print(f"{aaf.stat().st_size / 1e6:.0f} MB in {spent:.1f} s, with {peak_mb() - before:.0f} MB more memory")

"""What the service lets go of while it has no work. It keeps what makes a re-run quick, such as files' digests."""

import ctypes
import gc
import platform
import threading
import time

from ..dsp.finish import reverb
from ..sounds.ai import engine
from ..sounds.samples import clap
from .jobs import JobQueue

REST_AFTER_S = 30.0
_UNLOAD_AFTER_S = 600.0
"""A model takes many seconds to load, so it outlasts a pause for listening."""
_LOOK_S = 5.0


def rest_when_idle(jobs: JobQueue, stopping: threading.Event) -> None:
    seen = None
    since = time.monotonic()
    due = 0.0
    while not stopping.wait(_LOOK_S):
        if jobs.open_jobs or seen != jobs.events.latest:
            seen = jobs.events.latest
            since = time.monotonic()
            due = REST_AFTER_S
        elif (idle_s := time.monotonic() - since) > due:
            if idle_s > _UNLOAD_AFTER_S:
                engine.unload()
                clap.unload()
            reverb.forget_rooms()
            _give_back()
            due += _UNLOAD_AFTER_S  # Calls that are no jobs leave freed memory too.


def _give_back() -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # It keeps what threads have freed. Other allocators return it unasked.
        ctypes.CDLL(None).malloc_trim(0)

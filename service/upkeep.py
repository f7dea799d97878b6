"""Keeps the cache, Prefect's database and the record of jobs within the settings."""

import logging
import threading
import time
from collections.abc import Iterator
from itertools import chain

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.settings import Settings, load_settings
from ..schema.upkeep import CacheInfo, Pruned, Usage
from ..store import cache_files, job_records
from .jobs import JobQueue
from .prefect_history import PrefectHistory

logger = logging.getLogger(__name__)

_QUIET_S = 3.0
"""By then Prefect's server has stored most of the last job."""
_OVERDUE_S = 20.0
_SLICE_S = 0.03
"""How long a waiting job is held up, give or take one step."""


def keep_within_limits(jobs: JobQueue, history: PrefectHistory | None, stopping: threading.Event) -> None:
    """Once jobs have paused; or, if they never do, in slices that take their turn in the queue."""
    seen = jobs.events.latest
    owed = 1
    last = time.monotonic()
    leftovers = cache_files.abandoned_take_files()
    while not stopping.wait(_QUIET_S):
        busy = seen != jobs.events.latest or bool(jobs.open_jobs)
        seen = jobs.events.latest
        owed = 2 if busy else owed  # Twice, because Prefect's server stores a job's events late.
        if not owed or (busy and time.monotonic() - last < _OVERDUE_S):
            continue
        try:
            settings = load_settings()
            steps = _steps(settings, history, leftovers + cache_files.surplus(settings.cache_bytes))
            while not stopping.is_set() and jobs.between(_advance, steps):
                stopping.wait(_SLICE_S / 10)
        except (BlockingIOError, HitpointError):
            continue  # Another process has a job, or there is a fault that the user's next command will name.
        except Exception:
            if not stopping.is_set():
                logger.exception("Upkeep failed")
        owed = owed - 1
        last = time.monotonic()
        leftovers = []


def prune(settings: Settings, history: PrefectHistory | None, *, everything: bool) -> Pruned:
    before = describe(settings, history)
    try:
        for _ in _steps(settings, history, cache_files.surplus(0 if everything else settings.cache_bytes)):
            pass
    except BlockingIOError:
        raise HitpointError("busy", "A job is using the cache.", hint="Prune it when the job has ended.") from None
    return Pruned(before=before, after=describe(settings, history))


def describe(settings: Settings, history: PrefectHistory | None) -> CacheInfo:
    folder = Home.current().cache
    kinds = cache_files.by_kind()
    return CacheInfo(
        folder=str(folder),
        files=_usage(list(chain(*kinds.values()))),
        limit_bytes=settings.cache_bytes,
        kinds={kind: _usage(files) for kind, files in kinds.items()},
        records_bytes=sum(file.size for file in cache_files.files_in(folder / cache_files.RECORDS)),
        prefect=history.usage() if history else None,
        prefect_limit_bytes=settings.prefect_bytes,
        jobs=job_records.count(),
        kept_fingerprints=_usage(list(cache_files.files_in(Home.current().fingerprints))),
    )


def _steps(settings: Settings, history: PrefectHistory | None, surplus: list[cache_files.File]) -> Iterator[None]:
    while job_records.forget_oldest(settings.jobs_kept):
        yield
    if history:
        yield from history.trim(settings.prefect_bytes)
    yield from cache_files.remove(surplus)


def _advance(steps: Iterator[None]) -> bool:
    """False once there are no more."""
    deadline = time.monotonic() + _SLICE_S
    return any(time.monotonic() > deadline for _ in steps)


def _usage(files: list[cache_files.File]) -> Usage:
    return Usage(count=len(files), bytes=sum(file.size for file in files))

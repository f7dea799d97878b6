"""Keeps the cache, Prefect's database and the record of jobs within the settings."""

import logging
import math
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
_STARVED_S = 600.0
"""After this long with no gap between jobs, a cache of twice its limit is pruned even if long jobs must wait."""


def keep_within_limits(jobs: JobQueue, history: PrefectHistory | None, stopping: threading.Event) -> None:
    """Once jobs have paused; or, if they never do, in slices between them."""
    seen = jobs.events.latest
    owed = 1
    last = pruned = time.monotonic()
    leftovers = cache_files.abandoned_take_files()
    while not stopping.wait(_QUIET_S):
        busy = seen != jobs.events.latest or bool(jobs.open_jobs)
        seen = jobs.events.latest
        owed = 2 if busy else owed  # Twice, because Prefect's server stores a job's events late.
        pruned = pruned if owed else time.monotonic()
        if not owed or (busy and time.monotonic() - last < _OVERDUE_S):
            continue
        try:
            settings = load_settings()
            for _ in _trim_records(settings, history):
                if stopping.wait(_SLICE_S / 10):
                    return
            _remove_between_jobs(jobs, settings.cache_bytes, leftovers, time.monotonic() - pruned > _STARVED_S)
        except (BlockingIOError, HitpointError):
            last = time.monotonic()
            continue  # A job is at work, or there is a fault that the user's next command will name.
        except Exception:
            if not stopping.is_set():
                logger.exception("Upkeep failed")
        owed = owed - 1
        last = pruned = time.monotonic()
        leftovers = []


def prune(settings: Settings, history: PrefectHistory | None, *, everything: bool) -> Pruned:
    before = describe(settings, history)
    try:
        surplus = cache_files.surplus(0 if everything else settings.cache_bytes)
        for _ in chain(_trim_records(settings, history), cache_files.remove(surplus)):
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


def _trim_records(settings: Settings, history: PrefectHistory | None) -> Iterator[None]:
    """Only those of jobs that have ended, so others may run meanwhile."""
    while job_records.forget_oldest(settings.jobs_kept):
        yield
    if history:
        yield from history.trim(settings.prefect_bytes)


def _remove_between_jobs(jobs: JobQueue, limit_bytes: int, leftovers: list[cache_files.File], is_starved: bool) -> None:
    surplus = cache_files.surplus(limit_bytes)
    insist = is_starved and sum(file.size for file in surplus) > limit_bytes
    steps = cache_files.remove(leftovers + surplus)
    is_left = bool(leftovers or surplus)
    while is_left:
        with jobs.paused(None if insist else _OVERDUE_S, insist=insist) as is_quiet:
            if not is_quiet:
                raise BlockingIOError("a job is using the cache")
            deadline = math.inf if insist else time.monotonic() + _SLICE_S
            is_left = any(time.monotonic() > deadline for _ in steps)


def _usage(files: list[cache_files.File]) -> Usage:
    return Usage(count=len(files), bytes=sum(file.size for file in files))

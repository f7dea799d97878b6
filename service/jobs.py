"""The job queue. A job starts as soon as no earlier one writes what it writes, and its lane has room.

Long jobs, short jobs and those that are `aside` have a lane each, so none waits for room that another kind has taken.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import httpx
from prefect.context import SyncClientContext
from pydantic import BaseModel

from ..reels.cut_short import result_if_delivered
from ..schema import limits
from ..schema.caller import Caller, acting_as, caller
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.jobs import Job, JobRow, Progress
from ..schema.runs import JobDetails
from ..schema.tools import ASIDE, TOOLS
from ..store import job_records
from ..store.disk_faults import disk_fault
from ..store.progress import MONITOR, Monitor, wait_for
from .causes import Places, causes_of, trouble_of
from .claims import Claim
from .events import Events
from .refusals import record_refusal
from .right_of_way import RightOfWay

logger = logging.getLogger(__name__)

_WIND_DOWN_S = 0.6
"""How long a cancel waits for a halted flow's threads. They finish the sound in hand, and write no file."""
_PROGRESS_EVERY_S = 0.2
_SOUND_TASKS = ("make-sound", "finish-take", "render-sound")
"""A sound passes through several tasks. It is counted in the first of these that its job has."""
RUN_AGAIN = "Run it again, with a new `idempotency_key` if it had one. Its takes are kept."
_QUIT = HitpointError("interrupted", "The service ended during the job.", hint=RUN_AGAIN)


@dataclass(frozen=True)
class NewJob:
    tool: str
    label: str
    work: Callable[[], BaseModel]
    idempotency_key: str | None
    fingerprint: str
    call: dict[str, Any]
    claims: tuple[Claim, ...] = ()


@dataclass
class _OpenJob:
    job: Job
    claims: tuple[Claim, ...] = ()
    start: Callable[[], object] = lambda: None
    monitor: Monitor = field(default_factory=Monitor)
    ended: threading.Event = field(default_factory=threading.Event)
    started: bool = False
    places: Places = field(default_factory=lambda: Places("", {}))
    told: float = 0.0
    if_stopped: dict[str, Any] = field(default_factory=lambda: {"state": "stopped"})

    @property
    def is_short(self) -> bool:
        return self.job.tool in TOOLS and TOOLS[self.job.tool].short

    @property
    def lane(self) -> tuple[bool, bool]:
        return self.is_short, self.job.tool in ASIDE


@dataclass
class _Pause:
    insists: bool
    begun: threading.Event = field(default_factory=threading.Event)


class JobQueue:
    def __init__(self) -> None:
        self.events = Events()
        self.right_of_way = RightOfWay()
        self._workers = ThreadPoolExecutor(limits.QUEUED_JOBS, "job")
        self._pause: _Pause | None = None
        self._open: dict[str, _OpenJob] = {}
        self._lock = threading.RLock()
        self._closed = False

    @property
    def open_jobs(self) -> list[Job]:
        """Those that run and those that wait, oldest first."""
        return [entry.job for entry in list(self._open.values())]

    def submit(self, new: NewJob) -> str:
        with self._lock:
            if job_id := job_records.repeated(new.idempotency_key, new.fingerprint):
                return job_id
            same = [job for job in self.open_jobs if (job.tool, job.label) == (new.tool, new.label)]
            if same and new.tool in ASIDE:
                return same[0].job_id
            if self._closed or len(self._open) >= limits.QUEUED_JOBS:
                message = "The service is stopping." if self._closed else f"{len(self._open)} jobs are waiting already."
                raise HitpointError("busy", message, hint="Wait for a job of yours, or try again later.")
            now = datetime.now(UTC)
            job = Job(
                job_id=job_records.new_id(),
                state="running",
                tool=new.tool,
                label=new.label,
                author=caller().name,
                created=now,
                updated=now,
            )
            who = replace(caller(), job_id=job.job_id)
            entry = _OpenJob(job, new.claims, lambda: self._workers.submit(self._run, entry, new, who))
            if hindrance := self._hindrance(entry):
                who.checked.clear()
            job = job.model_copy(
                update={"progress": Progress(stage=hindrance or "Starting"), "waiting": bool(hindrance)}
            )
            job_records.add(job, new.idempotency_key, new.fingerprint, new.call)
            entry.job = self.events.publish(job)
            self._open[job.job_id] = entry
            self._dispatch()
        return job.job_id

    def refuse(self, tool: str, label: str, call: dict[str, Any], error: HitpointError) -> None:
        """Gives a row to a job that was never queued."""
        with self._lock:
            record_refusal(self.events, tool, label, call, error)

    def details(self, job: Job) -> JobDetails:
        with self._lock:  # A job's end is told just before it is stored.
            stored = job_records.details_of(job)
        return stored or JobDetails(causes=causes_of(job, Places("", job_records.call_of(job)["arguments"])))

    def wait(self, job_id: str, seconds: float) -> Job:
        if not (entry := self._visible(job_id)):
            return job_records.get(job_id)
        wait_for(entry.ended, seconds)
        return job_records.with_partial(entry.job)

    def newest(self, limit: int, before: str | None = None) -> list[JobRow]:
        live = {job.job_id: job.row for job in self.open_jobs}
        return [live.get(job.job_id, job) for job in job_records.newest(limit, before)]

    def cancel(self, job_id: str) -> Job:
        if not (entry := self._visible(job_id)):
            state = job_records.get(job_id).state
            raise HitpointError("not_running", f"The job has ended: it is {state}.", "/job_id", "`get_job` reads it.")
        self._stop(entry)
        deadline = time.monotonic() + limits.WAIT_SECONDS
        while not entry.ended.wait(_WIND_DOWN_S) and time.monotonic() < deadline:
            if entry.monitor.halted.is_set():
                self._end(entry, **entry.if_stopped)
        return job_records.with_partial(entry.job)

    @contextmanager
    def paused(self, wait_s: float | None, *, insist: bool = False) -> Iterator[bool]:
        """Waits for a moment when no job runs, and starts none during the block. False if none came in time.

        If it insists, it makes such a moment: new long jobs wait, and so do short ones once the long have ended.
        """
        with self._lock:
            pause = self._pause = _Pause(insist)
            self._dispatch()
        try:
            yield pause.begun.wait(wait_s)
        finally:
            with self._lock:
                self._pause = None
                self._dispatch()

    def refuse_more(self) -> None:
        with self._lock:
            self._closed = True

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for entry in reversed(list(self._open.values())):  # Or the end of one would start the next.
                entry.if_stopped = {"state": "interrupted", "error": _QUIT.to_json()}
                self._stop(entry)
        self._workers.shutdown()

    def abandon(self, error: HitpointError) -> None:
        """Answer those who wait, and leave the workers to die with the process. The next start records the jobs."""
        with self._lock:
            self._closed = True
            for entry in self._open.values():
                self._change(entry, state="interrupted", error=error.to_json(), progress=None, waiting=False)
                entry.monitor.stop.set()
                entry.ended.set()

    def recover(self, mark_crashed: Callable[[str], None]) -> None:
        """End the jobs that an earlier service left running."""
        for row in job_records.unfinished():
            if row.flow_run_id:
                mark_crashed(row.flow_run_id)
            entry = _OpenJob(Job(**dict(row)))
            if result := result_if_delivered(row):
                self._end(entry, state="complete", result=result)
            else:
                self._end(entry, state="interrupted", error=_QUIT.to_json())

    def _visible(self, job_id: str) -> _OpenJob | None:
        entry = self._open.get(job_id)
        return entry if entry and job_records.is_visible(entry.job) else None

    def _stop(self, entry: _OpenJob) -> None:
        with self._lock:
            entry.monitor.stop.set()
            if not entry.started:
                self._end(entry, **entry.if_stopped)

    def _dispatch(self) -> None:
        """Starts every job that can start, and tells the others what they wait for. The lock is held."""
        if self._pause and not any(entry.started for entry in self._open.values()):
            self._pause.begun.set()
        for entry in self._open.values():
            if entry.started or entry.monitor.stop.is_set():
                continue
            if not (hindrance := self._hindrance(entry)):
                entry.started = True
                entry.start()
            elif entry.job.progress != (progress := Progress(stage=hindrance)):
                self._change(entry, progress=progress)

    def _hindrance(self, entry: _OpenJob) -> str | None:
        earlier = takewhile(lambda other: other is not entry, self._open.values())
        taken = [claim for other in earlier for claim in other.claims]
        if shared := next((claim for claim in entry.claims if any(map(claim.overlaps, taken))), None):
            return f"Waiting for an earlier job on {shared.about}"
        running = [other for other in self._open.values() if other.started]
        if pause := self._pause:
            may_pass = entry.is_short and not all(other.is_short for other in running)
            if pause.begun.is_set() or (pause.insists and not may_pass):
                return "Waiting for the cache to be pruned"
        if sum(other.lane == entry.lane for other in running) >= limits.JOBS_AT_ONCE:
            return "Waiting for its turn"
        return None

    def _run(self, entry: _OpenJob, new: NewJob, who: Caller) -> None:
        if not entry.is_short:
            entry.monitor.give_way = lambda: self.right_of_way.give(entry.monitor.stop)
        entry.monitor.on_flow_run = lambda flow_run_id: self._record_flow_run(entry, flow_run_id)
        entry.monitor.on_progress = lambda progress: self._tell(entry, progress)
        MONITOR.set(entry.monitor)
        self._change(entry, waiting=False, started=datetime.now(UTC), progress=Progress(stage="Starting"))
        try:
            _keep_one_prefect_client()
            with acting_as(who), self.right_of_way.taken() if entry.is_short else nullcontext():
                entry.places = Places(new.tool, new.call["arguments"])
                outcome = {"state": "complete", "result": new.work().model_dump(mode="json")}
        except BaseException as error:
            stopped = entry.monitor.stop.is_set()
            outcome = entry.if_stopped if stopped else {"state": "failed", "error": explain(error).to_json()}
        MONITOR.set(None)  # The thread would keep the job's result for as long as it is idle.
        self._end(entry, **outcome)

    def _record_flow_run(self, entry: _OpenJob, flow_run_id: str) -> None:
        if not entry.job.flow_run_id:
            self._change(entry, flow_run_id=flow_run_id)
            job_records.update(entry.job)

    def _tell(self, entry: _OpenJob, progress: Progress) -> None:
        last = entry.job.progress
        now = time.monotonic()
        if last != progress and (not last or last.stage != progress.stage or now - entry.told > _PROGRESS_EVERY_S):
            entry.told = now
            self._change(entry, progress=progress)

    def _change(self, entry: _OpenJob, **fields: Any) -> None:
        with self._lock:
            if entry.job.state == "running":
                entry.job = self.events.publish(entry.job.model_copy(update=fields))

    def _end(self, entry: _OpenJob, **outcome: Any) -> None:
        with self._lock:
            if entry.ended.is_set():
                return
            details, summary = _sum_up(entry, entry.job.model_copy(update=outcome))
            self._change(entry, progress=None, waiting=False, **outcome, **summary)
            try:
                job_records.update(entry.job, details)
            except HitpointError:
                logger.exception("The end of %s could not be recorded", entry.job.job_id)
            self._open.pop(entry.job.job_id, None)
            entry.ended.set()
            self._dispatch()


def _sum_up(entry: _OpenJob, ended: Job) -> tuple[JobDetails | None, dict[str, Any]]:
    """Its details, and the fields that its row gains. A job ends even if they cannot be had."""
    try:
        work = entry.monitor.work_counts()
        causes = causes_of(ended, entry.places)
        sounds = next((work[task] for task in _SOUND_TASKS if task in work), None)
        return JobDetails(causes=causes, work=work), {"trouble": trouble_of(ended, causes), "sounds": sounds}
    except Exception:
        logger.exception("%s could not be summed up", ended.job_id)
        return None, {}


def _keep_one_prefect_client() -> None:
    """For the worker's life. Each flow run would otherwise make its own, and load every TLS certificate for it."""
    if not SyncClientContext.get():
        SyncClientContext().__enter__()


def explain(error: BaseException) -> HitpointError:
    """Any failure as an error for the caller. The traceback of an unexpected one goes to the log."""
    if isinstance(error, HitpointError):
        return error
    if named := disk_fault(error):
        return named
    if isinstance(cause := error.__cause__ or error, httpx.TransportError):
        message = f"The Prefect server does not answer: {cause}."
        return HitpointError("app_not_running", message, hint="Start it, or run `hitpoint doctor`.")
    logger.error("Unexpected failure", exc_info=error)
    return HitpointError("internal_error", f"{type(error).__name__}: {error}", hint=f"See {Home.current().log}.")

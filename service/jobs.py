"""The job queue: one job runs at a time, on a worker thread, and the others wait their turn."""

import errno
import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from pydantic import BaseModel

from ..schema import limits
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.jobs import Job, Progress
from ..store import jobs as records
from ..tasks.progress import MONITOR, Monitor

logger = logging.getLogger(__name__)


@dataclass
class _Open:
    monitor: Monitor
    ended: threading.Event = field(default_factory=threading.Event)
    outcome: Job | None = None
    started: bool = False


class JobQueue:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "job")
        self._open: dict[str, _Open] = {}
        self._lock = threading.RLock()
        self._closed = False

    @property
    def open_ids(self) -> list[str]:
        return list(self._open)

    def submit(self, tool: str, work: Callable[[], BaseModel], idempotency_key: str | None, fingerprint: str) -> str:
        with self._lock:
            if job_id := records.repeated(idempotency_key, fingerprint):
                return job_id
            if self._closed or len(self._open) >= limits.QUEUED_JOBS:
                message = "The service is stopping." if self._closed else f"{len(self._open)} jobs are waiting already."
                raise HitpointError("busy", message, hint="Try again in 30 seconds.")
            job_id = f"job-{secrets.token_hex(6)}"
            records.add(Job(job_id=job_id, state="running"), tool, idempotency_key, fingerprint)
            stage = "Waiting for its turn" if self._open else "Starting"
            monitor = Monitor(partial(records.set_flow_run, job_id), Progress(stage=stage))
            self._open[job_id] = _Open(monitor)
            self._worker.submit(self._run, job_id, work)
        return job_id

    def wait(self, job_id: str, seconds: float) -> Job:
        if not (job := self._open.get(job_id)):
            return records.get(job_id)
        job.ended.wait(seconds)
        return job.outcome or Job(job_id=job_id, state="running", progress=job.monitor.progress)

    def cancel(self, job_id: str) -> Job:
        if not self._stop(job_id):
            state = records.get(job_id).state
            raise HitpointError("not_running", f"The job has ended: it is {state}.", "/job_id", "`get_job` reads it.")
        return self.wait(job_id, limits.WAIT_SECONDS)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for job_id in self.open_ids:
                self._stop(job_id)
        self._worker.shutdown()

    def abandon(self, error: HitpointError) -> None:
        """Answer those who wait, and leave the worker to die with the process. The next start records the jobs."""
        with self._lock:
            self._closed = True
            for job_id, job in self._open.items():
                job.outcome = Job(job_id=job_id, state="interrupted", error=error.to_json())
                job.monitor.stop.set()
                job.ended.set()

    def _stop(self, job_id: str) -> bool:
        with self._lock:
            if job := self._open.get(job_id):
                job.monitor.stop.set()
                if not job.started:
                    self._end(Job(job_id=job_id, state="stopped"))
        return job is not None

    def _run(self, job_id: str, work: Callable[[], BaseModel]) -> None:
        with self._lock:
            if not (job := self._open.get(job_id)):
                return
            job.started, job.monitor.progress = True, Progress(stage="Starting")
        MONITOR.set(job.monitor)
        try:
            outcome = Job(job_id=job_id, state="complete", result=work().model_dump(mode="json"))
        except BaseException as error:
            if job.monitor.stop.is_set():
                outcome = Job(job_id=job_id, state="stopped")
            else:
                outcome = Job(job_id=job_id, state="failed", error=explain(error).to_json())
        self._end(outcome)

    def _end(self, outcome: Job) -> None:
        if self._open[outcome.job_id].ended.is_set():
            return
        try:
            records.update(outcome)
        except HitpointError:
            logger.exception("The end of %s could not be recorded", outcome.job_id)
        with self._lock:
            job = self._open.pop(outcome.job_id)
        job.outcome = outcome
        job.ended.set()


def recover(mark_crashed: Callable[[str], None]) -> None:
    """End the jobs that an earlier service left running."""
    error = HitpointError("interrupted", "The service ended during the job.", hint="Run it again; its takes are kept.")
    for job_id, flow_run_id in records.unfinished():
        if flow_run_id:
            mark_crashed(flow_run_id)
        records.update(Job(job_id=job_id, state="interrupted", error=error.to_json()))


def explain(error: BaseException) -> HitpointError:
    """Any failure as an error for the caller. The traceback of an unexpected one goes to the log."""
    if isinstance(error, HitpointError):
        return error
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return HitpointError(
            "insufficient_storage", f"The disk of {Home.current().root} is full.", hint="Free some space."
        )
    logger.error("Unexpected failure", exc_info=error)
    return HitpointError("internal_error", f"{type(error).__name__}: {error}", hint=f"See {Home.current().log}.")

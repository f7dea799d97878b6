"""What the service does beside its jobs, each on a thread of its own."""

import threading
from contextlib import suppress

from ..delivery.listening import prepare_waveform
from ..schema.errors import HitpointError
from .jobs import JobQueue
from .runs import Runs

_EVERY_S = 1.0


def follow_cancellations(jobs: JobQueue, runs: Runs, stopping: threading.Event) -> None:
    """Prefect's UI only marks a run. It cannot stop a flow on a thread of ours."""
    while not stopping.wait(_EVERY_S):
        for job in jobs.open_jobs:
            with suppress(HitpointError):
                if job.flow_run_id and runs.is_cancelled(job.flow_run_id):
                    jobs.cancel(job.job_id)


def prepare_waveforms(jobs: JobQueue, stopping: threading.Event) -> None:
    """Only for the newest delivery, and only while no job runs. Any other is read when it is first opened."""
    seen = jobs.events.latest
    due = None
    while not stopping.wait(_EVERY_S):
        if seen != jobs.events.latest:
            with suppress(HitpointError):
                events, seen = jobs.events.after(seen)
                done = [job for _, job in events if (job.tool, job.state) == ("render_cue_sheet", "complete")]
                due = done[-1].job_id if done else due
        elif due and not jobs.open_jobs:
            with suppress(HitpointError, OSError):
                if any(jobs.open_jobs or stopping.is_set() for _ in prepare_waveform(due)):
                    continue
            due = None

"""Job events, for the event stream.

An event's id is its time in microseconds, so ids go on rising across restarts. Recent events are in memory. For the
time before those, a listener gets the stored state of each job that changed.
"""

import threading
import time
from collections import deque
from datetime import UTC, datetime

from ..schema.jobs import Job, JobRow
from ..store import job_records

Event = tuple[int, JobRow]
_REMEMBERED = 5000


class Events:
    def __init__(self) -> None:
        self._recent: deque[Event] = deque()
        self._lock = threading.Lock()
        self.latest = self._forgotten = time.time_ns() // 1000

    def publish(self, job: Job) -> Job:
        """The job, stamped with the event's time."""
        with self._lock:
            self.latest = max(self.latest + 1, time.time_ns() // 1000)
            job = job.model_copy(update={"updated": datetime.fromtimestamp(self.latest / 1e6, UTC)})
            self._recent.append((self.latest, job.row))
            if len(self._recent) > _REMEMBERED:
                self._forgotten = self._recent.popleft()[0]
        return job

    def after(self, last_id: int) -> tuple[list[Event], int]:
        """The events that the caller may see, and the id to go on from."""
        with self._lock:
            recent = [event for event in self._recent if event[0] > last_id and job_records.is_visible(event[1])]
            forgotten = self._forgotten
            latest = self.latest
        older = (
            job_records.updated_between((last_id + 0.5) / 1e6, (forgotten + 0.5) / 1e6) if last_id < forgotten else []
        )
        return [(round(job.updated.timestamp() * 1e6), job) for job in older if job.updated] + recent, latest

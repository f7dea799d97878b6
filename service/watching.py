"""Looks into each watched folder, and starts the job of each turnover.

Every watch has a thread of its own, and holds no lock while it reads, so a share that hangs stops only its own watch.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path

from ..reels.turnovers.arrivals import Arrivals
from ..reels.turnovers.standing import reviewed
from ..schema.errors import HitpointError
from ..schema.jobs import Job
from ..schema.watching import Lookout, TurnoverRecord, Watch
from ..store import watches
from ..store.reels import reels
from .handlers import Call, Handlers
from .jobs import explain

_EVERY_S = 0.5
_SLOWEST_LOOK_S = 2
_HUNG_S = 30
_FIRST_RETRY_S = 5
_LAST_RETRY_S = 600


class Watching:
    def __init__(self, handlers: Handlers, stopping: threading.Event) -> None:
        self._handlers = handlers
        self._stopping = stopping
        self._watchers: dict[str, _Watcher] = {}

    @property
    def is_needed(self) -> bool:
        return bool(self._watchers)

    def run(self) -> None:
        """The store says what is watched, so a watch that another process began or ended is followed too."""
        while not self._stopping.wait(_EVERY_S):
            with suppress(HitpointError):
                self._follow(watches.active_ids())
        self._follow([])

    def _follow(self, watch_ids: list[str]) -> None:
        for watch_id in self._watchers.keys() - watch_ids:
            self._watchers.pop(watch_id).ended.set()
        for watch_id in watch_ids:
            if not (watcher := self._watchers.get(watch_id)):
                watcher = self._watchers[watch_id] = _Watcher(watches.get(watch_id), self._handlers)
                threading.Thread(target=watcher.run, daemon=True).start()
            if time.monotonic() - watcher.last_look > _HUNG_S:
                watches.save_lookout(watch_id, Lookout(trouble="The folder does not answer."))


class _Watcher:
    def __init__(self, watch: Watch, handlers: Handlers) -> None:
        self.ended = threading.Event()
        self.last_look = time.monotonic()
        self._watch = watch
        self._handlers = handlers
        self._arrivals = Arrivals(watch)
        self._job_id: str | None = None
        self._turnover_id = ""
        self._mishap: str | None = None
        self._retry_s = _FIRST_RETRY_S
        self._retry_at = 0.0
        self._versions: list[int] = []
        self._review_at: float | None = None

    def run(self) -> None:
        while not self.ended.wait(min(_SLOWEST_LOOK_S, self._watch.settle_s / 3)):
            try:
                with Call(variables=self._watch.variables).acting():
                    self._step()
                trouble = self._mishap
            except OSError as error:
                trouble = f"The folder cannot be read: {error.strerror}."
            except Exception as error:
                trouble = explain(error).message
            self.last_look = time.monotonic()
            with suppress(HitpointError):
                watches.save_lookout(self._watch.watch_id, Lookout(arriving=self._arrivals.names, trouble=trouble))

    def _step(self) -> None:
        watch = self._watch = watches.get(self._watch.watch_id)
        if self._job_id and (job := self._handlers.jobs.wait(self._job_id, 0)).state != "running":
            self._after(job)
        self._arrivals.look(watch, time.monotonic(), may_add=not self._job_id)
        if self._job_id or watch.ended:
            return
        turnovers = watches.turnovers(watch.watch_id)
        if not (waiting := [turnover for turnover in turnovers if turnover.state == "waiting"]):
            self._follow_reviews([turnover for turnover in turnovers if turnover.state == "review"])
        elif time.monotonic() >= self._retry_at:
            self._start(min(waiting, key=lambda turnover: not turnover.reels))  # One that was cut short goes first.

    def _start(self, turnover: TurnoverRecord) -> None:
        watch = self._watch
        name = f"{watch.name[:40]}: {turnover.name}"[:80]
        arguments = {"turnover_id": turnover.turnover_id, "name": name, "reels": [{"reel": r} for r in watch.reels]}
        call = Call(arguments=arguments, variables=watch.variables, out=Path(watch.out), detach=True)
        job = self._handlers.call("run_turnover", call)
        assert isinstance(job, Job)
        self._job_id, self._turnover_id = job.job_id, turnover.turnover_id

    def _after(self, job: Job) -> None:
        """A turnover that is still waiting could not even be reported. It is tried again, ever more seldom."""
        self._job_id = self._mishap = None
        turnover = watches.turnover(self._turnover_id)
        if turnover.state != "waiting" or job.state == "complete":
            self._retry_s = _FIRST_RETRY_S
        elif job.state == "stopped":
            hint = f"To try it again, run `hitpoint watches accept {turnover.turnover_id}`."
            watches.update(turnover, state="failed", reason="Its job was stopped.", hint=hint)
        else:
            self._mishap = f"{turnover.name} will be tried again. {job.trouble}"
            self._retry_at = time.monotonic() + self._retry_s
            self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)

    def _follow_reviews(self, turnovers: list[TurnoverRecord]) -> None:
        """Once the reels have stood still as long as a file must, because the first nudge of a cue settles it."""
        versions = [reels.head(name).version for name in self._watch.reels] if turnovers else []
        if versions != self._versions:
            self._versions = versions
            self._review_at = time.monotonic() + self._watch.settle_s
        elif self._review_at and time.monotonic() >= self._review_at:
            for turnover in turnovers:
                now = reviewed(self._watch, turnover)
                watches.update(now if now.state == "review" else turnover.model_copy(update={"state": "waiting"}))
            self._review_at = None

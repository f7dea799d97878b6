"""How a running job tells of its progress, and learns that it should stop."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from ..schema.jobs import Progress, WorkCount

_STOP_CHECK_S = 0.1


class JobStopped(Exception):
    pass


@dataclass
class Monitor:
    on_flow_run: Callable[[str], None] = lambda flow_run_id: None
    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)
    halted: threading.Event = field(default_factory=threading.Event)
    """Set once the flow has taken its last step and removed its files."""
    work: dict[str, dict[str, bool]] = field(default_factory=dict)
    """For each cached task, the keys that it was asked for, and whether it had to compute each."""
    give_way: Callable[[], None] = lambda: None
    """Called wherever the job could stop. It returns when the job may go on."""

    def work_counts(self) -> dict[str, WorkCount]:
        found = {task: list(keys.values()) for task, keys in list(self.work.items())}
        return {task: WorkCount(cached=keys.count(False), computed=keys.count(True)) for task, keys in found.items()}


MONITOR: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    stop_if_asked()
    if monitor := MONITOR.get():
        monitor.on_progress(Progress(stage=stage, done=done, total=total))


def count_work(task: str, keys: Iterable[str], *, computed: bool) -> None:
    """A key counts once in a job, as it was first met."""
    if monitor := MONITOR.get():
        for key in keys:
            monitor.work.setdefault(task, {}).setdefault(key, computed)


@contextmanager
def stages_under(heading: str) -> Iterator[None]:
    outer = MONITOR.get() or Monitor()

    def tell(progress: Progress) -> None:
        outer.on_progress(progress.model_copy(update={"stage": f"{heading}: {progress.stage}"}))

    token = MONITOR.set(replace(outer, on_progress=tell))
    try:
        yield
    finally:
        MONITOR.reset(token)


def stop_if_asked() -> None:
    if monitor := MONITOR.get():
        monitor.give_way()
        if monitor.stop.is_set():
            raise JobStopped


def wait_for(event: threading.Event, seconds: float = math.inf) -> None:
    """Like `event.wait`, but the one who waits can be stopped."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and not event.wait(min(left, _STOP_CHECK_S)):
        stop_if_asked()

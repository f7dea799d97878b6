"""How a running job tells of its progress, and learns that it should stop."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from ..schema.jobs import Progress


class JobStopped(Exception):
    pass


@dataclass
class Monitor:
    on_flow_run: Callable[[str], None] = lambda flow_run_id: None
    progress: Progress | None = None
    stop: threading.Event = field(default_factory=threading.Event)


MONITOR: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    """Also the place where a cancelled job stops."""
    if monitor := MONITOR.get():
        monitor.progress = Progress(stage=stage, done=done, total=total)
        if monitor.stop.is_set():
            raise JobStopped

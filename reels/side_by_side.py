"""Runs the reels of a show on threads: in order until each has its takes, and from there on all at once."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from dataclasses import replace
from typing import TypeVar

from ..store.progress import MONITOR, Monitor, report, stop_if_asked

R = TypeVar("R")

STAGE = "Rendering the reels on Dask"
_POLL_S = 0.1
_MEETING: ContextVar[tuple[threading.Event, threading.Event]] = ContextVar("meeting")


def side_by_side(reels: Sequence[Callable[[], R]]) -> list[R]:
    """Each starts when the one before it waits for the others, or has ended. All have ended when this returns."""
    outer = MONITOR.get() or Monitor()
    go = threading.Event()
    futures: list[Future[R]] = []

    def run(reel: Callable[[], R], ready: threading.Event) -> R:
        MONITOR.set(replace(outer, halted=threading.Event()))  # The show has not halted when one reel has.
        _MEETING.set((ready, go))
        try:
            return reel()
        finally:
            ready.set()

    with ThreadPoolExecutor(max(1, len(reels)), "reel") as threads:
        try:
            for reel in reels:
                ready = threading.Event()
                futures.append(threads.submit(copy_context().run, run, reel, ready))
                ready.wait()
            go.set()
            told = None
            while waiting := wait(futures, _POLL_S).not_done:
                if told != (told := len(futures) - len(waiting)):
                    report(STAGE, told, len(futures))
        except BaseException:
            outer.stop.set()
            go.set()
            raise
    return [future.result() for future in futures]


def wait_for_the_others() -> None:
    """So a take is made by the first reel that needs it, and every worker is free to make sounds."""
    ready, go = _MEETING.get()
    ready.set()
    go.wait()
    stop_if_asked()

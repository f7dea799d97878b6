"""The service's life: it serves until it is stopped, is idle for long enough, or loses its Prefect server."""

import gc
import logging
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import uvicorn
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from ..dsp.blas import one_blas_thread
from ..reels.cut_short import record_what_was_delivered
from ..schema.connection import HOST
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..store import handovers
from ..store.outputs.folder import sweep_abandoned
from .chores import follow_cancellations, prepare_waveforms
from .handlers import Handlers
from .http.app import create_app
from .http.session import Session
from .jobs import RUN_AGAIN, JobQueue
from .prefect_server import PrefectServer
from .resting import rest_when_idle
from .runs import Runs
from .upkeep import keep_within_limits
from .watching import Watching

logger = logging.getLogger(__name__)

_FLUSH_S = 5
_RECORDER_S = 1.5
"""Prefect's server holds task runs for up to a second before it stores them."""


def serve(home: Home, prefect: PrefectServer, idle_s: float) -> None:
    prefect.wait_until_ready()
    one_blas_thread()  # For good: of two jobs that overlap, the first to end would undo it for the other.
    jobs = JobQueue()
    sweep_abandoned()
    record_what_was_delivered()
    jobs.recover(prefect.mark_crashed)
    handovers.sweep()
    sys.setswitchinterval(0.0005)  # Audio threads need the interpreter often and briefly.
    gc.freeze()  # Or each full collection walks all that Prefect and SciPy have loaded, in mid-job.
    gc.set_threshold(50_000)

    listener = socket.create_server((HOST, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    session = Session(home, listener.getsockname()[1])
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: session.stopping.set())
    runs = Runs(prefect.status())
    handlers = Handlers(jobs, prefect, runs, session.page.url)
    watching = Watching(handlers, session.stopping)
    app = create_app(handlers, session)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    http = threading.Thread(target=server.run, args=([listener],), daemon=True)
    http.start()
    threading.Thread(target=follow_cancellations, args=(jobs, runs, session.stopping), daemon=True).start()
    threading.Thread(target=prepare_waveforms, args=(jobs, session.stopping), daemon=True).start()
    threading.Thread(target=keep_within_limits, args=(jobs, prefect.history, session.stopping), daemon=True).start()
    threading.Thread(target=prefect.watch, args=(lambda: bool(jobs.open_jobs), session.stopping), daemon=True).start()
    threading.Thread(target=rest_when_idle, args=(jobs, session.stopping), daemon=True).start()
    threading.Thread(target=watching.run, daemon=True).start()
    session.announce()
    logger.info("Hitpoint is serving %s. Prefect UI: %s", home.root, prefect.status().url)

    last_job = 0.0
    while not session.stopping.wait(0.1) and not prefect.has_died and _is_at_home(home):
        if retiring := session.retiring:
            jobs.refuse_more()
        if jobs.open_jobs:
            session.last_used = last_job = time.monotonic()
        elif retiring or (time.monotonic() - session.last_used > idle_s and not watching.is_needed):
            break
    if _is_at_home(home):
        with suppress(OSError):  # The home may have become read-only.
            home.connection.unlink()
    if jobs.open_jobs:
        last_job = time.monotonic()
    if prefect.has_died:
        # A flow would go on calling the dead server for minutes.
        hint = f"{RUN_AGAIN} See {home.log}."
        jobs.abandon(HitpointError("interrupted", "The Prefect server ended during the job.", hint=hint))
    else:
        jobs.close()
    time.sleep(0.3)  # Clients that wait on a job get its end.
    session.stopping.set()
    server.should_exit = True
    http.join()
    if not prefect.has_died:
        EventsWorker.drain_all(timeout=_FLUSH_S)
        APILogWorker.drain_all(timeout=_FLUSH_S)
        time.sleep(max(0, last_job + _RECORDER_S - time.monotonic()))


def _is_at_home(home: Home) -> bool:
    """False once the connection file is removed, or the home's path leads elsewhere than to the working folder."""
    try:
        return home.connection.exists() and home.service.samefile(Path())
    except OSError:
        return False

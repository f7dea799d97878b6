"""Finds the home's service, starts it, replaces it after an upgrade, and stops it."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

from ..schema.connection import CONNECTION_FORMAT
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.installation import Installation
from .service import OnProgress, Service

SERVICE_COMMAND = [sys.executable, "-P", "-m", "hitpoint.service"]
SERVICE_VARIABLES = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TOP_PAD_": "16777216", "MALLOC_ARENA_MAX": "2"}
"""glibc would give each audio buffer back to the system and fault it in again, at a fifth of a sound's cost."""
_START_S, _STOP_S = 240, 60
_LARGEST_LOG = 5_000_000


def find_service(home: Home) -> Service | None:
    try:
        connection, mode = json.loads(home.connection.read_bytes()), home.connection.stat().st_mode
        if connection["format_version"] > CONNECTION_FORMAT and is_running(home):
            hint = "Close this program or MCP client, and open it again."
            raise HitpointError("app_updated", "A later version of Hitpoint is serving this home.", hint=hint)
        service = Service(connection["port"], connection["instance"], home.user_token.read_text())
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if os.name == "posix" and mode & 0o022:
        hint = "Remove it. The service then ends, and the next command starts a new one."
        raise HitpointError("unsafe_files", f"Other users can change {home.connection}.", hint=hint)
    return service if service.is_genuine() else None


def find_current_service(home: Home) -> Service | None:
    return None if _is_outdated(home) else find_service(home)


def connect(on_progress: OnProgress, patience_s: float = _START_S, *, even_outdated: bool = False) -> Service:
    """An outdated service will do for following or stopping the jobs that it is finishing."""
    home = Home.current()
    return (find_service if even_outdated else find_current_service)(home) or _start(home, on_progress, patience_s)


def stop_service(home: Home) -> bool:
    """Stop the service, even one that is still starting, and wait until it is gone. False if there was none."""
    deadline, was_running, asked = time.monotonic() + _STOP_S, False, False
    while is_running(home):
        was_running = True
        if not asked and (service := find_service(home)):
            service.post("/stop")
            asked = True
        if time.monotonic() > deadline:
            raise HitpointError("wait_timed_out", "The service has not stopped.", hint=f"See {home.log}.")
        time.sleep(0.05)
    return was_running


def is_running(home: Home) -> bool:
    from filelock import FileLock, Timeout

    if not home.service.is_dir():
        return False
    try:
        with FileLock(home.service_lock, timeout=0):
            return False
    except Timeout:
        return True


def _is_outdated(home: Home) -> bool:
    try:
        running, own = Installation(*json.loads(home.connection.read_bytes())["installation"]), Installation.on_disk()
        return bool(own and own.replaces(running))
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _start(home: Home, on_progress: OnProgress, patience_s: float) -> Service:
    from filelock import FileLock, Timeout

    home.create()
    first = " (the first start sets up its database, about 20 s)" if not home.database.exists() else ""
    outdated = _is_outdated(home) and is_running(home)
    why = " (Hitpoint was updated; the old one finishes its jobs first)" if outdated else first
    on_progress(f"Starting the service{why}", 0, 0)
    deadline, child = time.monotonic() + patience_s, None
    with suppress(Timeout), FileLock(home.service / "start.lock", timeout=patience_s):
        while time.monotonic() < deadline:
            if service := find_current_service(home):
                return service
            if (old := find_service(home)) and (outdated := _is_outdated(home)):
                with suppress(HitpointError):  # It may have ended meanwhile.
                    old.post("/retire")
            if child and child.poll():
                raise _start_failure(home)
            if not is_running(home) and (not child or child.poll() == 0):
                child = _spawn(home)
            time.sleep(0.1)
    if outdated and _is_outdated(home):
        hint = "Try again when they have ended, or end them with `hitpoint stop`."
        raise HitpointError("app_starting", "The service from before the update is finishing its jobs.", hint=hint)
    raise HitpointError("app_starting", "The service is still starting.", hint=f"Try again. Its log is {home.log}.")


def _spawn(home: Home) -> subprocess.Popen[bytes]:
    if home.log.exists() and home.log.stat().st_size > _LARGEST_LOG:
        home.log.replace(home.log.with_suffix(".old"))
    with home.log.open("ab") as log:
        return subprocess.Popen(
            SERVICE_COMMAND,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.service,
            env=SERVICE_VARIABLES | os.environ | {"HITPOINT_HOME": str(home.root)},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def _start_failure(home: Home) -> HitpointError:
    """A service that refuses to start says why in the last line of its log."""
    last_line = home.log.read_text(errors="replace").strip().rpartition("\n")[2]
    try:
        return HitpointError.from_json(json.loads(last_line)["error"])
    except (ValueError, KeyError, TypeError):
        return HitpointError("app_not_running", f"The service could not start: {last_line}", hint=f"See {home.log}.")

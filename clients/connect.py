"""Finds the home's service, starts it, replaces it after an upgrade, and stops it."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from ..schema.connection import CONNECTION_FORMAT
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.installation import Installation
from .launch import launch
from .service import OnProgress, Service

_START_S = 240
_STOP_S = 60
_SEE_DOCTOR = "Check the permissions of the home folder's files. `hitpoint doctor` may tell more."


def find_service(home: Home) -> Service | None:
    """The running service of this very home. A copy of a home holds the connection file of the original's."""
    try:
        connection = json.loads(home.connection.read_bytes())
        mode = home.connection.stat().st_mode
        if connection["format_version"] > CONNECTION_FORMAT and _is_locked(home):
            hint = "Close this program or MCP client, and open it again."
            raise HitpointError("app_updated", "A later version of Hitpoint is serving this home.", hint=hint)
        service = Service(connection["port"], connection["instance"], home.user_token.read_text())
        if os.name == "posix" and mode & 0o022:
            hint = "Remove it. The service then ends, and the next command starts a new one."
            raise HitpointError("unsafe_files", f"Other users can change {home.connection}.", hint=hint)
        return service if service.is_genuine() and _serves(service, connection.get("home"), home) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def find_current_service(home: Home) -> Service | None:
    return None if _is_outdated(home) else find_service(home)


def connect(
    on_progress: OnProgress, patience_s: float = _START_S, *, even_outdated: bool = False, in_closed_job: bool = False
) -> Service:
    """The home's service, started if need be. `in_closed_job` is that of `launch`.

    An outdated service will do for following or stopping the jobs that it is finishing.
    """
    home = Home.current()
    if service := (find_service if even_outdated else find_current_service)(home):
        return service
    home.require_writable()
    try:
        return _start(home, on_progress, patience_s, in_closed_job)
    except OSError as error:
        raise HitpointError("app_not_running", f"The service could not start: {error}.", hint=_SEE_DOCTOR) from error


def stop_service(home: Home) -> bool:
    """Stop the service, even one that is still starting, and wait until it is gone. False if there was none."""
    deadline = time.monotonic() + _STOP_S
    was_running = False
    asked = False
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
    """Whether the home has a service, even one that is starting. On a read-only home, whether one answers."""
    try:
        return _is_locked(home)
    except OSError:
        with suppress(FileNotFoundError):
            home.connection.open("rb").close()  # Of a home that cannot even be read, nothing can be said.
        return find_service(home) is not None


def _serves(service: Service, announced: str | None, home: Home) -> bool:
    """The first release announces no home, so it is asked. If its settings keep it from answering, the lock tells."""
    try:
        return Path(announced or service.call("studio_status")["service"]["home"]).samefile(home.root)
    except HitpointError:
        return _is_locked(home)


def _is_locked(home: Home) -> bool:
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
        running = Installation(*json.loads(home.connection.read_bytes())["installation"])
        own = Installation.on_disk()
        return bool(own and own.replaces(running))
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _start(home: Home, on_progress: OnProgress, patience_s: float, in_closed_job: bool) -> Service:
    from filelock import FileLock, Timeout

    first = " (the first start sets up its database, about 20 s)" if not home.database.exists() else ""
    outdated = _is_outdated(home) and is_running(home)
    why = " (Hitpoint was updated; the old one finishes its jobs first)" if outdated else first
    on_progress(f"Starting the service{why}", 0, 0)
    deadline = time.monotonic() + patience_s
    child = None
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
                child = launch(home, in_closed_job=in_closed_job)
            time.sleep(0.1)
    if outdated and _is_outdated(home):
        hint = "Try again when they have ended, or end them with `hitpoint stop`."
        raise HitpointError("app_starting", "The service from before the update is finishing its jobs.", hint=hint)
    raise HitpointError("app_starting", "The service is still starting.", hint=f"Try again. Its log is {home.log}.")


def _start_failure(home: Home) -> HitpointError:
    """A service that refuses to start says why in the last line of its log."""
    last_line = home.log.read_text(errors="replace").strip().rpartition("\n")[2]
    try:
        return HitpointError.from_json(json.loads(last_line)["error"])
    except (ValueError, KeyError, TypeError):
        return HitpointError("app_not_running", f"The service could not start: {last_line}", hint=f"See {home.log}.")

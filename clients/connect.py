"""Finds the home's service, or starts it, and calls its tools."""

import hmac
import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..schema.connection import HOST, USER_API, proof
from ..schema.errors import HitpointError
from ..schema.home import Home, setting_variables

Json = dict[str, Any]
OnProgress = Callable[[str, int, int], None]
"""A stage's name, and how many of how many parts are done; 0 of 0 if that is not known."""

SERVICE_COMMAND = [sys.executable, "-P", "-m", "hitpoint.service"]
_START_S, _STOP_S, _CALL_S, _POLL_S = 240, 60, 120, 0.15
_LARGEST_LOG = 5_000_000


class Service:
    def __init__(self, connection: Json) -> None:
        self._connection = connection
        self.pid: int = connection["pid"]

    def call(self, tool: str, arguments: Json | None = None, *, out: Path | None = None) -> Json:
        """A tool's answer; for a job, its first state."""
        call = {"arguments": arguments or {}, "variables": setting_variables(), "out": out and str(out), "detach": True}
        return self._post(f"/tools/{quote(tool, safe='', errors='replace')}", call)

    def finish(self, job: Json, on_progress: OnProgress, timeout_s: float | None = None) -> Json:
        """Wait for a job to end. Ctrl-C stops it."""
        started = time.monotonic()
        try:
            while job["state"] == "running":
                if timeout_s is not None and time.monotonic() - started > timeout_s:
                    message = f"Job {job['job_id']} is still running after {timeout_s:g} s."
                    raise HitpointError("wait_timed_out", message, hint="It goes on; `wait_for_job` waits for it.")
                if progress := job["progress"]:
                    on_progress(progress["stage"], progress["done"], progress["total"])
                job = self.call("wait_for_job", {"job_id": job["job_id"], "wait_s": _POLL_S})
        except KeyboardInterrupt:
            on_progress("Stopping", 0, 0)
            return self.call("cancel_job", {"job_id": job["job_id"]})
        return job

    def is_genuine(self) -> bool:
        """After a crash, another program may hold the port. It must never be sent the token."""
        nonce = secrets.token_hex(16)
        try:
            answer = self._request("GET", f"/hello?nonce={nonce}", timeout_s=10)
            expected = proof(self._connection["user_token"], nonce, self._connection["instance"])
            return hmac.compare_digest(answer["proof"], expected)
        except (HitpointError, KeyError, TypeError):
            return False

    def stop(self) -> None:
        self._post("/stop", {})

    def _post(self, route: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {self._connection['user_token']}", "Content-Type": "application/json"}
        return self._request("POST", route, json.dumps(body), headers)

    def _request(
        self, method: str, route: str, body: str | None = None, headers: Json | None = None, timeout_s: float = _CALL_S
    ) -> Json:
        http = HTTPConnection(HOST, self._connection["port"], timeout=timeout_s)
        try:
            http.request(method, USER_API + route, body, headers or {})
            response = http.getresponse()
            answer = json.loads(response.read())
            if response.status != 200:
                raise HitpointError.from_json(answer["error"])
        except (OSError, HTTPException, ValueError, KeyError) as error:
            hint = f"Run the command again. The service's log is {Home.current().log}."
            raise HitpointError("connection_failed", f"The service did not answer: {error}.", hint=hint) from error
        finally:
            http.close()
        return answer


def find_service(home: Home) -> Service | None:
    try:
        service = Service(json.loads(home.connection.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return service if service.is_genuine() else None


def connect(on_progress: OnProgress) -> Service:
    home = Home.current()
    return find_service(home) or _start(home, on_progress)


def stop_service(home: Home) -> bool:
    """Stop the service, even one that is still starting, and wait until it is gone. False if there was none."""
    deadline, was_running, asked = time.monotonic() + _STOP_S, False, False
    while is_running(home):
        was_running = True
        if not asked and (service := find_service(home)):
            service.stop()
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


def _start(home: Home, on_progress: OnProgress) -> Service:
    from filelock import FileLock

    home.create()
    first = " (the first start sets up its database, about 20 s)" if not home.database.exists() else ""
    on_progress(f"Starting the service{first}", 0, 0)
    with FileLock(home.service / "start.lock"):
        deadline, child = time.monotonic() + _START_S, None
        while not (service := find_service(home)):
            if child and child.poll():
                raise _start_failure(home)
            if (not child or child.poll() == 0) and not is_running(home):
                child = _spawn(home)
            if time.monotonic() > deadline:
                raise HitpointError("app_not_running", "The service does not answer.", hint=f"See {home.log}.")
            time.sleep(0.1)
    return service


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
            env=os.environ | {"HITPOINT_HOME": str(home.root)},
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

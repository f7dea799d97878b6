"""Calls a running service."""

import hmac
import json
import secrets
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, urlencode

from ..schema.connection import HOST, USER_API, proof
from ..schema.errors import HitpointError
from ..schema.home import Home, setting_variables

Json = dict[str, Any]
OnProgress = Callable[[str, int, int], None]
"""A stage's name, and how many of how many parts are done; 0 of 0 if that is not known."""

_CALL_S = 120
_POLL_S = 0.25


@dataclass(frozen=True)
class Service:
    port: int
    instance: str
    token: str
    agent: str | None = None
    """The agent that the calls are for. With none, they are the user's."""
    given_up: threading.Event | None = None
    """Once it is set, a call hangs up, and the service stops working on it."""

    def call(
        self,
        tool: str,
        arguments: Json | None = None,
        *,
        out: Path | None = None,
        unread: Json | None = None,
        files: Sequence[Json] = (),
    ) -> Json:
        """A tool's answer; for a job, its first state. `files` are those that the arguments were read from."""
        call = self._caller | {"arguments": arguments or {}, "out": out and str(out), "detach": True, "unread": unread}
        if files:
            call["origin"] = {"files": files}
        return self.post(f"/tools/{quote(tool, safe='', errors='replace')}", call)

    def finish(self, job: Json, on_progress: OnProgress, timeout_s: float | None = None) -> Json:
        """Wait for a job to end."""
        started = time.monotonic()
        while job["state"] == "running":
            if timeout_s is not None and time.monotonic() - started > timeout_s:
                message = f"Job {job['job_id']} is still running after {timeout_s:g} s."
                hint = "It goes on."
                raise HitpointError("wait_timed_out", message, hint=f"{hint} `hitpoint jobs wait` waits for it.")
            if progress := job["progress"]:
                on_progress(progress["stage"], progress["done"], progress["total"])
            job = self.call("wait_for_job", {"job_id": job["job_id"], "wait_s": _POLL_S})
        return job

    def has_file(self, digest: str, purpose: str) -> bool:
        try:
            self._request("GET", f"/files/{digest}?purpose={purpose}", headers=self._authorisation)
        except HitpointError as error:
            if error.code != "not_found":
                raise
            return False
        return True

    def hand_over(self, file: BinaryIO, size: int, name: str, purpose: str) -> str:
        query = urlencode({"name": name, "purpose": purpose, "call": json.dumps(self._caller)}, errors="replace")
        return self._request("POST", f"/files?{query}", file, self._authorisation | {"Content-Length": size})[
            "asset_id"
        ]

    def is_genuine(self) -> bool:
        """After a crash, another program may hold the port. It must never be sent the token."""
        nonce = secrets.token_hex(16)
        try:
            answer = self._request("GET", f"/hello?nonce={nonce}", timeout_s=10)
            return hmac.compare_digest(answer["proof"], proof(USER_API, self.token, nonce, self.instance))
        except (HitpointError, KeyError, TypeError):
            return False

    def post(self, route: str, body: Json | None = None) -> Json:
        headers = self._authorisation | {"Content-Type": "application/json"}
        return self._request("POST", route, json.dumps(body or {}), headers)

    @property
    def _caller(self) -> Json:
        return {"variables": setting_variables(), "agent": self.agent}

    @property
    def _authorisation(self) -> Json:
        return {"Authorization": f"Bearer {self.token}"}

    def _request(
        self,
        method: str,
        route: str,
        body: str | BinaryIO | None = None,
        headers: Json | None = None,
        timeout_s: float = _CALL_S,
    ) -> Json:
        http = HTTPConnection(HOST, self.port, timeout=timeout_s, blocksize=2**18)
        try:
            http.request(method, USER_API + route, body, headers or {})
            if self.given_up:
                _await_answer(http.sock, self.given_up, timeout_s)
            response = http.getresponse()
            answer = json.loads(response.read())
            if response.status != 200:
                raise HitpointError.from_json(answer["error"])
        except (OSError, HTTPException, ValueError, KeyError) as error:
            hint = f"Try again. The service's log is {Home.current().log}."
            raise HitpointError("connection_failed", f"The service did not answer: {error}.", hint=hint) from error
        finally:
            http.close()
        return answer


def _await_answer(connection: socket.socket, given_up: threading.Event, timeout_s: float) -> None:
    deadline = time.monotonic() + timeout_s
    while not select.select([connection], [], [], _POLL_S)[0]:
        if given_up.is_set() or time.monotonic() > deadline:
            raise TimeoutError("timed out")

"""The Prefect server that the service's flows report to: its own child, or the one in `PREFECT_API_URL`.

Prefect reads its settings once, when it is imported, so this module does not import it at the top.
"""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from uuid import UUID

from ..schema.connection import HOST
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.status import PrefectStatus
from ..schema.telemetry import TELEMETRY_OFF
from ..store.atomic import replacing
from .prefect_history import PrefectHistory

_START_S = 180
_PROBE_EVERY_S = 2
_PROBE_S = 10
_LOST_AFTER_S = 30
_UNUSED_SERVICES = ("SCHEDULER", "LATE_RUNS", "FOREMAN", "PAUSE_EXPIRATIONS", "REPOSSESSOR")
_TUNING = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL": "WARNING",
    "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
    **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _UNUSED_SERVICES},
}


class PrefectServer:
    def __init__(self, home: Home) -> None:
        """Sets this process's environment, and starts the child without waiting for it."""
        self._home = home
        self._child: subprocess.Popen[bytes] | None = None
        self._port = 0
        self._is_lost = False
        self.history: PrefectHistory | None = None
        """A team's server has none here: its runs are never Hitpoint's to delete."""
        if not os.environ.get("PREFECT_API_URL"):
            self._start()
        os.environ.update(TELEMETRY_OFF)
        os.environ.setdefault("PREFECT_HOME", str(home.prefect))
        for name in ("NO_PROXY", "no_proxy"):
            os.environ[name] = ",".join(filter(None, (os.environ.get(name), HOST)))

    def _start(self) -> None:
        home = self._home
        last_port = self._home.service / "prefect-port"
        if not home.prefect_login.exists():
            with replacing(home.prefect_login) as file:
                file.write(f"hitpoint:{secrets.token_urlsafe(18)}".encode())
        login = home.prefect_login.read_text()
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            del os.environ[name]
        os.environ.update(
            TELEMETRY_OFF | _TUNING,
            PREFECT_HOME=str(home.prefect),
            PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home.prefect / "ui"),
            PREFECT_SERVER_API_AUTH_STRING=login,
            PREFECT_API_AUTH_STRING=login,
        )
        home.prefect.mkdir(mode=0o700, exist_ok=True)
        self.history = PrefectHistory(home.prefect / "prefect.db")
        self.history.create()
        preferred = last_port.read_text() if last_port.exists() else "0"
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.prefect_child", preferred],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C goes to the service, which stops the server last. In a session of its own, Linux would ignore its
            # low priority.
            process_group=0,
        )
        assert self._child.stdout
        self._port = int(self._child.stdout.readline() or 0)
        with replacing(last_port) as file:
            file.write(str(self._port).encode())
        os.environ["PREFECT_API_URL"] = f"http://{HOST}:{self._port}/api"

    def wait_until_ready(self) -> None:
        if self._child:
            # The child listens from the start, so this one request is answered as soon as it can serve.
            connection = HTTPConnection(HOST, self._port, timeout=_START_S)
            try:
                connection.request("GET", "/api/health")
                connection.getresponse()
            except OSError as error:
                message = f"Hitpoint's Prefect server did not start: {error}."
                hint = f"Run `hitpoint doctor`, or see {self._home.log}."
                raise HitpointError("app_not_running", message, hint=hint) from error
            finally:
                connection.close()
            return
        if error := _health_fault():
            message = f"The Prefect server in PREFECT_API_URL does not answer: {error}."
            raise HitpointError("app_not_running", message, hint="Start it, or unset PREFECT_API_URL.")

    def watch(self, is_needed: Callable[[], bool], stopping: threading.Event) -> None:
        """A team's server counts as dead once it has kept a job waiting for longer than a restart takes."""
        answered = time.monotonic()
        while not self._child and not stopping.wait(_PROBE_EVERY_S):
            if not is_needed() or not _health_fault():
                answered = time.monotonic()
            self._is_lost = time.monotonic() - answered > _LOST_AFTER_S

    @property
    def has_died(self) -> bool:
        return self._child.poll() is not None if self._child else self._is_lost

    def status(self) -> PrefectStatus:
        from prefect.settings import get_current_settings

        settings = get_current_settings()
        login = str(self._home.prefect_login) if self._child else None
        return PrefectStatus(url=str(settings.ui_url), api_url=str(settings.api.url), login_file=login)

    def mark_crashed(self, flow_run_id: str) -> None:
        """A run whose process was killed would otherwise stay `Running` for ever."""
        from prefect.client.orchestration import get_client
        from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
        from prefect.exceptions import PrefectException
        from prefect.states import Crashed

        with get_client(sync_client=True) as client, suppress(PrefectException):
            is_open = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
            why = "The service ended in mid-job."
            below = {"parent_flow_run_id": {"any_": [flow_run_id]}, **is_open}
            subflows = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(below))
            for run_id in (*(run.id for run in subflows), UUID(flow_run_id)):
                client.set_flow_run_state(run_id, Crashed(message=why), force=True)
                inside = TaskRunFilter.model_validate({"flow_run_id": {"any_": [run_id]}, **is_open})
                for task in client.read_task_runs(task_run_filter=inside):
                    client.set_task_run_state(task.id, Crashed(message=why), force=True)

    def stop(self) -> None:
        if self._child and self._child.stdin:
            self._child.stdin.close()
            self._child.wait()


def _health_fault() -> Exception | None:
    """A new client, because only one that has never been answered gives up at the first refusal."""
    from prefect.client.orchestration import get_client

    try:
        with get_client({"timeout": _PROBE_S}, sync_client=True) as client:
            return client.api_healthcheck()
    except Exception as error:  # Entering the client asks for the server's version, and raises RuntimeError.
        return error

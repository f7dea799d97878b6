"""The real service, killed by its pid at a stage or at a numbered moment.

    service = killable.start(home, dies_at="Writing clips")
    assert service.run("render_cue_sheet", sheet, out=folder) is None  # It died.
    service = killable.start(home)

A moment is a new stage of any job, or comes just before any write under the home's parent folder. `service.moments`
lists those that a service has passed, so a run with no kill tells a seed what to choose from.

A start takes a fraction of a second: as a program, this module loads the service once and forks it for each start, and
all of them report to the tests' own Prefect server. The command line finds such a service as it finds any other.
"""

import json
import os
import random
import runpy
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import psutil
import pytest

from hitpoint.clients.connect import find_service, is_running, stop_service
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home
from support import Cli, wait_for

STAGE = "stage "
_PATIENCE_S = 120
KILLS = int(os.environ.get("KILLS", "3"))
SEED = int(os.environ.get("KILL_SEED", "0"))
until = partial(wait_for, seconds=_PATIENCE_S)


def drawn(moments):
    return sorted(random.Random(SEED).sample(range(len(moments)), min(KILLS, len(moments))))


class Mortal:
    """One life of a home's service."""

    def __init__(self, home, pid, log):
        self.home, self.pid, self._log = Home(Path(home)), pid, log
        self._process = psutil.Process(pid)
        self.cli = Cli(home)
        self.client = until(lambda: find_service(self.home) or not self.is_alive)
        assert self.client is not True or self.moments, self.home.log.read_text()

    @property
    def is_alive(self):
        with suppress(psutil.NoSuchProcess):
            return self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def moments(self):
        return self._log.read_text().splitlines()

    @property
    def stages(self):
        return list(dict.fromkeys(moment.removeprefix(STAGE) for moment in self.moments if moment.startswith(STAGE)))

    def call(self, tool, arguments=None, **options):
        """A tool's answer, or a job's first state. None if the service died."""
        return self._unless_dead(lambda: self.client.call(tool, arguments, **options))

    def finish(self, job):
        """The job as it ended. None if the service died."""
        return job and self._unless_dead(lambda: self.client.finish(job, lambda *_: None, _PATIENCE_S))

    def run(self, tool, arguments=None, **options):
        return self.finish(self.call(tool, arguments, **options))

    def result(self, tool, arguments=None, **options):
        job = self.run(tool, arguments, **options)
        assert job and job["state"] == "complete", job
        return job["result"]

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self.wait_for_death()

    def stop(self):
        stop_service(self.home)

    def wait_for_death(self):
        until(lambda: not self.is_alive and not is_running(self.home))

    def _unless_dead(self, ask):
        try:
            return None if self.client is True else ask()
        except HitpointError as error:
            if error.code != "connection_failed":
                raise
            self.wait_for_death()
            return None


class Killable:
    def __init__(self, prefect_api, folder):
        self._folder, self._started, self._numbers = folder, [], count()
        team = {"PREFECT_API_URL": prefect_api.url, "PREFECT_API_AUTH_STRING": prefect_api.login}
        env = Cli(folder / "home", **team, PREFECT_HOME=str(folder / "prefect")).env
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._parent = subprocess.Popen([sys.executable, __file__], env=env, text=True, **pipes)

    def start(self, home, dies_at=None):
        """`dies_at` is a stage, as a job's progress names it, or the index of a moment."""
        Home(Path(home)).create()
        (log := self._folder / f"moments {next(self._numbers)}").touch()
        print(json.dumps({"home": str(home), "dies_at": dies_at, "log": str(log)}), file=self._parent.stdin, flush=True)
        self._started.append(Mortal(home, int(self._parent.stdout.readline()), log))
        return self._started[-1]

    def kill_all(self):
        for service in self._started:
            if service.is_alive:
                service.kill()
        self._started.clear()

    def close(self):
        self.kill_all()
        self._parent.communicate()


@pytest.fixture(scope="session")
def loaded_service(prefect_api, tmp_path_factory):
    killable = Killable(prefect_api, tmp_path_factory.mktemp("killable"))
    yield killable
    killable.close()


@pytest.fixture
def killable(loaded_service):
    yield loaded_service
    loaded_service.kill_all()


def _serve(home, dies_at, log):
    from faults import before_each_write
    from hitpoint.store import progress

    os.environ["HITPOINT_HOME"] = home
    home = Home(Path(home))
    home.connection.unlink(missing_ok=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor in (1, 2):
        os.dup2(os.open(home.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), descriptor)
    record, write, numbers, lock = os.open(log, os.O_WRONLY), os.write, count(), threading.Lock()
    real_progress, last_stage = progress.Progress, {}

    def pass_moment(name):
        if home.connection.exists():
            with lock:
                write(record, f"{name}\n".encode())
                if next(numbers) == dies_at or name == f"{STAGE}{dies_at}":
                    os.kill(os.getpid(), signal.SIGKILL)

    def tell(stage, **counts):
        job = id(progress.MONITOR.get().stop)
        if last_stage.get(job) != stage:
            last_stage[job] = stage
            pass_moment(STAGE + stage)
        return real_progress(stage=stage, **counts)

    progress.Progress = tell
    with before_each_write(home.root.parent, pass_moment):
        runpy.run_module("hitpoint.service", run_name="__main__")


if __name__ == "__main__":
    import faults  # noqa: F401
    import hitpoint.flows
    import hitpoint.service.server  # noqa: F401
    from hitpoint.dsp.blas import one_blas_thread
    from hitpoint.dsp.warm_up import warm_up

    one_blas_thread()
    warm_up()
    children = []
    for order in sys.stdin:
        children = [pid for pid in children if not os.waitpid(pid, os.WNOHANG)[0]]
        if not (pid := os.fork()):
            try:
                _serve(**json.loads(order))
            except BaseException:
                sys.excepthook(*sys.exc_info())
            os._exit(1)
        children.append(pid)
        print(pid, flush=True)

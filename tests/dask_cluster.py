"""A pytest plugin: a real Dask cluster on loopback, and ways to watch a job on it."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hitpoint.store.progress import MONITOR, Monitor

DASK = str(Path(sys.executable).with_name("dask"))


@contextmanager
def watching(on_progress):
    monitor = Monitor(on_progress=lambda progress: on_progress(progress, monitor))
    token = MONITOR.set(monitor)
    try:
        yield
    finally:
        MONITOR.reset(token)


class Cluster:
    def __init__(self, folder):
        self.folder, self.shared, self.processes = folder, folder / "shared", []
        self.shared.mkdir()
        self.private = folder / "private"
        self.private.mkdir()
        # Where the system allows it, each process has an empty disk of its own in the place of `private`.
        hiding = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(self.private)]
        can_hide = shutil.which("unshare") and not subprocess.run([*hiding, "true"], capture_output=True).returncode
        self.hiding = hiding if can_hide else []

    def start(self):
        from distributed import Client

        file = self.folder / "scheduler.json"
        self._run("scheduler", "--port", "0", "--scheduler-file", file)
        for _ in range(2):
            self._run("worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        self.client = Client(scheduler_file=str(file), set_as_default=False, timeout=60)
        self.address = json.loads(file.read_text())["address"]
        self.client.wait_for_workers(2, timeout=60)

    def _run(self, *arguments):
        name = f"process-{len(self.processes)}"
        (self.folder / "homes" / name).mkdir(parents=True)
        env = os.environ | {"HITPOINT_HOME": str(self.folder / "homes" / name)}
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / f"{name}.log").open("wb") as log:
            command = [*self.hiding, DASK, *map(str, arguments), *local, "--preload", "hitpoint.flows"]
            self.processes.append(subprocess.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log))


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.start()
        yield cluster
        cluster.client.close()
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    monkeypatch.setenv("HITPOINT_DASK_SCHEDULER", running_cluster.address)
    monkeypatch.setenv("HITPOINT_SHARED_FOLDER", str(running_cluster.shared))
    return running_cluster

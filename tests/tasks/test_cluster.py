import json
import os
import shutil
import socket
import sys
import time

import numpy as np
import pytest
from dask_cluster import watching
from prefect.exceptions import CancelledRun

from hitpoint.flows import HitpointError
from support import read, sheet_of, wait_for


def sheet(count, **cue):
    cue = {"direction": "huge metal slam", "length_s": 1, "whoosh_s": 0.2} | cue
    return sheet_of(*(cue | {"at_seconds": 1 + n / 4, "seed": n} for n in range(count)))


@pytest.fixture
def no_scheduler(monkeypatch, tmp_path):
    """The settings name a port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"

        def configure():
            monkeypatch.setenv("HITPOINT_DASK_SCHEDULER", address)
            monkeypatch.setenv("HITPOINT_SHARED_FOLDER", str(tmp_path))

        yield configure


def refusal(render, *words):
    with pytest.raises(HitpointError) as caught:
        render(sheet(1))
    assert all(word in caught.value.message for word in words), caught.value.message
    return caught.value.code


def test_a_missing_folder_or_extra_is_named(render, no_scheduler, monkeypatch, tmp_path):
    no_scheduler()
    monkeypatch.setitem(sys.modules, "prefect_dask.client", None)
    assert refusal(render, "not installed") == "feature_unavailable"
    monkeypatch.setenv("HITPOINT_SHARED_FOLDER", str(tmp_path / "unmounted"))
    assert refusal(render, "unmounted") == "cluster_unavailable"
    monkeypatch.delenv("HITPOINT_SHARED_FOLDER")
    assert refusal(render, "shared folder") == "invalid_settings"


def test_sounds_that_exist_need_no_cluster(flows, no_scheduler, home):
    flows.render_cue_sheet(sheet(1, length_s=1, whoosh_s=0))
    no_scheduler()
    shutil.rmtree(home / "cache")
    assert flows.render_cue_sheet(sheet(1, length_s=1, whoosh_s=0)).generated == 0


@pytest.mark.slow
def test_a_missing_scheduler_is_named_within_seconds(render, no_scheduler):
    no_scheduler()
    started = time.monotonic()
    assert refusal(render, "No Dask scheduler answers") == "cluster_unavailable"
    assert time.monotonic() - started < 15


@pytest.mark.slow
def test_a_worker_with_other_code_is_refused(render, cluster):
    def pretend(other):
        from hitpoint.sounds import worker

        worker.real = getattr(worker, "real", worker.code_version)
        worker.code_version = (lambda: "other") if other else worker.real

    one = next(iter(cluster.client.nthreads()))
    cluster.client.run(pretend, True, workers=[one])
    try:
        assert refusal(render, "another version", one) == "cluster_unavailable"
    finally:
        cluster.client.run(pretend, False, workers=[one])


@pytest.mark.slow
def test_a_stopped_job_withdraws_its_work_and_keeps_its_takes(flows, cluster):
    with watching(lambda progress, monitor: progress.done and monitor.stop.set()), pytest.raises(CancelledRun):
        flows.render_cue_sheet(sheet(16))
    assert 1 <= flows.list_takes({}).total < 16
    wait_for(lambda: not any(cluster.client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()), 10)
    assert not list(cluster.shared.iterdir())


@pytest.mark.slow
def test_the_service_has_a_sound_made_on_a_worker(cli, configure, cluster, prefect_api):
    configure(dask_scheduler=cluster.address, shared_folder=str(cluster.shared))
    result = cli.call("generate_impact", {"direction": "far thunder {from} a worker", "length_s": 1})["result"]
    assert all(read(sound["file"]["path"]).any() for sound in result["variations"])
    of_the_job = {"flow_runs": {"id": {"any_": [result["flow_run_id"]]}}}
    wait_for(lambda: sum("synthesise" in run["name"] for run in prefect_api.find("task_runs", **of_the_job)) == 2, 20)


@pytest.mark.slow
def test_the_samples_equal_a_local_runs_though_a_worker_is_killed(flows, cluster, monkeypatch, tmp_path):
    from hitpoint.sounds.sources.synth import Synth

    killed, reel = [], tmp_path / "reel.json"
    reel.write_text(json.dumps(sheet(8, direction=None, style="mine.knock")))

    def render(home):
        """With a style that only the coordinator's home has."""
        home.mkdir()
        (home / "styles.toml").write_text('["mine.knock"]\ndirection = "oak knock"\nrecipe = { mode_hz = 70 }\n')
        monkeypatch.setenv("HITPOINT_HOME", str(home))
        (outcome,) = flows.render_show({"reels": [str(reel)]}).reels
        assert outcome.error is None
        return outcome.result

    def kill(progress, monitor):
        if progress.done and not killed:
            busy = next(address for address, keys in cluster.client.processing().items() if keys)
            pid = cluster.client.run(os.getpid, workers=[busy])[busy]
            killed.append(next(process for process in cluster.processes if process.pid == pid))
            killed[0].kill()

    with monkeypatch.context() as patch, watching(kill):
        patch.setattr(Synth, "make", lambda *_: pytest.fail("synthesised on the coordinator"))
        remote = render(tmp_path / "coordinator")
    assert (killed[0].wait(), remote.generated) == (-9, 8)
    assert not list(cluster.shared.iterdir())
    assert not list(cluster.folder.glob("homes/*/*"))

    monkeypatch.delenv("HITPOINT_DASK_SCHEDULER")
    local = render(tmp_path / "local")
    assert local.generated == 8
    assert np.array_equal(read(remote.track.path), read(local.track.path))


@pytest.mark.slow
def test_the_death_of_the_scheduler_ends_the_job(render, cluster):
    """It goes last, for it ends the cluster."""
    killing = watching(lambda progress, _: progress.done and cluster.processes[0].kill())
    with killing, pytest.raises(HitpointError) as caught:
        render(sheet(8))
    assert caught.value.code == "cluster_unavailable"
    assert not list(cluster.shared.glob("*/open"))

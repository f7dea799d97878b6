"""Fingerprinting as a Prefect task, here and on a real Dask cluster."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from coded_movies import click, small_movie
from dask_cluster import watching
from prefect import flow
from prefect.runtime import flow_run

from hitpoint.picture import fingerprint_store
from hitpoint.picture.fingerprint_store import digest_of, fingerprint_of, has_fingerprint, keep_fingerprint
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.schema.errors import HitpointError
from hitpoint.store.progress import JobStopped
from hitpoint.tasks.movies import fingerprint_movies
from movies import ffmpeg
from support import wait_for

pytestmark = pytest.mark.slow


@flow(validate_parameters=False)
def read_movies(paths):
    with suppress(JobStopped):
        fingerprint_movies(paths)
    return str(flow_run.id)


@pytest.fixture
def states(flows, prefect_api):
    """Reads movies in a flow, and gives the end of each task run of the named kind."""

    def run(paths, task="fingerprint-movie", count=1):
        of_the_job = {"flow_runs": {"id": {"any_": [read_movies(paths)]}}}

        def ended():
            runs = [run for run in prefect_api.find("task_runs", **of_the_job) if run["name"].startswith(task)]
            return [run["state_name"] for run in runs if run["state_type"] not in ("PENDING", "RUNNING")]

        wait_for(lambda: len(ended()) >= count, 30)
        return ended()

    return run


@pytest.fixture
def movies(tmp_path):
    return [small_movie(tmp_path / f"{{cut}} {frames}.mov", frames, sound=click(1, 0.5)) for frames in (24, 30)]


@pytest.fixture
def long_movie(tmp_path):
    ffmpeg("-stream_loop", 999, "-i", small_movie(tmp_path / "short.mov"), "-c", "copy", tmp_path / "long.mov")
    return tmp_path / "long.mov"


def test_a_movie_is_read_once_and_again_if_its_fingerprint_is_lost(states, movies, home, tmp_path):
    copy = Path(shutil.copy(movies[0], tmp_path / "copy.mov"))
    assert states([*movies, copy], count=2) == ["Completed"] * 2
    assert states([copy]) == ["Cached"]
    shutil.rmtree(home / "cache" / "fingerprints")
    assert states([copy]) == ["Completed"]
    assert has_fingerprint(digest_of(copy))


def test_a_stop_ends_the_task_cancelled(states, long_movie, home):
    with watching(lambda progress, monitor: progress.total == 24_000 and progress.done and monitor.stop.set()):
        assert states([long_movie]) == ["Cancelled"]
    assert not list(home.glob("cache/fingerprints/*"))


def test_a_bad_movie_is_named_before_any_is_decoded(flows, movies, home):
    os.truncate(movies[1], 2000)
    with pytest.raises(HitpointError, match=r"30\.mov is cut short"):
        read_movies(movies)
    assert not list(home.glob("cache/fingerprints/*"))


def test_the_cache_s_verbs_know_of_fingerprints(cli, movies, monkeypatch):
    monkeypatch.setenv("HITPOINT_HOME", str(cli.home))
    keep_fingerprint(fingerprint := fingerprint_of(movies[0]))
    about = json.loads(cli.run("cache", "--json").stdout)
    cached, kept = sorted(cli.home.rglob(f"{fingerprint.digest}*"))
    assert min(about["kinds"]["fingerprints"]["bytes"], about["kept_fingerprints"]["bytes"]) >= kept.stat().st_size
    assert "Kept fingerprints" in cli.run("cache").stdout
    try:
        for path in (cached, kept):
            os.truncate(path, 100)
        done = cli.run("cache", "verify")
        assert (done.returncode, cached.exists(), kept.exists()) == (2, False, True)
        assert str(kept) in done.stdout
    finally:
        kept.unlink()


@pytest.mark.usefixtures("cluster")
class TestOnDask:
    def test_workers_make_the_same_fingerprints(self, states, movies, monkeypatch, cluster):
        monkeypatch.setattr(fingerprint_store, "write_fingerprint_of", lambda *_: pytest.fail("read here"))
        assert states(movies, "read-movie", 2) == ["Completed"] * 2
        for path in movies:
            remote, local = fingerprint_of(path), make_fingerprint(path)
            assert np.array_equal(remote.luma, local.luma)
            assert np.array_equal(remote.guide, local.guide)
        assert not [*cluster.shared.iterdir(), *cluster.folder.glob("homes/*/*")]

    @pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
    @pytest.mark.parametrize("there", ["nothing", "another movie"])
    def test_a_movie_that_workers_cannot_see_is_read_here(self, flows, movies, monkeypatch, cluster, there):
        if there == "another movie":
            shutil.copy(movies[1], cluster.folder / movies[0].name)
        monkeypatch.chdir(movies[0].parent)
        stages = set()
        with watching(lambda progress, _: stages.add(progress.stage)):
            read_movies([Path("/proc/self/cwd", movies[0].name)])
        assert {"Reading the movies on Dask", f"Reading {movies[0].name}"} <= stages
        assert len(fingerprint_of(movies[0]).luma) == 24

    def test_movies_that_workers_cannot_see_are_sent_to_them(self, flows, movies, monkeypatch, cluster):
        if not cluster.hiding:
            pytest.skip("needs a folder that the workers cannot see")
        hidden = [Path(shutil.copy(path, cluster.private)) for path in movies]
        monkeypatch.setattr(fingerprint_store, "write_fingerprint_of", lambda *_: pytest.fail("read here"))
        stages = set()
        with watching(lambda progress, _: stages.add(progress.stage)):
            read_movies(hidden)
        assert "Sending the movies to Dask" in stages
        assert all(np.array_equal(fingerprint_of(path).luma, make_fingerprint(path).luma) for path in hidden)
        assert not list(cluster.shared.iterdir())

    def test_a_worker_names_damage(self, flows, tmp_path, monkeypatch):
        monkeypatch.setattr(fingerprint_store, "write_fingerprint_of", lambda *_: pytest.fail("read here"))
        data = bytearray(small_movie(tmp_path / "a.mov", 200).read_bytes())
        middle = data.index(b"moov") * 2 // 3
        data[middle : middle + 400] = bytes(400)
        (tmp_path / "a.mov").write_bytes(data)
        with pytest.raises(HitpointError, match=r"a\.mov is damaged"):
            read_movies([tmp_path / "a.mov"])

    def test_a_stop_reaches_the_worker(self, flows, long_movie, home, cluster):
        counts = []

        def stop(progress, monitor):
            if "Dask" in progress.stage and progress.done:
                counts.append((progress.done, progress.total))
                monitor.stop.set()

        with watching(stop):
            read_movies([long_movie])
        assert 0 < counts[0][0] < counts[0][1] == 24_000
        wait_for(lambda: not any(cluster.client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()), 10)
        assert not [*cluster.shared.iterdir(), *home.glob("cache/fingerprints/*")]

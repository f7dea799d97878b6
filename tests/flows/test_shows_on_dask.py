"""Whole reels on a real Dask cluster, whose workers see neither the home nor the user's files."""

import json
import os
import re
import shutil
import socket
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from coded_movies import small_movie
from dask_cluster import watching
from prefect.exceptions import CancelledRun

from hitpoint.reels.cut_short import record_what_was_delivered
from hitpoint.reels.side_by_side import STAGE
from hitpoint.schema.caller import acting_as, caller
from hitpoint.schema.jobs import Job
from hitpoint.schema.provenance import SUFFIX, read_key, signer_of, verify
from hitpoint.store import delivery_records, job_records
from support import burst, endless_sheet, read, save, sheet_of, wait_for

pytestmark = pytest.mark.slow

DOOR = {"id": "door", "style": "mine.knock", "length_s": 1, "whoosh_s": 0}
LONG = {"timeline": {"duration_seconds": 1800}, "output": {"format": "FLAC"}}
"""Long enough for both workers to be seen at work."""


@pytest.fixture
def desk(cluster, monkeypatch):
    """The user's own disk, with the home on it."""
    desk = Path(tempfile.mkdtemp(dir=cluster.private)) / "Mön disque"
    (desk / "home").mkdir(parents=True)
    (desk / "home" / "styles.toml").write_text('["mine.knock"]\ndirection = "oak knock"\nrecipe = { mode_hz = 70 }\n')
    monkeypatch.setenv("HITPOINT_HOME", str(desk / "home"))
    save(desk / "hît 1.wav", burst())
    if cluster.hiding:
        assert not any(cluster.client.run(os.path.exists, str(desk)).values())
    yield desk
    wait_for(lambda: not list(cluster.shared.glob("hitpoint-*")), 10)
    shutil.rmtree(desk)


def write(path, sheet):
    path.write_text(json.dumps(sheet))
    return str(path)


def hits(desk, count=2, **fields):
    cues = ({"id": "hit", "at_seconds": 1 + n, "audio_path": str(desk / "hît 1.wav")} for n in range(count))
    return [write(desk / f"{n}.json", sheet_of(cue, name=f"R{n}", **fields)) for n, cue in enumerate(cues)]


def wait_until_idle(cluster):
    wait_for(lambda: not any(cluster.client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()), 20)


def at_home(show):
    """Why each reel was not rendered on a worker."""
    return [[n.text for n in reel.result.warnings if n.code == "rendered_here"] for reel in show.reels]


def contents(folder):
    """Each file but for what tells the time or the run, and with no word of the folder."""
    found = {}
    for path in (path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        if path.suffix in (".wav", ".flac"):
            found[name] = read(path).tobytes()
        elif path.suffix in (".mov", ".aaf") or name.endswith(SUFFIX) or name == "show.json":
            found[name] = None
        else:
            text = path.read_text("utf-8").replace(f"/{folder.name}/", "/OUT/")
            found[name] = re.sub(r'"(created|flow_run_id|digest|generated)": ?[^,]*|which went to [^,]*', "", text)
    return found


def test_a_show_equals_a_local_one_and_so_do_its_changes(flows, cluster, desk, monkeypatch, prefect_api):
    from hitpoint.tasks import write as writing

    own = {"id": "own", "at_seconds": 0.5, "audio_path": str(desk / "hît 1.wav"), "edit": {"hit": 1}}
    broken = {"id": "nan", "at_seconds": 3, "audio_path": save(desk / "nan.wav", burst() * np.nan)}
    surround = {"channels": "5.1", "split_mono": True}
    sheets = [
        sheet_of(
            DOOR | {"at_seconds": 1}, own, broken, name="One", on_cue_error="skip", markers=["edl", "aaf", "aaf_linked"]
        ),
        sheet_of(DOOR | {"at_seconds": 2, "finish": {"reverb": 0.3}}, own, name="Two", output=surround),
        sheet_of(own, name="Three", picture=str(small_movie(desk / "cüt.mov", 48)), markers=["movie", "reaper"]),
    ]
    sheets[2]["timeline"] |= {"start_timecode": "00:00:00:00"}
    reels = [write(desk / f"{n}.json", sheet) for n, sheet in enumerate(sheets)]
    flows.create_reel({"reel": "Four", "sheet": sheet_of(DOOR | {"at_seconds": 3}, output={"format": "FLAC"})})
    show = {"reels": [*reels, {"reel": "Four"}]}

    def both(name, **keys):
        with monkeypatch.context() as patch:
            patch.setattr(writing, "AudioWriter", None)
            remote = flows.render_show(show | keys, desk / f"{name}-remote")
        assert [reel.error for reel in remote.reels] == [None] * 4
        assert at_home(remote) == [[]] * 4
        with monkeypatch.context() as patch:
            patch.delenv("HITPOINT_DASK_SCHEDULER")
            flows.render_show(show | keys, desk / f"{name}-local")
        there, here = (contents(desk / f"{name}-{where}") for where in ("remote", "local"))
        assert sorted(there) == sorted(here)
        for file in here:
            assert there[file] == here[file], file
        return remote

    first = both("whole")
    results = [reel.result for reel in first.reels]
    assert [result.generated for result in results] == [1, 0, 0, 0]
    assert len({results[n].cues[0].source.take_id for n in (0, 1, 3)}) == flows.list_takes({}).total == 1
    assert str(desk / "nan.wav") in results[0].failed[0].message
    signed = [str(path).removesuffix(SUFFIX) for path in (desk / "whole-remote").rglob(f"*{SUFFIX}")]
    assert any(path.endswith(".mov") for path in signed)
    assert {verify(Path(path))["signer"] for path in signed} == {signer_of(read_key(desk / "home/signing-key.pem"))}
    assert "render-reel" in prefect_api.task_states(results[1].flow_run_id)
    assert not list(cluster.folder.glob("homes/*/*"))

    sheets[0]["cues"][0]["at_seconds"] = 1.5
    write(desk / "0.json", sheets[0])
    changed = both("changes", since=first.folder)
    assert [[cue.id for cue in reel.result.cues if cue.clip] for reel in changed.reels] == [["door"], [], [], []]


def test_a_second_run_sends_nothing_and_overwrites_nothing(flows, cluster, desk, monkeypatch):
    from hitpoint.sounds.cluster import Sender

    show = {"reels": hits(desk)}
    out = cluster.shared / "out"
    first = flows.render_show(show, out)
    before = contents(out / "R0")
    monkeypatch.setattr(Sender, "send", lambda *_: pytest.fail("sent again"))
    monkeypatch.setattr("hitpoint.store.outputs.remote.copy_file", lambda *_: pytest.fail("copied on one disk"))
    second = flows.render_show(show, out)
    assert at_home(first) == at_home(second) == [[], []]
    assert Path(second.reels[0].result.track.path).name == "R0 2.wav"
    assert before.items() < contents(out / "R0").items()
    assert flows.render_show(show | {"changes": True}, out).reels[0].result.cues[0].clip is None


def test_a_reel_fails_alone_in_the_users_own_paths(flows, cluster, desk):
    bad = write(desk / "bad.json", sheet_of({"at_seconds": 1, "audio_path": save(desk / "x.wav", burst() * np.nan)}))
    show = flows.render_show({"reels": [str(desk / "absent.json"), bad, *hits(desk, 1)]}, desk / "out")
    assert [bool(reel.error) for reel in show.reels] == [True, True, False]
    assert str(desk / "x.wav") in show.reels[1].error["message"]
    assert sorted(path.name for path in (desk / "out").iterdir()) == ["R0", "show.json"]


def test_a_damaged_copy_on_a_worker_skips_no_cue_and_is_replaced(flows, cluster, desk):
    reels = [write(desk / f"{n}.json", sheet_of(DOOR | {"at_seconds": 1}, on_cue_error="skip")) for n in range(2)]
    first = flows.render_show({"reels": reels})
    copies = list(cluster.folder.glob("**/hitpoint/audio/*/*.npy"))
    assert copies
    for path in copies:
        path.write_bytes(path.read_bytes()[:-8] + b"damaged!")
    again = [flows.render_show({"reels": reels}) for _ in range(2)]
    assert [any(at_home(show)) for show in again] == [True, False]
    tracks = {read(reel.result.track.path).tobytes() for show in (first, *again) for reel in show.reels}
    assert len(tracks) == 1


def test_without_a_usable_cluster_the_reels_are_rendered_here_and_say_why(flows, cluster, desk, monkeypatch):
    def pretend(suffix):
        from hitpoint.reels import worker

        worker.PIPELINE_VERSION = worker.PIPELINE_VERSION[:64] + suffix

    one = next(iter(cluster.client.nthreads()))
    cluster.client.run(pretend, "other", workers=[one])
    try:
        reasons = at_home(flows.render_show({"reels": hits(desk)}))
    finally:
        cluster.client.run(pretend, "", workers=[one])
    assert [("another version" in text, one in text) for (text,) in reasons] == [(True, True)] * 2
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HITPOINT_DASK_SCHEDULER", f"tcp://127.0.0.1:{held.getsockname()[1]}")
        reasons = at_home(flows.render_show({"reels": hits(desk)}))
    assert ["No Dask scheduler answers" in text for (text,) in reasons] == [True] * 2


def test_no_reel_waits_behind_a_long_one_and_a_stop_reaches_its_worker(flows, cluster, desk):
    endless = write(desk / "endless.json", endless_sheet(audio_path=str(desk / "hît 1.wav")))
    stopping = watching(lambda progress, monitor: (progress.stage, progress.done) == (STAGE, 4) and monitor.stop.set())
    with stopping, pytest.raises(CancelledRun):
        flows.render_show({"reels": [endless, *hits(desk, 4)]}, desk / "out")
    assert sorted(path.name for path in (desk / "out").iterdir()) == ["R0", "R1", "R2", "R3"]
    wait_until_idle(cluster)


def test_a_killed_service_names_its_reels_and_its_leftovers_are_swept(cluster, desk):
    from support import Cli

    cli = Cli(desk / "home")
    cli.configure(dask_scheduler=cluster.address, shared_folder=str(cluster.shared))
    endless = write(desk / "endless.json", endless_sheet(audio_path=str(desk / "hît 1.wav")))
    try:
        command = cli.start("render", *hits(desk, 1), endless, "--out", desk / "out")
        wait_for(lambda: (desk / "out").exists() and cli.call("list_deliveries")["total"], 120)
        os.kill(json.loads((desk / "home/service/connection.json").read_text())["pid"], 9)
        command.communicate(timeout=120)
        job = cli.call("get_job", {"job_id": cli.call("list_jobs")["jobs"][0]["job_id"]})
        assert (job["state"], [reel["folder"] for reel in job["delivered"]]) == ("interrupted", [str(desk / "out/R0")])
        assert str(desk / "out/R0") in cli.run("jobs", "wait", job["job_id"]).stdout
        assert cli.run("verify", desk / "out/R0").returncode == 0
        wait_until_idle(cluster)
        assert list(cluster.shared.glob("hitpoint-*"))
        assert cli.run("render", *hits(desk), "--out", desk / "again").returncode == 0
    finally:
        cli.run("stop")


def test_reels_that_appear_just_before_a_kill_are_recorded_by_the_next_service(flows, cluster, desk, monkeypatch):
    monkeypatch.setattr("hitpoint.flows.cue_sheet.note_delivery", lambda plan, result, folder: result)
    job_records.add(Job(job_id="job-killed", state="running", author="user", created=datetime.now(UTC)), None, "", {})
    with acting_as(replace(caller(), job_id="job-killed")):
        show = flows.render_show({"reels": hits(desk)}, desk / "out")
    assert at_home(show) == [[], []]
    assert not delivery_records.of_job("job-killed")
    record_what_was_delivered()
    assert sorted(stored.record.name for stored in delivery_records.of_job("job-killed")) == ["R0", "R1"]
    assert not list(cluster.folder.rglob("unrecorded/*"))


def test_a_lost_workers_reel_goes_to_another(flows, cluster, desk):
    """It goes last, for it ends a worker."""
    killed = []

    def kill(progress, _):
        if progress.stage == STAGE and not killed:
            wait_for(lambda: list(cluster.shared.glob("hitpoint-*/tmp*")))
            wait_for(lambda: all(cluster.client.processing().values()))
            killed.append(cluster.processes[-1].kill())

    with watching(kill):
        show = flows.render_show({"reels": hits(desk, **LONG)}, desk / "out")
    assert (killed, at_home(show)) == ([None], [[], []])
    assert all(verify(Path(reel.result.track.path)) for reel in show.reels)

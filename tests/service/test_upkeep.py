import json
import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hitpoint.clients.connect import connect
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.installation import Installation
from hitpoint.schema.jobs import Job
from hitpoint.schema.settings import load_settings
from hitpoint.service import upkeep
from hitpoint.service.checkup import check_up
from hitpoint.store import job_records
from hitpoint.store.database import transaction
from hitpoint.store.integrity import remove_damaged_cache_files
from hitpoint.store.working import working
from support import Cli, PrefectApi, burst, endless_sheet, save, sheet_of

KNOCK = {"style": "sub-minimal.dry-punch", "length_s": 1, "variations": 1}


def plant(path, age_s):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(1000))
    os.utime(path, (time.time() - age_s,) * 2)
    return path


def install(folder, version, files="a"):
    about = folder / f"hitpoint-{version}.dist-info"
    about.mkdir(parents=True, exist_ok=True)
    (about / "METADATA").write_text(f"Name: hitpoint\nVersion: {version}\n")
    (about / "RECORD").write_text(files)
    return str(folder)


def test_the_least_recently_used_files_go_but_not_during_a_job(home, tmp_path):
    ages = {"pcm/a": 50, "audio/0/b": 40, "pictures/c": 30, "audio/1/d": 20, "pcm/e": 10, "records/f": 99}
    files = {name[-1]: plant(home / "cache" / name, age) for name, age in ages.items()}
    files["x"] = plant(tmp_path / "mine" / "x", 999)
    (home / "cache" / "linked").symlink_to(tmp_path / "mine")
    settings = load_settings({"cache_gb": "2.5e-6"})
    with working(), pytest.raises(HitpointError, match="busy"):
        upkeep.prune(settings, None, everything=False)
    for everything, left in ((False, "defx"), (True, "fx")):
        after = upkeep.prune(settings, None, everything=everything).after
        assert "".join(name for name, path in files.items() if path.exists()) == left
        assert after.files.bytes == 1000 * (len(left) - 2)


def test_old_jobs_go_unless_something_needs_them():
    for number in range(60):
        job = Job(
            job_id=str(number), state="complete" if number else "running", author="user", created=datetime.now(UTC)
        )
        job_records.add(job, "key" if number == 1 else None, "", {})
    with transaction() as db:
        db.execute(
            """INSERT INTO reel_records VALUES (1, 1, 'delivery', 'a', '{"job_id": "2"}'), (2, 1, 'a', 'a', '{}')"""
        )
    upkeep.prune(load_settings({"jobs_kept": "50"}), None, everything=False)
    assert sorted(int(job.job_id) for job in job_records.newest(99)) == [0, 1, 2, *range(10, 60)]


def test_only_replaced_or_later_code_takes_a_service_s_place(tmp_path, monkeypatch):
    def installed(name, version, files):
        monkeypatch.syspath_prepend(install(tmp_path / name, version, files))
        return Installation.on_disk()

    new, old, twin = installed("a", "0.10.0", "x"), installed("b", "0.9.0", "y"), installed("c", "0.9.0", "z")
    assert (new.replaces(old), old.replaces(new), old.replaces(old)) == (True, False, False)
    assert old.replaces(twin) != twin.replaces(old)
    assert not installed("b", "0.9.0", "y").replaces(old)
    Path(new.record).unlink()
    assert installed("a", "0.8.0", "w").replaces(new)


def test_the_check_up_names_each_fault_with_its_fix(home, flows, monkeypatch):
    def faults():
        return {finding["check"]: finding for finding in check_up() if not finding["ok"] and finding["fix"]}

    take_id = flows.generate_impact(KNOCK).variations[0].take_id
    assert faults().keys() <= {"Free space"}
    next(home.glob("audio/*/*.npy")).unlink()
    monkeypatch.setenv("HITPOINT_EXPORTS", str(home / "gone" / "exports"))
    assert take_id in faults()["Takes"]["detail"]
    assert "Exports" in faults()
    with (home / "hitpoint.db").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 8192)
    plant(home / "prefect" / "prefect.db", 0)
    assert faults().keys() >= {"Database", "Run history"}


@pytest.mark.parametrize(("check", "name"), [("Styles", "styles.toml"), ("Signing key", "signing-key.pem")])
def test_the_check_up_names_a_file_that_would_fail_every_job(home, check, name):
    plant(home / name, 0)
    (finding,) = (finding for finding in check_up() if finding["check"] == check)
    assert (finding["ok"], name in finding["detail"]) == (False, True)


def test_the_check_up_notices_a_lost_database(home):
    plant(home / "audio" / "00" / "00.npy", 0)
    assert "lists no take" in next(finding for finding in check_up() if finding["check"] == "Takes")["detail"]


def test_verify_removes_damaged_cache_files_and_names_damaged_takes(home, flows, hit_file):
    take_id = flows.generate_impact(KNOCK).variations[0].take_id
    flows.render_cue_sheet(sheet_of({"at_seconds": 1, "audio_path": hit_file}))
    clean = flows.verify_cache()
    assert (clean.removed, clean.takes, clean.damaged_takes) == ([], 1, [])
    take, *cached = (next(home.glob(f"{folder}/**/*.*")) for folder in ("audio", "cache/audio", "cache/pcm"))
    for path in (take, *cached):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
    found = flows.verify_cache()
    assert (found.removed, any(path.exists() for path in cached)) == ([str(path) for path in cached], False)
    assert [(it.take_id, it.files) for it in found.damaged_takes] == [(take_id, [str(take)])]


def test_verify_does_not_call_a_passage_damaged_while_another_job_writes_it(home):
    busy, gone, damaged = (plant(home / "cache" / "pcm" / name, 60) for name in ("busy", "gone", "damaged"))

    def another_job(done, total):
        time.sleep(0.02)  # A file's clock is coarser than ours.
        busy.write_bytes(bytes(500))
        gone.unlink(missing_ok=True)

    assert remove_damaged_cache_files(another_job) == (3, [str(damaged)])
    assert busy.exists()


@pytest.mark.slow
def test_the_doctor_works_when_the_service_cannot_start(tmp_path):
    done = Cli(tmp_path / "own", HITPOINT_IDLE_MINUTES="soon").run("doctor", "--json")
    verdicts = {finding["check"]: finding["ok"] for finding in json.loads(done.stdout)["checks"]}
    assert (done.returncode, verdicts["Settings"], verdicts["Service"], verdicts["Database"]) == (2, False, False, True)


@pytest.mark.slow
def test_a_service_keeps_its_own_home_within_the_settings(tmp_path, home):
    cli, limit = Cli(home), 2_000_000
    home.mkdir()
    cli.configure(cache_gb=0.001, prefect_mb=2)
    try:
        service = connect(lambda *_: None)
        for seed in range(12):
            cue = {"at_seconds": 1, "audio_path": save(tmp_path / "hit.wav", burst(seed=seed))}
            last = service.finish(service.call("render_cue_sheet", sheet_of(cue)), lambda *_: None)["result"]
        assert len(PrefectApi(cli).task_states(last["flow_run_id"])) > 8
        for _ in range(150):
            about = service.call("cache_info")
            if is_within := about["files"]["bytes"] <= 10**6 and about["prefect"]["bytes"] <= limit:
                break
            time.sleep(0.2)
        assert is_within, about
        assert about["files"]["count"] > 0 < about["prefect"]["count"] < 12
        assert PrefectApi(cli).task_states(last["flow_run_id"])
        assert cli.run("cache", "verify").stdout.endswith("Takes: 0 checked, 0 damaged.\n")
        assert "\nCache    0 files" in cli.run("cache", "prune", "--all").stdout
        assert "ok     Prefect " in cli.run("doctor").stdout
    finally:
        cli.run("stop")
    with closing(sqlite3.connect(home / "prefect" / "prefect.db")) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert db.execute("PRAGMA auto_vacuum").fetchone() == (2,)


@pytest.mark.slow
def test_an_upgrade_lets_jobs_finish_and_then_replaces_the_service(tmp_path, prefect_api):
    team = {
        "PREFECT_API_URL": prefect_api.url,
        "PREFECT_API_AUTH_STRING": prefect_api.login,
        "HITPOINT_PREFECT_MB": "2",
    }
    old, new = (Cli(tmp_path / "own", PYTHONPATH=install(tmp_path / v, v), **team) for v in ("7.0.0", "8.0.0"))
    try:
        old.call("render_cue_sheet", endless_sheet(style=KNOCK["style"], length_s=1), "--timeout", "0", exits=4)
        before = old.call("studio_status")
        waiting = new.start("status", "--json")
        assert "Hitpoint was updated" in waiting.stderr.readline()
        (job_id,) = before["jobs"]
        assert new.call("wait_for_job", {"job_id": job_id, "wait_s": 1})["state"] == "running"
        assert old.call("generate_impact", KNOCK, exits=2)["error"]["code"] == "busy"
        assert new.call("cancel_job", {"job_id": job_id})["state"] == "stopped"
        after = json.loads(waiting.communicate(timeout=100)[0])
        assert (before["version"], after["version"]) == ("7.0.0", "8.0.0")
        assert old.call("studio_status")["service"]["pid"] == after["service"]["pid"]
        assert new.call("prune_cache")["after"]["prefect"] is None
    finally:
        new.run("stop")

"""A home that is backed up, restored, moved or copied, on the real service."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import homes
import numpy as np
import pytest

from support import endless_sheet, read

pytestmark = pytest.mark.slow


@pytest.fixture
def used(killable, tmp_path):
    service = killable.start(tmp_path / "first hôme")
    service.made = homes.fill(service)
    service.held = homes.holdings(service)
    return service


def assert_finds_everything(service, used):
    root, made = service.home.root, used.made
    assert homes.holdings(service) == used.held
    assert not service.call("list_deliveries")["deliveries"][0]["is_gone"]
    render = service.call("get_job", {"job_id": made.render["job_id"]})["result"]
    export = service.call("get_job", {"job_id": made.export["job_id"]})["result"]
    for path in map(Path, (render["track"]["path"], render["cues"][1]["clip"]["path"], export["file"]["path"])):
        assert path.is_file()
        assert path.is_relative_to(root)
    assert all(file["bytes"] for file in service.call("get_delivery", {"job_id": made.render["job_id"]})["files"])
    assert max(service.call("get_waveform", {"job_id": made.render["job_id"]})["high"]) > 0.1
    assert service.cli.run("verify", render["folder"]).returncode == 0
    judged = {"reel": "Rëel", "delivery": "last", "clauses": ["true peak below 0 dBTP"]}
    assert service.result("verify_outcome", judged)["verdict"] == "achieved"
    for asked in ({"since": made.render["result"]["folder"]}, {"changes": True}):
        again = service.result("render_cue_sheet", {"reel": "Rëel", **asked})
        assert (again["generated"], len(again["changes"]["unchanged"])) == (0, 4)
        assert np.array_equal(read(again["track"]["path"]), made.samples)
    assert Path(again["changes"]["since"]).is_relative_to(root)
    service.call("undo", {"reel": "Rëel"})
    undone = service.call("get_reel", {"reel": "Rëel"})["sheet"]["cues"][1]
    assert undone["audio_path"] == str(root / "Geräusche" / "Tür slam.wav")


@pytest.mark.parametrize("how", ["moved", "copied", "moved before it knew its place"])
def test_a_home_in_another_place_finds_everything(used, killable, tmp_path, how):
    used.kill()
    if "knew" in how:
        with closing(sqlite3.connect(used.home.database)) as db, db:
            assert db.execute("DELETE FROM state WHERE name = 'home'").rowcount
    other = tmp_path / "first hôme 2"
    shutil.copytree(used.home.root, other, copy_function=shutil.copy) if how == "copied" else used.home.root.rename(
        other
    )
    assert_finds_everything(killable.start(other), used)
    assert used.home.root.exists() == (how == "copied")


def test_the_commands_back_up_a_home_and_restore_it(used, killable, tmp_path):
    backup = tmp_path / "my hôme.zip"
    for flags in (["--reel", "Rëel", "--no-exports"], ["--home", backup, "--with-movies"]):
        refused = used.cli.run("pack", *flags)
        assert (refused.returncode, flags[-1] in refused.stderr, backup.exists()) == (1, True, False)
    assert str(backup) in used.cli.run("pack", "--home", backup).stdout
    used.kill()
    shutil.rmtree(used.home.root)
    service = killable.start(tmp_path / "second home")
    assert "Restored" in service.cli.run("unpack", backup).stdout
    assert "Nothing was changed." in service.cli.run("unpack", backup).stdout
    assert_finds_everything(service, used)


def test_a_backup_made_during_a_job_is_restored_whole_and_once(used, killable, tmp_path):
    files = homes.files_of(used.home.root)
    running = used.call("render_cue_sheet", endless_sheet(**{"take_id": used.made.export["result"]["take_id"]}))
    backup = used.result("back_up_home", {"path": str(tmp_path / "Sicherung é.zip")})
    assert used.call("get_job", {"job_id": running["job_id"]})["state"] == "running"
    assert (backup["takes"], backup["reels"], backup["deliveries"], backup["left_out"]) == (1, 1, 1, [])
    assert Path(backup["path"]).stat().st_mode & 0o077 == 0
    used.kill()
    shutil.rmtree(used.home.root)

    service = killable.start(tmp_path / "new")
    service.cli.configure(cache_gb=3)
    job = service.run("restore_home", {"path": backup["path"]})
    (aside,) = job["result"]["set_aside"]
    assert "cache_gb = 3" in Path(aside).read_text()
    assert homes.files_of(service.home.root) == files
    assert service.home.signing_key.stat().st_mode & 0o077 == 0
    jobs = service.call("list_jobs")["jobs"]
    assert [(row["job_id"], row["state"]) for row in jobs[:3]] == [
        (job["job_id"], "complete"),
        (running["job_id"], "interrupted"),
        (used.made.export["job_id"], "complete"),
    ]
    again = service.result("restore_home", {"path": backup["path"]})
    assert (again["was_here"], again["files"], again["kept"], again["set_aside"]) == (True, 0, [], [])
    assert service.result("rescan_samples", {})["unchanged"] == 1
    assert_finds_everything(service, used)

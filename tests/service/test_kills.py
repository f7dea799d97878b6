"""The real service is killed in mid-job, and nothing is lost or done twice.

Each test draws `KILLS` moments from `KILL_SEED`. With `KILLS=1000`, it is killed at every one.
"""

import shutil
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing

import homes
import numpy as np
import pytest
from homes import KNOCK
from killing import drawn

from faults import visible
from support import read, sheet_of

pytestmark = pytest.mark.slow

SHEET = sheet_of(KNOCK, markers=["edl"])


def revived(killable, dead):
    """The next service of its home, which has swept up and has no open job."""
    dead.kill()
    service = killable.start(dead.home.root)
    assert not list(dead.home.root.parent.rglob(".hitpoint-partial-*"))
    assert {job["state"] for job in service.call("list_jobs")["jobs"]} <= {"complete", "interrupted"}
    with closing(sqlite3.connect(dead.home.database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return service


def takes_of(service):
    return service.call("list_takes", {"scope": "all"})["takes"]


def test_a_render_is_killed_at_every_stage(killable, tmp_path, prefect_api):
    clean = killable.start(tmp_path / "clean" / "home")
    samples = read(clean.result("render_cue_sheet", SHEET, out=tmp_path / "clean" / "out")["track"]["path"])
    assert len(clean.stages) > 8
    delivered = len(clean.moments) - clean.moments[::-1].index("rename")  # Its files have just appeared.
    for number, moment in enumerate([*clean.stages, delivered, *drawn(clean.moments)]):
        place = tmp_path / str(number)
        doomed = killable.start(place / "home", moment)
        outlived = doomed.run("render_cue_sheet", SHEET, out=place / "out")
        assert not outlived or isinstance(moment, int), moment
        service = revived(killable, doomed)
        assert visible(place / "out") in ([], visible(tmp_path / "clean" / "out")), moment
        if isinstance(moment, str):
            (job,) = service.call("list_jobs")["jobs"]
            assert (job["state"], visible(place / "out")) == ("interrupted", []), moment
            assert prefect_api.run(job["flow_run_id"])["state_name"] == "Crashed", moment
        complete = [job["job_id"] for job in service.call("list_jobs")["jobs"] if job["state"] == "complete"]
        listed = [row["job_id"] for row in service.call("list_deliveries")["deliveries"] if not row["is_gone"]]
        assert (listed, len(listed)) == (complete, int((place / "out").exists())), moment
        kept = takes_of(service)
        again = service.result("render_cue_sheet", SHEET | {"changes": bool(listed)}, out=place / "again")
        assert np.array_equal(read(again["track"]["path"]), samples), moment
        assert (again["generated"], len(takes_of(service))) == (1 - len(kept), 1), moment
        service.kill()


def test_jobs_that_run_together_are_killed(killable, tmp_path):
    """Three reels share a new sound, and two of them a folder. Two jobs render one reel."""
    thud = KNOCK | {"id": "T", "direction": "a thud", "at_seconds": 3}
    sheets = {"A": sheet_of(KNOCK), "B": sheet_of(KNOCK, thud), "C": sheet_of(thud)}
    orders = [("A", "shared"), ("B", "shared"), ("C", "c"), ("A", "a")]
    first = killable.start(tmp_path / "first" / "home")
    for reel, sheet in sheets.items():
        first.call("create_reel", {"reel": reel, "sheet": sheet | {"name": reel}})
    first.kill()

    def run_all(place, dies_at=None):
        service = killable.start(shutil.copytree(first.home.root, place / "home"), dies_at)
        jobs = [service.call("render_cue_sheet", {"reel": reel}, out=place / folder) for reel, folder in orders]
        return service, [service.finish(job) for job in jobs]

    clean, ended = run_all(tmp_path / "clean")
    samples = {job["result"]["reel"]: read(job["result"]["track"]["path"]) for job in ended}
    for moment in drawn(clean.moments):
        doomed, ended = run_all(place := tmp_path / str(moment), moment)
        service = revived(killable, doomed)
        listed = service.call("list_deliveries")["deliveries"]
        assert max(Counter(row["job_id"] for row in listed).values(), default=1) == 1, moment
        complete = {
            job["job_id"] for job in [*ended, *service.call("list_jobs")["jobs"]] if job and job["state"] == "complete"
        }
        assert complete == {row["job_id"] for row in listed if not row["is_gone"]}, moment
        written = [name for folder in ("shared", "a", "c") for name in visible(place / folder)]
        for end in ("report", "result"):
            assert sum(end in name and name.endswith(".json") for name in written) == len(listed), moment
        for reel, job in [(reel, service.call("render_cue_sheet", {"reel": reel})) for reel in sheets]:
            assert np.array_equal(read(service.finish(job)["result"]["track"]["path"]), samples[reel]), moment
        assert len(takes_of(service)) == 2, moment
        service.kill()


@pytest.fixture
def used(killable, tmp_path):
    """A home that no service has open."""
    service = killable.start(tmp_path / "used" / "home")
    service.made = homes.fill(service)
    service.held = homes.holdings(service)
    service.files = homes.files_of(service.home.root)
    service.kill()
    return service


def written_whole_despite_kills(write, killable, used):
    """Gives the pack of a clean run. No kill may change the home, or leave part of a pack."""
    clean, whole = write("clean")
    for moment in ["Finishing the pack", *drawn(clean.moments)]:
        doomed, path = write(moment, moment)
        service = revived(killable, doomed)
        assert (homes.holdings(service), homes.files_of(used.home.root)) == (used.held, used.files), moment
        assert_whole_or_absent(path, whole, moment)
        service.kill()
    return whole


def test_a_pack_and_an_unpack_are_killed(used, killable, tmp_path):
    def pack(name, dies_at=None):
        service = killable.start(used.home.root, dies_at)
        service.run("pack", {"reel": "Rëel"}, out=(path := tmp_path / "used" / f"{name}.zip"))
        service.kill()
        return service, path

    whole = written_whole_despite_kills(pack, killable, used)
    shutil.rmtree(used.home.root)

    def unpack(service):
        return service.run("unpack", {"path": str(whole)}, out=service.home.root.parent / "files")

    def found(service):
        place = service.home.root.parent
        reel = [service.call(tool, {"reel": "Rëel"}) for tool in ("get_reel", "get_history", "get_notes")]
        told = repr([reel, takes_of(service)]).replace(str(place), "PLACE")
        return told, homes.files_of(place / "files"), homes.files_of(service.home.handovers)

    clean = killable.start(tmp_path / "clean" / "home")
    unpack(clean)
    for moment in ["Unpacking the files", *drawn(clean.moments)]:
        doomed = killable.start(tmp_path / str(moment) / "home", moment)
        unpack(doomed)
        service = revived(killable, doomed)
        reels = service.call("list_reels")["reels"]
        assert len(takes_of(service)) == len(reels), moment
        assert unpack(service)["result"]["new_takes"] == 1 - len(reels), moment
        assert found(service) == found(clean), moment
        again = service.result("render_cue_sheet", {"reel": "Rëel"})
        assert again["generated"] == 0, moment
        assert np.array_equal(read(again["track"]["path"]), used.made.samples), moment
        service.kill()


def assert_whole_or_absent(path, whole, moment):
    """Only a kill after the last stage can leave the file."""
    if path.exists():
        with zipfile.ZipFile(path) as made, zipfile.ZipFile(whole) as other:
            assert (made.testzip(), made.namelist(), type(moment)) == (None, other.namelist(), int), moment


def test_a_backup_and_a_restore_are_killed(used, killable, tmp_path):
    def back_up(name, dies_at=None):
        service = killable.start(used.home.root, dies_at)
        service.run("back_up_home", {"path": str(path := tmp_path / "used" / f"{name}.zip")})
        service.kill()
        return service, path

    backup = written_whole_despite_kills(back_up, killable, used)
    shutil.rmtree(used.home.root)

    asked = {"path": str(backup)}
    clean = killable.start(tmp_path / "clean" / "home")
    empty = homes.holdings(clean)
    clean.result("restore_home", asked)
    for moment in ["Restoring the records", *drawn(clean.moments)]:
        doomed = killable.start(tmp_path / str(moment) / "home", moment)
        doomed.run("restore_home", asked)
        service = revived(killable, doomed)
        was_done = homes.holdings(service) != empty
        assert service.result("restore_home", asked)["was_here"] == was_done, moment
        assert (homes.holdings(service), homes.files_of(service.home.root)) == (used.held, used.files), moment
        service.kill()

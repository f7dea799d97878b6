import errno
import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from faults import at_each_stage, before_each_write, visible, whole_store_s_takes
from hitpoint.schema.errors import HitpointError
from hitpoint.store.outputs.folder import choose_folder, open_delivery
from support import ROOT, burst, read, save, sheet_of

KNOCK = {"at_seconds": 0.5, "style": "sub-minimal.dry-punch", "length_s": 1, "seed": 1}
SHEET = sheet_of(KNOCK, timeline={"duration_seconds": 2})


@pytest.fixture
def in_processes(prefect_api):
    def run(groups):
        env = os.environ | {"PREFECT_API_URL": prefect_api.url, "PREFECT_API_AUTH_STRING": prefect_api.login}
        command = [sys.executable, ROOT / "tests" / "faults.py"]
        done = subprocess.run(command, input=json.dumps(groups), env=env, capture_output=True, text=True, timeout=200)
        print(done.stderr)
        return done.stdout.splitlines()

    return run


@pytest.fixture
def check_recovery(render, tmp_path, monkeypatch):
    """Holds a place where a job broke, with its `home` and `out`, against an unharmed run."""
    stages, retried = {}, set()
    with at_each_stage(stages.setdefault):
        samples = read(render(SHEET, tmp_path / "clean").track.path)

    def check(place, kind=None, *, delivered=False):
        monkeypatch.setenv("HITPOINT_HOME", str(place / "home"))
        takes = whole_store_s_takes(place / "home")
        assert visible(place / "out") == (visible(tmp_path / "clean") if delivered else []), place
        # A retry is slow, and many faults leave the same behind.
        if (left := (len(takes), *visible(place / "home" / "audio"), "|", *visible(place / "out"), kind)) in retried:
            return bool(takes)
        retried.add(left)
        again = render(SHEET, place / "again")
        assert np.array_equal(read(again.track.path), samples), place
        assert (again.generated, len(whole_store_s_takes(place / "home"))) == (1 - len(takes), 1), place
        return bool(takes)

    check.stages, check.samples = list(stages), samples
    return check


@pytest.mark.slow
def test_a_kill_at_any_stage_loses_nothing(check_recovery, in_processes, tmp_path):
    moments = [*check_recovery.stages, 2]
    places = [tmp_path / f"killed {number}" for number in range(len(moments))]
    (places[-1] / "out").mkdir(parents=True)
    jobs = [
        [{"home": str(place / "home"), "sheet": SHEET, "out": str(place / "out"), "dies_at": moment}]
        for place, moment in zip(places, moments, strict=True)
    ]
    assert len(jobs) > 8
    assert in_processes(jobs) == ["-9"] * len(jobs)
    assert [name for place in places[:-1] for name in visible(place / "out")] == []
    half_moved = visible(places[-1] / "out")
    assert (len(half_moved), [name for name in half_moved if name.endswith("report.json")]) == (2, [])
    reused = [check_recovery(place, place.name, delivered=place == places[-1]) for place in places]
    assert reused == [number > moments.index("Making sounds") for number in range(len(moments))]


@pytest.mark.slow
def test_any_one_write_may_fail(check_recovery, render, tmp_path, monkeypatch):
    failed = set()
    for doomed in count():
        place, writes, hit = tmp_path / f"write {doomed}", count(), []
        (place / "out").mkdir(parents=True)
        monkeypatch.setenv("HITPOINT_HOME", str(place / "home"))

        def fail(name, writes=writes, doomed=doomed, hit=hit):
            if next(writes) == doomed:
                hit.append(name)
                raise OSError(errno.EIO, os.strerror(errno.EIO))

        try:
            with before_each_write(place, fail):
                result = render(SHEET, place / "out")
        except HitpointError as error:
            assert error.code != "internal_error", (doomed, hit)
            failed.update(hit)
            check_recovery(place, hit[0] if (place / "home" / "signing-key.pem").exists() else None)
        else:
            assert np.array_equal(read(result.track.path), check_recovery.samples), (doomed, hit)
            assert visible(place / "out") == visible(tmp_path / "clean")
            assert whole_store_s_takes(place / "home")
        if not hit:
            break
    assert failed >= {"open", "write", "mkdir", "rename", "fsync", "sql"}


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["Making sounds", "Writing the track", "Writing reports"])
def test_a_disk_that_fills_is_named(check_recovery, render, tmp_path, monkeypatch, stage):
    place, reached = tmp_path / "full", set()
    monkeypatch.setenv("HITPOINT_HOME", str(place / "home"))

    def fail(name):
        if stage in reached:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(HitpointError) as error, at_each_stage(reached.add), before_each_write(place, fail):
        render(SHEET, place / "out")
    assert error.value.code == "insufficient_storage"
    assert check_recovery(place) == (stage != "Making sounds")


@pytest.mark.slow
def test_two_processes_share_a_new_home_and_its_take(in_processes, home):
    lines = in_processes([[{"home": str(home), "sheet": SHEET}] * 2])
    first, second = (Path(line) for line in lines if line != "0")
    assert (first.parent != second.parent, visible(first.parent)) == (True, visible(second.parent))
    assert np.array_equal(read(first), read(second))
    assert len(whole_store_s_takes(home)) == 1


def test_two_deliveries_that_chose_one_dated_folder_get_one_each(home):
    home.mkdir()
    path = choose_folder("Reel", exports=home / "exports", destination=None, out=None)
    with open_delivery(path) as first, open_delivery(path) as second:
        files = [folder.write_text("a", ".txt", text) for folder, text in ((first, "1"), (second, "2"))]
    assert [(file.parent.name, file.read_text()) for file in files] == [(path.name, "1"), (f"{path.name} 2", "2")]


@pytest.mark.parametrize("stage", ["Placing cues", "Writing the track", "Checking placements", "Writing reports"])
def test_a_drive_that_leaves_is_named_and_not_made_again(render, hit_file, tmp_path, monkeypatch, home, stage):
    drive = tmp_path / "drive"
    (drive / "exports").mkdir(parents=True)
    monkeypatch.setenv("HITPOINT_EXPORTS", str(drive / "exports"))
    with pytest.raises(HitpointError) as error, at_each_stage(lambda now: now == stage and shutil.rmtree(drive, True)):
        render(sheet_of({"at_seconds": 1, "audio_path": hit_file}))
    assert (error.value.code, drive.exists(), whole_store_s_takes(home)) == ("exports_unavailable", False, [])


def wipe(cache):
    shutil.rmtree(cache)


def change(cache):
    for path in cache.glob("audio/*/*.npy"):
        np.save(path, np.load(path) / 2)


@pytest.mark.parametrize(
    ("harm", "stage"), [(wipe, "Placing cues"), (wipe, "Checking placements"), (change, "Writing the track")]
)
def test_a_cache_that_is_harmed_in_mid_job_costs_only_time(render, hit_file, home, harm, stage):
    sheet, harms = sheet_of({"at_seconds": 1, "audio_path": hit_file}), [harm]
    with at_each_stage(lambda now: now == stage and harms and harms.pop()(home / "cache")):
        results = [render(sheet), render(sheet)]
    assert not harms
    assert [abs(read(result.track.path)).max() for result in results] == pytest.approx([0.3, 0.3], abs=1e-4)
    assert len(list((home / "exports").iterdir())) == 2


@pytest.mark.parametrize("stage", ["Rendering sounds", "Writing the track"])
def test_a_file_that_changes_in_mid_job_is_never_taken_for_its_old_self(render, hit_file, stage):
    sheet, old, new = sheet_of({"at_seconds": 1, "audio_path": hit_file}), burst(), burst(level=0.5, seed=1)

    def peak():
        return pytest.approx(abs(read(render(sheet).track.path)).max(), abs=1e-4)

    with at_each_stage(lambda now: now == stage and save(hit_file, new)):
        try:
            assert peak() == (0.5 if stage == "Rendering sounds" else 0.3)
        except HitpointError as error:
            assert (stage, "changed while it was read" in error.message) == ("Rendering sounds", True)
    assert peak() == 0.5
    save(hit_file, old)
    assert peak() == 0.3

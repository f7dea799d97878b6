"""Finding deliveries in the store, and their zip."""

import os
import sqlite3
import subprocess
import tracemalloc
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from browsers import program
from hitpoint.delivery.archive import zip_chunks
from hitpoint.delivery.delivered import Delivered, find_delivery, get_delivery, list_deliveries
from hitpoint.schema.deliveries import DeliveryRecord
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.jobs import Job
from hitpoint.store import database, job_records
from hitpoint.store.delivery_records import Stored
from hitpoint.store.outputs.written import describe
from support import sheet_of


def add_job(job_id, tool, result):
    now = datetime.now(UTC)
    job = Job(job_id=job_id, state="complete", tool=tool, author="user", created=now, updated=now, result=result)
    job_records.add(job, None, job_id, {})
    job_records.update(job)


def delivery_of(folder, *names):
    paths = [folder / name for name in names]
    about = {"job_id": "job-1", "name": "Reel", "author": "user", "created": datetime.now(UTC), "flow_run_id": ""}
    record = DeliveryRecord(**about, folder=str(folder), manifest=str(paths[0]))
    return Delivered(Stored(record, describe(folder, paths, with_digests=False)))


@pytest.mark.slow
def test_an_earlier_stores_deliveries_are_listed_and_outlast_2000_jobs(render, hit_file, home, tmp_path):
    data = sheet_of({"at_seconds": 1, "audio_path": hit_file}, markers=["edl"])
    plain, reel = (render(data, tmp_path / name).model_dump(mode="json") for name in ("plain", "R1"))
    add_job("job-plain", "render_cue_sheet", plain)
    add_job("job-failed", "render_cue_sheet", None)
    add_job("job-show", "render_show", {"name": "Film", "reels": [{"result": None}, {"result": reel}]})
    assert find_delivery("job-plain").result["folder"] == plain["folder"]
    with closing(sqlite3.connect(home / "hitpoint.db")) as db:
        db.executescript("DROP TABLE deliveries; PRAGMA user_version = 2")
    database.run(
        """WITH RECURSIVE later(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM later WHERE n < 2000)
        INSERT INTO jobs (job_id, author, created, updated, state, fingerprint, record, call)
        SELECT 'job-' || n, 'user', n, n, 'failed', '', '{}', '{}' FROM later"""
    )
    while job_records.forget_oldest(2000):
        pass
    assert not job_records.among(["job-plain", "job-show"])

    rows = [(row.job_id, row.show, row.subfolder, row.is_gone) for row in list_deliveries({}).deliveries]
    assert rows == [("job-show", "Film", "R1", False), ("job-plain", None, None, False)]
    folder = tmp_path / "plain"
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    Path(plain["files"]["edl"]).write_text("Another job's list.")
    sizes[Path(plain["files"]["edl"]).name] = None
    assert {file.name: file.bytes for file in get_delivery({"job_id": "job-plain"}).files} == sizes
    Path(reel["manifest"]).replace(plain["manifest"])
    assert [row.is_gone for row in list_deliveries({}).deliveries] == [True, True]


def test_a_zip_fails_if_a_file_changes_while_it_is_sent(tmp_path):
    for name in ("result.json", "track.wav"):
        (tmp_path / name).write_text(name)
    chunks = zip_chunks(delivery_of(tmp_path, "result.json", "track.wav"))
    next(chunks)
    (tmp_path / "track.wav").write_text("Another job's track.")
    with pytest.raises(HitpointError, match=r"track\.wav was moved, deleted or changed"):
        list(chunks)


@pytest.mark.slow
def test_a_zip_of_over_4_gb_is_made_in_constant_memory(tmp_path):
    size = 2**32 + 1
    for name in ("result.json", "track.wav", "after.edl"):
        (tmp_path / name).write_text(name)
    os.truncate(tmp_path / "track.wav", size)
    silence = bytes(2**20)
    tracemalloc.start()
    with (tmp_path / "all.zip").open("wb") as file:
        for chunk in zip_chunks(delivery_of(tmp_path, "result.json", "track.wav", "after.edl")):
            # A hole takes no room on the disk.
            file.seek(len(chunk), os.SEEK_CUR) if chunk == silence else file.write(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000_000
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert (archive.getinfo("Reel/track.wav").file_size, archive.read("Reel/after.edl")) == (size, b"after.edl")
    # Reading the last file takes the 64-bit offsets, without the time that the track's checksum would.
    subprocess.run([program("unzip", "UNZIP"), "-tq", tmp_path / "all.zip", "Reel/after.edl"], check=True)

import errno
import hashlib
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import diskcache
import numpy as np
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.store import cache, state, takes
from hitpoint.store.audio import checksum, take_audio
from hitpoint.store.outputs.folder import choose_folder, open_delivery, sweep_abandoned
from hitpoint.store.room import require_room
from support import burst


def test_the_store_has_a_version_and_a_later_one_is_left_alone(home):
    assert takes.count() == 0
    with closing(sqlite3.connect(home / "hitpoint.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (3,)
        db.execute("PRAGMA user_version = 99")
    before = (home / "hitpoint.db").read_bytes()
    with pytest.raises(HitpointError, match="format 99"):
        takes.count()
    assert (home / "hitpoint.db").read_bytes() == before


def test_audio_reads_back_in_spans_and_damage_is_named():
    store, audio = take_audio(), burst()
    digest = store.put(audio)
    assert np.array_equal(store.read(digest, 4790, 4900), audio[4790:4900])
    store.path(digest).write_bytes(store.path(digest).read_bytes()[:-4] + b"\1\2\3\4")
    with pytest.raises(HitpointError, match=digest):
        store.load(digest)


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_the_cache_never_unpickles(home, tmp_path):
    cache.write("honest", b"bytes")
    with diskcache.Cache(str(home / "cache" / "records")) as plain:
        plain.set("planted", Planted(tmp_path / "ran"))
    assert (cache.read("honest"), cache.read("planted"), (tmp_path / "ran").exists()) == (b"bytes", None, False)
    pickle.loads(pickle.dumps(Planted(tmp_path / "ran")))
    assert (tmp_path / "ran").exists()


def test_a_taken_name_is_numbered_whatever_its_case(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "REPORT.csv").write_text("theirs")
    with open_delivery(tmp_path / "out") as folder:
        paths = [folder.write_text("report", ".csv", "ours") for _ in range(2)]
        assert not paths[0].exists()
    found = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert found == {"REPORT.csv": "theirs", "report 2.csv": "ours", "report 3.csv": "ours"}


def test_a_file_that_appears_in_mid_job_is_not_overwritten(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    with pytest.raises(HitpointError, match="appeared"), open_delivery(out) as folder:
        folder.write_text("first", ".txt", "ours")
        folder.write_text("second", ".txt", "ours").write_text("theirs")
    assert {path.name: path.read_text() for path in out.iterdir()} == {"second.txt": "theirs"}


def test_a_full_disk_leaves_no_folder(tmp_path):
    with pytest.raises(HitpointError, match="insufficient_storage"), open_delivery(tmp_path / "a" / "b") as folder:
        folder.write_text("report", ".csv", "half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    with pytest.raises(HitpointError, match="insufficient_storage"):
        require_room(tmp_path / "a", 10**18)


def test_only_a_dead_process_s_hidden_folder_is_swept(tmp_path):
    code = (
        "import os, sys, pathlib; from hitpoint.store.outputs.folder import open_delivery\n"
        "with open_delivery(pathlib.Path(sys.argv[1])): os._exit(0)"
    )
    with open_delivery(tmp_path / "alive"):
        subprocess.run([sys.executable, "-c", code, tmp_path / "dead"], check=True)
        assert len(list(tmp_path.glob(".hitpoint-partial-*"))) == 2
        sweep_abandoned()
        assert len(list(tmp_path.glob(".hitpoint-partial-*"))) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alive", "home"]


def test_a_destination_cannot_follow_a_link_out_of_the_exports_folder(tmp_path):
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports" / "Project").symlink_to(tmp_path)
    with pytest.raises(HitpointError, match="invalid_destination"):
        choose_folder("x", exports=tmp_path / "exports", destination="Project/Reel", out=None)


def test_a_copy_of_a_home_leaves_the_original_s_delivery_alone(home, tmp_path, monkeypatch):
    with open_delivery(tmp_path / "out") as folder:
        report = folder.write_text("report", ".csv", "whole")
        with monkeypatch.context() as inside:
            inside.setenv("HITPOINT_HOME", str(shutil.copytree(home, tmp_path / "copy")))
            sweep_abandoned()
    assert report.read_text() == "whole"


@pytest.mark.parametrize("channels", [1, 2, 6])
def test_audio_keeps_its_shape(channels):
    store, numbers = take_audio(), np.arange(60, dtype="<f4")
    audio = numbers.reshape(-1, channels)
    digest = store.put(audio)
    assert np.array_equal(store.load(digest), audio)
    assert np.array_equal(store.read(digest, 3, 7), audio[3:7])
    assert store.holds(digest, len(audio))
    assert store.still_holds(digest, checksum(audio))
    assert (digest == hashlib.sha256(numbers.tobytes()).hexdigest()) == (channels == 2)
    store.path(digest).write_bytes(store.path(digest).read_bytes().replace(b", %d)" % channels, b", 3)", 1))
    assert not store.still_holds(digest, checksum(audio))
    with pytest.raises(HitpointError, match="damaged"):
        store.load(digest)
    with pytest.raises(ValueError, match="frames by channels"):
        store.put(numbers)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["missing", "empty"])
def test_a_lost_database_is_refused_and_both_ways_to_recover_work(home, tmp_path, lose):
    database, digest = home / "hitpoint.db", take_audio().put(burst())
    state.put("open", "a take")
    backup = database.read_bytes()
    lose(database)
    before = sorted((path, path.stat().st_size) for path in home.rglob("*.*"))
    for work in (takes.count, lambda: take_audio().put(burst(seed=1))):
        with pytest.raises(HitpointError, match="store_unavailable") as refusal:
            work()
        assert "backup" in refusal.value.hint
        assert "move `audio` out" in refusal.value.hint
    assert sorted((path, path.stat().st_size) for path in home.rglob("*.*")) == before
    database.write_bytes(backup)
    assert (state.get("open"), len(take_audio().load(digest))) == ("a take", len(burst()))
    lose(database)
    (home / "audio").rename(tmp_path / "old audio")
    assert (takes.count(), state.get("open")) == (0, None)

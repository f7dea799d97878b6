import os
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import fields, replace

import numpy as np
import pytest
import soundfile
from coded_movies import click, small_movie

from hitpoint.picture import fingerprint_store as store
from hitpoint.picture import fingerprinting
from hitpoint.picture.fingerprint_store import find_fingerprint, fingerprint_of, keep_fingerprint
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home
from hitpoint.store import cache_files
from hitpoint.store.progress import MONITOR, JobStopped, Monitor
from movies import SOUND_RATE, ffmpeg


@pytest.fixture
def movie(tmp_path):
    return small_movie(tmp_path / "cut 3.mov", fps="29.97df", timecode="01:00:00;02", sound=click(1, 0.5))


@pytest.fixture
def watch(monkeypatch):
    """Has a function called with every step of progress, and with the job's monitor."""
    monkeypatch.setattr(fingerprinting, "_REPORT_EVERY_S", 0)
    monitor = Monitor()
    token = MONITOR.set(monitor)
    yield lambda listener: setattr(monitor, "on_progress", lambda progress: listener(progress, monitor))
    MONITOR.reset(token)


def same(one, other):
    return all(np.array_equal(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))


def forbid(monkeypatch, function):
    monkeypatch.setattr(store, function, lambda *_: pytest.fail(f"{function} was called"))


def flip(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.unlink()
    path.write_bytes(data)


def test_a_renamed_copy_is_not_decoded_and_has_its_own_name(tmp_path, monkeypatch):
    first = fingerprint_of(small_movie(tmp_path / "cut 3.v2.mkv", timecode="01:00:00:27"))
    forbid(monkeypatch, "write_fingerprint_of")
    copy = fingerprint_of(shutil.copy(tmp_path / "cut 3.v2.mkv", tmp_path / "final.mkv"))
    assert copy.notes[0].startswith("final.mkv has the timecode")
    assert same(copy, replace(first, name="final", notes=copy.notes))


def test_a_kept_fingerprint_outlasts_its_file_the_cache_and_the_code(movie, home, monkeypatch):
    made = make_fingerprint(movie)
    assert not home.exists()
    assert find_fingerprint(made.digest) is None
    assert same(fingerprint_of(movie), made)
    assert same(find_fingerprint(made.digest), made)
    keep_fingerprint(made)
    list(cache_files.remove(cache_files.surplus(0)))
    assert not list(home.glob("cache/fingerprints/*"))
    forbid(monkeypatch, "write_fingerprint_of")
    assert same(fingerprint_of(movie), made)
    movie.unlink()
    monkeypatch.setattr(store, "CODE_VERSION", "another")
    assert same(find_fingerprint(made.digest), made)
    assert [path.parent for path in home.rglob("*.fingerprint")] == [Home.current().fingerprints]
    assert Home.current().fingerprints in Home.current().private


def test_new_code_reads_the_movie_again(movie, home, monkeypatch):
    keep_fingerprint(fingerprint_of(movie))
    monkeypatch.setattr(store, "CODE_VERSION", "another")
    fingerprint_of(movie)
    assert len(list(home.glob("cache/fingerprints/*"))) == 2


def test_a_malformed_digest_is_not_found(movie):
    keep_fingerprint(made := fingerprint_of(movie))
    for digest in ("", "*", made.digest[:31], f"{made.digest}\n", f"../fingerprints/{made.digest}", "\0"):
        assert find_fingerprint(digest) is None


def test_damage_anywhere_is_noticed_and_mended(movie, home):
    made = make_fingerprint(movie)
    keep_fingerprint(fingerprint_of(movie))
    for place in (0, 20, 100, -2000, -60, -20, -1):
        for path in home.rglob("*.fingerprint"):
            flip(path, place)
        assert find_fingerprint(made.digest) is None
        keep_fingerprint(fingerprint_of(movie))
        assert same(find_fingerprint(made.digest), made)
    for size in (0, 64, 5000):
        for path in home.rglob("*.fingerprint"):
            os.truncate(path, size)
        assert same(fingerprint_of(movie), made)


def test_an_unchanged_file_is_not_read_again_and_a_changed_one_is(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SETTLED_NS", 0)
    path = tmp_path / "guide.wav"
    soundfile.write(path, click(), SOUND_RATE)
    before = path.stat()
    first = fingerprint_of(path)
    with monkeypatch.context() as patch:
        forbid(patch, "content_digest")
        assert fingerprint_of(path).digest == first.digest
    soundfile.write(path, click(at_s=1.4), SOUND_RATE)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fingerprint_of(path).digest != first.digest


@pytest.mark.slow
def test_another_process_knows_the_digest(movie, monkeypatch):
    code = "import sys, pathlib, hitpoint.picture.fingerprint_store as store; store.SETTLED_NS = 0; "
    code += "print(store.fingerprint_of(pathlib.Path(sys.argv[1])).digest)"
    digest = subprocess.run([sys.executable, "-c", code, movie], capture_output=True, text=True, check=True).stdout
    forbid(monkeypatch, "content_digest")
    forbid(monkeypatch, "write_fingerprint_of")
    assert fingerprint_of(movie).digest == digest.strip()


def test_progress_is_in_frames_and_a_stop_leaves_nothing(movie, home, watch):
    seen = []

    def stop_at_ten(progress, monitor):
        seen.append((progress.stage, progress.done, progress.total))
        if progress.done == 10:
            monitor.stop.set()

    watch(stop_at_ten)
    with pytest.raises(JobStopped):
        fingerprint_of(movie)
    assert seen[-11:] == [("Reading cut 3.mov", done, 24) for done in range(11)]
    assert not list(home.glob("cache/fingerprints/*"))


def test_a_file_that_changes_while_it_is_read_is_not_cached(movie, home, watch):
    watch(lambda progress, _: progress.done == 10 and os.truncate(movie, movie.stat().st_size + 8))
    with pytest.raises(HitpointError, match="changed while it was read"):
        fingerprint_of(movie)
    assert not list(home.glob("cache/fingerprints/*"))


@pytest.mark.slow
def test_memory_does_not_hold_the_fingerprint(movie, tmp_path):
    fingerprint_of(movie)
    long = tmp_path / "long.mov"
    ffmpeg("-stream_loop", 249, "-i", movie, "-c", "copy", long)
    tracemalloc.start()
    try:
        keep_fingerprint(fingerprint := fingerprint_of(long))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert fingerprint.luma.nbytes > 13e6
    assert peak < 5e6

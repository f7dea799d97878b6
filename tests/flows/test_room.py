"""The disk check, against what is really written."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.store.room import require_room
from support import burst, save, sheet_of


def size_of(*folders):
    return sum(path.stat().st_size for folder in folders for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "fields", [{}, pytest.param({"output": {"format": "FLAC"}, "stems": "full_length"}, marks=pytest.mark.slow)]
)
def test_the_estimate_covers_what_the_home_takes(flows, home, tmp_path, fields):
    own = save(tmp_path / "own.wav", burst(seconds=2, rate=44100), 44100)
    cues = [{"at_seconds": 1, "style": "sub-minimal.dry-punch", "length_s": 1, "finish": {"drive": 0.3}}]
    cues += [{"at_seconds": at, "audio_path": own, "gain_db": -at} for at in (2, 3)]
    sheet = sheet_of(*cues, **fields)
    estimate = flows.plan_cue_sheet(sheet).estimate_home_bytes
    flows.render_cue_sheet(sheet)
    written = size_of(home / "audio", home / "cache" / "audio", home / "cache" / "pcm")
    assert written <= estimate < 1.5 * written


def test_a_sheet_whose_delivery_fits_is_refused_if_the_cache_would_not(flows, hit_file, monkeypatch):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file})
    free = flows.plan_cue_sheet(sheet).estimate_bytes + 1000
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    with pytest.raises(HitpointError, match=r"insufficient_storage.*for takes and the cache"):
        flows.plan_cue_sheet(sheet)


def test_each_disk_is_asked_for_its_own_share(home, tmp_path, monkeypatch):
    drive, stat = tmp_path / "drive", Path.stat
    drive.mkdir()
    home.mkdir()

    def on_its_disk(path, **options):
        mode, inode, device, *rest = stat(path, **options)
        return os.stat_result((mode, inode, device + (path == drive), *rest))

    monkeypatch.setattr(Path, "stat", on_its_disk)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100 if path == drive else 50))
    require_room(drive / "out", 100, takes=20, cache=30)
    for out, size, cache, full in ((drive, 101, 30, drive), (drive, 1, 31, home), (tmp_path, 1, 30, tmp_path)):
        with pytest.raises(HitpointError, match=f"{full} has"):
            require_room(out / "out", size, takes=20, cache=cache)

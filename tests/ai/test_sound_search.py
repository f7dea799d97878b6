"""A search by sound, with the real CLAP model. The first run downloads its 600 MB."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module

import numpy as np
import pytest
import soundfile

from hitpoint.schema.errors import HitpointError
from hitpoint.sounds.samples import by_sound, folders, scan
from hitpoint.store.progress import MONITOR, JobStopped, Monitor
from support import Cli

if not os.environ.get("REQUIRE_AI"):
    pytest.importorskip("torch", reason="needs the `ai` extra; `make test-ai` runs these")

RATE = 44100
SECONDS = np.arange(2 * RATE) / RATE
NOISE = np.random.default_rng(1).uniform(-0.5, 0.5, (2, 2 * RATE))
BEEPS = [0.5 * np.sin(2 * np.pi * hz * SECONDS) * (SECONDS % 0.5 < 0.25) for hz in (1000, 1300)]
KICKS = (
    0.8 * np.sin(2 * np.pi * (50 * (SECONDS % 0.5) - 3 * np.exp(-40 * (SECONDS % 0.5)))) * np.exp(-12 * (SECONDS % 0.5))
)


@pytest.fixture(scope="module")
def model():
    patterns = ["*.json", "*.txt", "model.safetensors"]
    return import_module("huggingface_hub").snapshot_download("laion/clap-htsat-fused", allow_patterns=patterns)


@pytest.fixture
def library(tmp_path, model, monkeypatch):
    monkeypatch.setenv("HITPOINT_SEARCH_MODEL", model)
    (folder := tmp_path / "library").mkdir()
    for name, audio in zip("abcde", (*BEEPS, *NOISE, KICKS), strict=True):
        soundfile.write(folder / f"{name}.wav", audio, RATE)
    rescan(folder)
    return folder


def rescan(folder):
    scan.measure_files(scan.survey_folder(folders.add(folder)))


def find(**request):
    order = by_sound.check_search(request)
    return by_sound.rank_samples(order, by_sound.analyse_samples(order))


def names(found):
    return "".join(row.name[0] for row in found.samples)


def test_words_and_samples_find_sounds_whose_names_say_nothing(library):
    beeps = find(sounds_like="an alarm beeping", limit=2)
    assert (sorted(names(beeps)), beeps.total, beeps.analysed) == (["a", "b"], 5, 5)
    assert sorted(names(find(sounds_like="static hiss", limit=2))) == ["c", "d"]
    assert names(find(sounds_like="a kick drum", limit=1)) == "e"
    alike = find(like=beeps.samples[0].sample_id)
    assert (names(alike)[0], alike.total, alike.analysed) == (names(beeps)[1], 4, 0)

    shutil.copy(library / "e.wav", library / "f.wav")
    soundfile.write(library / "a.wav", np.column_stack([KICKS, -KICKS]) / 8, RATE)
    (library / "c.wav").write_bytes(b"damaged")
    (library / "d.wav").unlink()
    stale = find(sounds_like="a kick drum")
    assert (sorted(names(stale)[:2]), stale.analysed, stale.total) == (["a", "e"], 1, 4)
    assert stale.notes == ["Samples that were left out as silent, offline or damaged: 1."]
    rescan(library)
    assert (sorted(names(again := find(sounds_like="a kick drum", limit=3))), again.analysed) == (["a", "e", "f"], 0)


def test_a_search_that_is_stopped_goes_on_from_there(library, home):
    monitor = Monitor()
    monitor.on_progress = lambda progress: progress.done == 1 and progress.total == 5 and monitor.stop.set()
    token = MONITOR.set(monitor)
    with pytest.raises(JobStopped):
        find(sounds_like="a beep")
    MONITOR.reset(token)
    assert find(sounds_like="a beep").analysed == 3

    with closing(sqlite3.connect(home / "sample-vectors.db")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(HitpointError, match="has format 2"):
        find(sounds_like="a beep")


def test_a_damaged_model_is_named_without_its_path(library, model, tmp_path, monkeypatch):
    broken = shutil.copytree(model, tmp_path / "broken", ignore=shutil.ignore_patterns("*.safetensors"))
    (broken / "model.safetensors").write_bytes(b"damaged")
    monkeypatch.setenv("HITPOINT_SEARCH_MODEL", str(broken))
    with pytest.raises(HitpointError, match="feature_unavailable: Cannot load the model broken") as caught:
        find(sounds_like="a beep")
    assert str(tmp_path) not in str(caught.value)


def test_the_command_line_asks_for_the_download_and_then_finds(library, tmp_path):
    cli = Cli(tmp_path / "command")
    cli.home.mkdir()
    cli.configure()
    try:
        cli.run("samples", "add", library)
        error = json.loads(cli.run("samples", "find", "a", "drum", "--json").stdout)["error"]
        assert (error["code"], error["hint"]) == ("feature_unavailable", "Run `hitpoint ai download --search`.")
        assert not (cli.home / "models").exists()
        assert cli.run("ai", "download", "--search").returncode == 0
        header, first, count = cli.run("samples", "find", "a", "kick", "drum", "--limit", "1").stdout.splitlines()
        assert (header.split()[0], first.split()[2][0], count) == ("Similarity", "e", "1 of 5.")
    finally:
        cli.run("stop")
        shutil.rmtree(cli.home / "models", ignore_errors=True)

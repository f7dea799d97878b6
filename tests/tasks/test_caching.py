import gc
import json
import random
import shutil
import sqlite3

import numpy as np
import psutil
import pytest

from hitpoint.dsp.mix import Mixer
from hitpoint.schema.errors import HitpointError
from hitpoint.sounds import placeable
from hitpoint.store import takes, unchanged
from hitpoint.store.audio import take_audio
from support import burst, read, save, sheet_of

PUNCH = {"style": "sub-minimal.dry-punch", "length_s": 1}


def test_jobs_leave_no_cache_connection_for_the_garbage_collector(render, hit_file, home):
    counts = []
    gc.disable()
    try:
        for at in range(1, 5):
            render(sheet_of({"at_seconds": at, "audio_path": hit_file}))
            counts.append(
                sum(file.path == f"{home}/cache/records/cache.db-wal" for file in psutil.Process().open_files())
            )
    finally:
        gc.enable()
    assert counts == [0] * 4


def test_a_re_run_shows_cached_in_prefect_under_the_sheet_s_name(render, prefect_api, hit_file):
    def cut(at):
        cues = [PUNCH | {"at_seconds": at, "name": "Thud"}, {"at_seconds": 4, "audio_path": hit_file}]
        return render(sheet_of(*cues, name="Reel {1} é"))

    results = [cut(1), cut(1), cut(2)]
    first, same, moved = (prefect_api.task_states(result.flow_run_id) for result in results)
    assert {state for states in first.values() for state in states} == {"Completed"}
    for run in (same, moved):
        assert (run["build-take"], run["render-sound"], run["check-onset"]) == (["Cached"], *[["Cached"] * 2] * 2)
        assert run["write-audio"] == ["Completed"]
    assert (same["measure-track"], moved["measure-track"]) == (["Cached"], ["Completed"])
    run = prefect_api.run(results[2].flow_run_id)
    assert (run["name"], run["state_name"]) == ("Reel {1} é", "Completed")
    (table,) = prefect_api.find("artifacts", flow_runs={"id": {"any_": [run["id"]]}})
    assert table["type"] == "table"
    assert [(row["name"], row["hit_timecode"]) for row in json.loads(table["data"])] == [
        ("Thud", "01:00:02:00"),
        ("hit", "01:00:04:00"),
    ]


def test_many_sounds_share_few_tasks_and_a_new_one_is_rendered_alone(render, prefect_api, tmp_path, monkeypatch):
    files = [save(tmp_path / f"{n}.wav", burst(seconds=0.05, seed=n)) for n in range(31)]
    cues = [{"at_frame": 4 + 4 * n, "audio_path": path} for n, path in enumerate(files)]
    assert len(prefect_api.task_states(render(sheet_of(*cues[:30])).flow_run_id)["render-sound"]) <= 8
    rendered, honest = [], placeable.render
    monkeypatch.setattr(placeable, "render", lambda order: rendered.append(order.label) or honest(order))
    states = prefect_api.task_states(render(sheet_of(*cues)).flow_run_id)
    assert (rendered, sorted(states["render-sound"])) == (["30"], ["Cached", "Completed"])


def test_a_sheet_larger_than_prefect_s_parameters_still_runs(render):
    cue = {"name": "One sound", "direction": "thud " * 300, "length_s": 1, "at_seconds": 1, "enabled": False}
    result = render(sheet_of(*[cue] * 499, cue | {"enabled": True}))
    assert (result.cue_count, len(result.disabled)) == (1, 499)


def test_passages_that_only_moved_are_not_mixed_again(render, hit_file, monkeypatch):
    def cut(*seconds):
        return sheet_of(*({"at_seconds": at, "audio_path": hit_file} for at in seconds), output={"bit_depth": 16})

    first, mixed, honest = render(cut(1, 1.2, 3)), [], Mixer.mix
    monkeypatch.setattr(Mixer, "mix", lambda self, *span: mixed.append(span) or honest(self, *span))
    moved = render(cut(1.5, 1.7, 4))
    assert mixed == []
    assert np.array_equal(read(first.track.path)[:96_000], read(moved.track.path)[24_000:120_000])
    render(cut(1.5, 1.8, 4))
    assert 0 < max(stop for _, stop in mixed) < 3 * 48_000


def flip(content, rng):
    at = rng.randrange(len(content))
    return content[:at] + bytes([content[at] ^ 0x40]) + content[at + 1 :]


@pytest.mark.parametrize(
    "harm", [flip, lambda content, _: content[: len(content) // 2], None], ids=["flip", "cut", "gone"]
)
def test_a_damaged_cache_costs_only_time(render, hit_file, home, monkeypatch, harm):
    monkeypatch.setattr(unchanged, "SETTLED_NS", 0)
    sheet, rng = (
        sheet_of(PUNCH | {"at_seconds": 1, "finish": {"drive": 0.3}}, {"at_seconds": 1.2, "audio_path": hit_file}),
        random.Random(1),
    )
    first = render(sheet)
    for folders in (["pcm"], ["pcm", "audio"]):
        files = [path for folder in folders for path in (home / "cache" / folder).rglob("*.*")]
        assert len(files) > 3
        for path in files:
            path.write_bytes(harm(path.read_bytes(), rng)) if harm else path.unlink()
        again = render(sheet)
        assert np.array_equal(read(again.track.path), read(first.track.path))
        assert np.array_equal(read(again.cues[1].clip.path), read(first.cues[1].clip.path))


def test_a_cache_database_that_is_changed_or_is_junk_costs_only_time(render, hit_file, home, monkeypatch, tmp_path):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file})
    first = render(sheet)
    with sqlite3.connect(home / "cache" / "records" / "cache.db") as db:
        rows = db.execute("SELECT rowid, value FROM Cache WHERE instr(value, CAST('4800' AS BLOB))").fetchall()
        db.executemany(
            "UPDATE Cache SET value = ? WHERE rowid = ?", [(v.replace(b"4800", b"4700"), n) for n, v in rows]
        )
    assert rows
    assert np.array_equal(read(render(sheet).track.path), read(first.track.path))
    monkeypatch.setenv("HITPOINT_HOME", str(other := shutil.copytree(home, tmp_path / "other")))
    for path in (other / "cache" / "records").glob("cache.db*"):
        path.write_bytes(b"junk" * 2000)
    assert np.array_equal(read(render(sheet).track.path), read(first.track.path))


def test_a_damaged_take_is_named_and_never_delivered(render):
    sheet = sheet_of(PUNCH | {"at_seconds": 1})
    take = takes.get(render(sheet).cues[0].source.take_id)
    path = take_audio().path(take.mix)
    path.write_bytes(flip(path.read_bytes(), random.Random(1)))
    with pytest.raises(HitpointError, match=f"damaged_audio.*Take {take.take_id}"):
        render(sheet)

import json

from hitpoint.store import sounds
from support import burst, save, sheet_of

PUNCH = {"style": "sub-minimal.dry-punch", "length_s": 1}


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
    assert len(prefect_api.task_states(render(sheet_of(*cues[:30])).flow_run_id)["render-sound"]) <= 4
    rendered, honest = [], sounds.render
    monkeypatch.setattr(sounds, "render", lambda order: rendered.append(order.label) or honest(order))
    render(sheet_of(*cues))
    assert rendered == ["30"]


def test_a_sheet_larger_than_prefect_s_parameters_still_runs(render):
    cue = {"name": "One sound", "direction": "thud " * 300, "length_s": 1, "at_seconds": 1, "enabled": False}
    result = render(sheet_of(*[cue] * 499, cue | {"enabled": True}))
    assert (result.cue_count, len(result.disabled)) == (1, 499)

"""`repeat` and `layers`, from the sheet to the written audio."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import LEAD, burst, clips_at_their_stamps, read, save, sheet_of, sine, true_peak_db

FLOAT = {"bit_depth": "32f"}


@pytest.fixture
def tick(tmp_path):
    return save(tmp_path / "tick.wav", burst(lead=480, seconds=0.03))


def attacks(track):
    heard = np.flatnonzero(track[:, 0])
    return heard[np.diff(heard, prepend=-1000) > 500].tolist()


def test_a_varied_pattern_is_one_clip_with_every_stroke_on_its_frame(render, tick):
    repeat = {"every_frames": 7, "swell_db": 18, "vary": 0.5}
    cue = {"audio_path": tick, "at_frame": 11, "repeat": repeat, "ends": {"at_frame": 151}}
    result = render(sheet_of(cue, output=FLOAT, markers=["edl"], timeline={"fps": "29.97"}))
    track = read(result.track.path)
    wanted = [round(1601.6 * frame) for frame in range(11, 151, 7)]
    assert attacks(track) == wanted
    assert 20 * np.log10(track[wanted[-1], 0] / track[wanted[0], 0]) == pytest.approx(18, abs=4)
    (placed,) = result.cues
    assert (placed.strokes, placed.placement_check, placed.onset_check.status, result.warnings) == (20, "ok", "ok", [])
    assert np.array_equal(clips_at_their_stamps(result), track)
    assert Path(result.files.edl).read_text().count("FROM CLIP NAME") == 1


@pytest.mark.slow
def test_a_pattern_that_is_moved_is_found_in_the_cache(render, prefect_api, tick):
    def at(frame):
        return render(
            sheet_of({"audio_path": tick, "at_frame": frame, "repeat": {"every_frames": 5, "times": 9, "vary": 1}})
        )

    first, moved = at(12), at(40)
    assert prefect_api.task_states(moved.flow_run_id)["shape-sound"] == ["Cached"]
    assert np.array_equal(read(first.cues[0].clip.path), read(moved.cues[0].clip.path))


@pytest.mark.slow
def test_strokes_and_layers_that_pile_up_stay_under_the_ceiling(render):
    layers = [{"direction": "huge boom", "gain_db": 12}, {"direction": "metal slam", "length_s": 1}]
    cue = {"at_seconds": 1, "layers": layers, "repeat": {"every_frames": 2, "times": 24, "vary": 1}}
    result = render(sheet_of(cue, output=FLOAT | {"normalize": "none"}, timeline={"tail": "extend"}))
    assert -1.5 < true_peak_db(read(result.track.path)) <= -0.95
    assert result.track.gain_db == 0


@pytest.mark.slow
def test_each_layer_lands_by_its_own_sync_point_and_is_in_the_provenance(render, hit_file, tick, tmp_path):
    tone = sine(440, 0.1, seconds=0.25)
    layers = [
        {"audio_path": tick, "gain_db": -6, "offset_ms": 250},
        {"audio_path": save(tmp_path / "tone.wav", tone), "sync": "end"},
    ]
    result = render(sheet_of({"audio_path": hit_file, "at_seconds": 1, "layers": layers}, output=FLOAT))
    wanted = np.zeros((6 * 48000, 2))
    for audio, first in ((read(hit_file), 48000 - LEAD), (read(tick) * 10 ** (-6 / 20), 59520), (tone, 36000)):
        wanted[first : first + len(audio)] += audio
    assert abs(read(result.track.path) - wanted).max() < 1e-6
    (cue,) = result.cues
    assert [(Path(layer.path).name, layer.offset_samples) for layer in cue.layers] == [
        ("hit.wav", 0),
        ("tick.wav", 12000),
        ("tone.wav", 0),
    ]
    (signed,) = json.loads(Path(cue.clip.provenance).read_text())["cues"]
    assert [layer["source"]["sha256"] for layer in signed["layers"]] == [layer.asset_id for layer in cue.layers]
    assert (cue.placement_check, cue.onset_check.status) == ("ok", "ok")


@pytest.mark.slow
def test_one_doubtful_layer_makes_the_onset_a_review(render, hit_file, tmp_path):
    swell = sine(440, 0.3) * np.hanning(48000)[:, None]
    layers = [{"audio_path": hit_file}, {"audio_path": save(tmp_path / "swell.wav", swell)}]
    (cue,) = render(sheet_of({"at_seconds": 2, "layers": layers})).cues
    assert (cue.onset_check.status, cue.onset_check.reason[:13]) == ("review", "Sound 2 of 2:")


@pytest.mark.slow
def test_a_preview_hears_the_late_strokes_of_a_pattern_and_levels_its_loudest(flows, tick):
    cue = {"id": "P", "audio_path": tick, "at_seconds": 1, "repeat": {"every_seconds": 1, "times": 5, "swell_db": 20}}
    sheet = sheet_of(cue, {"id": "ONE", "audio_path": tick, "at_seconds": 0.25})
    flows.create_reel({"reel": "R", "sheet": sheet})
    preview = flows.render_preview({"reel": "R", "from_seconds": 3.5, "to_seconds": 6})
    assert attacks(read(preview.file.path)) == [24000, 72000]
    levels = {cue.id: cue.hit_loudness_lufs for cue in flows.render_and_measure({"reel": "R"}).cues}
    assert levels["P"] == pytest.approx(levels["ONE"], abs=0.1)


@pytest.mark.slow
def test_an_agent_reaches_a_layers_file_only_by_handing_it_over(agent, http, hit_file):
    sheet = sheet_of({"id": "A", "at_seconds": 1, "layers": [{"audio_path": hit_file}]})
    for route, request, field in [
        ("/cue-sheets", sheet, "/cues/0/layers/0/audio_path"),
        ("/reels", {"reel": "Layered", "sheet": sheet}, "/sheet/cues/0/layers/0/audio_path"),
    ]:
        assert http.post(route, json=request).json()["error"]["field"] == field
    (layer,) = agent.result("render_cue_sheet", sheet)["cues"][0]["layers"]
    assert (layer.get("path"), len(layer["asset_id"])) == (None, 64)


@pytest.mark.slow
def test_a_reels_provenance_names_the_fitted_take_of_each_layer(flows, hit_file):
    layers = [{"direction": "riser"}, {"audio_path": hit_file}]
    cue = {"id": "A", "at_seconds": 2, "starts": {"at_seconds": 1}, "layers": layers}
    flows.create_reel({"reel": "R", "sheet": sheet_of(cue)})
    riser, _ = flows.render_cue_sheet({"reel": "R"}).cues[0].layers
    report = flows.provenance_report({"reel": "R"})
    assert [(layer.source, layer.take_id) for layer in report.cues[0].layers] == [
        ("synth", riser.take_id),
        ("file", None),
    ]
    assert report.by_source == {"synth": 1, "file": 1}

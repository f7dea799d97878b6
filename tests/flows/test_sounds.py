import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import signal
from threadpoolctl import threadpool_info, threadpool_limits
from wavinfo import WavInfoReader

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.provenance import verify
from hitpoint.schema.sound_kinds import KINDS
from support import read, sheet_of, true_peak_db

DOOR = {"direction": "a heavy steel door slams", "length_s": 1, "whoosh_s": 0.25, "seed": 7}


@pytest.fixture
def door(flows):
    return flows.generate_impact(DOOR | {"variations": 1}).variations[0]


def refusal(flow, request):
    with pytest.raises(HitpointError) as caught:
        flow(request)
    return caught.value.code, caught.value.field


def test_a_and_b_differ_and_each_comes_again_from_its_seed(flows, prefect_api):
    result = flows.generate_impact(DOOR | {"seed": None, "name": "Tür/1", "stems": True})
    a, b = result.variations
    assert (Path(a.file.path).name, a.hit.sample, b.hit.seconds) == ("Tür_1 A.wav", 12000, 0.25)
    assert abs(np.corrcoef(read(a.file.path)[:, 0], read(b.file.path)[:, 0])[0, 1]) < 0.7
    assert tuple(a.stems) == KINDS["hit"].layers
    assert np.allclose(sum(map(read, a.stems.values())), read(a.file.path), atol=1e-5)
    assert json.loads(Path(result.manifest).read_text()) == result.model_dump(mode="json")
    assert verify(Path(b.stems["sub"]))["source"]["take_id"] == b.take_id

    again = flows.generate_impact(DOOR | {"seed": b.seed, "variations": 1})
    assert np.array_equal(read(again.variations[0].file.path), read(b.file.path))
    assert prefect_api.task_states(again.flow_run_id, last="report-sounds")["make-sound"] == ["Cached"]
    assert flows.generate_impact(DOOR | {"seed": a.seed + 1, "variations": 1}).variations[0].seed != b.seed


def test_a_coherent_take_is_one_layer_and_keeps_the_finish_that_it_was_made_with(flows):
    request = DOOR | {
        "variations": 1,
        "generation_mode": "coherent",
        "whoosh_s": 0,
        "finish": {"weight": 0.5, "reverb": 0},
    }
    made = flows.generate_impact(request).variations[0]
    take = flows.get_take({"take_id": made.take_id, "metrics": True})
    assert {name: layer.source for name, layer in take.layers.items() if layer.sounding} == {
        "sub": "synth",
        "body": "synth",
    }
    assert (take.controls["sub_level"].value, take.controls["sub_level"].safe) == (0.5, [0, 1.4])
    assert (take.duration_s, take.hit.sample, take.metrics.lead_db) == (1, 0, None)


@pytest.mark.parametrize(
    ("output", "rate", "subtype"),
    [
        ({}, 48000, "PCM_24"),
        ({"bit_depth": "32f", "sample_rate": 192000, "ceiling_db": -0.1}, 192000, "FLOAT"),
        ({"format": "AIFF", "bit_depth": 16, "sample_rate": 44100, "ceiling_db": -3}, 44100, "PCM_16"),
        ({"ceiling_db": -17.5}, 48000, "PCM_24"),
        ({"format": "flac", "sample_rate": 88200}, 88200, "PCM_24"),
        ({"format": "MP3", "bitrate": 128}, 48000, "MPEG_LAYER_III"),
        ({"format": "MP3", "sample_rate": 44100, "ceiling_db": -3}, 44100, "MPEG_LAYER_III"),
    ],
)
def test_every_format_has_its_hit_on_the_sample_and_its_peak_under_the_ceiling(flows, door, output, rate, subtype):
    loud = {"lead_level": 0, "body_level": 3, "ember": 0.5}
    made = flows.export_take({"take_id": door.take_id, "output": output, "hit_at_s": 0.5, "finish": loud})
    plain = flows.export_take({"take_id": door.take_id, "sample_rate": rate, "hit_at_s": 0.5, "finish": loud})
    info, audio, ceiling = soundfile.info(made.file.path), read(made.file.path), output.get("ceiling_db", -1)
    assert (info.samplerate, info.subtype, info.frames) == (rate, subtype, made.file.duration_samples)
    assert (made.hit.sample, made.file.hit_sample, plain.hit.sample) == (24000, rate // 2, rate // 2)
    assert rate // 2 - 8 <= np.argmax(abs(read(plain.file.path)).max(1) > 0.03) <= rate // 2 + rate // 1000
    assert signal.correlate(audio[:, 0], read(plain.file.path)[:, 0]).argmax() == len(audio) - 1
    assert min(ceiling, -1) - 0.5 < true_peak_db(audio) <= ceiling + 0.01
    assert verify(Path(made.file.path))["file"]["digest"] == made.file.digest
    if made.file.bitrate:
        assert Path(made.file.path).stat().st_size * 8 / info.duration == pytest.approx(
            made.file.bitrate * 1000, rel=0.04
        )


def test_hit_at_s_cuts_a_longer_lead_in_and_marks_the_hit(flows, door):
    cut = flows.export_take({"take_id": door.take_id, "hit_at_s": 0.1})
    assert (cut.lead_truncated_s, [warning.code for warning in cut.warnings]) == (0.15, ["lead_truncated"])
    assert np.array_equal(read(cut.file.path)[96:], read(door.file.path)[7296:])
    assert not read(cut.file.path)[0].any()
    assert [(cue.position, label.text) for cue, label in zip(*_cues(cut.file.path), strict=True)] == [(4800, "HIT")]


def _cues(path):
    cues = WavInfoReader(path).cues
    return cues.cues, cues.labels


def test_the_user_s_export_defaults_fill_in_and_give_way(flows, door, home):
    (home / "settings.toml").write_text('[export_defaults]\nbit_depth = "32f"\nsample_rate = 96000\n')
    files = [flows.export_take({"take_id": door.take_id, "output": {"format": f}}).file for f in ("WAV", "FLAC", "MP3")]
    assert [(file.bit_depth, file.sample_rate) for file in files] == [("32f", 96000), ("24", 96000), (None, 48000)]


def test_bad_requests_name_their_field_and_make_nothing(flows, door, home):
    export, take = flows.export_take, {"take_id": door.take_id}
    before = sorted((home / "exports").iterdir())
    assert refusal(flows.generate_impact, {"direction": "  "}) == ("invalid_request", "/direction")
    assert refusal(flows.generate_impact, {"style": "colosal"}) == ("invalid_request", "/style")
    assert refusal(flows.generate_impact, DOOR | {"model": "my-signature"}) == ("feature_unavailable", "/model")
    assert refusal(flows.generate_impact, DOOR | {"destination": "../x"}) == ("invalid_destination", "/destination")
    assert refusal(export, {"take_id": "nope"}) == ("not_found", "/take_id")
    assert refusal(export, {"take_id": "open"}) == ("nothing_open", "/take_id")
    assert refusal(export, take | {"output": {"format": "MP3", "sample_rate": 96000}})[1] == "/output/sample_rate"
    assert refusal(export, take | {"output": {"format": "FLAC", "bit_depth": "32f"}})[1] == "/output/bit_depth"
    assert refusal(export, take | {"finish": {"weight": 1, "sub_level": 1}})[1] == "/finish"
    assert refusal(export, take | {"finish": {"weight": 2}})[1] == "/finish/weight"
    assert (sorted((home / "exports").iterdir()), flows.list_takes().total) == (before, 1)


def test_adjusting_makes_a_line_of_takes_and_leaves_the_original(flows, door, prefect_api):
    flows.open_take({"take_id": door.take_id})
    request = {"take_id": "open", "moves": ["huge", "more reverb"], "note": "für den Trailer"}
    plan = flows.plan_adjustment(request)
    assert flows.list_takes().total == 1
    second = flows.adjust_take(request)
    third = flows.adjust_take({"take_id": second.take.take_id, "change": {"ember": 0.2}})
    assert (second.take.name, second.changes) == (f"{door.name} · bigger + more reverb", plan.plan.changes)
    assert (second.take.from_open_sound, third.take.name) == (True, f"{door.name} · Ember 0 → 0.2")
    assert (third.take.parent, third.take.root, third.take.version) == (second.take.take_id, door.take_id, 3)
    assert ([check.ok for check in second.checks], second.safety.hit_clear) == ([True, True], True)
    assert third.before == second.after == flows.get_take({"take_id": second.take.take_id, "metrics": True}).metrics

    lineage = flows.get_take({"take_id": second.take.take_id}).lineage
    assert (lineage.children, lineage.adjustment["moves"]) == ([third.take.take_id], ["bigger", "more_reverb"])
    assert np.array_equal(read(flows.export_take({"take_id": "open"}).file.path), read(door.file.path))
    exported = read(flows.export_take({"take_id": second.take.take_id}).file.path)
    assert true_peak_db(exported) == pytest.approx(second.after.true_peak_dbtp, abs=0.05)
    assert np.corrcoef(exported.T)[0, 1] == pytest.approx(second.after.correlation, abs=0.002)
    again = flows.adjust_take(request)
    assert prefect_api.task_states(again.flow_run_id, last="save-adjusted")["finish-take"][0] == "Cached"

    def found(**query):
        return [take.take_id for take in flows.list_takes(query).takes]

    flows.mark_take({"take_id": third.take.take_id})
    assert found(search="FUR trailer", limit=1, offset=1) == [second.take.take_id]
    assert found(search="steel -adjusted") == [door.take_id]
    assert (found(favorite=True), found(scope="agent"), found(search="%")) == ([third.take.take_id], [], [])


def test_a_cue_s_finish_is_that_of_an_export_and_layer_controls_leave_a_file_alone(flows, door, hit_file):
    finish = {"space": "Plate", "reverb": 0.3, "tail_s": 0.5, "drive": 0.2, "weight": 0.4, "body_tone": 0.3}
    cues = (
        {"at_seconds": 0.25, "take_id": door.take_id, "finish": finish},
        {"at_seconds": 4, "audio_path": hit_file, "finish": {"crack_level": 2, "ember": 0}},
    )
    result = flows.render_cue_sheet(sheet_of(*cues, defaults={"finish": {"sub_level": 1.2, "ember": 0.1}}))
    exported = read(flows.export_take({"take_id": door.take_id, "finish": finish | {"ember": 0.1}}).file.path)
    track = read(result.track.path)
    assert np.array_equal(track[: len(exported)], exported)
    assert np.allclose(track[187200:216000], read(hit_file), atol=1e-6)
    assert [(warning.cue, warning.code) for warning in result.warnings] == [("C002", "fields_ignored")]
    assert (result.renders, result.cues[0].onset_check.status) == (1, "ok")


def test_a_sound_is_the_same_on_any_number_of_blas_threads(flows, tmp_path, monkeypatch):
    sounds = []
    for threads in (1, 2):
        monkeypatch.setenv("HITPOINT_HOME", str(tmp_path / str(threads)))
        with threadpool_limits(threads):
            made = flows.generate_impact({"direction": "huge metal slam", "seed": 1, "length_s": 1, "variations": 1})
            assert {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"} == {
                threads
            }
        sounds.append(read(made.variations[0].file.path))
    assert np.array_equal(*sounds)

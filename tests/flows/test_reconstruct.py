import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.sounds.rebuild import check_reconstruct
from support import burst, read, save


def trailer_hit(rate, level):
    """A whoosh of 0.3 s into a crack and a boom."""
    lead = round(0.3 * rate)
    audio, time = burst(rate=rate, lead=lead), np.arange(round(0.5 * rate))[:, None] / rate
    audio[lead:] += 0.15 * np.sin(2 * np.pi * 60 * time) * np.exp(-9 * time)
    audio[:lead] = np.random.default_rng(1).normal(0, 0.012, (lead, 2)) * np.linspace(0, 1, lead)[:, None]
    return audio * level, lead


def test_an_agent_rebuilds_a_reference_and_changes_it_with_words(agent, tmp_path):
    audio, lead = trailer_hit(48000, 1)
    path = save(tmp_path / "Door.wav", audio)
    result = agent.result("reconstruct_from_audio", {"audio_path": path, "prompt": "dark zorblax", "length_s": 1})
    assert [(sound["name"], sound["duration_s"]) for sound in result["variations"]] == [
        ("Door Cinder", 1),
        ("Door Flare", 1),
    ]
    assert [warning["text"] for warning in result["warnings"]] == ["Not understood, so ignored: zorblax."]
    faithful = result["faithful"]
    assert abs(faithful["hit"]["sample"] - lead) <= 2
    assert np.abs(read(faithful["file"]["path"]) - audio).max() < 1e-5
    record = Path(faithful["file"]["provenance"]).read_text("utf-8")
    source, sha256 = json.loads(record)["source"], hashlib.sha256(Path(path).read_bytes()).hexdigest()
    assert (source["kind"], source["reference"]) == ("reference", {"name": "Door.wav", "sha256": sha256, "gain_db": 0})
    assert str(tmp_path) not in record + json.dumps(result)
    for word, measure, sign in [
        ("heavier", "low_end_db", 1),
        ("brighter", "brightness_hz", 1),
        ("punchier", "punch_db", 1),
        ("less_whoosh", "lead_db", -1),
    ]:
        changed = agent.result("adjust_take", {"take_id": faithful["take_id"], "moves": [word]})
        assert sign * (changed["after"][measure] - changed["before"][measure]) >= 0.5, word


def test_a_silent_reference_is_refused_by_its_name_alone(agent, tmp_path):
    error = agent.refused("reconstruct_from_audio", {"audio_path": save(tmp_path / "Hush.wav", np.zeros(9600))})
    assert (error["code"], error["message"]) == ("unsupported_audio", "Hush.wav is silent.")
    assert error["field"] == "/audio_path"


def test_a_reference_over_the_ceiling_comes_back_at_its_own_rate_under_one_gain(cli, tmp_path):
    audio = trailer_hit(44100, 5)[0][:, :1]
    path = save(tmp_path / "Loud.wav", audio, 44100)
    done = cli.run("reconstruct", path, "--variations", "0", "--stems", "--out", tmp_path / "out", "--json")
    result = json.loads(done.stdout)["result"]
    faithful, expected = result["faithful"], audio * 10 ** (result["faithful_gain_db"] / 20)
    assert (faithful["file"]["sample_rate"], len(faithful["stems"]), result["variations"]) == (44100, 5, [])
    assert [warning["code"] for warning in result["warnings"]] == ["turned_down"]
    assert np.abs(read(faithful["file"]["path"]) - expected).max() < 1e-5
    assert np.abs(sum(map(read, faithful["stems"].values())) - expected).max() < 1e-5


def test_a_seed_gives_the_same_variations_from_the_cache(flows, prefect_api, hit_file):
    request = {"audio_path": hit_file, "faithful": False, "seed": 7}
    first, again, other = (flows.reconstruct_from_audio(request | more) for more in ({}, {}, {"flavour": "dark"}))
    assert first.faithful is None
    ours, same, others = (read(result.variations[0].file.path) for result in (first, again, other))
    assert np.array_equal(ours, same)
    assert not np.array_equal(ours, others)
    assert set(prefect_api.task_states(again.flow_run_id, "report-rebuilt")["grow-variation"]) == {"Cached"}


@pytest.mark.parametrize(
    ("seconds", "fields", "code", "field"),
    [
        (0.03, {}, "unsupported_audio", "/audio_path"),
        (15.1, {}, "unsupported_audio", "/audio_path"),
        (0.1, {"faithful": False, "variations": 0}, "invalid_request", "/variations"),
        (0.1, {"variations": 1}, "invalid_request", "/variations"),
        (0.1, {"length_s": 0.01}, "invalid_request", "/length_s"),
    ],
)
def test_refusals(tmp_path, seconds, fields, code, field):
    with pytest.raises(HitpointError) as refused:
        check_reconstruct({"audio_path": save(tmp_path / "a.wav", burst(lead=0, seconds=seconds)), **fields})
    assert (refused.value.code, refused.value.field) == (code, field)

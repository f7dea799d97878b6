"""The neural source with a stand-in for the model. tests/ai has the real pipelines."""

import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.provenance import verify
from hitpoint.sounds.ai import engine as neural_engine
from hitpoint.sounds.ai import model as neural
from support import burst, sheet_of

ANVIL = {"direction": "a frobnicated anvil", "source": "ai", "length_s": 1, "seed": 3, "generation_mode": "coherent"}
ONCE = ANVIL | {"variations": 1}


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A model's weights file."""
    weights = tmp_path / "private" / "tiny" / "vae" / "model.safetensors"
    weights.parent.mkdir(parents=True)
    weights.write_bytes(b"1")
    index = {"_class_name": "StableAudioPipeline", "vae": ["diffusers", "AutoencoderOobleck"]}
    (weights.parents[1] / "model_index.json").write_text(json.dumps(index))
    monkeypatch.setenv("HITPOINT_AI_MODEL", str(weights.parents[1]))
    monkeypatch.setattr(neural, "library_versions", lambda: [])
    monkeypatch.setattr(neural_engine, "_loaded", {})
    monkeypatch.setattr(neural_engine, "_load", lambda model: None)
    monkeypatch.setattr(neural_engine, "_generate", lambda _, __, prompt, ___: (burst(seed=prompt.seed), 48000))
    return weights


def refusal(flow, request):
    with pytest.raises(HitpointError) as caught:
        flow(request)
    return caught.value


@pytest.mark.skipif(bool(find_spec("torch")), reason="torch is installed")
def test_without_the_extra_no_job_starts(agent):
    jobs = agent.call("list_jobs")["jobs"]
    for tool, request in ("generate_impact", ANVIL), ("render_cue_sheet", sheet_of(ANVIL | {"at_seconds": 1})):
        error = agent.refused(tool, request)
        assert error["code"] == "engine_not_ready" and "pip install '.[ai]'" in error["hint"]
    assert [job["job_id"] for job in agent.call("list_jobs")["jobs"]] == [job["job_id"] for job in jobs]
    assert agent.call("studio_status")["ai"] == {"enabled": True, "ready": False}


def test_a_take_names_its_model_and_is_made_again_when_the_model_changes(flows, model, prefect_api):
    def state(result):
        return prefect_api.task_states(result.flow_run_id, last="report-sounds")["make-sound"]

    result = flows.generate_impact(ONCE | {"model": "tiny"})
    record = verify(Path(result.variations[0].file.path))["source"]
    assert (record["kind"], record["model"], result.warnings) == ("ai", "tiny", [])
    assert "private" not in json.dumps(record)
    layers = flows.get_take({"take_id": result.variations[0].take_id}).layers
    assert {name: layer.source for name, layer in layers.items() if layer.sounding} == {"whoosh": "ai", "body": "ai"}
    assert state(flows.generate_impact(ONCE | {"model": "tiny"})) == ["Cached"]
    model.write_bytes(b"22")
    assert state(flows.generate_impact(ONCE | {"model": "tiny"})) == ["Completed"]
    assert refusal(flows.generate_impact, ONCE | {"model": "tiny", "source": "synth"}).field == "/source"


def test_a_cue_that_has_its_take_needs_no_engine(flows, model, monkeypatch):
    sheet, other = (sheet_of(ANVIL | {"at_seconds": 1, "seed": seed}) for seed in (1, 2))
    assert flows.plan_cue_sheet(sheet).estimate_s.low > 10
    take_id = flows.render_cue_sheet(sheet).cues[0].source.take_id
    assert flows.plan_cue_sheet(sheet).estimate_s.high < 10
    assert [(m.id, m.source) for m in flows.list_styles().models if m.id != "builtin"] == [("tiny", "ai")]

    model.unlink()
    assert flows.render_cue_sheet(sheet).cues[0].source.take_id == take_id
    error = refusal(flows.plan_cue_sheet, other)
    assert (error.code, error.field, "private" in str(error)) == ("engine_not_ready", "/cues/0/source", False)
    assert "tiny" not in [m.id for m in flows.list_styles().models]
    monkeypatch.setenv("HITPOINT_AI_ENABLED", "false")
    assert refusal(flows.plan_cue_sheet, other).code == refusal(flows.generate_impact, ONCE).code == "ai_off"


def test_a_sound_with_no_clear_strike_comes_with_a_warning(flows, model, monkeypatch):
    monkeypatch.setattr(neural_engine, "_generate", lambda *_: (np.tile(burst(), (3, 1)), 48000))
    assert [warning.code for warning in flows.generate_impact(ONCE).warnings] == ["no_clear_strike"]
    cue = flows.render_cue_sheet(sheet_of(ANVIL | {"at_seconds": 1})).cues[0]
    assert "no_clear_strike" in [warning.code for warning in cue.warnings]

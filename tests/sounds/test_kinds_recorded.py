"""The kinds that are not hits, from samples and from a model."""

import numpy as np
import pytest

from hitpoint.dsp.landing import fitted, land
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.ai.layers import perform
from hitpoint.sounds.design import Design
from hitpoint.sounds.sources import source_named
from hitpoint.store import takes
from support import RATE, burst, read, save, sheet_of


def shaped(*points, seed=0):
    """Noise whose level runs through these pairs of seconds and dB."""
    seconds, db = zip(*points, strict=True)
    time = np.arange(round(seconds[-1] * RATE)) / RATE
    noise = np.random.default_rng(seed).normal(0, 0.1, (len(time), 2))
    return (noise * 10 ** (np.interp(time, seconds, db) / 20)[:, None]).astype(np.float32)


PASS = shaped((0, -50), (0.7, 0), (1.2, -50))
RISE = shaped((0, -40), (1.9, -4), (2, 0), (2.3, -55))
BED = shaped((0, 0), (3, 0))
FILES = {
    "Air/jet whoosh.wav": PASS,
    "Air/Tension_Riser.wav": RISE,
    "Beds/Dark Drone 4.wav": BED,
    "Hits/BRAAAM_C_02.wav": burst(seed=1, seconds=2),
    "Hits/MetalImpact.wav": burst(seed=2, seconds=2),
    "Low/PowerDown_1.wav": burst(seed=3),
    "Bits/clock tick.wav": burst(seed=4, seconds=0.1),
}


def loudest_s(audio):
    window = np.hanning(RATE // 25)
    return np.convolve(np.square(audio).sum(1)[::8], window[::8], "same").argmax() * 8 / RATE


@pytest.mark.parametrize(("lead_s", "made_s"), [(0.5, 0.5), (3, 3), (20, 8)])
def test_a_recorded_riser_is_stretched_or_faded_in_to_its_length(lead_s, made_s):
    sound = fitted(land(RISE, RATE, "riser"), RATE, "riser", lead_s=lead_s, tail_s=0.12)
    assert sound.point / RATE == pytest.approx(made_s, rel=0.03)
    assert loudest_s(sound.audio) == pytest.approx(sound.point / RATE, abs=1 / 30)
    assert abs(sound.audio[[0, -1]]).max() < 1e-3


def test_a_riser_that_holds_its_height_lands_where_it_stops():
    held = np.pad(shaped((0, -40), (1, 0), (2, -1)), ((0, RATE // 2), (0, 0)))
    assert land(held, RATE, "riser").point / RATE == pytest.approx(2, abs=0.01)


def performed(kind, *answers, **fields):
    prompts, answers = [], iter(answers)
    design = Design(SoundFields(direction="cold", kind=kind, source="ai", **fields), 7, RATE, {})
    return perform(design, lambda prompt: prompts.append(prompt) or (next(answers), RATE)), prompts


@pytest.mark.parametrize(("kind", "answer"), [("whoosh", PASS), ("riser", RISE), ("reverse", burst(seconds=2))])
def test_a_model_s_sound_lands_by_its_measured_peak_or_top(kind, answer):
    made, (prompt,) = performed(kind, answer, length_s=1)
    (audio,) = made.sound.layers.values()
    assert (made.sound.kind, made.clear_strike, prompt.seconds >= 1) == (kind, True, True)
    assert kind in prompt.text
    assert loudest_s(audio) == pytest.approx(made.sound.hit_sample / RATE, abs=1 / 30)


def test_a_model_is_asked_again_for_a_riser_that_does_not_rise():
    assert performed("riser", burst(), RISE, length_s=2)[0].passes == 2
    assert not performed("riser", *[burst()] * 3, length_s=2)[0].clear_strike


@pytest.mark.parametrize("source", ["samples", "ai"])
@pytest.mark.parametrize("fields", [{"direction": "braam in D minor"}, {"direction": "a door", "pitch": "D1"}])
def test_a_source_that_cannot_tune_says_so(source, fields):
    notices = source_named(source).notices
    assert [notice.code for notice in notices(SoundFields(source=source, **fields))] == ["not_tuned"]
    assert notices(SoundFields(source=source, direction="a door")) == []


@pytest.mark.slow
def test_each_kind_is_made_from_a_sample_of_that_kind(flows, tmp_path):
    with pytest.raises(HitpointError, match="no samples to make a drone"):
        flows.generate_impact({"direction": "drone", "source": "samples"})
    for name, audio in FILES.items():
        (tmp_path / "Kit" / name).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / "Kit" / name, audio, subtype="PCM_24")
    flows.add_samples({"path": str(tmp_path / "Kit")})
    expected = {
        "whoosh": "jet",
        "3 second riser": "Tension",
        "metal reverse": ("MetalImpact", "BRAAAM"),
        "braam": "BRAAAM",
        "60 second drone": "Dark Drone",
        "downer": "PowerDown",
        "tick": "clock",
    }
    cues = [{"direction": words, "at_seconds": 5 + 5 * index} for index, words in enumerate(expected)]
    sheet = sheet_of(*cues, defaults={"source": "samples", "spread": "Subtle"}, timeline={"duration_seconds": 90})
    result = flows.render_cue_sheet(sheet)
    assert [cue.onset_check.status for cue in result.cues] == ["ok"] * len(cues)
    for cue, name in zip(result.cues, expected.values(), strict=True):
        (sample,) = takes.get(cue.source.take_id).made_from["samples"].values()
        assert sample["name"].startswith(name)
        assert [warning.code for warning in cue.warnings] == ["too_short"] * (name == "Dark Drone")
    assert loudest_s(read(result.track.path)[7 * RATE : 11 * RATE]) == pytest.approx(3, abs=1 / 30)

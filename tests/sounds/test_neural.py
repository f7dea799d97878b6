import numpy as np
import pytest

from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.ai.layers import perform, prompt_for
from hitpoint.sounds.design import Design
from support import burst

LAYERS = KINDS["hit"].layers
ONE = burst(rate=44100, lead=7000, seconds=1.5)
TWO = np.r_[ONE[:30_000], ONE]
STEADY = np.random.default_rng(0).normal(0, 0.1, ONE.shape).astype(np.float32)
ALONE = {"generation_mode": "coherent", "whoosh_s": 0}


def performed(*answers, rate=48000, **fields):
    """By a model that gives these answers, and then single strikes."""
    prompts, answers = [], iter(answers)
    design = Design(SoundFields(direction="an anvil", source="ai", length_s=1, **fields), 7, rate, {})
    return perform(design, lambda prompt: prompts.append(prompt) or (next(answers, ONE), 44100)), prompts


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize(("mode", "layers"), [("layers", LAYERS), ("coherent", ("whoosh", "body"))])
def test_the_strike_lands_at_whoosh_s(rate, mode, layers):
    made, prompts = performed(rate=rate, generation_mode=mode, whoosh_s=0.4)
    assert (tuple(made.sound.layers), len({prompt.text for prompt in prompts})) == (layers, len(layers))
    assert made.sound.layers["body"].shape == (round(1.4 * rate), 2)
    assert abs(onset_offset_ms(made.sound.layers["body"], rate, round(0.4 * rate))) < 0.5


@pytest.mark.parametrize("bad", [TWO, STEADY, 0 * ONE, np.nan * ONE])
def test_a_bad_answer_is_asked_for_again_with_a_new_seed(bad):
    made, (first, second) = performed(bad, **ALONE)
    assert made.clear_strike and first.seed != second.seed
    assert np.array_equal(made.sound.layers["body"], performed(**ALONE)[0].sound.layers["body"])


def test_the_best_of_three_bad_answers_is_kept_and_silence_is_an_error():
    made, _ = performed(STEADY, TWO, STEADY, **ALONE)
    assert (made.clear_strike, made.passes) == (False, 3)
    assert np.array_equal(made.sound.layers["body"], performed(TWO, TWO, TWO, **ALONE)[0].sound.layers["body"])
    with pytest.raises(HitpointError, match="engine_failed"):
        performed(*[0 * ONE] * 3)


def test_what_is_wanted_goes_to_the_prompt_and_what_is_not_to_the_negative_prompt():
    sound = SoundFields(direction="a steel door with no glass, far off", avoid="reverb", controls={"mood": "Dark"})
    prompt = prompt_for(sound, "body", 1)
    assert all(words in prompt.text for words in ("steel door", "far off", "dark mood"))
    assert "glass" not in prompt.text and prompt.avoid.startswith("reverb, glass, ")
    styled = prompt_for(SoundFields(style="cinematic.colossal", controls={"size": "Tight"}, length_s=9), "body", 1)
    assert "trailer hit" in styled.text and "tight size" in styled.text and "massive" not in styled.text
    assert styled.seconds == 9.5

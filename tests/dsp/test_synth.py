import numpy as np
import pytest

from hitpoint.design.recipes import recipe_for, style_ids
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.engine import synthesise
from hitpoint.schema.sound import LAYERS, SoundFields
from support import true_peak_db


def make(seed=1, whoosh_s=0.3, **fields):
    recipe = recipe_for(SoundFields(**fields), seed)
    return synthesise(recipe, seed=seed, sample_rate=48000, whoosh_s=whoosh_s, length_s=1.5)


def centroid(audio):
    return np.average(np.fft.rfftfreq(len(audio), 1 / 48000), weights=abs(np.fft.rfft(audio[:, 0])) ** 2)


@pytest.mark.parametrize("style", style_ids())
def test_five_layers_strike_on_the_hit_and_sum_to_the_mix(style):
    sound = make(style=style)
    attack = sum(audio for name, audio in sound.layers.items() if name != "whoosh")
    assert tuple(sound.layers) == LAYERS
    assert all(audio.any() and not audio[-1].any() for audio in sound.layers.values())
    assert sound.hit_sample == 14400
    assert not attack[:14400].any()
    assert 0 <= onset_offset_ms(attack, 48000, 14400) <= 2
    assert np.allclose(attack + sound.layers["whoosh"], sound.mix, atol=1e-6)
    assert true_peak_db(sound.mix) <= -1


def test_the_seed_decides_the_sound():
    first, again, other = (make(seed, direction="steel door").mix for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert abs(np.corrcoef(first[:, 0], other[:, 0])[0, 1]) < 0.5


def test_no_whoosh_is_no_lead_in():
    sound = make(whoosh_s=0, direction="thud")
    assert (sound.hit_sample, sound.layers["whoosh"].any()) == (0, False)


def test_words_controls_and_avoid_change_the_sound():
    wood = centroid(make(direction="wood").mix)
    assert centroid(make(direction="glass").mix) > 3 * wood
    assert centroid(make(direction="wood", controls={"size": "massive"}).mix) < wood
    assert centroid(make(direction="wood", avoid="bass").mix) > wood

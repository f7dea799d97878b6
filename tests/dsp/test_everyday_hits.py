"""What tells one everyday thing from another, measured on the audio."""

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.onset import find_hit
from hitpoint.dsp.synth.engine import synthesise
from hitpoint.dsp.synth.kind import WHOOSH_LEVEL
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.recipes import recipe_for

RATE = 48_000


def heard(direction, seed=1, **fields):
    """In mono, with the HIT's frame."""
    sound = SoundFields(direction=direction, **fields)
    made = synthesise(recipe_for(sound, seed), seed=seed, sample_rate=RATE, whoosh_s=sound.whoosh_s, length_s=1)
    mix = sum(audio * (WHOOSH_LEVEL if name == "whoosh" else 1) for name, audio in made.layers.items())
    return mix.mean(1), made.hit_sample


def lead_db(audio, hit):
    return 10 * np.log10(np.square(audio[:hit]).sum() / np.square(audio[hit:]).sum())


def clicks_s(audio, hit):
    """When the level above 1 kHz stands 10 dB out, in seconds from the HIT."""
    highs = signal.sosfilt(signal.butter(4, 1000, "highpass", fs=RATE, output="sos"), audio)
    level_db = 10 * np.log10(np.square(highs).reshape(-1, 240).mean(1) + 1e-20)
    peaks, _ = signal.find_peaks(level_db, height=level_db.max() - 35, prominence=10)
    return (240 * peaks - hit) / RATE


@pytest.mark.parametrize("thing", ["wood knock", "gunshot", "door slam"])
def test_an_everyday_thing_has_a_whoosh_only_when_one_is_asked_for(thing):
    plain_db = lead_db(*heard(thing))
    assert plain_db < -15
    assert lead_db(*heard(f"{thing} with a whoosh")) > plain_db + 6
    assert lead_db(*heard(thing, whoosh_s=0.8)) > plain_db + 6


@pytest.mark.parametrize("door", ["door slam", "a steel door closes", "an oak door shuts"])
def test_a_latch_clicks_around_a_slam_that_stays_on_the_hit(door):
    audio, hit = heard(door)
    at_s = clicks_s(audio, hit)
    assert -0.2 < at_s[0] < -0.05
    assert at_s[-1] > 0.1
    assert abs(find_hit(audio[:, None], RATE) - hit) < 0.002 * RATE


def test_a_knock_on_a_door_moves_no_latch():
    assert abs(clicks_s(*heard("a knock on a door"))).max() < 0.02


def test_stone_crumbles_and_wood_does_not():
    assert len(clicks_s(*heard("stone hit"))) >= 3
    assert len(clicks_s(*heard("wood hit"))) == 1

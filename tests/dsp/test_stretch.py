import numpy as np
import pytest

from hitpoint.dsp.edits import Marked, stretched
from hitpoint.dsp.hit_spans import hit_spans
from hitpoint.dsp.stretch import stretch
from support import LEAD, RATE, burst, sine

slow = pytest.mark.slow


def frequency_hz(wave):
    """From the times of its upward zero crossings."""
    at = np.flatnonzero((wave[:-1] < 0) & (wave[1:] >= 0))
    times = at + wave[at] / (wave[at] - wave[at + 1])
    return RATE * (len(times) - 1) / (times[-1] - times[0])


@pytest.mark.parametrize("hz", [40, pytest.param(1000, marks=slow)])
@pytest.mark.parametrize(
    ("factor", "semitones"),
    [(0.25, 0), (1, 0.3), (1, -24), (2, -12), *(pytest.param(*case, marks=slow) for case in [(4, 0), (1.3, 24)])],
)
def test_a_tone_gets_its_pitch_and_its_length_and_keeps_its_level(hz, factor, semitones):
    result = stretch(sine(hz, 0.5, seconds=2), RATE, factor=factor, semitones=semitones, attacks=[])
    middle = result[len(result) // 5 : -len(result) // 5, 0]
    assert len(result) == round(2 * RATE * factor)
    assert 1200 * np.log2(frequency_hz(middle) / hz) == pytest.approx(100 * semitones, abs=5)
    assert np.abs(middle).max() == pytest.approx(0.5, rel=0.05)
    assert middle.std() == pytest.approx(0.5 / 2**0.5, rel=0.05)


@pytest.mark.parametrize("factor", [0.4, 1.7, pytest.param(4, marks=slow)])
def test_every_attack_is_copied_to_its_new_place_with_nothing_ahead_of_it(factor):
    audio = np.r_[burst(), burst(seed=1, level=0.2)]
    result = stretched(Marked(audio, LEAD, LEAD), RATE, factor=factor, semitones=0, is_attack=True)
    assert result.sync == round(LEAD * factor)
    for old in (LEAD, len(burst()) + LEAD):
        new = round(old * factor)
        assert np.array_equal(result.audio[new : new + 480], audio[old : old + 480])
        assert np.abs(result.audio[new - 960 : new]).max() < 1e-3


def test_a_sound_keeps_its_place_in_the_field_and_comes_out_the_same_each_time():
    audio = burst(seconds=0.2)[:, :1] * np.float32([1, -0.5])
    first, second = (stretch(audio, RATE, factor=3, semitones=2, attacks=[LEAD]) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.abs(first[:, 1] + 0.5 * first[:, 0]).max() < 1e-3


def test_a_swell_is_not_cut_at_its_top():
    swell = sine(200, 0.5) * np.hanning(RATE).astype(np.float32)[:, None]
    result = stretched(Marked(swell, 24_000, 24_000), RATE, factor=1.51, semitones=0, is_attack=False)
    crests = np.abs(result.audio[result.sync - 2400 : result.sync + 2400, 0]).reshape(-1, 120).max(1)
    assert crests == pytest.approx(0.5, rel=0.04)


@pytest.mark.parametrize("frames", [80, 481])
@pytest.mark.parametrize(("factor", "semitones"), [(0.25, 24), (0.25, -24), (4, 0)])
def test_the_shortest_sounds_and_attacks_at_their_ends(frames, factor, semitones):
    audio = burst(lead=0)[:frames]
    result = stretch(audio, 8000, factor=factor, semitones=semitones, attacks=[0, 1, frames - 1])
    assert len(result) == round(frames * factor)
    assert 0 < np.abs(result).max() < 1


@pytest.mark.parametrize("lead", [0, LEAD])
def test_soft_and_loud_hits_count_but_a_bounce_and_room_tone_do_not(lead):
    bouncing = burst(level=0.9, lead=0)
    bouncing[7200:9600] += burst(level=0.5, lead=0, seconds=0.05)
    takes = [burst(level=0.3, lead=lead), bouncing, burst(level=0.08), burst(level=0.5)]
    audio = np.concatenate(takes)
    audio += np.random.default_rng(0).normal(0, 1e-4, audio.shape).astype(np.float32)
    attacks = np.cumsum([0, *map(len, takes[:-1])]) + np.array([lead, 0, LEAD, LEAD])
    ahead = attacks - [start for start, _ in hit_spans(audio, RATE)]
    assert ((ahead >= 0) & (ahead < 0.04 * RATE)).all()
    assert hit_spans(np.zeros((RATE, 2), np.float32), RATE) == []

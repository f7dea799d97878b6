import csv
from functools import cache

import numpy as np
import pytest
import soundfile
from scipy import signal

from hitpoint.dsp.onset import find_hit
from hitpoint.dsp.sample_measures import measure_sample
from support import REAL_SOUNDS, burst, needs_real_sounds, sine

RATES = [22050, 48000, 96000]
KNOWN_MISSES = {96000: [("cdda/smash_fail/metal/smash_fail_metal.ogg", 0.5)]}
"""Files that fall short of half a millisecond, with the gain of the whoosh in front."""


@cache
def whoosh(rate):
    """Rises to a peak of 1, then falls away."""
    noise = np.random.default_rng(1).normal(size=(rate // 2 + 3, 1))
    noise = signal.sosfilt(signal.butter(2, [300, 3000], "band", fs=rate, output="sos"), noise, axis=0)
    noise *= np.sin(np.pi * np.linspace(0, 1, len(noise))[:, None] ** 2) ** 2
    return (noise / abs(noise).max()).astype("f4")


def moved_ms(audio, rate, front):
    front = np.broadcast_to(front * abs(audio).max(), (len(front), audio.shape[1]))
    behind = measure_sample(np.concatenate([front, audio]), rate).hit_s - len(front) / rate
    return 1000 * abs(behind - measure_sample(audio, rate).hit_s)


@pytest.mark.parametrize("rate", RATES)
def test_what_is_put_in_front_does_not_move_the_hit(rate):
    for front in (0 * whoosh(rate), whoosh(rate) / 2, whoosh(rate)[: rate // 3] / 8):
        assert moved_ms(burst(rate=rate, lead=0), rate, front) <= 0.5


def test_a_fast_swing_in_front_is_not_taken_for_the_first_hit():
    level = np.r_[np.zeros(999), np.linspace(0.3, 1, 2400) ** 2, np.linspace(1, 0, 9600) ** 2][:, None]
    swing = (0.04 * np.random.default_rng(3).normal(size=(len(level), 2)) * level).astype("f4")
    assert find_hit(np.concatenate([swing, burst(lead=0)]), 48000) == pytest.approx(len(swing), abs=24)


@needs_real_sounds
@pytest.mark.parametrize("rate", RATES)
def test_silence_or_a_whoosh_does_not_move_the_hit_of_a_real_one_shot(rate):
    with (REAL_SOUNDS / "SOURCES.tsv").open(encoding="utf-8") as table:
        files = [row["file"] for row in csv.DictReader(table, delimiter="\t") if row["category"] in ("body", "crack")]
    moved = []
    for name in files[RATES.index(rate) :: len(RATES)]:
        audio, own_rate = soundfile.read(REAL_SOUNDS / name, 48000, dtype="float32", always_2d=True)
        audio = signal.resample_poly(audio, rate, own_rate).astype("f4")
        moved += [(name, gain) for gain in (0, 0.5) if moved_ms(audio, rate, gain * whoosh(rate)) > 0.5]
    assert len(files) > 100
    assert moved == KNOWN_MISSES.get(rate, [])


@pytest.mark.parametrize("rate", RATES)
def test_a_slow_swell_has_no_clear_attack(rate):
    swell = np.random.default_rng(2).normal(0, 0.1, (3 * rate, 2)) * np.hanning(3 * rate)[:, None]
    sound = measure_sample(swell.astype("f4"), rate)
    assert not sound.clear_attack
    assert sound.hit_s == sound.full_s == pytest.approx(1.5, abs=0.25)


def test_the_measures_are_of_the_first_of_several_hits():
    audio = np.concatenate([burst(), burst(level=0.5), burst(level=0.2)])
    sound = measure_sample(audio, 48000)
    assert (sound.hits, sound.clear_attack, sound.hit_s) == (3, True, find_hit(audio, 48000) / 48000)
    assert (sound.start_s, sound.hit_s) == pytest.approx((0.1, 0.1), abs=5e-4)
    assert 0.4 < sound.end_s < 0.7
    assert sound.tail_s == pytest.approx(40 / (8.686 * 18), abs=0.04)


def test_brightness_and_low_end():
    sound = measure_sample(sine(60, 0.3) + sine(3000, 0.1), 48000)
    assert (sound.low_share, sound.brightness_hz) == pytest.approx((0.9, 0.9 * 60 + 0.1 * 3000), rel=0.03)


@pytest.mark.parametrize("frames", [0, 1, 2, 100, 120 * 8000])
@pytest.mark.parametrize("level", [0, 0.3, 1e30, np.nan])
def test_any_file_has_measures_in_order(frames, level):
    sound = measure_sample((level * np.random.default_rng(0).normal(size=(frames, 1))).astype("f4"), 8000)
    assert 0 <= sound.start_s <= sound.hit_s <= sound.full_s <= sound.end_s <= sound.length_s == frames / 8000
    assert sound.hits == (frames > 0 and level > 0)
    assert np.isfinite([sound.tail_s, sound.brightness_hz, sound.low_share]).all()

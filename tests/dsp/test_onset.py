import csv

import numpy as np
import pytest
import soundfile

from hitpoint.dsp.main_attack import doubt_about_hit
from hitpoint.dsp.onset import find_hit, onset_offset_ms
from support import REAL_SOUNDS, burst, needs_real_sounds


def noise(frames, seed=9):
    return np.random.default_rng(seed).normal(0, 1, (frames, 2)).astype("f4")


def sounds(rate, lead):
    time = np.arange(rate)[:, None] / rate
    hit = burst(rate=rate, lead=lead, level=0.9)
    whoosh = np.zeros_like(hit)
    whoosh[:lead] = 0.04 * noise(lead) * np.linspace(0, 1, lead)[:, None] ** 3
    tick = np.roll(burst(rate=rate, lead=lead, level=0.04, seed=3), -lead // 2, 0)
    return {
        "burst": hit,
        "click": np.pad(np.ones((1, 1)), ((lead, rate // 10), (0, 0))),
        "sub": np.pad(np.sin(2 * np.pi * 45 * time) * np.exp(-5 * time), ((lead, 0), (0, 0))),
        "hiss": hit + 0.003 * noise(len(hit)),
        "whoosh": hit + whoosh,
        "tick first": hit + tick,
        "two hits": np.concatenate([hit, 1.5 * hit]),
        "out of phase": hit[:, :1] * [1, -1],
    }


@pytest.mark.parametrize("rate", [44100, 192000])
@pytest.mark.parametrize("kind", list(sounds(8000, 800)))
def test_the_hit_is_found_to_half_a_millisecond(rate, kind):
    lead = rate // 3 + 7
    audio = sounds(rate, lead)[kind].astype("f4")
    assert abs(find_hit(audio, rate) - lead) <= rate / 2000
    assert abs(onset_offset_ms(audio, rate, lead)) <= 2


@pytest.mark.parametrize("late_ms", [-55, -5, 3, 40])
def test_the_check_measures_an_attack_that_is_not_on_the_hit(late_ms):
    assert onset_offset_ms(burst(), 48000, 4800 - 48 * late_ms) == pytest.approx(late_ms, abs=0.1)


def test_no_attack_near_the_hit_is_no_measurement():
    swell = 0.1 * noise(96000) * np.hanning(96000)[:, None].astype("f4")
    assert onset_offset_ms(burst(), 48000, 4800 - 48 * 70) is None
    assert onset_offset_ms(swell, 48000, find_hit(swell, 48000)) is None
    assert abs(find_hit(swell, 48000) - 48000) < 8000
    assert onset_offset_ms(np.zeros((4800, 2), "f4"), 48000, 0) is None


@needs_real_sounds
def test_silence_in_front_of_a_real_impact_moves_its_hit_by_just_as_much():
    with (REAL_SOUNDS / "SOURCES.tsv").open(encoding="utf-8") as table:
        files = [row["file"] for row in csv.DictReader(table, delimiter="\t") if row["category"] in ("body", "crack")]
    moved = []
    for name in files:
        audio, rate = soundfile.read(REAL_SOUNDS / name, dtype="float32", always_2d=True)
        if abs(find_hit(np.pad(audio, ((12345, 0), (0, 0))), rate) - 12345 - find_hit(audio, rate)) > rate / 2000:
            moved.append(name)
    assert len(files) > 100
    assert moved == []


def boom_with_a_tick(rate, *, rise_s, tick):
    """A low boom that starts at 0.1 s and takes `rise_s` to reach full level, with a sharp tick in its decay."""
    age = np.arange(rate)[:, None] / rate
    boom = np.sin(2 * np.pi * 95 * age) * np.minimum(0.1 + age / rise_s, 1) * np.exp(-5 * age)
    audio = np.pad(boom * np.ones(2), ((rate // 10, 0), (0, 0))).astype("f4")
    sharp = burst(rate=rate, lead=rate // 2, seconds=0.05, level=tick)
    audio[: len(sharp)] += sharp
    return audio


@pytest.mark.parametrize("rate", [44100, 96000])
@pytest.mark.parametrize("rise_s", [0.04, 0.08])
@pytest.mark.parametrize("tick", [0.3, 0.6])
def test_a_sharp_tick_in_the_decay_of_a_soft_boom_is_not_its_hit(rate, rise_s, tick):
    audio = boom_with_a_tick(rate, rise_s=rise_s, tick=tick)
    assert find_hit(audio, rate) / rate == pytest.approx(0.1, abs=0.02)
    assert abs(onset_offset_ms(audio, rate, rate // 2)) <= 2
    assert "louder" in doubt_about_hit(audio, rate, rate // 2)


def test_a_latch_is_not_the_hit_of_the_slam_that_follows():
    audio = np.r_[burst(seconds=0.2, level=0.3), burst(lead=0, level=0.8)]
    assert abs(find_hit(audio, 48000) - 14400) <= 24
    assert doubt_about_hit(audio, 48000, 14400) is None
    assert "0.20 s after" in doubt_about_hit(audio, 48000, 4800)


def test_the_crack_after_a_louder_swing_is_the_hit_and_is_doubted():
    swing = 0.15 * noise(4800) * np.hanning(4800)[:, None].astype("f4")
    audio = np.r_[swing, burst(level=0.45)]
    assert abs(find_hit(audio, 48000) - 9600) <= 24
    assert "before" in doubt_about_hit(audio, 48000, 9600)


def test_a_tick_just_ahead_of_the_attack_is_doubted():
    audio = burst(level=0.9) + np.roll(burst(level=0.1, seed=3), -2400, 0)
    assert "weak" in doubt_about_hit(audio, 48000, 2400)


@pytest.mark.parametrize("kind", ["burst", "click", "sub", "hiss", "whoosh", "tick first", "out of phase"])
def test_a_plain_hit_is_not_doubted(kind):
    assert doubt_about_hit(sounds(48000, 16007)[kind].astype("f4"), 48000, 16007) is None


@pytest.mark.parametrize("hit", [0, 1, 479])
def test_the_check_takes_a_hit_at_either_end_of_a_very_short_sound(hit):
    assert doubt_about_hit(np.zeros((480, 2), "f4"), 48000, hit) is None


@needs_real_sounds
@pytest.mark.parametrize(
    ("name", "attack_s", "minor_s"),
    [
        ("boom1.wav", (0.02, 0.06), 0.395),
        ("boom2.wav", (0.02, 0.06), 0.399),
        ("boom3.wav", (0.005, 0.04), 0.378),
        ("door_smash_fail_1.ogg", (0.075, 0.115), 0.233),
        ("explosionCrunch_004.ogg", (0, 0.03), 0.195),
        ("doorClose_1.ogg", (0.18, 0.2), 0.005),
    ],
)
def test_a_real_impact_has_its_hit_on_the_main_attack_and_a_minor_one_is_doubted(name, attack_s, minor_s):
    """The times are model-labelled, from plots of the waveforms."""
    audio, rate = soundfile.read(next(REAL_SOUNDS.rglob(name)), dtype="float32", always_2d=True)
    assert attack_s[0] <= find_hit(audio, rate) / rate <= attack_s[1]
    assert doubt_about_hit(audio, rate, round(minor_s * rate))

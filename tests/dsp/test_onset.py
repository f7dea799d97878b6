import csv

import numpy as np
import pytest
import soundfile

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

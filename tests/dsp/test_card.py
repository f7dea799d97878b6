import numpy as np
import pyloudnorm
import pytest

from hitpoint.dsp.card import measure_card
from hitpoint.schema.finish import Limiting
from support import HIT, RATE, plain_layers, sine


def card(audio, hit=0):
    return measure_card(audio.astype(np.float32), hit, RATE, Limiting())


@pytest.mark.parametrize("parts", [[(20, -23)], [(10, -36), (60, -23), (10, -36)], [(20, -26), (20.1, -20), (20, -26)]])
def test_ebu_loudness_cases(parts):
    tone = np.concatenate([sine(1000, 10 ** (db / 20), seconds=seconds) for seconds, db in parts])
    assert card(tone).loudness_lufs == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize(
    ("divisor", "degrees", "level", "dbtp"),
    [(4, 0, 0.5, -6), (4, 45, 0.5, -6), (6, 60, 0.5, -6), (8, 67.5, 0.5, -6), (4, 45, 1.41, 3)],
)
def test_ebu_true_peak_cases(divisor, degrees, level, dbtp):
    fades = np.minimum(np.minimum(np.arange(RATE), np.arange(RATE)[::-1]) / 480, 1)[:, None]
    measured = card(sine(RATE / divisor, level, phase=np.radians(degrees)) * fades).true_peak_dbtp
    assert dbtp - 0.4 <= measured <= dbtp + 0.2


def test_loudness_agrees_with_pyloudnorm_and_the_hit_s_ignores_the_tail():
    sound = sum(plain_layers().values())
    whole = card(sound, HIT)
    assert whole.loudness_lufs == pytest.approx(pyloudnorm.Meter(RATE).integrated_loudness(sound), abs=0.1)
    assert card(sound[: HIT + RATE // 2], HIT).hit_loudness_lufs == whole.hit_loudness_lufs > whole.loudness_lufs
    assert card(sine(1000, 0.1, seconds=0.1)).loudness_lufs == pytest.approx(-20 - 6.02, abs=0.1)


def test_bands_are_ratios_of_energy():
    measured = card(sine(40, 0.4) + sine(90, 0.2) + sine(200, 0.1) + sine(1000, 0.1) + sine(5000, 0.05))
    sub, low, upper, middle, air = 16, 4, 1, 1, 0.25
    ratios = [air / 2.25, (low + upper) / (middle + air), (sub + low) / 2.25, sub / 22.25]
    assert [measured.air_db, measured.boom_db, measured.low_end_db, measured.sub_db] == pytest.approx(
        10 * np.log10(ratios), abs=0.02
    )
    assert card(sine(1000, 0.3) + sine(3000, 0.1)).brightness_hz == pytest.approx(1500, abs=5)


@pytest.mark.parametrize(("degrees", "correlation", "loss_db"), [(0, 1, 0), (90, 0, 3.01), (120, -0.5, 6.02)])
def test_width_of_two_tones_out_of_phase(degrees, correlation, loss_db):
    measured = card(np.stack([sine(60, 0.5)[:, 0], sine(60, 0.5, phase=np.radians(degrees))[:, 0]], axis=1))
    assert (measured.correlation, measured.mono_bass_loss_db) == pytest.approx((correlation, loss_db), abs=0.01)


def test_the_hit_s_step_lead_punch_crest_attack_and_tail():
    time = (np.arange(2 * RATE)[:, None] - RATE // 2) / RATE
    tone = sine(2000, 0.5, seconds=2)
    stepped = card(tone * np.where(time < 0, 0.1, np.where(time < 0.15, 1, 0)), RATE // 2)
    assert (stepped.hit_step_db, stepped.lead_db, stepped.hit_s) == pytest.approx((20, -20, 0.5), abs=0.02)
    assert stepped.hit_crest_db == pytest.approx(10 * np.log10(2 * 200 / 150), abs=0.02)
    assert card(tone * np.where(time < 0.02, 1, 0.25), RATE // 2).punch_db == pytest.approx(12.04, abs=0.1)
    slow = card(tone * np.clip(time / 0.1, 0, 1), RATE // 2)
    assert (slow.attack_ms, slow.lead_db) == (pytest.approx(70.7, abs=1), None)
    assert card(tone * (time >= 0) * 1000.0 ** (-abs(time) / 1.2), RATE // 2).tail_s == pytest.approx(1.2, abs=0.011)


def test_silence_has_no_levels():
    silent = card(np.zeros((RATE, 2)))
    assert (silent.loudness_lufs, silent.true_peak_dbtp, silent.tail_s, silent.correlation) == (None, None, 0, 1)

"""The meters against the cases of EBU Tech 3341 and 3342, and the M-weighting table of ISO 21727."""

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.leq_m import m_weighting
from hitpoint.dsp.levels import Forgetful, measure_mix
from hitpoint.dsp.mix import Mixer, Voice

RATES = [44100, 48000, 88200, 96000, 192000]
OFF = -np.inf
M_WEIGHTING = {
    31: (-35.5, 2),
    63: (-29.5, 1.4),
    100: (-25.4, 1),
    200: (-19.4, 0.85),
    400: (-13.4, 0.7),
    800: (-7.5, 0.55),
    1000: (-5.6, 0.5),
    2000: (0, 0.5),
    3150: (3.4, 0.5),
    4000: (4.9, 0.5),
    5000: (6.1, 0.5),
    6300: (6.6, 0.1),
    7100: (6.4, 0.2),
    8000: (5.8, 0.4),
    9000: (4.5, 0.6),
    10000: (2.5, 0.8),
    12500: (-5.6, 1.2),
    14000: (-10.9, 1.4),
    16000: (-17.3, 1.65),
    20000: (-27.8, 2),
    31500: (-48.3, 2.8),
}
"""Gain and tolerance, in dB. The table allows nothing at 6.3 kHz, but is itself rounded to 0.1."""


def tone(*parts, channels_db=(0, 0), rate=48000, hz=1000):
    level = np.concatenate([np.full(round(seconds * rate), 10 ** (db / 20), "f4") for seconds, db in parts])
    wave = level * np.sin(2 * np.pi * hz / rate * np.arange(len(level))).astype("f4")
    return wave[:, None] * 10 ** (np.array(channels_db, "f4") / 20)


def measured(audio, rate=48000):
    mixer = Mixer([Voice(lambda a, b: audio[a:b].copy(), "tone", 0, 0, len(audio), 1)], audio.shape[1])
    return measure_mix(mixer, len(audio), rate, Forgetful(), lambda *_: None)


def figures(audio, rate=48000):
    return measured(audio, rate).figures(0)


@pytest.mark.parametrize("rate", RATES)
def test_a_steady_tone_reads_the_same_on_every_meter(rate):
    found = figures(tone((4, -23), rate=rate), rate)
    assert [found.loudness_lufs, found.max_momentary_lufs, found.max_short_term_lufs] == pytest.approx(
        [-23] * 3, abs=0.1
    )


@pytest.mark.parametrize("lfe_db", [OFF, -6])
def test_ebu_3341_case_6_in_five_channels_with_or_without_an_lfe(lfe_db):
    audio = tone((4, 0), channels_db=(-28, -28, -24, lfe_db, -30, -30))
    assert figures(audio).loudness_lufs == pytest.approx(-23, abs=0.1)


def test_the_sides_of_seven_one_count_more_and_its_rears_do_not():
    found = [
        figures(tone((1, -20), channels_db=np.where(np.arange(8) == one, 0, OFF))).loudness_lufs for one in range(8)
    ]
    assert found == pytest.approx([-23, -23, -23, None, -23, -23, -21.5, -21.5], abs=0.05)


def test_ebu_3341_cases_9_and_12_whose_levels_alternate():
    assert figures(tone(*[(1.34, -20), (1.66, -30)] * 5)).max_short_term_lufs == pytest.approx(-23, abs=0.1)
    assert figures(tone(*[(0.18, -20), (0.22, -30)] * 25)).max_momentary_lufs == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize("rate", [44100, 48000])
def test_ebu_3341_cases_10_and_13_wherever_the_tone_starts(rate):
    for step in range(20):
        short_term = figures(tone((0.15 * step, OFF), (3, -23), (1, OFF), rate=rate), rate).max_short_term_lufs
        momentary = figures(tone((0.02 * step, OFF), (0.4, -23), (1, OFF), rate=rate), rate).max_momentary_lufs
        assert [short_term, momentary] == pytest.approx([-23, -23], abs=0.1)


@pytest.mark.parametrize("rate", [48000, pytest.param(44100, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("levels", "range_lu"), [((-20, -30), 10), ((-20, -15), 5), ((-40, -20), 20), ((-50, -35, -20, -35, -50), 15)]
)
def test_ebu_3342_cases_1_to_4(levels, range_lu, rate):
    audio = tone(*((20, level) for level in levels), rate=rate)
    assert figures(audio, rate).loudness_range_lu == pytest.approx(range_lu, abs=0.1)


@pytest.mark.parametrize("rate", RATES)
def test_m_weighting_is_within_the_tolerances_of_its_table(rate):
    for hz, (gain_db, tolerance_db) in M_WEIGHTING.items():
        if hz < rate / 2:
            response = signal.sosfreqz(m_weighting(rate), [hz], fs=rate)[1][0]
            assert 20 * np.log10(abs(response)) == pytest.approx(gain_db, abs=tolerance_db), hz


@pytest.mark.parametrize("rate", [44100, 96000])
def test_leq_m_of_a_reference_tone_is_each_channels_level_in_the_cinema(rate):
    for channel, level in enumerate([85, 85, 85, 95, 82, 82]):
        audio = tone((0.5, -20), channels_db=np.where(np.arange(6) == channel, 0, OFF), rate=rate, hz=2000)
        assert figures(audio, rate).leq_m_db == pytest.approx(level, abs=0.05)


def test_leq_m_adds_the_channels_powers_and_averages_over_silence():
    assert figures(tone((1, -20), (3, OFF))).leq_m_db == pytest.approx(85 - 5.6 + 3.01 - 6.02, abs=0.1)


def test_a_gain_for_a_target_allows_for_what_it_lifts_over_the_gate():
    audio = tone((4, -66), (16, -72))
    gain_db = measured(audio).gain_for_db(-23)
    assert gain_db > -23 - figures(audio).loudness_lufs + 3
    assert figures(audio * np.float32(10 ** (gain_db / 20))).loudness_lufs == pytest.approx(-23, abs=0.02)


def test_silence_has_no_figures_and_a_short_track_no_short_term_ones():
    assert set(dict(figures(tone((4, OFF)))).values()) == {None}
    short = figures(tone((2, -23)))
    assert (short.max_short_term_lufs, short.loudness_range_lu) == (None, None)

import numpy as np
import pytest

from hitpoint.dsp.tails import without_dead_tail

RATE = 48000


def decay(channels=2):
    """Four seconds that fall by 60 dB in each."""
    age = np.arange(4 * RATE)[:, None] / RATE
    return (np.cos(2 * np.pi * 1000 * age) * 10 ** (-3 * age) * np.ones(channels)).astype(np.float32)


@pytest.mark.parametrize("channels", [1, 2, 6, 8])
@pytest.mark.parametrize("gain", [1, 2**-10])
def test_a_decay_is_faded_once_it_is_60_db_down(channels, gain):
    audio = gain * decay(channels)
    kept = without_dead_tail(audio, RATE, keep=1)
    assert abs(len(kept) - 1.05 * RATE) < 48
    assert np.array_equal(kept[: RATE - 48], audio[: RATE - 48])
    assert not kept[-1].any()


@pytest.mark.parametrize(("level_db", "stays"), [(-50, True), (-75, True), (-85, False)])
def test_a_late_event_in_one_channel_stays_unless_it_is_80_db_down(level_db, stays):
    audio = decay(6)
    audio[3 * RATE : 3 * RATE + 100, 5] = 10 ** (level_db / 20)
    assert len(without_dead_tail(audio, RATE, keep=1)) == pytest.approx(RATE * (3.05 if stays else 1.05), abs=150)


def test_steady_hiss_is_no_event():
    hiss = np.random.default_rng(0).uniform(-3e-4, 3e-4, (4 * RATE, 2)).astype(np.float32)
    assert len(without_dead_tail(decay() + hiss, RATE, keep=1)) < 1.15 * RATE


def test_what_must_be_kept_is_not_faded():
    audio = decay()
    assert np.array_equal(without_dead_tail(audio, RATE, keep=2 * RATE)[: 2 * RATE], audio[: 2 * RATE])
    for whole in (audio[:RATE], audio[::-1], 0 * audio, audio[:1]):
        assert without_dead_tail(whole, RATE, keep=1) is whole
    assert without_dead_tail(audio, RATE, keep=len(audio) + 1) is audio

import numpy as np
import pyloudnorm
import pytest

from hitpoint.dsp.audio import gain_to_db
from hitpoint.dsp.levels import measure_mix
from hitpoint.dsp.mix import Mixer, Voice
from hitpoint.dsp.true_peak import true_peak
from support import burst, true_peak_db


class Memory:
    def __init__(self):
        self.kept = {}

    def get(self, content):
        return self.kept.get(repr(content))

    def put(self, entries):
        self.kept |= {repr(content): numbers for content, numbers in entries}


def mixer_of(*placed):
    return Mixer(
        [
            Voice(lambda a, b, audio=audio: audio[a:b].copy(), str(hash(audio.tobytes())), at, at, at + len(audio), 1)
            for audio, at in placed
        ],
        2,
    )


def measure(mixer, frames, rate=48000, memory=None):
    return measure_mix(mixer, frames, rate, memory or Memory(), lambda *_: None)


def tone(*parts, rate=48000):
    level = np.concatenate([np.full(round(seconds * rate), 10 ** (db / 20)) for seconds, db in parts])
    return np.repeat((level * np.sin(2 * np.pi * 1000 / rate * np.arange(len(level))))[:, None], 2, 1).astype("f4")


@pytest.mark.parametrize("parts", [[(20, -23)], [(10, -36), (60, -23), (10, -36)], [(20, -26), (20.1, -20), (20, -26)]])
def test_ebu_3341_loudness(parts):
    audio = tone(*parts)
    assert measure(mixer_of((audio, 0)), len(audio)).loudness_lufs(0) == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize(
    ("amplitude", "divisor", "degrees", "dbtp"),
    [(0.5, 4, 0, -6), (0.5, 4, 45, -6), (0.5, 6, 60, -6), (0.5, 8, 67.5, -6), (1.41, 4, 45, 3)],
)
def test_ebu_3341_true_peak(amplitude, divisor, degrees, dbtp):
    wave = amplitude * np.sin(2 * np.pi * np.arange(9601) / divisor + np.radians(degrees)) * np.hanning(9601)
    assert -0.4 <= gain_to_db(true_peak(np.stack([wave, wave], 1).astype("f4"))) - dbtp <= 0.2


@pytest.mark.parametrize("rate", [44100, 48000, 192000])
@pytest.mark.slow
def test_a_streamed_track_measures_as_pyloudnorm_does_with_all_of_it(rate):
    rng, frames = np.random.default_rng(rate), 12 * rate
    low = (0.3 * np.sin(2 * np.pi * 45 / rate * np.arange(3 * rate))[:, None] * [1, 0.5]).astype("f4")
    sounds = [low, *(burst(rate=rate, lead=0, seconds=1.5, level=rng.uniform(0.05, 1), seed=n) for n in range(7))]
    mixer = mixer_of(*((audio, int(rng.integers(frames - len(audio)))) for audio in sounds))
    whole, measured = mixer.mix(0, frames), measure(mixer, frames, rate)
    meter = pyloudnorm.Meter(rate, filter_class="DeMan")
    assert measured.loudness_lufs(-7) == pytest.approx(meter.integrated_loudness(whole * 10**-0.35), abs=0.02)
    assert measured.true_peak == pytest.approx(true_peak(whole), rel=1e-6)
    assert gain_to_db(measured.true_peak) == pytest.approx(true_peak_db(whole), abs=0.2)


def test_silence_and_short_audio_have_no_loudness():
    assert measure(mixer_of(), 48000).loudness_lufs(0) is None
    assert measure(mixer_of((tone((0.3, -20)), 0)), 14400).loudness_lufs(0) is None


def test_passages_that_only_moved_are_not_measured_again():
    first, second, memory = burst(seed=1), burst(seed=2), Memory()
    measure(mixer_of((first, 1000), (second, 9000)), 200_000, memory=memory)
    kept, moved = dict(memory.kept), mixer_of((first, 27_013), (second, 35_013))
    remembered, fresh = measure(moved, 200_000, memory=memory), measure(moved, 200_000)
    assert memory.kept.keys() == kept.keys()
    assert (remembered.true_peak, remembered.loudness_lufs(0)) == (fresh.true_peak, fresh.loudness_lufs(0))


def test_the_true_peak_falls_when_the_loudest_sound_is_taken_out():
    quiet, memory = [(burst(level=0.1, seed=n), 100_000 * (n + 1)) for n in range(30)], Memory()
    measure(mixer_of((burst(level=0.9), 0), *quiet), 3_200_000, memory=memory)
    last = quiet[-1]
    assert measure(mixer_of(last), 3_200_000, memory=memory).true_peak == pytest.approx(true_peak(last[0]), rel=1e-6)


@pytest.mark.parametrize("lead", [0, 2400, 4800])
def test_a_hit_on_the_edge_of_a_window_leaks_into_no_earlier_one(lead):
    hit = burst(seconds=1, level=0.6, seed=1, lead=lead)
    mixer = mixer_of((hit, 48000 - lead), (hit * np.float32(0.4), 144000 - lead))
    meter = pyloudnorm.Meter(48000, filter_class="DeMan")
    for gain_db in (0, -10, -20):
        wanted = meter.integrated_loudness(mixer.mix(0, 288000) * 10 ** (gain_db / 20))
        assert measure(mixer, 288000).loudness_lufs(gain_db) == pytest.approx(wanted, abs=0.02)

"""Any number of channels goes through the store, the mix, the meters and the writers."""

from functools import partial

import numpy as np
import pyloudnorm
import pytest
import soundfile
from scipy import signal

from hitpoint.delivery.bwf import Stamp
from hitpoint.delivery.encoder import Encoder, reading_back
from hitpoint.delivery.levels import passage_memory
from hitpoint.delivery.playback import Wav
from hitpoint.dsp.levels import measure_mix
from hitpoint.dsp.mix import Mixer, Voice
from hitpoint.dsp.placement_check import ExpectedSound, PlacementCheck
from hitpoint.store.audio import cached_audio

RATE = 48_000
FRAMES = 96_001
STARTS = (1000, 20_000)
LFE = 3
pytestmark = pytest.mark.parametrize("channels", [1, 6])


@pytest.fixture
def sound(channels):
    """Each channel has a level of its own."""
    noise = signal.sosfilt(signal.butter(8, 0.5, output="sos"), np.random.default_rng(1).normal(size=(channels, RATE)))
    return (noise.T * np.linspace(0.02, 0.1, channels) * np.hanning(RATE)[:, None]).astype("f4")


@pytest.fixture
def mixer(sound, channels):
    digest = cached_audio().put(sound)
    read = partial(cached_audio().read, digest)
    return Mixer([Voice(read, digest, start, start, start + RATE, 0.5) for start in STARTS], channels)


@pytest.fixture
def track(sound):
    return sum(np.pad(sound / 2, ((start, FRAMES - RATE - start), (0, 0))) for start in STARTS)


def test_the_mix_of_stored_sounds_is_their_sum(mixer, track):
    blocks = [mixer.mix(*span) for span in mixer.passages(FRAMES, RATE)]
    assert np.array_equal(np.concatenate(blocks), track)


@pytest.mark.slow  # The filters are compiled for each number of channels.
def test_the_meters_agree_with_pyloudnorm_and_scipy(mixer, track, channels):
    measured = measure_mix(mixer, FRAMES, RATE, passage_memory(), lambda *_: None)
    counted = np.delete(track, LFE, axis=1) if channels == 6 else track
    wanted = pyloudnorm.Meter(RATE, filter_class="DeMan").integrated_loudness(counted.astype("f8"))
    assert measured.loudness_lufs(0) == pytest.approx(wanted, abs=0.01)
    assert measured.sample_peak == np.abs(track).max()
    assert measured.true_peak == pytest.approx(np.abs(signal.resample_poly(track, 8, 1)).max(), rel=0.005)


@pytest.mark.parametrize(("kind", "bits"), [("WAV", 16), ("WAV", 24), ("WAV", 32), ("FLAC", 24), ("AIFF", 16)])
def test_a_written_file_holds_the_mix(mixer, sound, track, channels, tmp_path, kind, bits):
    encoder = Encoder(kind, RATE, channels, bits, dither=False)
    path = tmp_path / f"track{encoder.suffix}"
    blocks = [encoder.silence(STARTS[0]), encoder.encode(mixer.mix(STARTS[0], FRAMES), 0)]
    encoder.write(path, blocks, FRAMES, Stamp(0, cues=[(5, "HIT")]))
    np.testing.assert_allclose(soundfile.read(path, always_2d=True)[0], track, rtol=0, atol=2.0**-bits)
    if kind == "WAV":
        assert path.read_bytes().rindex(b"cue ") % 2 == 0

    expected = [ExpectedSound(lambda a, b: sound[a:b], RATE, 24_000, 24_000, start + 24_000, 0.5) for start in STARTS]
    check = PlacementCheck(expected, span=(0, FRAMES), step=2.0 ** (1 - bits))
    with reading_back(path) as read:
        assert check.in_track(0, read)
        assert not check.in_track(0, lambda start, stop: read(start, stop) * (np.arange(channels) < channels - 1))


def test_playback_is_a_wav_file_of_the_mix(mixer, track, channels, tmp_path):
    wav = Wav(RATE, FRAMES, channels, mixer.mix)
    (path := tmp_path / "played.wav").write_bytes(b"".join([*wav.chunks(0, 9001), *wav.chunks(9001, wav.size)]))
    assert np.array_equal(soundfile.read(path, dtype="float32", always_2d=True)[0], track)

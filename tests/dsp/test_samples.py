import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from hitpoint.dsp.fades import cut_tail
from hitpoint.dsp.mix import Mixer, Voice
from hitpoint.dsp.pcm import pack, quantise
from hitpoint.dsp.resample import resample
from support import burst


@given(st.lists(st.integers(1, 2999), max_size=5, unique=True))
def test_a_mix_is_the_same_however_it_is_cut_into_blocks(cuts):
    audio = burst(lead=0)
    shapes = [(-500, 0, 2000, 0.5, 96, 0), (700, 700, 3000, 1, 0, 96)]
    mixer = Mixer([Voice(lambda a, b: audio[a:b].copy(), "", *shape) for shape in shapes], 2)
    edges = [0, *sorted(cuts), 3000]
    assert np.array_equal(np.concatenate(list(map(mixer.mix, edges, edges[1:]))), mixer.mix(0, 3000))


@pytest.mark.parametrize("frames", [1, 2, 3, 100_001])
@pytest.mark.parametrize("bits", [16, 24])
def test_packed_samples_are_little_endian_and_clipped(frames, bits):
    audio = np.random.default_rng(frames).uniform(-1.2, 1.2, (frames, 2)).astype("f4")
    top = 2 ** (bits - 1)
    wanted = (min(max(round(value * top), -top), top - 1) for value in audio.ravel().tolist())
    assert pack(quantise(audio, bits), bits) == b"".join(n.to_bytes(bits // 8, "little", signed=True) for n in wanted)


def test_dither_keeps_what_is_under_one_step_and_leaves_silence_alone():
    audio = np.repeat(np.float32([[0.3 / 32768, 0]]), 100_000, 0)
    samples = quantise(audio, 16, dither_seed=1)
    assert samples[:, 0].mean() == pytest.approx(0.3, abs=0.01)
    assert not samples[:, 1].any()
    assert np.array_equal(samples, quantise(audio, 16, dither_seed=1))


@pytest.mark.parametrize(
    ("source", "target"), [(44100, 48000), (96000, 44100), (48000, 192000), (191_999, 48000), (44101, 192000)]
)
@pytest.mark.parametrize("hz", [100, 19_000])
def test_resampling_keeps_time_and_level(source, target, hz):
    def sine(rate):
        return np.sin(2 * np.pi * hz / rate * np.arange(rate))[:, None].astype("f4")

    assert np.abs(resample(sine(source), source, target) - sine(target))[2000:-2000].max() < 1e-4


@pytest.mark.parametrize("source", [96_000, 96_001])
def test_resampling_does_not_alias(source):
    high = np.sin(2 * np.pi * 26_000 / source * np.arange(48_000))[:, None].astype("f4")
    assert np.abs(resample(high, source, 48_000))[2000:-2000].max() < 1e-5


def test_an_odd_rate_takes_little_memory():
    audio = burst(rate=191_999, lead=0, seconds=1)
    resample(audio[:9], 191_999, 48_000)  # Compiling is not counted.
    tracemalloc.start()
    converted = resample(audio, 191_999, 48_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert converted.shape == (48_000, 2)
    assert peak < 100e6


@pytest.mark.parametrize(("source", "up", "down"), [(44100, 160, 147), (11025, 640, 147), (48048, 1000, 1001)])
def test_a_usual_rate_gets_the_exact_polyphase_filter(source, up, down):
    audio = burst(seconds=0.05, lead=0)
    factor = max(up, down)
    taps = np.float32(signal.firwin(128 * factor + 1, 0.955 / factor, window=("kaiser", 11)))
    assert np.array_equal(resample(audio, source, 48_000), signal.resample_poly(audio, up, down, window=taps))


@pytest.mark.parametrize(
    ("max_tail_s", "fade_out_s", "frames", "fade"),
    [(1, None, 1100, 300), (0.2, 5, 300, 100), (9, None, 2100, 0), (None, 0.5, 2100, 500), (1, 0, 1100, 0)],
)
def test_tail_and_fade(max_tail_s, fade_out_s, frames, fade):
    cut = cut_tail(np.ones((2100, 2), "f4"), 1000, hit=100, max_tail_s=max_tail_s, fade_out_s=fade_out_s)[:, 0]
    assert (len(cut), (cut < 1).sum(), cut[-1]) == (frames, fade, 0 if fade else 1)

import runpy
import shutil

import numba
import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.biquads import filtered, filtered_energies
from hitpoint.dsp.compiled import kernel

SECTIONS = signal.butter(4, 40, "highpass", fs=48_000, output="sos")


def noise(frames, channels):
    """Every other frame, so that it is not contiguous."""
    return np.random.default_rng(frames).uniform(-1, 1, (2 * frames, channels)).astype("f4")[::2]


@pytest.mark.parametrize("channels", [1, 2, pytest.param(6, marks=pytest.mark.slow)])
@pytest.mark.parametrize("frames", [1, 127, 128, 129, 20_001])
def test_the_filters_agree_with_scipy(frames, channels):
    audio = noise(frames, channels)
    weights = tuple(np.linspace(1, 2, channels).tolist())
    wanted = np.pad(signal.sosfilt(SECTIONS[:1], audio.astype("f8"), axis=0), ((7, 0), (0, 0)))
    np.testing.assert_allclose(filtered(audio, SECTIONS[0], lead=7), wanted, atol=2e-7)
    power = np.square(signal.sosfilt(SECTIONS, audio.astype("f8"), axis=0)) @ weights
    cells = np.add.reduceat(power, np.arange(0, frames, 128))
    np.testing.assert_allclose(filtered_energies(audio, weights, SECTIONS, 128), cells, rtol=1e-6)


def test_a_filter_comes_to_rest_before_its_numbers_are_subnormal():
    output = np.abs(filtered(np.pad(noise(100, 2), ((0, 96_000), (0, 0))), SECTIONS[0]))
    assert not output[-1000:].any()
    assert np.finfo("f4").tiny < output[output > 0].min() < 1e-20


def test_a_kernel_that_cannot_be_kept_still_runs():
    names = {}
    exec("def twice(number): return 2 * number", names)  # With no file, Numba finds no place for its cache.
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(names["twice"], cache=True)
    assert kernel()(names["twice"])(21) == 42


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Gives a kernel as a new process would find it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "kept"))
    (source := tmp_path / "twice.py").write_text("def twice(number): return 2 * number")
    return lambda: kernel()(runpy.run_path(str(source), run_name="support")["twice"])


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_kernel_file_is_made_again(tmp_path, fresh_kernel, suffix):
    fresh_kernel()(1)
    (kept,) = tmp_path.rglob(f"*.{suffix}")
    kept.write_bytes(b"")
    assert [fresh_kernel()(21) for _ in range(2)] == [42, 42]
    twice = numba.njit(runpy.run_path(str(tmp_path / "twice.py"), run_name="support")["twice"], cache=True)
    assert (twice(21), twice.stats.cache_hits.total()) == (42, 1)


def test_a_kernel_runs_when_it_cannot_be_written(tmp_path, fresh_kernel):
    twice = fresh_kernel()
    shutil.rmtree(tmp_path / "kept")
    (tmp_path / "kept").touch()
    assert twice(21) == 42

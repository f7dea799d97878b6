"""Dead stops, and the variation between strokes."""

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.stops import bounded
from hitpoint.dsp.strokes import varied
from support import HIT, RATE, burst, sine


def click_db(audio):
    """The highest level over 1 kHz, against full scale."""
    high = signal.sosfilt(signal.butter(8, 1000, "highpass", fs=RATE, output="sos"), np.pad(audio[:, 0], 4800))
    return 20 * np.log10(abs(high).max())


@pytest.mark.parametrize("shift", range(0, 1200, 150))
def test_a_full_scale_sub_starts_and_stops_without_a_click(shift):
    sub = sine(40, 1)
    start, stop = 4800 + shift, 24000 + shift
    cut, sync = bounded(sub, RATE, sync=start, start=start, stop=stop, strikes=False)
    assert (len(cut), sync) == (stop - start, 0)
    assert click_db(cut) < -70 < -50 < click_db(sub[start:stop])
    assert np.array_equal(cut[600:-600], sub[start + 600 : stop - 600])


@pytest.mark.parametrize(("lead", "strikes"), [(0, False), (0.29, True)])
def test_a_start_on_the_hit_leaves_the_attack_whole(lead, strikes):
    audio = burst()
    audio[:HIT] = lead
    cut, sync = bounded(audio, RATE, sync=HIT, start=HIT, stop=None, strikes=strikes)
    assert sync == 0
    assert np.array_equal(cut, audio[HIT:])


@pytest.mark.parametrize("seed", range(5))
def test_a_varied_stroke_differs_but_starts_on_the_same_sample(seed):
    audio = burst(seconds=0.1)
    stroke = varied(audio, RATE, sync=HIT, amount=1, rng=np.random.default_rng(seed))
    assert np.flatnonzero(stroke[:, 0])[0] == abs(stroke[:, 0]).argmax() == HIT
    scaled = audio * (stroke * audio).sum() / (audio**2).sum()
    assert ((stroke - scaled) ** 2).sum() > 1e-3 * (stroke**2).sum()

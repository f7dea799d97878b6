import numpy as np
import pytest

from hitpoint.dsp.strike import find_strike, fit_layers
from hitpoint.dsp.synth.recipe import Recipe
from support import RATE, band_db, burst, sine, true_peak_db

NOISE = np.random.default_rng(1).normal(0, 0.1, (2 * RATE, 2)).astype(np.float32)
RAMP = np.linspace(0, 1, 2 * RATE, dtype=np.float32)[:, None]


def hit_at(frame, **options):
    return burst(lead=frame, seconds=2, **options)[: 2 * RATE]


@pytest.mark.parametrize(
    ("audio", "clear"),
    [
        (hit_at(0), True),
        (hit_at(9000) + 0.01 * NOISE, True),
        (hit_at(9000) + hit_at(50_000, level=0.05), True),
        (sine(45, 0.5, seconds=2) * np.exp(-6 * RAMP), True),
        (hit_at(9000) + hit_at(50_000, seed=1), False),
        (hit_at(70_000), False),
        (NOISE, False),
        (NOISE * RAMP**2, False),
        (NOISE * np.sin(np.pi * RAMP**0.6) ** 2, False),
        (0 * NOISE, False),
    ],
    ids=["at once", "in hiss", "soft bounce", "low", "twice", "late", "steady", "riser", "swell", "silence"],
)
def test_only_one_strike_that_dies_away_is_clear(audio, clear):
    assert find_strike(audio, RATE).clear == clear


def test_layers_that_strike_at_different_times_meet_on_the_hit_at_the_recipes_levels():
    starts = {"body": 9000, "crack": 333, "sub": 20_000, "debris": 5000}
    raw = {name: hit_at(frame, seed=frame) for name, frame in starts.items()}
    sound = fit_layers(raw, RATE, Recipe(sub_db=-9, debris_db=-20), whoosh_s=0.5, length_s=1)
    layers = sound.layers
    assert sound.hit_sample == 24_000
    assert all(audio.shape == (72_000, 2) and not audio[:24_000].any() for audio in layers.values())
    for name in ("body", "crack", "debris"):
        match = np.correlate(raw[name][:, 0], layers[name][24_000:28_000, 0])
        assert abs(match.argmax() - starts[name]) <= 2
    assert band_db(layers["sub"], 0, 200) > band_db(layers["sub"], 400, 24_000) + 30
    levels = [
        20 * np.log10(np.linalg.norm(layers[name]) / np.linalg.norm(layers["body"])) for name in ("sub", "debris")
    ]
    assert levels == pytest.approx([-9, -20], abs=0.1)
    assert true_peak_db(sum(layers.values())) == pytest.approx(-3.5, abs=0.5)


@pytest.mark.parametrize("polarity", [1, -1])
def test_the_sub_never_cancels_the_body(polarity):
    body = hit_at(0) + sine(40, 0.3, seconds=2) * np.exp(-8 * RAMP)
    layers = fit_layers({"body": body, "sub": polarity * body}, RATE, Recipe(), whoosh_s=0, length_s=1).layers
    assert np.vdot(layers["sub"], layers["body"]) > 0


@pytest.mark.parametrize("top", [0.03, 0.7])
def test_a_whoosh_rises_to_the_hit_wherever_its_own_top_is(top):
    raw = {"body": hit_at(0), "whoosh": NOISE * np.exp(-12 * abs(RAMP - top))}
    whoosh = fit_layers(raw, RATE, Recipe(), whoosh_s=0.5, length_s=1).layers["whoosh"]
    tenths = np.square(whoosh).reshape(15, -1).sum(1)
    assert tenths[0] > 0 and (np.diff(tenths[:5]) > 0).all()
    assert tenths.argmax() in (4, 5) and not tenths[8:].any()

"""Lays recorded sounds on one HIT as layers. They are matched by gain, and otherwise play as they are."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..schema.sound import LAYERS, Layer
from .audio import Audio, db_to_gain
from .filters import high_pass, low_pass
from .synth.kind import WHOOSH_LEVEL, LayeredSound, at_new_take_peak

_LEVELS_DB: dict[Layer, float] = {"whoosh": -5, "sub": -2, "crack": -6, "body": 0, "debris": -12}
_WINDOW_S = 0.05
_STRIKE_S = 0.4
_LOWS_HZ = 120
_HIGHS_HZ = 2000
_UNDER_FULL_HIT_DB = -4
_LEAST_BAND_DB = -15
"""A layer with less of itself in its own band would not be heard. A Body with less counts as having this much."""
_CANCELLING = -0.3


@dataclass(frozen=True)
class Part:
    audio: Audio
    point: int
    """The frame that lands on the HIT."""


def assemble(parts: dict[Layer, Part], sample_rate: int, *, full_hit: bool) -> LayeredSound:
    """The HIT comes after the longest lead-in. With `full_hit`, what joins the Body sits just under it."""
    parts = {name: part for name, part in parts.items() if part.audio.any()}
    gains = {name: db_to_gain(_LEVELS_DB[name]) / _level(part.audio, sample_rate) for name, part in parts.items()}
    if body := parts.get("body"):
        for name, part in parts.items():
            if full_hit and name not in ("whoosh", "body"):
                gains[name] = _under_body(name, part, body, sample_rate) * gains["body"]
        if gains.get("sub") and _cancels(parts["sub"], body, sample_rate, gains["sub"] / gains["body"]):
            gains["sub"] = 0
    parts = {name: parts[name] for name in LAYERS if gains.get(name)}
    hit = max(part.point for part in parts.values())
    after = max(len(p.audio) - p.point for p in parts.values())
    layers: dict[Layer, Audio] = {}
    for name, part in parts.items():
        around = (hit - part.point, after - (len(part.audio) - part.point))
        layers[name] = np.pad(part.audio * np.float32(gains[name]), (around, (0, 0)))
    total = np.sum([audio * (WHOOSH_LEVEL if name == "whoosh" else 1) for name, audio in layers.items()], axis=0)
    return at_new_take_peak(layers, total, hit)


def _level(audio: Audio, sample_rate: int) -> float:
    """The RMS of its loudest moment."""
    power = ndimage.uniform_filter1d(
        np.square(audio, dtype=np.float64).sum(1), round(_WINDOW_S * sample_rate), mode="constant"
    )
    return float(np.sqrt(max(power.max(), 1e-20)))


def _under_body(name: Layer, part: Part, body: Part, sample_rate: int) -> float:
    """The gain that puts a layer under the Body in the band where it is heard; 0 if it has nothing there."""
    keep, hz = (low_pass, _LOWS_HZ) if name == "sub" else (high_pass, _HIGHS_HZ)
    own, bodys = (_level(keep(item.audio, sample_rate, hz, order=4), sample_rate) for item in (part, body))
    least = db_to_gain(_LEAST_BAND_DB)
    if own < least * _level(part.audio, sample_rate):
        return 0.0
    return db_to_gain(_UNDER_FULL_HIT_DB) * max(bodys, least * _level(body.audio, sample_rate)) / own


def _cancels(sub: Part, body: Part, sample_rate: int, gain: float) -> bool:
    """Whether the two pull against each other in the lows, where the Body has enough there to lose."""
    frames = round(_STRIKE_S * sample_rate)
    one, two = (
        low_pass(
            np.pad(part.audio[part.point :], ((0, frames), (0, 0)))[:frames], sample_rate, _LOWS_HZ, order=4
        ).ravel()
        for part in (sub, body)
    )
    both = gain * float(one @ two)
    subs = gain**2 * float(one @ one)
    bodys = float(two @ two)
    return both < _CANCELLING * (subs * bodys) ** 0.5 and bodys > 0.1 * subs

"""Judges whether a recording is one clear strike, and fits separate recordings together as the layers of one."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..schema.sound import Layer
from .audio import Audio, db_to_gain
from .fades import fade_out_curve
from .filters import high_pass, low_pass
from .onset import find_hit
from .synth.kind import WHOOSH_LEVEL, LayeredSound, at_new_take_peak
from .synth.recipe import Recipe

_HOP_S = 0.01
_ATTACK_HOPS = 12
_RISE_DB = 9.0
_FALL_DB = 10.0
_ECHO_DB = 6.0
_FALLBACK_DB = 8.0
"""A later peak is a second strike only if the sound fell this far before it."""
_HIGH_PASS_HZ: dict[Layer, float] = {"whoosh": 60, "sub": 20, "crack": 1200, "body": 20, "debris": 300}
_SUB_HZ = 110
_CRACK_S = 0.4
_DEBRIS_RISE_S = 0.03
_WHOOSH_TAIL_S = 0.25


@dataclass(frozen=True)
class Strike:
    hit: int
    margin_db: float
    """By how much it passes its worst test: a steep rise, a decay, and no second strike. Below zero it fails."""

    @property
    def clear(self) -> bool:
        return self.margin_db >= 0


def find_strike(audio: Audio, sample_rate: int) -> Strike:
    hit = find_hit(audio, sample_rate)
    hop = round(_HOP_S * sample_rate)
    power = np.square(audio, dtype=np.float64).mean(1)
    # Over 50 ms, so that the cycles of a low note are not taken for strikes.
    smooth = ndimage.uniform_filter1d(power[hit:], 5 * hop)[::hop]
    level = 10 * np.log10(np.maximum(smooth, 1e-20))
    top = level[:_ATTACK_HOPS].max()
    later = level[_ATTACK_HOPS:]
    before = 10 * np.log10(power[max(0, hit - 20 * hop) : hit].sum() / (20 * hop) + 1e-20)
    again = later[later - np.minimum.accumulate(later) >= _FALLBACK_DB].max(initial=-200)
    end = level[-max(1, len(level) // 5) :].mean()
    margin = min(top - before - _RISE_DB, top - end - _FALL_DB, top - again - _ECHO_DB, top + 3 - level.max())
    # A strike in the second half leaves too little tail.
    return Strike(hit, float(margin if hit <= len(audio) // 2 else min(margin, -1)))


def fit_layers(
    raw: dict[Layer, Audio], sample_rate: int, recipe: Recipe, *, whoosh_s: float, length_s: float
) -> LayeredSound:
    """Each recording's own HIT goes to `whoosh_s`, and its level to the recipe's. `raw` has a `body` that sounds."""
    lead = round(whoosh_s * sample_rate)
    after = round(length_s * sample_rate)
    struck: dict[Layer, Audio] = {
        name: _from_hit(name, audio, sample_rate, after) for name, audio in raw.items() if name != "whoosh"
    }
    body = struck["body"]
    front = round(0.05 * sample_rate)
    for name, span, db in (
        ("sub", after, recipe.sub_db),
        ("crack", front, recipe.crack_db),
        ("debris", after, recipe.debris_db),
    ):
        if name in struck:
            struck[name] *= _gain(struck[name][:span], body[:span], db)
    if "sub" in struck and np.vdot(struck["sub"], body) < 0:
        struck["sub"] *= -1
    layers: dict[Layer, Audio] = {name: np.pad(audio, ((lead, 0), (0, 0))) for name, audio in struck.items()}
    total = np.sum(list(layers.values()), axis=0)
    if "whoosh" in raw and lead:
        rush = _up_to_hit(raw["whoosh"], sample_rate, lead, after)
        start = max(0, lead - front)
        layers["whoosh"] = rush * _gain(rush[start : start + front], total[lead : lead + front], recipe.whoosh_db)
        total += WHOOSH_LEVEL * layers["whoosh"]
    return at_new_take_peak(layers, total, lead)


def _from_hit(name: Layer, audio: Audio, sample_rate: int, frames: int) -> Audio:
    """What follows the recording's HIT, in the layer's own band: a model asked for a part gives a whole sound."""
    audio = audio[find_hit(audio, sample_rate) :][: round(_CRACK_S * sample_rate) if name == "crack" else frames]
    audio = high_pass(audio, sample_rate, _HIGH_PASS_HZ[name])
    if name == "sub":
        audio = np.repeat(low_pass(audio.mean(1, keepdims=True), sample_rate, _SUB_HZ, 4), 2, axis=1)
    if name == "debris":
        _fade_in(audio, round(_DEBRIS_RISE_S * sample_rate))
    fade = len(audio) if name == "crack" else len(audio) // 4
    audio[len(audio) - fade :] *= fade_out_curve(fade)
    return np.pad(audio, ((0, frames - len(audio)), (0, 0)))


def _up_to_hit(audio: Audio, sample_rate: int, lead: int, after: int) -> Audio:
    """The top of the swell on the HIT. A whoosh that peaks too soon to fill the lead-in is played backwards."""
    audio = high_pass(audio, sample_rate, _HIGH_PASS_HZ["whoosh"])
    top = int(ndimage.uniform_filter1d(np.square(audio).sum(1), round(0.08 * sample_rate)).argmax())
    if top < min(lead, len(audio) // 2):
        audio, top = audio[::-1], len(audio) - 1 - top
    rise = audio[max(0, top - lead) : top].copy()
    tail = audio[top : top + round(_WHOOSH_TAIL_S * sample_rate)]
    _fade_in(rise, len(rise) // 2)
    return np.pad(np.r_[rise, tail * fade_out_curve(len(tail))], ((lead - len(rise), after - len(tail)), (0, 0)))


def _fade_in(audio: Audio, frames: int) -> None:
    audio[:frames] *= fade_out_curve(frames)[::-1][: len(audio)]


def _gain(audio: Audio, reference: Audio, db: float) -> np.float32:
    """What puts `audio` at `db` from `reference`. Near-silence is not raised into noise."""
    size = float(np.linalg.norm(audio))
    wanted = float(np.linalg.norm(reference)) * db_to_gain(db)
    return np.float32(min(wanted / (size + 1e-20), 100))

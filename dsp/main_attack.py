"""Judges, from the level of a whole sound, whether a HIT is on its main attack.

It shares nothing with the search in `onset`, and is stricter, so it doubts a HIT that the search chose narrowly.
"""

from functools import cache

import numpy as np
from scipy import signal

from .audio import Audio, as_stereo
from .biquads import filtered

_STEP_S = 0.005
_BODY_STEPS = 10
_FRONT_STEPS = 4
_STRIKE_STEPS = 20
"""The HIT's level is that of the loudest 50 ms that start within 100 ms of it."""
_CLEAR_OF_EARLIER_DB = {100.0: 6.0, 20.0: 0.0}
"""Above each frequency, how far the HIT must stand over all before it. A thump of air often runs ahead of a punch."""
_WEAK_FRONT_DB = 12.0
_LOUDER_STRIKE_DB = 3.0
_SHARPER_STRIKE_DB = 4.0
"""How far a later strike may pass the HIT's level, over 50 ms and over 5 ms. A swell may pass it twice as far."""
_BETWEEN_STRIKES_DB = 6.0


def doubt_about_hit(audio: Audio, sample_rate: int, hit: int) -> str | None:
    """Why `hit` may not be the start of the sound's main attack, as a sentence; None if nothing speaks against it."""
    return louder_before(audio, sample_rate, hit) or _louder_after(audio, sample_rate, hit)


def louder_before(audio: Audio, sample_rate: int, hit: int) -> str | None:
    """The half of `doubt_about_hit` that holds for a sound which was designed to swell after its HIT."""
    if not audio[:hit].any():
        return None
    strike = audio[: hit + (_STRIKE_STEPS + _BODY_STEPS) * _step(sample_rate)]
    for above_hz, clear_db in _CLEAR_OF_EARLIER_DB.items():
        before, after = _powers(strike, sample_rate, hit, above_hz)
        earlier = _levels_db(before[::-1], _BODY_STEPS)
        over_db = earlier.max() - _levels_db(after, _BODY_STEPS)[:_STRIKE_STEPS].max()
        if over_db > -clear_db:
            how = "louder" if over_db > 0 else "nearly as loud"
            return f"The sound is {how} {(earlier.argmax() + _BODY_STEPS / 2) * _STEP_S:.2f} s before its HIT."
    return None


def _louder_after(audio: Audio, sample_rate: int, hit: int) -> str | None:
    _, after = _powers(audio, sample_rate, hit, min(_CLEAR_OF_EARLIER_DB))
    fronts = _levels_db(after, _FRONT_STEPS)[:_STRIKE_STEPS]
    if fronts.max() - fronts[0] > _WEAK_FRONT_DB:
        return f"The attack is weak at the HIT, and reaches full level {fronts.argmax() * _STEP_S:.2f} s later."
    bodies = _levels_db(after, _BODY_STEPS)
    own = int(bodies[:_STRIKE_STEPS].argmax())
    for levels, strike_db in ((bodies, _LOUDER_STRIKE_DB), (_levels_db(after, 1), _SHARPER_STRIKE_DB)):
        top = int(levels.argmax())
        over_db = levels[top] - levels[:_STRIKE_STEPS].max()
        struck_again = bodies[own:top].min(initial=np.inf) <= bodies[own] - _BETWEEN_STRIKES_DB
        if over_db > (strike_db if struck_again else 2 * strike_db):
            return f"The sound is {over_db:.0f} dB louder {top * _STEP_S:.2f} s after its HIT."
    return None


def _step(sample_rate: int) -> int:
    return round(_STEP_S * sample_rate)


def _powers(audio: Audio, sample_rate: int, hit: int, above_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """The power of each step before the HIT, and of each from it on."""
    step = _step(sample_rate)
    lead = -hit % step
    band = filtered(as_stereo(audio), _high_pass(sample_rate, above_hz), lead)
    steps = np.pad(band, ((0, -len(band) % step), (0, 0))).reshape(-1, step * band.shape[1])
    power = np.einsum("sf,sf->s", steps, steps, dtype=np.float64)
    first = (hit + lead) // step
    return power[:first], power[first:]


def _levels_db(power: np.ndarray, steps: int) -> np.ndarray:
    """The level of the `steps` steps that start at each, with silence after the last."""
    return 10 * np.log10(np.convolve(np.append(power, 0), np.ones(steps))[steps - 1 :] + 1e-30)


@cache
def _high_pass(sample_rate: int, hz: float) -> np.ndarray:
    return np.asarray(signal.butter(2, hz, "highpass", fs=sample_rate, output="sos"))[0]

"""Changes a sound's length and pitch apart from each other, and keeps its attacks.

Pitch is changed by resampling, which is exact, and length by Signalsmith Stretch. That would spread an attack over
tens of milliseconds, so the sound is cut at its attacks. Each is copied to its new place, and only what follows it is
stretched.
"""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
from python_stretch import Signalsmith
from scipy import signal

from .audio import Audio, loudest_frame
from .fades import fade_out_curve
from .resample import resample

_RATIO_TERMS = 2000
"""A ratio of numbers up to this is within half a cent of any other."""
_MOST_IN_ONE_PASS = 1.95
"""Past 2 the library scatters the phases, which turns a tone into noise."""
_AHEAD_S = 0.003
"""The join to what came before ends on the attack, and lasts this long."""
_ATTACK_S = 0.012
_BLEND_S = 0.025
_SLIP_S = 0.013
"""Half a period of 40 Hz: how far the stretched sound may be moved to meet the attack in phase."""
_CONTEXT_S = 0.15


def stretch(audio: Audio, sample_rate: int, *, factor: float, semitones: float, attacks: list[int]) -> Audio:
    """The result has `round(len(audio) * factor)` frames, and an attack at frame `n` is at `round(n * factor)`."""
    speed = Fraction(2 ** (semitones / 12)).limit_denominator(_RATIO_TERMS)
    pitched = resample(audio, speed.numerator, speed.denominator)
    frames = max(1, round(len(audio) * factor))
    if math.isclose(speed * factor, 1, abs_tol=1e-9):
        return _span(pitched, 0, frames)
    # A sound that is pitched down has its partials closer together, and needs a longer window to part them.
    window_rate = sample_rate / min(1.0, float(speed))
    marks = [(round(at / speed), round(at * factor)) for at in sorted({0, *attacks})]
    ahead = round(_AHEAD_S * sample_rate)
    result = np.zeros((ahead + frames, audio.shape[1]), np.float32)
    for (start, new_start), (stop, new_stop) in pairwise([*marks, (len(pitched), frames)]):
        if start < stop and new_start < new_stop:
            piece = _piece(pitched[start:stop], new_stop - new_start, sample_rate, window_rate)
            join = result[new_start : new_start + ahead]
            join += (_span(pitched, start - ahead, start) - join) * (1 - fade_out_curve(ahead))
            result[ahead + new_start : ahead + new_stop] = piece
    return result[ahead:]


def _piece(audio: Audio, frames: int, sample_rate: int, window_rate: float) -> Audio:
    """From one attack up to the next. It starts as it was, and blends into its stretched self."""
    room = min(len(audio), frames)
    attack = min(round(_ATTACK_S * sample_rate), room // 3)
    blend = min(round(_BLEND_S * sample_rate), room // 2)
    if not attack:
        return _span(audio, 0, frames)
    slip = round(_SLIP_S * sample_rate)
    rest = _stretched(audio[attack:], frames - attack, slip, window_rate)
    own = audio[attack : attack + blend]
    fit = signal.fftconvolve(rest[: 2 * slip + blend], own[::-1], "valid", axes=0).sum(1)
    energy = signal.fftconvolve(np.square(rest[: 2 * slip + blend]).sum(1), np.ones(blend), "valid")
    likeness = fit / np.sqrt(np.maximum(energy, 1e-6 * energy.max()) * np.square(own).sum() + 1e-30)
    # Of two places that fit alike, the nearer wins.
    best = int(np.argmax(likeness - 0.05 * np.abs(np.linspace(-1, 1, len(likeness)))))
    piece = np.concatenate([audio[:attack], rest[best : best + frames - attack]])
    out = fade_out_curve(blend)
    power = 1 - 2 * (1 - float(np.clip(likeness[best], 0, 1))) * out * (1 - out)
    piece[attack : attack + blend] = (own * out + piece[attack : attack + blend] * (1 - out)) / np.sqrt(power)
    return piece


def _stretched(audio: Audio, frames: int, spare: int, window_rate: float) -> Audio:
    """`frames` long, with `spare` more at each end."""
    factor = frames / len(audio)
    context = round(_CONTEXT_S * window_rate + spare / factor)
    audio = _mirrored(audio, context, min(spare, len(audio) // 4))
    passes = max(1, math.ceil(math.log(factor, _MOST_IN_ONE_PASS)))
    length = len(audio)
    channels = np.ascontiguousarray(audio.T)
    for done in range(1, passes + 1):
        stretcher = Signalsmith.Stretch(0)
        stretcher.preset(len(channels), window_rate)
        stretcher.setTimeFactor(channels.shape[1] / (length * factor ** (done / passes)))
        channels = np.array(stretcher.process(channels), np.float32)
    start = round(context * factor) - spare
    return _span(channels.T, start, start + frames + 2 * spare)


def _mirrored(audio: Audio, context: int, reach: int) -> Audio:
    """With `context` frames more at each end. A mirror on a crest of the wave carries a tone on without a break."""
    first = loudest_frame(audio[: reach + 1])
    last = loudest_frame(audio[: -reach - 2 : -1])
    return np.pad(audio[first : len(audio) - last], ((context + first, context + last), (0, 0)), "reflect")


def _span(audio: Audio, start: int, stop: int) -> Audio:
    """What lies outside the sound is silence."""
    inside = audio[max(0, start) : max(0, stop)]
    before = min(max(0, -start), stop - start)
    return np.pad(inside, ((before, stop - start - before - len(inside)), (0, 0)))

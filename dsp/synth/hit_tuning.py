"""A hit in tune: which octave of the root each part takes, and the note that its ring rests on."""

from dataclasses import replace
from math import ceil, log2

import numpy as np
from scipy import signal

from .parts import RATE, decay, faded, frames_in, panned, phase_of, seconds
from .recipe import RANGES, Recipe

_USUAL_SUB_HZ = (32.0, 66.0)
_VOICE_HZ = (30.0, 250.0)
_LEAST_CYCLES = 36
"""A tone that dies sooner has no pitch to speak of."""
_SHORTEST_SUB_S = 2.6
"""A tuned Sub must outlast a short hit's noise, which hides it, and a new take's reverb, which pulls its pitch."""
_FAINT_SUB_DB = -12
"""A Sub under this is the thump of an everyday thing, and a door must not hum because its sheet has a key."""
_LONGEST_SETTLING_S = 0.35
_NOTCH_Q = 1.5


def usual_root_hz(recipe: Recipe) -> float:
    """The Sub's pitch, kept half an octave inside its range, so that any tonic near it is in the range."""
    lowest_hz, highest_hz = RANGES["sub_hz"]
    return min(max(recipe.sub_hz, lowest_hz * 2**0.5), highest_hz / 2**0.5)


def on_root(recipe: Recipe, hz: float) -> Recipe:
    """The Sub plays a root that is in its range, and the ring a higher one. The other parts take an octave of it."""
    lowest_hz, highest_hz = RANGES["sub_hz"]
    sub_hz = hz if lowest_hz <= hz <= highest_hz else _folded(hz, *_USUAL_SUB_HZ)
    return replace(
        recipe,
        in_tune=1.0,
        voice_hz=hz,
        sub_hz=sub_hz,
        sub_s=max(recipe.sub_s, _LEAST_CYCLES / sub_hz if recipe.sub_db < _FAINT_SUB_DB else _SHORTEST_SUB_S),
        mode_hz=hz if hz > highest_hz else _octave_near(hz, recipe.mode_hz),
        other_hz=_octave_near(hz, recipe.other_hz),
    )


def with_playable_voices(recipe: Recipe) -> Recipe:
    return replace(recipe, voice_hz=_folded(recipe.voice_hz, *_VOICE_HZ)) if recipe.in_tune else recipe


def settling_s(ring_s: float) -> float:
    """How long a tuned tone that lasts `ring_s` takes to fall to its note. A short one has no time to spare."""
    return min(0.02 + ring_s**2 / 25, _LONGEST_SETTLING_S)


def note(hz: float, ring_s: float, glide: float, most_frames: int) -> np.ndarray:
    """An object's lowest mode, alone: with no twin to beat against, it is exactly on pitch."""
    ring_s = max(ring_s, _LEAST_CYCLES / hz)
    time = seconds(min(most_frames, frames_in(1.25 * ring_s)))
    phase = phase_of(hz * 2 ** (glide * decay(time, settling_s(ring_s))))
    return faded(panned(np.sin(phase) * decay(time, ring_s), 0.0), 0.1)


def clear_of_the_sub(audio: np.ndarray, recipe: Recipe) -> np.ndarray:
    """With a notch at the Sub's note, because rumble around a note blurs its pitch."""
    return np.asarray(signal.lfilter(*signal.iirnotch(recipe.sub_hz, _NOTCH_Q, RATE), audio), np.float32)


def _octave_near(hz: float, near_hz: float) -> float:
    return hz * 2 ** round(log2(near_hz / hz))


def _folded(hz: float, lowest_hz: float, highest_hz: float) -> float:
    """Moved by the fewest octaves that bring it into the range."""
    return hz * 2 ** (max(0, ceil(log2(lowest_hz / hz))) - max(0, ceil(log2(hz / highest_hz))))

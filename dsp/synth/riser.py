"""The riser: pitch, brightness, pulse and level all climb to a top on the cue, and a short release follows.

Every curve is drawn over the riser's progress and no random choice depends on its length, so a riser that is made
again at another length is the same gesture, slower or faster.
"""

import numpy as np

from ...schema.sound import Layer
from . import riser_voices
from .crest import Clock, at_session_rate, crested, gain_of, steadied
from .cymbal import cymbal
from .gliding import driven
from .kind import Kind, LayeredSound
from .noise import GRID_HZ, PINK, bell, high_pass, low_pass, moving_filter, uneven
from .parts import Rng, rise
from .recipe import Recipe
from .riser_voices import Climb

_NAMES = {
    "noise": "a band of noise sweeping up",
    "tonal": "a stack of saws gliding up",
    "strings": "tremolo strings sliding up",
    "endless": "a Shepard tone that climbs without end",
    "cymbal": "a roll on a cymbal, with soft sticks",
}
_HOLD_SHARE = 0.25
_HOLD_S = (0.3, 1.1)
_STAY_S = 0.045
"""How long after the cue the sound stays up, so that a slow meter also finds the top on the cue."""


class Riser(Kind):
    reads = frozenset(
        {"voice_hz", "harmony", "body_hz", "body_fall_db", "top_hz", "rough", "sweep", "shimmer", "drive", "width"}
        | {"sub_db", "sub_wobble"}
    )

    def has_pitch(self, recipe: Recipe) -> bool:
        return recipe.riser_form in _PITCHED

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        clock = Clock.around(whoosh_s, length_s)
        for_curve, for_climb, for_air, for_rumble, for_pulse = np.random.default_rng(seed).spawn(5)
        climb = _climb(recipe, for_curve, clock)
        voices = steadied((_PITCHED | _UNPITCHED)[recipe.riser_form](recipe, for_climb, climb), 0.15)
        pulse = _pulse(recipe, for_pulse, climb)
        air = _air(recipe, for_air, climb) * (0.55 + 0.45 * climb.progress)
        layers: dict[Layer, np.ndarray] = {
            "climb": driven(voices, recipe) * pulse * (1 - recipe.riser_air) ** 0.5,
            "rumble": _rumble(recipe, for_rumble, climb),
            "air": air * pulse * recipe.riser_air**0.5,
        }
        # The release mirrors the climb, until it fades.
        to_go = np.minimum(np.abs(clock.time) / np.float32(clock.lead_s), 1)
        level = gain_of(-recipe.riser_swell_db * (0.7 * to_go + 0.3 * to_go**2))
        entry = rise(clock.time + clock.lead_s, min(0.12 * clock.lead_s, 0.6))
        release = rise(clock.tail_s - clock.time, max(clock.tail_s - _STAY_S, 0.6 * clock.tail_s))
        layers = crested(layers, clock, level, ends=entry * release)
        return at_session_rate(layers, clock, sample_rate, whoosh_s, length_s)

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        pulse = ", pulsing faster and faster" if recipe.sub_wobble >= 0.2 else ""
        return {
            "climb": _NAMES[recipe.riser_form] + pulse,
            "rumble": "a rumble that clears before the top" + (", faint" if recipe.sub_db < -14 else ""),
            "air": "hiss that opens upwards" + (", faint" if recipe.riser_air < 0.1 else ""),
        }


def _climb(recipe: Recipe, rng: Rng, clock: Clock) -> Climb:
    """A riser that is in tune arrives early and holds its note. Any other is still climbing on the cue."""
    progress = np.clip(1 + clock.time / np.float32(clock.lead_s), 0, 1)
    bow = np.float32(rng.uniform(0.3, 0.6) * (recipe.riser_form != "endless"))
    if not recipe.in_tune:
        return Climb(clock, progress, 1 - progress * (1 - bow + bow * progress), np.ones_like(progress))
    hold_s = min(float(np.clip(_HOLD_SHARE * clock.lead_s, *_HOLD_S)), 0.6 * clock.lead_s)
    glide = np.minimum(progress / np.float32(1 - hold_s / clock.lead_s), 1)
    left = 1 - glide * (1 - bow + bow * glide)
    left *= np.tanh(left / 0.05)  # It eases into the note.
    return Climb(clock, progress, left, 0.08 + 0.92 * np.tanh(left / 0.1))


def _pulse(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """A tremolo that speeds up, and has a beat on the cue."""
    hz = rng.uniform(2.5, 3.5) * np.exp2(2.6 * climb.progress**1.5)
    depth = 0.9 * recipe.sub_wobble * (0.5 + 0.5 * climb.progress) * rise(-climb.clock.time - 0.05, 0.2)
    return 1 + depth * np.cos(climb.clock.phase(hz))


def _sweep(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Noise through a ladder of resonances that climbs."""
    clock = climb.clock
    progress = clock.at_knots(climb.progress)
    start_hz = min(recipe.body_hz, recipe.top_hz / 4)
    end_hz = min(start_hz * 4**recipe.riser_octaves, 0.7 * recipe.top_hz)
    centre_hz = start_hz * (end_hz / start_hz) ** (progress * (0.7 + 0.3 * progress))
    response = 0.5 * bell(centre_hz, 2.5)
    for ratio, gain in ((1, 1.6), (rng.uniform(1.4, 1.6), 0.8), (rng.uniform(1.95, 2.3), 0.7), (0.5, 0.5)):
        response += gain * bell(ratio * centre_hz, 0.16)
    response *= PINK * low_pass(recipe.top_hz) * high_pass(50)
    gusts = np.exp(0.4 * recipe.rough * clock.wander(rng, 45))
    return moving_filter(clock.noise(rng, 0.8 * recipe.width) * gusts, clock.knots, response)


def _roll(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Soft sticks reach only a cymbal's low modes. The high ones open as it is driven harder."""
    clock = climb.clock
    corner_hz = recipe.top_hz * 2 ** (3.3 * (clock.at_knots(climb.progress) - 1))
    response = PINK * high_pass(recipe.body_hz) * low_pass(corner_hz, 1.5) * uneven(rng, 2.5)
    return moving_filter(cymbal(rng, clock, climb.progress, recipe.width), clock.knots, response)


def _air(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Wide noise whose lower and upper edges both rise, through the notches of a flanger."""
    clock = climb.clock
    progress = clock.at_knots(climb.progress)
    edges = high_pass(recipe.body_hz * 2 ** (2.3 * progress), 1.5) * low_pass(recipe.top_hz * 2 ** (3 * progress - 2.5))
    tilt = (GRID_HZ / 1000) ** ((2 - recipe.body_fall_db) / 6 + 0.5 * recipe.shimmer)
    delay_s = rng.uniform(0.003, 0.005) * 2 ** (-3.5 * progress)
    notches = 1 + 0.85 * recipe.sweep * np.cos(2 * np.pi * GRID_HZ * delay_s) * low_pass(4 / delay_s)
    response = PINK * edges * tilt * notches * uneven(rng, 1.5)
    return steadied(moving_filter(clock.noise(rng, recipe.width), clock.knots, response), 0.15)


def _rumble(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """It clears before the top, which leaves the bass to the hit that follows."""
    clock = climb.clock
    centre_hz = recipe.sub_hz * 2 ** (1.2 * clock.at_knots(climb.progress))
    low = moving_filter(clock.noise(rng, 0), clock.knots, bell(centre_hz, 1.2) ** 2 * PINK * high_pass(26, 4))
    clearing = 0.06 + 0.94 * rise(climb.left, 0.45)
    return steadied(low, 0.25) * 10 ** (min(recipe.sub_db, 4) / 20) * clearing


_PITCHED = {"tonal": riser_voices.saws, "strings": riser_voices.strings, "endless": riser_voices.shepard}
_UNPITCHED = {"noise": _sweep, "cymbal": _roll}

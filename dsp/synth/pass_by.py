"""The whoosh: something passes the listener in a straight line, and is closest on the cue.

Air that flows round a thing sheds eddies at a rate that follows its speed, which gives one strong band of noise with a
much weaker hiss above it. The path then gives the Doppler shift, the level, the loss of highs and the place.
"""

from dataclasses import dataclass

import numpy as np

from ...schema.sound import Layer
from .crest import Clock, at_session_rate, crested, gain_of, steadied
from .gliding import driven, played, wave
from .kind import Kind, LayeredSound
from .noise import GRID_HZ, PINK, bell, high_pass, low_pass, moving_filter, uneven
from .parts import Rng, panned, rise
from .recipe import Recipe

_EVEN_S = 0.12
"""This close to the cue, the two sides move at the same pace however long each is."""
_WIDEST_ANGLE = 0.62
"""In radians from the middle. Pi over 4 would be one speaker alone."""
_LEAST_SHARE = 0.01
_SIDES = {"left to right": 1, "right to left": -1, "overhead": 0}


@dataclass(frozen=True)
class _Path:
    clock: Clock
    bearing: np.ndarray
    """From -1, coming straight on, to 1, going straight away."""
    near: np.ndarray
    """The closest distance over the present one."""
    shift: np.ndarray
    """The factor on every frequency."""

    def steady(self, audio: np.ndarray) -> np.ndarray:
        return steadied(audio, min(0.02 + 0.03 * (self.clock.lead_s + self.clock.tail_s), 0.15))


class PassBy(Kind):
    reads = frozenset(
        {"body_hz", "body_fall_db", "top_hz", "rough", "sweep", "shimmer", "drive", "width", "sub_db", "sub_wobble"}
    )

    def has_pitch(self, recipe: Recipe) -> bool:
        return False

    def tuned(self, recipe: Recipe, hz: float) -> Recipe:
        """The Doppler shift leaves no note to tune."""
        return recipe

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        clock = Clock.around(whoosh_s, length_s)
        for_path, for_rush, for_whistle, for_rumble, for_air = np.random.default_rng(seed).spawn(5)
        side = _SIDES.get(recipe.pass_travel, int(for_path.choice([-1, 1])))
        path = _path(recipe, for_path, clock)
        layers: dict[Layer, np.ndarray] = {
            "rush": driven(_rush(recipe, for_rush, path), recipe),
            "rumble": _rumble(recipe, for_rumble, path),
            "air": _air(recipe, for_air, path),
        }
        if _whistle_share(recipe) >= _LEAST_SHARE:
            layers["whistle"] = _whistle(recipe, for_whistle, path)
        behind = path.bearing * rise(np.abs(clock.time), 2 * _EVEN_S)
        level = path.near ** (1.2 + recipe.pass_swing - 0.7 * recipe.pass_wake * behind)
        entry = rise(clock.time + clock.lead_s, 0.6 * clock.lead_s)
        layers = crested(layers, clock, level, ends=entry * rise(clock.tail_s - clock.time, 0.6 * clock.tail_s))
        angle = np.float32(-side * _WIDEST_ANGLE * min(recipe.width / 0.8, 1.2)) * path.bearing
        layers = {name: _turned(audio, angle) for name, audio in layers.items()}
        return at_session_rate(layers, clock, sample_rate, whoosh_s, length_s)

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        engine = " with an engine" if recipe.pass_engine >= 0.1 else ""
        flutter = "fluttering " if max(recipe.pass_flutter, recipe.sub_wobble) >= 0.3 else ""
        whistles = _whistle_share(recipe) >= _LEAST_SHARE
        return {
            "rush": f"{flutter}air near {recipe.body_hz:.0f} Hz{engine}, passing {recipe.pass_travel}",
            "whistle": f"a whistle falling through {recipe.pass_whistle_hz / 1000:.1f} kHz" if whistles else "none",
            "rumble": "a push of low air" + (", faint" if recipe.sub_db < -14 else ""),
            "air": "hiss and crackle" if recipe.pass_crackle >= 0.1 else "hiss as it passes",
        }


def _path(recipe: Recipe, rng: Rng, clock: Clock) -> _Path:
    time = clock.time
    own_s = np.where(time < 0, np.float32(clock.lead_s), np.float32(clock.tail_s))
    longer_s = max(clock.lead_s, clock.tail_s)
    pace = 1 / longer_s + (1 / own_s - 1 / longer_s) * rise(np.abs(time), _EVEN_S)
    along = time * pace * np.float32(recipe.pass_reach * rng.uniform(0.85, 1.15))
    near = 1 / np.sqrt(1 + along * along)
    bearing = along * near
    speed = near ** np.float32(0.5 * recipe.pass_swing)
    return _Path(clock, bearing, near, speed / (1 + np.float32(recipe.pass_mach * rng.uniform(0.85, 1.15)) * bearing))


def _rush(recipe: Recipe, rng: Rng, path: _Path) -> np.ndarray:
    clock = path.clock
    for_shape, for_noise, for_gusts, for_flutter, for_engine = rng.spawn(5)
    near = clock.at_knots(path.near)
    centre_hz = recipe.body_hz * clock.at_knots(path.shift)
    octaves = np.log2(GRID_HZ / centre_hz)
    band = bell(centre_hz, 2.2 - 1.6 * recipe.pass_focus) ** 2
    band += 0.1 * near * bell(centre_hz * for_shape.uniform(1.9, 2.6), 0.7) ** 2
    skirt = gain_of(-32 * recipe.pass_focus - recipe.body_fall_db * np.maximum(octaves, 0) + 6 * np.minimum(octaves, 0))
    distance = low_pass(recipe.top_hz * near**1.3, 1.5)
    response = (band + skirt * near**0.5) * distance * PINK * high_pass(30) * uneven(for_shape, 2)
    # The echo from the ground comes latest when the thing is closest, so its notches sweep down and back up.
    echo_s = for_shape.uniform(0.0012, 0.0022) * near
    response *= 1 + 0.85 * recipe.sweep * np.cos(2 * np.pi * GRID_HZ * echo_s) * low_pass(4 / echo_s)
    rush = path.steady(moving_filter(clock.noise(for_noise, 0.35 * recipe.width), clock.knots, response))
    if recipe.pass_engine >= _LEAST_SHARE:
        engine = path.steady(moving_filter(_engine(recipe, for_engine, path), clock.knots, distance))
        rush = rush * (1 - recipe.pass_engine) ** 0.5 + engine * recipe.pass_engine**0.5
    flaps_hz = recipe.pass_flutter_hz * path.shift * 2 ** (0.2 * clock.wander(for_flutter, 12))
    flaps = 1 + 0.9 * max(recipe.pass_flutter, recipe.sub_wobble) * np.cos(clock.phase(flaps_hz))
    return path.steady(rush * flaps * np.exp(0.5 * recipe.rough * clock.wander(for_gusts, 55)))


def _engine(recipe: Recipe, rng: Rng, path: _Path) -> np.ndarray:
    """The firing note, and the weaker orders between its harmonics that come from unequal cylinders."""
    hz = recipe.voice_hz * path.shift * (1 + 0.004 * path.clock.wander(rng, 20))
    highest_hz = float(hz.max())
    firing = played(wave(rng, highest_hz, fall=1.0, uneven=0.5), path.clock, hz)
    orders = played(wave(rng, highest_hz / 4, fall=0.7, uneven=0.8), path.clock, hz / 4)
    return panned(firing + 0.5 * orders, 0.0)


def _whistle_share(recipe: Recipe) -> float:
    return min(recipe.pass_whistle + 0.3 * recipe.shimmer, 0.9)


def _whistle(recipe: Recipe, rng: Rng, path: _Path) -> np.ndarray:
    clock = path.clock
    whistle = np.zeros((2, clock.frames), np.float32)
    hz = recipe.pass_whistle_hz * rng.uniform(0.85, 1.15) * path.shift
    for ratio, gain in ((1, 1), (rng.uniform(1.3, 1.6), 0.5), (rng.uniform(2, 2.4), 0.3)):
        partial_hz = ratio * hz * (1 + 0.012 * clock.wander(rng, 300))
        level = gain * np.exp(0.4 * clock.wander(rng, 70)) * rise(17_000 - partial_hz, 4000)
        whistle += panned(np.sin(clock.phase(partial_hz)) * level, recipe.width * rng.uniform(-0.3, 0.3))
    share = _whistle_share(recipe)
    # An edge or an intake sends its whistle forwards.
    return path.steady(whistle) * (share / (1 - share)) ** 0.5 * (1 - 0.5 * path.bearing)


def _rumble(recipe: Recipe, rng: Rng, path: _Path) -> np.ndarray:
    clock = path.clock
    response = bell(1.5 * recipe.sub_hz * clock.at_knots(path.shift), 1.6) ** 2 * PINK * high_pass(28, 4)
    low = steadied(moving_filter(clock.noise(rng, 0), clock.knots, response), 0.08)
    return low * 10 ** (min(recipe.sub_db, 6) / 20) * path.near


def _air(recipe: Recipe, rng: Rng, path: _Path) -> np.ndarray:
    """Small eddies, which are heard only from close by, and the crackle of flame or of a jet's exhaust."""
    clock = path.clock
    for_noise, for_sparks = rng.spawn(2)
    noise = clock.noise(for_noise, 0.7 * recipe.width)
    sparks = np.exp(1.7 * recipe.pass_crackle * clock.wander(for_sparks, 700))
    near = clock.at_knots(path.near)
    response = PINK * high_pass(min(4 * recipe.body_hz, 5000), 1.5) * low_pass(recipe.top_hz * near**0.7, 1.5)
    level_db = -8 - 18 * recipe.pass_focus - 2 * recipe.body_fall_db + 12 * recipe.pass_crackle
    hiss = path.steady(moving_filter(noise * sparks, clock.knots, response))
    return hiss * 10 ** (level_db / 20) * path.near ** np.float32(1 - recipe.pass_crackle)


def _turned(audio: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Towards the left for a positive angle, at the same power."""
    mid, side = audio
    return np.stack([mid * np.cos(angle), side + mid * np.sin(angle)])

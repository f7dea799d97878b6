"""The Sub: a falling tone, with harmonics that carry its pitch on small speakers."""

import numpy as np

from .body import opening
from .hit_tuning import settling_s
from .parts import Rng, decay, faded, frames_in, held, panned, phase_of, rise, seconds, wander
from .recipe import Recipe

_HARMONICS = ((2, 0.62), (3, 0.45), (4, 0.2), (5, 0.14), (7, 0.05))


def sub(recipe: Recipe, rng: Rng, most_frames: int, body: np.ndarray) -> np.ndarray:
    """Mono. It starts in the phase that adds most to the `body`."""
    frames = min(most_frames, frames_in((1.3 + 0.4 * recipe.hold) * recipe.sub_s))
    time = seconds(frames)
    phase = phase_of(recipe.sub_hz * 2 ** _octaves_above_rest(recipe, rng, time))

    fall = decay(held(time, (0.04 + 0.4 * recipe.hold) * recipe.sub_s), recipe.sub_s)
    level = (
        fall * np.exp((0.06 + 0.3 * recipe.rough) * wander(rng, frames, 14)) * rise(time, 0.003) * opening(recipe, time)
    )
    if recipe.sub_wobble > 0:
        throb = phase_of(2 + rng.uniform(5, 9) * decay(time, 1.5 * recipe.sub_s))
        level *= 1 - 0.45 * recipe.sub_wobble * (1 - np.cos(throb))

    both = min(frames, body.shape[1])
    under = body[0, :both] * level[:both]
    phase += float(np.arctan2(under @ np.cos(phase[:both]), under @ np.sin(phase[:both])))
    tone = np.sin(phase)
    push = recipe.sub_harmonics * (0.25 + 0.75 * np.sqrt(fall))
    for number, gain in _HARMONICS:
        tone += gain * push * np.exp(0.3 * wander(rng, frames, 9)) * np.sin(number * phase + rng.uniform(-0.8, 0.8))
    return faded(panned(tone * level, 0.0))


def _octaves_above_rest(recipe: Recipe, rng: Rng, time: np.ndarray) -> np.ndarray:
    """In tune, it falls early and then holds still."""
    falling_s = rng.uniform(0.7, 1.2) * (1 + 0.4 * recipe.sub_drop) * recipe.sub_s
    kick_s = min(0.08, settling_s(recipe.sub_s) if recipe.in_tune else recipe.sub_s / 4)
    kick = rng.uniform(0.2, 0.6) * decay(time, kick_s)
    if recipe.in_tune:
        return recipe.sub_drop * decay(time, settling_s(recipe.sub_s)) + kick
    drift = (0.012 + 0.06 * recipe.rough) * wander(rng, len(time), 11)
    return recipe.sub_drop * decay(time, falling_s) + kick + drift

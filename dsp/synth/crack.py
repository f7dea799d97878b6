"""The Crack: a shock front on the HIT, and the small breaks that run on from it."""

import numpy as np

from .noise import PINK, bell, coloured, high_pass, uneven
from .parts import (
    Rng,
    convolved,
    decay,
    faded,
    frames_in,
    impulses,
    mixed,
    panned,
    rise,
    saturated,
    seconds,
    wander,
    with_energy,
)
from .recipe import Recipe
from .recipes.hit import CrackKind
from .room import Room

_SHARES: dict[CrackKind, tuple[float, float, float]] = {
    # The front, the rush of air behind it, and the breaks.
    "fracture": (0.12, 0.38, 0.5),
    "slap": (0.15, 0.8, 0.05),
    "shock": (0.2, 0.65, 0.15),
    "spark": (0.1, 0.25, 0.65),
    "snaps": (0.12, 0.15, 0.73),
}
_COLOURS = 6


def crack(recipe: Recipe, rng: Rng, most_frames: int, room: Room) -> np.ndarray:
    frames = min(most_frames, frames_in(1.4 * recipe.crack_s + 0.03))
    time = seconds(frames)
    colour = PINK * bell(recipe.crack_hz, 2.6) * high_pass(recipe.crack_hz / 5) * uneven(rng, 2.5)
    envelope = decay(time, min(recipe.crack_s, 0.07)) + 0.45 * decay(time, recipe.crack_s)
    rush = coloured(rng, np.r_[colour, colour], frames) * envelope * np.exp(0.3 * wander(rng, frames, 500))
    rush[1] *= 0.35
    parts = (_front(recipe), rush, _breaks(recipe, rng, frames))
    audio = mixed(*(with_energy(part, share) for part, share in zip(parts, _SHARES[recipe.crack_kind], strict=True)))
    audio = saturated(audio, 4.5 + 6 * recipe.drive)
    audio[1] *= recipe.width
    return room.around(faded(audio * rise(seconds(audio.shape[1]), 0.00012)), 0.7)


def _front(recipe: Recipe) -> np.ndarray:
    """An N-wave: a jump in pressure, a straight fall, and a jump back."""
    frames = max(6, frames_in((1.4 if recipe.crack_kind == "shock" else 0.8) / recipe.crack_hz))
    edge = np.hanning(max(5, frames // 3))
    return panned(np.convolve(np.linspace(1, -1, frames), edge).astype(np.float32), 0.0)


def _breaks(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    at_s, sizes = _break_times(recipe, rng)
    ring_s = (0.004 if recipe.crack_kind == "spark" else 0.012) * rng.uniform(0.5, 2, (_COLOURS, 1))
    time = seconds(frames_in(0.025))
    centres_hz = recipe.crack_hz * 2 ** np.linspace(-1, 1.2, _COLOURS)[:, None]
    clicks = coloured(rng, PINK * bell(centres_hz, 1.6), len(time)) * decay(time, ring_s.astype(np.float32))
    # Every break is its own blend of the clicks.
    blends = rng.normal(size=(_COLOURS, len(at_s))) * sizes
    pans = rng.uniform(-0.6, 0.6, len(at_s)) * (at_s > 0)
    trains = np.array([[impulses(at_s, blend * side, frames) for blend in blends] for side in (1, pans)])
    return convolved(trains, clicks, frames).sum(axis=1)


def _break_times(recipe: Recipe, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """When each break comes, and how large it is. As in any avalanche, a few are far larger than most."""
    span_s = recipe.crack_s
    if recipe.crack_kind == "spark":
        at_s = np.cumsum(span_s / 40 * rng.uniform(0.8, 1.2, 40) * np.linspace(0.3, 1.7, 40))
    elif recipe.crack_kind == "snaps":
        starts_s = np.r_[0, span_s * np.sort(rng.uniform(0.05, 0.7, 4))]
        at_s = (starts_s[:, None] + rng.exponential(0.003, (5, 6))).ravel()
    else:
        at_s = rng.exponential(span_s / 4, round(24 + 300 * span_s))
    sizes = np.minimum(0.25 + 0.3 * rng.pareto(2, len(at_s)), 1) * np.exp(-3.2 * at_s / span_s)
    return np.r_[0, at_s], np.r_[1.1, sizes]

"""A door's hardware. Every contact rings the small metal parts, and knocks the panel that they are screwed to.

Before the HIT the bolt meets the strike plate and rides up it. After the HIT it springs into its keeper, the panel
rebounds against it, and the handle settles.
"""

import numpy as np

from .noise import PINK, bell, coloured, high_pass, low_pass, uneven
from .parts import RATE, Rng, convolved, decay, faded, frames_in, impulses, mixed, rise, seconds, with_energy
from .recipe import Recipe

_PARTS = 5
_PART_RING_S = 0.03
_PANEL_RING_S = 0.12


def bolt_riding(recipe: Recipe, rng: Rng, lead: int) -> np.ndarray:
    """It ends about at frame `lead`, where the panel meets the frame."""
    hit_s = lead / RATE
    touch_s = max(hit_s - rng.uniform(0.08, 0.15), 0.1 * hit_s)
    ride = rng.uniform(0, 1, 40)
    at_s = np.r_[touch_s, touch_s + (hit_s - touch_s) * np.r_[rng.uniform(0.75, 0.9), ride]]
    sizes = np.r_[1, rng.uniform(0.5, 1), 0.03 * rng.lognormal(0, 0.5, len(ride))]
    return _contacts(recipe, rng, at_s, sizes, lead + frames_in(0.3), panel=0.25)


def bolt_catching(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    rebounds = 2 + round(recipe.debris_count / 4)
    gaps_s = rng.uniform(0.7, 1.3, rebounds) * 0.85 ** np.arange(rebounds)
    rebounds_s = 0.02 + 0.3 * recipe.debris_s * np.cumsum(gaps_s) / gaps_s.sum()
    at_s = np.r_[0.001, rng.uniform(0.012, 0.028), rebounds_s, rng.uniform(0.45, 0.7) * recipe.debris_s]
    sizes = np.r_[1, 0.7, 0.6 * rng.uniform(0.6, 1, rebounds) * 0.7 ** np.arange(rebounds), rng.uniform(0.15, 0.3)]
    return _contacts(recipe, rng, at_s, sizes, frames, panel=0.5)


def _contacts(recipe: Recipe, rng: Rng, at_s: np.ndarray, sizes: np.ndarray, frames: int, panel: float) -> np.ndarray:
    """`panel` is the panel's share of the energy. Loose parts chatter, so each contact is a few close ones."""
    chatter_s = np.cumsum(rng.uniform(0.002, 0.009, (len(at_s), 4)), axis=1)
    at_s = np.r_[at_s, (at_s[:, None] + chatter_s).ravel()]
    sizes = np.r_[sizes, (sizes[:, None] * rng.uniform(0, 0.15, chatter_s.shape)).ravel()]
    time = seconds(frames_in(1.3 * _PANEL_RING_S))
    centres_hz = recipe.debris_hz * 2 ** np.linspace(-1, 1.2, _PARTS)[:, None]
    metal = PINK * bell(centres_hz, 1.8) * high_pass(centres_hz / 4) * uneven(rng, 7, knots=_PARTS, points=0.5, steps=0)
    knock_hz = 4 * recipe.mode_hz
    wood = PINK * bell(knock_hz, 2.5) * high_pass(knock_hz / 4) * low_pass(6 * knock_hz)
    wood = wood * uneven(rng, 5, knots=_PARTS, points=0.7, steps=0)
    heard = []
    for colours, ring_s, share in ((metal, _PART_RING_S, 1 - panel), (wood, _PANEL_RING_S, panel)):
        envelope = (decay(time, ring_s / 6) + 0.4 * decay(time, ring_s)) * rise(time, 0.0002)
        blends = rng.normal(size=(_PARTS, len(at_s)))
        blends *= sizes / np.linalg.norm(blends, axis=0)
        pans = rng.uniform(-0.3, 0.3, len(at_s))
        trains = np.array([[impulses(at_s, blend * side, frames) for blend in blends] for side in (1, pans)])
        heard.append(with_energy(convolved(trains, coloured(rng, colours, len(time)) * envelope, frames).sum(1), share))
    return faded(mixed(*heard), 0.1)

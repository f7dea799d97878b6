"""The Debris: fragments that land across the stereo field and bounce, over dust that thins out.

A fragment keeps its own modes from bounce to bounce, but lands on another corner each time, so no two grains match.
"""

from dataclasses import dataclass

import numpy as np

from .latch import bolt_catching
from .noise import PINK, bell, coloured, column_s, high_pass, knots_for, low_pass, moving_filter, uneven
from .parts import Rng, decay, faded, frames_in, impulses, mixed, panned, seconds, with_energy
from .recipe import Recipe
from .recipes.hit import DebrisKind
from .room import Room


@dataclass(frozen=True)
class _Stuff:
    ring_s: float
    click_s: float
    tone: float
    """The modes' level against the click's."""
    bounce: float
    """The share of its speed that a fragment keeps."""
    chirp: float = 0.0
    """How far its pitch moves while it rings. A bubble's rises."""


_STUFF: dict[DebrisKind, _Stuff] = {
    "rubble": _Stuff(ring_s=0.025, click_s=0.045, tone=0.5, bounce=0.45),
    "stones": _Stuff(ring_s=0.012, click_s=0.028, tone=0.25, bounce=0.45),
    "shards": _Stuff(ring_s=0.17, click_s=0.014, tone=1.0, bounce=0.6),
    "scrap": _Stuff(ring_s=0.24, click_s=0.035, tone=0.7, bounce=0.62),
    "splinters": _Stuff(ring_s=0.05, click_s=0.03, tone=0.9, bounce=0.5),
    "wet": _Stuff(ring_s=0.06, click_s=0.05, tone=1.3, bounce=0.15, chirp=0.9),
    "sparks": _Stuff(ring_s=0.05, click_s=0.008, tone=0.45, bounce=0.3, chirp=-0.75),
}
_FIRST_S = 0.012
_LAST_BOUNCE = 0.06


def debris(recipe: Recipe, rng: Rng, most_frames: int, room: Room) -> np.ndarray:
    frames = min(most_frames, frames_in(1.3 * recipe.debris_s + 0.3))
    for_fragments, for_dust, for_latch = rng.spawn(3)
    audio = with_energy(_fragments(recipe, for_fragments, frames), 1 - recipe.dust)
    audio = mixed(audio, with_energy(_dust(recipe, for_dust, frames), recipe.dust))
    if recipe.latch > 0:
        bolt = bolt_catching(recipe, for_latch, frames)
        audio = mixed(with_energy(audio, 1 - recipe.latch), with_energy(bolt, recipe.latch))
    audio[1] *= 0.3 + 0.7 * recipe.width
    return room.around(faded(audio), 0.7)


def _fragments(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    stuff = _STUFF[recipe.debris_kind]
    count = round(recipe.debris_count)
    # Later fragments are smaller: higher, and quieter.
    late = np.minimum(-np.log1p(-(np.arange(count) + rng.uniform(0, 1, count)) / count) / 3.6, 1)
    # Most land in a few heaps.
    heaps = np.r_[0, np.cumsum(rng.uniform(0.07, 0.26, 6))]
    nearest = heaps[np.abs(late[:, None] - heaps).argmin(axis=1)] + rng.exponential(0.018, count)
    late = np.minimum(np.where(rng.uniform(0, 1, count) < 0.65, nearest, late), 1)
    octaves = rng.normal(0, 0.9, count).clip(-2.2, 1.5) + 0.8 * (late - 0.25)
    pitches_hz = np.minimum(recipe.debris_hz * 2**octaves, 11_000)
    levels = rng.lognormal(0, 0.8, count).clip(0, 2.8) * 2 ** (-0.3 * octaves) * np.exp(-2.7 * late)
    time = seconds(frames_in(1.2 * max(stuff.ring_s, stuff.click_s)))
    click = seconds(frames_in(stuff.click_s))
    noises = coloured(rng, PINK * bell(pitches_hz[:, None], 2.2) * uneven(rng, 4, knots=count, steps=0), 2 * len(click))
    audio = np.zeros((2, frames), np.float32)
    for hz, noise, level, when in zip(pitches_hz.tolist(), noises, levels.tolist(), late.tolist(), strict=True):
        modes = _modes(stuff, rng, hz, time)
        pan = rng.uniform(-1, 1)
        edge = np.sin(np.linspace(0, np.pi / 2, 4 + frames_in(0.6 / hz))) ** 2
        at_s = _FIRST_S + 0.8 * when * recipe.debris_s
        speed = 1.0
        flight_s = rng.uniform(0.3, 1) * min(0.28, 0.2 * recipe.debris_s)
        while speed > _LAST_BOUNCE and frames_in(at_s) < frames:
            grain = rng.standard_normal(len(modes), np.float32) @ modes
            scuff = noise[rng.integers(len(click)) :][: len(click)]
            grain[: len(click)] += scuff * decay(click, stuff.click_s * rng.uniform(0.35, 1))
            grain[: len(edge)] *= edge
            into = audio[:, frames_in(at_s) :][:, : len(grain)]
            into += panned(grain[: into.shape[1]], pan) * (level * speed / (1 + pan * pan) ** 0.5)
            at_s += flight_s * speed * rng.uniform(0.7, 1.3)
            speed *= stuff.bounce * rng.uniform(0.7, 1.25)
    return audio


def _modes(stuff: _Stuff, rng: Rng, lowest_hz: float, time: np.ndarray) -> np.ndarray:
    ratios = np.cumprod(np.r_[1, rng.uniform(1.2, 1.9, 0 if stuff.chirp else 4)])
    ratios = ratios[ratios * lowest_hz < 18_000].astype(np.float32)[:, None]
    hz = lowest_hz * (0.5 if stuff.chirp > 0 else 1) * ratios
    ring_s = stuff.ring_s * rng.uniform(0.3, 1) / np.sqrt(ratios)
    clock = time * (1 + stuff.chirp * rng.uniform(0.2, 0.6) * time / float(time[-1]))
    return np.sin(2 * np.pi * hz * clock) * decay(time, ring_s) * (stuff.tone / len(ratios) ** 0.5)


def _dust(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    """Thousands of tiny impacts in flurries. Their rate and size fall together."""
    flurries_s = rng.exponential(recipe.debris_s / 4, 60)
    count = round(300 + 2200 * recipe.debris_s)
    at_s = _FIRST_S + rng.choice(flurries_s, count) + rng.exponential(0.004 + recipe.debris_s / 50, count)
    sizes = rng.normal(size=count) * np.minimum(1 + rng.pareto(2.2, count), 5) * np.exp(-2.2 * at_s / recipe.debris_s)
    source = np.stack([impulses(at_s, sizes * side, frames) for side in (1, rng.uniform(-1, 1, count))])
    knots = knots_for(frames, first_step=960)
    centre_hz = recipe.debris_hz * (1 + np.minimum(column_s(knots) / recipe.debris_s, 1))
    moving = uneven(rng, 5, knots=len(knots), points=2, steps=0.6)
    return moving_filter(
        source, knots, PINK * bell(centre_hz, 3) * high_pass(recipe.debris_hz / 5) * low_pass(3 * centre_hz) * moving
    )

"""The whoosh: a resonant rush that climbs in pitch and level to the HIT, and carries on past it.

Every kind has the rush. All but `air` add a second source that belongs to the hit that follows.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from . import voices
from .modes import modes_of, ringing
from .noise import PINK, bell, column_s, high_pass, low_pass, moving_filter, uneven, white
from .parts import (
    RATE,
    Rng,
    convolved,
    decay,
    faded,
    frames_in,
    impulses,
    mixed,
    panned,
    phase_of,
    rise,
    seconds,
    wander,
    with_energy,
)
from .recipe import Recipe
from .recipes.hit import WhooshKind

_STEP = 640


def whoosh(recipe: Recipe, rng: Rng, lead: int, most_after: int) -> np.ndarray:
    """The HIT is at frame `lead`, which is at least 1."""
    frames = lead + min(most_after, frames_in(1.1 * recipe.whoosh_tail_s))
    time = seconds(frames) - lead / RATE
    approach = np.clip(1 + time * (RATE / lead), 0, 1)
    # The inverse of the distance to something that passes close by.
    near = 1 / (1 + rng.uniform(2.2, 3.6) * (1 - approach))
    speed = (0.5 * approach + 0.5 * approach * near) * (0.35 + 0.65 * decay(np.maximum(time, 0), 1.5))
    for_rush, for_source = rng.spawn(2)
    audio = _levelled(_rush(recipe, for_rush, speed))
    if recipe.whoosh_kind in _SOURCES:
        make, share = _SOURCES[recipe.whoosh_kind]
        audio = mixed(with_energy(audio, 1 - share), with_energy(_levelled(make(recipe, for_source, speed)), share))
    # It crosses from one side, and is in the middle on the HIT.
    audio[1] += audio[0] * (float(rng.choice([-0.6, 0.6])) * (1 - approach - rise(time, 0.4)))
    audio[1] *= recipe.width
    level = approach * near * decay(np.maximum(time, 0), recipe.whoosh_tail_s)
    return faded(_levelled(audio) * level, 0.1)


def _levelled(audio: np.ndarray) -> np.ndarray:
    """With slow changes of level taken out, so that the envelope alone decides where the peak is."""
    power = np.add.reduceat(np.square(audio).sum(0), np.arange(0, audio.shape[1], 48))
    power = ndimage.gaussian_filter1d(power, 14)
    gain = np.interp(
        np.arange(audio.shape[1]) / 48, np.arange(len(power)), (power + 1e-4 * power.max() + 1e-20) ** -0.5
    )
    return audio * gain.astype(np.float32)


def _along(speed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced knots, and the speed at each as a column."""
    knots = np.arange(0, len(speed) + _STEP, _STEP)
    return knots, speed[np.minimum(knots, len(speed) - 1), None]


def _rush(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    frames = len(speed)
    knots, at_speed = _along(speed)
    centre_hz = recipe.whoosh_hz * 2 ** (rng.uniform(1.6, 2.4) * (at_speed - 0.85))
    response = bell(centre_hz, 2.4) + 0.45 * bell(centre_hz / 5, 1.5) + 0.12 * at_speed**2 * bell(5 * centre_hz, 2)
    for ratio in (rng.uniform(0.45, 0.7), rng.uniform(0.9, 1.3), rng.uniform(1.8, 2.8)):
        drift = 2 ** (0.1 * np.sin(rng.uniform(4, 12) * column_s(knots) + rng.uniform(0, 6)))
        response = response + rng.uniform(0.7, 1.5) / max(ratio, 1) * bell(ratio * centre_hz * drift, 0.16)
    response = response * PINK * high_pass(40) * low_pass(8 * centre_hz) * uneven(rng, 2, knots=len(knots))
    flutter = 1 + 0.2 * np.sin(phase_of(12 + rng.uniform(20, 45) * speed)) + 0.15 * wander(rng, frames, 60)
    return moving_filter(white(rng, 2, frames) * flutter * np.array([[1], [0.6]], np.float32), knots, response)


def _roll(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """Two sticks on smaller drums, faster and faster. They stop at the HIT."""
    frames = len(speed)
    hit = int(speed.argmax())
    turns = np.cumsum(13 + 13 * speed[: hit + 1], dtype=np.float64) / RATE
    strokes_s = np.interp(np.arange(turns[-1] - 0.3, 0, -1), turns, np.arange(hit + 1)) / RATE
    hands = []
    for hand, pan in enumerate((-0.4, 0.4)):
        at_s = np.r_[0, np.abs(strokes_s[hand::2] + rng.normal(0, 0.003, len(strokes_s[hand::2])))]
        lowest_hz = min(recipe.mode_hz, 300) * rng.uniform(1.2, 1.9)
        drum = modes_of("membrane", rng, lowest_hz=lowest_hz, ring_s=0.4, damping=0.45, fall_db=3, scatter=0.5)
        strokes = impulses(at_s, rng.uniform(0.7, 1, len(at_s)), frames)
        hands.append(panned(convolved(strokes, ringing(drum, frames)[0], frames), pan))
    return mixed(*hands)


def _bows(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """The chord an octave up, tremolo, getting brighter."""
    knots, at_speed = _along(speed)
    played = voices.ensemble(recipe, rng, len(speed), octave=1) * (1 + 0.4 * wander(rng, len(speed), 26))
    return moving_filter(played, knots, high_pass(180) * low_pass(500 + 4000 * at_speed**2, 1.5))


def _reverse(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """The struck object's ring, backwards into the HIT and forwards out of it."""
    frames = len(speed)
    hit = int(speed.argmax())
    lowest_hz = max(recipe.mode_hz, 140)
    thing = modes_of(recipe.shape, rng, lowest_hz=lowest_hz, ring_s=3, damping=0.3, fall_db=-0.5, scatter=1)
    ring = ringing(thing, frames + 960)[:, 480:]
    return ring[:, np.abs(np.arange(frames) - hit)] * np.sign(np.arange(frames, dtype=np.float32) - hit)


def _charge(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """A frequency-modulated whine that winds up, and pulses faster as it does."""
    whines = []
    for pan in (-0.5, 0.5):
        hz = min(recipe.whoosh_hz, 2200) * rng.uniform(0.7, 1) * 2 ** (3 * (speed - 1))
        hz *= 1 + 0.012 * wander(rng, len(speed), 70)
        tone = np.sin(phase_of(hz) + (0.5 + 2.2 * speed) * np.sin(phase_of(hz * rng.uniform(0.48, 0.76))))
        whines.append(panned(tone * (1 + 0.6 * np.sin(phase_of(9 + 50 * speed**2))), pan))
    return mixed(*whines)


def _suck(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """Air drawn down a narrowing pipe: a ladder of resonances that climbs."""
    knots, at_speed = _along(speed)
    first_hz = min(recipe.whoosh_hz, 1500) * rng.uniform(0.4, 0.6) * 2 ** (2.2 * (at_speed - 1))
    ladder = np.sum([bell(step * first_hz, 0.1) / step**0.8 for step in range(1, 8)], axis=0)
    air = white(rng, 2, len(speed)) * np.array([[1], [0.5]], np.float32)
    return moving_filter(air, knots, ladder * PINK * high_pass(35))


def _scrape(recipe: Recipe, rng: Rng, speed: np.ndarray) -> np.ndarray:
    """Something dragged, harder and faster."""
    slip_hz = (30 + 170 * speed**1.5) * 2 ** (0.25 * wander(rng, len(speed), 9))
    return voices.friction(recipe, rng, slip_hz, np.exp(0.4 * wander(rng, len(speed), 30)))


_SOURCES: dict[WhooshKind, tuple[Callable[[Recipe, Rng, np.ndarray], np.ndarray], float]] = {
    "roll": (_roll, 0.85),
    "bows": (_bows, 0.65),
    "reverse": (_reverse, 0.35),
    "charge": (_charge, 0.5),
    "suck": (_suck, 0.7),
    "scrape": (_scrape, 0.55),
}

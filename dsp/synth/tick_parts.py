"""All of a tick but its note. Each part is mid and side, and `frames` long."""

import numpy as np

from .modes import modes_of, ringing
from .noise import PINK, bell, coloured, high_pass, low_pass, uneven
from .parts import Rng, decay, faded, frames_in, held, panned, rise, seconds, with_energy
from .players import Wave, curve_s, empty, harmonics_hz
from .recipe import Recipe


def contacts(recipe: Recipe, rng: Rng) -> list[tuple[int, float]]:
    """Frames and strengths. A tooth drops on the pallet, slides, and locks; a small movement does it sooner."""
    pace_s = 0.009 * np.clip(700 / recipe.voice_hz, 0.5, 1.6)
    at_s = pace_s * np.cumsum(np.array([0.6, 1.1, 1.6]) * rng.uniform(0.8, 1.25, 3))
    parts = min(1, recipe.tick_parts + recipe.rattle - 0.1)
    strengths = max(parts, 0) * np.array([0.45, 0.7, 0.2]) * rng.uniform(0.7, 1.1, 3)
    return [(0, 1.0), *zip(map(frames_in, at_s.tolist()), strengths.tolist(), strict=True)]


def struck(audio: np.ndarray, parts: list[tuple[int, float]]) -> np.ndarray:
    frames = audio.shape[1]
    return np.sum([gain * np.pad(audio, ((0, 0), (at, 0)))[:, :frames] for at, gain in parts], axis=0)


def _padded(audio: np.ndarray, frames: int) -> np.ndarray:
    return np.pad(audio, ((0, 0), (0, frames - audio.shape[1])))


def case(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    """The modes over the note. They are short, and so none is as strong a peak as the note is."""
    shape = "box" if recipe.tick_voice == "clock" else "bar"
    lowest_hz = min(max(1.55 * recipe.voice_hz, 300), 8000)
    fall_db = recipe.body_fall_db + 2 * recipe.contact_ms + max(0, np.log2(5000 / recipe.top_hz)) * 3
    ring_s = min(0.55 * recipe.tick_ring_s, 0.2)
    modes = modes_of(shape, rng, lowest_hz=lowest_hz, ring_s=ring_s, damping=0.3, fall_db=fall_db, scatter=0.4)
    # Past its first few modes, wood has too many to tell apart.
    colour = PINK * bell(1.3 * lowest_hz, 2) * low_pass(recipe.top_hz) * uneven(rng, 5, points=1.2)[0]
    dense = _burst(rng, colour, 0.6 * ring_s, frames)
    return with_energy(_padded(ringing(modes, frames), frames), 0.5) + with_energy(dense, 0.5)


def _burst(rng: Rng, colour: np.ndarray, rt60_s: float, frames: int) -> np.ndarray:
    count = frames_in(1.5 * rt60_s)
    noise = coloured(rng, np.stack([colour] * 2), count) * decay(seconds(count), rt60_s)
    noise[1] *= 0.3
    return _padded(faded(noise)[:, :frames], frames)


def click(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    """A burst of noise, and in a clock the ring of small steel parts."""
    colour = PINK * bell(recipe.crack_hz, 2) * low_pass(1.5 * recipe.top_hz)
    burst_s = (0.008 + 0.02 * recipe.rough) * max(1, 2000 / recipe.crack_hz) ** 0.8
    audio = with_energy(_burst(rng, colour, burst_s, frames))
    if recipe.tick_voice == "clock":
        lowest_hz = 0.7 * recipe.crack_hz
        fall_db = 1 + max(0, np.log2(7000 / recipe.top_hz)) * 4
        steel = modes_of("plate", rng, lowest_hz=lowest_hz, ring_s=0.025, damping=0.2, fall_db=fall_db, scatter=0.5)
        audio += with_energy(_padded(ringing(steel, frames), frames), 0.5)
    return audio


def pluck(recipe: Recipe, rng: Rng, ring_s: float, frames: int) -> np.ndarray:
    """The note's harmonics, under a filter that shuts quickly."""
    time = curve_s(frames)
    audio = empty(frames)
    partials_hz = harmonics_hz(recipe.voice_hz, highest=1.01)
    gains = (recipe.voice_hz / partials_hz) ** (0.7 + recipe.body_fall_db / 10)
    gains[0] = 0
    wave = Wave.of(recipe.voice_hz, gains, order=3)
    corner_hz = 1.5 * recipe.voice_hz + 0.6 * recipe.top_hz * decay(time, ring_s * rng.uniform(0.5, 0.7))
    for side in (0, -1, 1):
        level = decay(held(time, 0.1 * ring_s), 0.9 * ring_s) * (0.5 if side else 1)
        speed = 2 ** (side * 8 / 1200)
        wave.play(audio, level=level, speed=speed, corner_hz=corner_hz, pan=side, turn=side * rng.uniform(0.1, 0.4))
    return audio


def flesh(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    """The dull thud of a valve, heard through the chest."""
    colour = PINK * high_pass(1.4 * recipe.voice_hz, 4) * low_pass(1.3 * recipe.voice_hz + 0.03 * recipe.top_hz, 4)
    count = frames_in(0.3)
    thud = coloured(rng, colour, count)[0] * decay(held(seconds(count), 0.04), 0.11)
    return _padded(panned(thud[:frames], 0.0), frames)


def knock(rng: Rng, frames: int) -> np.ndarray:
    return _burst(rng, PINK * bell(130, 1.5) * high_pass(60), 0.07, frames) * rise(seconds(frames), 0.0015)

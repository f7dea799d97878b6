"""Pitched and driven sounds that a Body or a whoosh can hold: an orchestra, a discharge, a groan, a warp."""

import numpy as np
from scipy import fft

from .hit_tuning import settling_s
from .modes import modes_of, ringing
from .noise import PINK, bell, coloured, column_s, knots_for, low_pass, moving_filter
from .parts import (
    RATE,
    Rng,
    convolved,
    decay,
    faded,
    frames_in,
    held,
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
from .recipes.hit import Harmony

_SEMITONES: dict[Harmony, tuple[int, ...]] = {
    "fifths": (0, 12, 19, 24, 31, 36),
    "minor": (0, 12, 19, 24, 27, 31, 36, 39),
    "major": (0, 12, 19, 24, 28, 31, 36, 40),
    "cluster": (0, 12, 13, 18, 25, 30, 35, 37),
}
_PLAYERS = 3
_TABLE_BITS = 15
_CONTROL_STEP = 32


def ensemble(recipe: Recipe, rng: Rng, frames: int, *, octave: int = 0) -> np.ndarray:
    """A held chord of band-limited saw waves. Every player scoops into the note, drifts, and has a seat."""
    steps = frames // _CONTROL_STEP + 1
    time = seconds(steps) * _CONTROL_STEP
    audio = np.zeros((2, frames), np.float32)
    for semitones in _SEMITONES[recipe.harmony]:
        hz = min(recipe.voice_hz * 2 ** (octave + semitones / 12), 5000)
        harmonics = np.arange(1, int(12_000 / hz) + 1)
        spectrum = rng.lognormal(0, 0.25, len(harmonics)) / harmonics**0.85 * np.exp(1j * rng.normal(0, 0.5))
        table = np.asarray(fft.irfft(np.r_[0, spectrum], 2**_TABLE_BITS, norm="forward"), np.float32)
        # In tune, one strong player has each low root: several would beat, and could cancel it.
        leads = bool(recipe.in_tune) and semitones in (0, 12)
        for _ in range(1 if leads else _PLAYERS):
            cents = rng.normal(0, 6) + 4 * wander(rng, steps, 6 * _CONTROL_STEP) + 4 * wander(rng, steps, 2400)
            if recipe.in_tune:
                cents *= 0.15 if leads else 0.5
            cents -= rng.uniform(20, 110) * decay(time, 0.3)
            turns = (hz * 2 ** (cents / 1200) / RATE * 2**32).astype(np.uint32)
            phase = np.cumsum(np.repeat(turns, _CONTROL_STEP)[:frames], dtype=np.uint32)
            phase += rng.integers(2**32, dtype=np.uint32)
            player = table.take(phase >> (32 - _TABLE_BITS)) * 2 ** (-semitones / 60)
            if leads:
                player *= _PLAYERS + 1
            audio[0] += player
            audio[1] += player * rng.uniform(-0.8, 0.8)
    return audio


def chord(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    """Brass and strings, sforzando: brightest just after the attack, and darker as the players let go."""
    frames = min(most_frames, frames_in(1.3 * recipe.voice_s))
    knots = knots_for(frames, first_step=480)
    time = column_s(knots)
    breath = decay(held(time, 0.35 * recipe.hold * recipe.voice_s), recipe.voice_s) + 0.9 * decay(time, 0.5)
    corner_hz = 350 + 0.45 * recipe.top_hz * (breath / breath.max()) ** 0.5 * (0.4 + 0.6 * rise(time, 0.04))
    bells = 1 + 1.2 * bell(rng.uniform(450, 650), 0.8) + 1.5 * bell(rng.uniform(1100, 1500), 0.7)
    played = ensemble(recipe, rng, frames) * (1 + 0.22 * wander(rng, frames, 70))
    return faded(moving_filter(played, knots, breath * bells * low_pass(corner_hz, 1.5)) * rise(seconds(frames), 0.012))


def zap(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    """Frequency-modulated rays that dive from the top of the spectrum, and an arc that sputters after them."""
    frames = min(most_frames, frames_in(1.2 * recipe.voice_s))
    rays = np.zeros((2, frames), np.float32)
    for ray in range(4):
        start = min(frames_in(ray * rng.uniform(0.03, 0.06) * recipe.voice_s), frames // 2)
        time = seconds(frames - start)
        fall = 1 / (1 + time / (recipe.voice_s * rng.uniform(0.04, 0.14))) ** 1.5
        hz = recipe.voice_hz * rng.uniform(0.8, 2.2) + rng.uniform(1800, 3400) * fall
        hz = np.minimum(hz * (1 + 0.008 * wander(rng, len(time), 70)), 3400)
        index = (0.7 + 1.8 * (1 - fall)) * decay(time, 3 * recipe.voice_s) * np.minimum(1, 1800 / hz)
        tone = np.sin(phase_of(hz) + index * np.sin(phase_of(hz * rng.uniform(0.45, 1.45))))
        level = 0.6**ray * decay(time, recipe.voice_s * rng.uniform(0.5, 1)) * rise(time, 0.001)
        rays[:, start:] += panned(tone * level, rng.uniform(-0.7, 0.7) * (ray > 0))
    time = seconds(frames)
    buzz = np.abs(np.sin(phase_of(recipe.voice_hz * (0.5 + 0.5 * decay(time, recipe.voice_s))))) ** 8
    sputter = buzz * np.exp(0.7 * wander(rng, frames, 22)) * decay(time, 1.1 * recipe.voice_s)
    arc = coloured(rng, np.stack([PINK * bell(2800, 3)] * 2), frames) * sputter
    return faded(mixed(with_energy(rays, 0.85), with_energy(arc, 0.15)))


def friction(recipe: Recipe, rng: Rng, slip_hz: np.ndarray, force: np.ndarray) -> np.ndarray:
    """Stick and slip: each slip knocks the object, at a rate that jitters."""
    frames = len(slip_hz)
    turns = np.cumsum(slip_hz * (1 + 0.012 * wander(rng, frames, 120)), dtype=np.float64) / RATE
    at = np.interp(np.arange(1, turns[-1]), turns, np.arange(frames))
    slips = impulses(at / RATE, force[at.astype(int)] * rng.lognormal(0, 0.15, len(at)), frames)
    lowest_hz = min(3 * recipe.voice_hz, 1500)
    thing = modes_of("plate", rng, lowest_hz=lowest_hz, ring_s=0.14, damping=0.2, fall_db=1.5, scatter=1)
    knock = np.convolve(slips, np.hanning(11).astype(np.float32))
    return convolved(knock, ringing(thing, frames), frames)


def groan(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    """Something under strain gives way: the slips speed up, jump between registers, and slow to a creak."""
    frames = min(most_frames, frames_in(1.1 * recipe.voice_s))
    time = seconds(frames)
    parts = []
    for register in (1.0, rng.uniform(2.6, 4.4)):
        arch = np.sin(np.pi * np.minimum(time / recipe.voice_s * rng.uniform(1.2, 1.8), 1) ** 0.6)
        jumps = np.tanh(8 * wander(rng, frames, 3.5))
        slip_hz = register * recipe.voice_hz * 2 ** (1.6 * arch - 0.5 + 0.1 * jumps + 0.06 * wander(rng, frames, 5))
        force = rise(time, 0.06 * recipe.voice_s) * decay(held(time, 0.3 * recipe.voice_s), 0.9 * recipe.voice_s)
        rubbed = friction(recipe, rng, np.minimum(slip_hz, 2500), force * np.exp(0.5 * wander(rng, frames, 6)))
        parts.append(with_energy(rubbed, 1 if register > 1 else 0.6))
    return faded(mixed(*parts))


def warp(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    """A stack of partials that sinks and is squeezed together, under a throb that slows down."""
    frames = min(most_frames, frames_in(1.2 * recipe.voice_s))
    time = seconds(frames)
    sinking = decay(time, rng.uniform(1.2, 2) * recipe.voice_s)
    throb = phase_of(1.5 + rng.uniform(9, 16) * sinking)
    base_hz = recipe.voice_hz * (0.7 + 2.2 * sinking)
    if recipe.in_tune:
        sinking = decay(time, settling_s(recipe.voice_s))
        base_hz = recipe.voice_hz * (1 + 1.9 * sinking)
    drift = 0.008 * (1 - recipe.in_tune)
    audio = np.zeros((2, frames), np.float32)
    for partial in range(1, 18):
        hz = base_hz * partial * (1 + rng.uniform(0, 0.03) * partial * sinking + drift * wander(rng, frames, 25))
        level = decay(held(time, 0.1 * recipe.voice_s), recipe.voice_s * partial**-0.25) * partial**-0.7
        level *= min(1, 9 / partial) ** 5  # The stack fades out at its top, and leaves no edge in the spectrum.
        level *= (1 + 0.8 * np.cos(throb - 0.35 * partial)) * (hz < 16_000)
        audio += panned(np.sin(phase_of(hz)) * level, 0.7 * np.sin(throb + partial))
    return faded(audio * rise(time, 0.004))

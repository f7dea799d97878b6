"""The Body: a push of air, noise that decays at its own rate at every frequency, struck modes, and voices."""

import numpy as np

from . import voices
from .hit_tuning import clear_of_the_sub, note
from .modes import KETTLE_LOWEST, building_up, modes_of, overtones, ringing
from .noise import GRID_HZ, PINK, column_s, high_pass, knots_for, low_pass, moving_filter, uneven, white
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
    saturated,
    seconds,
    wander,
    with_energy,
)
from .recipe import Recipe
from .room import Room

_LEAST_SHARE = 0.003
_LEAST_NOISE = 0.04
_NOTE_SHARE = 0.55
"""Of a tuned ring's energy, what its lowest mode has."""


def body(recipe: Recipe, rng: Rng, frames: int, room: Room) -> np.ndarray:
    """Of unit energy. Each part has its own random stream, so that adding one leaves the others as they were."""
    for_contacts, for_noise, for_thud, *streams = rng.spawn(9)
    contacts = _contacts(recipe, for_contacts)
    note_share = _NOTE_SHARE * recipe.ring * recipe.in_tune
    makers = (
        (recipe.ring - note_share, lambda rng: _struck(recipe, rng, frames, contacts)),
        (recipe.other, lambda rng: _other(recipe, rng, frames, contacts)),
        (recipe.chord, lambda rng: voices.chord(recipe, rng, frames)),
        (recipe.zap, lambda rng: voices.zap(recipe, rng, frames)),
        (recipe.groan, lambda rng: voices.groan(recipe, rng, frames)),
        (recipe.warp, lambda rng: voices.warp(recipe, rng, frames)),
    )
    pitched = [
        with_energy(make(stream), share)
        for (share, make), stream in zip(makers, streams, strict=True)
        if share >= _LEAST_SHARE
    ]
    noise_share = max(_LEAST_NOISE, 1 - recipe.thud - note_share - sum(share for share, _ in makers))
    audio = with_energy(_noise(recipe, for_noise, frames, contacts), noise_share)
    if recipe.in_tune:
        audio = clear_of_the_sub(audio, recipe)
    if pitched:
        audio = mixed(audio, room.around(mixed(*pitched)))
    if recipe.in_tune:
        audio = _added(audio, with_energy(note(recipe.mode_hz, recipe.ring_s, recipe.glide, frames), note_share))
    audio = _added(audio, with_energy(_thud(recipe, for_thud), recipe.thud))
    if recipe.drive > 0.02:
        audio = saturated(audio, 0.6 + 3 * recipe.drive + 14 * recipe.drive**3)
    time = seconds(audio.shape[1])
    return with_energy(audio * rise(time, max(recipe.contact_ms, 0.1) / 2000) * opening(recipe, time))


def _added(audio: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """With the tone in the polarity that does not cancel what is there."""
    overlap = min(audio.shape[1], tone.shape[1])
    return mixed(audio, tone if audio[0, :overlap] @ tone[0, :overlap] >= 0 else -tone)


def opening(recipe: Recipe, time: np.ndarray) -> np.ndarray | float:
    """A soft attack still touches on the HIT, and then opens."""
    if recipe.swell_ms < 1:
        return 1.0
    touch = 1 - 0.72 * min(recipe.swell_ms / 40, 1)
    return touch + (1 - touch) * rise(time - 0.012, recipe.swell_ms / 1000)


def _contacts(recipe: Recipe, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """The times and strengths of the contacts after the first. They are too weak and too close to be new hits."""
    span_s = min(0.05 + 0.2 * recipe.decay_s, 0.4)
    at_s = 0.004 + span_s * np.sort(rng.uniform(0, 1, round(3 + 14 * recipe.rattle))) ** 1.6
    return at_s, 0.6 * recipe.rattle * rng.uniform(0.3, 1, len(at_s)) * np.exp(-2.2 * at_s / span_s)


def _noise(recipe: Recipe, rng: Rng, most_frames: int, contacts: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    rt60_s = recipe.decay_s * np.minimum((GRID_HZ / 250) ** -recipe.damping, 1.25)
    rt60_s /= np.hypot(1, GRID_HZ / (2500 + recipe.top_hz))
    frames = min(most_frames, frames_in((1.7 + 0.3 * recipe.hold) * recipe.decay_s + 0.03))
    knots = knots_for(frames)
    time = column_s(knots)

    octaves = np.log2(GRID_HZ / recipe.body_hz)
    above = np.logaddexp(0, 3 * octaves) / 3
    below = np.logaddexp(0, -3 * octaves) / 3
    colour = 10 ** (-(recipe.body_fall_db * above + recipe.body_rise_db * below) / 20)
    colour = colour * PINK * high_pass(26, 3) * low_pass(recipe.top_hz, 1.5) * uneven(rng, 2, points=1.5)

    rt60_s = rt60_s * uneven(rng, 0.8, points=4)
    burst_s = min(0.02 + 0.22 * recipe.decay_s, 0.4) * (GRID_HZ / 500) ** -0.2
    burst = 10 ** (recipe.burst_db / 20) * decay(time, burst_s)
    tail = decay(held(time, 0.3 * recipe.hold * recipe.decay_s), rt60_s) + 0.03 * decay(time, 1.7 * rt60_s)
    tail = tail * uneven(rng, 1.8, knots=len(knots), points=4)
    if recipe.sweep > 0:
        spacing_hz = 90 + rng.uniform(900, 1600) * decay(time, 2 * recipe.decay_s)
        depth = 0.9 * recipe.sweep * low_pass(7 * spacing_hz)
        tail = tail * (1 + depth * np.cos(2 * np.pi * GRID_HZ / spacing_hz))
    side = recipe.width * np.hypot(0.2 * burst, tail * (0.3 + 0.65 * rise(time, min(0.35, recipe.decay_s / 3))))

    grain = np.exp(recipe.rough * (0.55 * wander(rng, frames, 170) + 0.35 * wander(rng, frames, 28)))
    knocks = impulses(contacts[0], contacts[1] * np.exp(2 * contacts[0]), min(frames, RATE // 2))
    knocks = convolved(knocks, decay(seconds(2400), 0.05), frames)
    grain[: len(knocks)] *= 1 + 5 * knocks
    source = white(rng, 2, frames) * grain
    return faded(moving_filter(source, knots, colour * np.stack([np.hypot(burst, tail), side])))


def _thud(recipe: Recipe, rng: Rng) -> np.ndarray:
    """A few cycles that fall in pitch."""
    length_s = min(9 / recipe.thud_hz, 0.3)
    time = seconds(frames_in(1.2 * length_s))
    hz = recipe.thud_hz * (0.75 + rng.uniform(1.0, 1.6) * decay(time, length_s / 1.5))
    hz *= 1 + 0.15 * wander(rng, len(time), recipe.thud_hz)
    return faded(panned(np.sin(phase_of(hz)) * decay(time, length_s), 0.0))


def _force(recipe: Recipe, contacts: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Half a sine for the strike, and a shorter one for each later contact."""
    force = np.zeros(frames_in(contacts[0][-1] + 0.01), np.float32)
    for at_s, strength, share in ((0.0, 1.0, 1.0), *((at, gain, 0.6) for at, gain in zip(*contacts, strict=True))):
        pulse = np.sin(np.linspace(0, np.pi, 3 + frames_in(share * recipe.contact_ms / 1000)))
        force[frames_in(at_s) :][: len(pulse)] += share * strength * pulse / pulse.sum()
    return force


def _struck(recipe: Recipe, rng: Rng, frames: int, contacts: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    modes = modes_of(
        recipe.shape,
        rng,
        lowest_hz=recipe.mode_hz * (KETTLE_LOWEST if recipe.in_tune and recipe.shape == "kettle" else 1),
        ring_s=recipe.ring_s,
        damping=recipe.ring_damping,
        fall_db=recipe.mode_fall_db,
        scatter=recipe.scatter,
    )
    if recipe.shimmer > 0.02:
        modes = building_up(modes, recipe.shimmer)
    if recipe.in_tune:
        modes = overtones(modes, recipe.mode_hz)
    return convolved(ringing(modes, frames, glide=recipe.glide), _force(recipe, contacts), frames)


def _other(recipe: Recipe, rng: Rng, frames: int, contacts: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    modes = modes_of(
        recipe.other_shape,
        rng,
        lowest_hz=recipe.other_hz,
        ring_s=recipe.other_s,
        damping=0.3,
        fall_db=1.5,
        scatter=recipe.scatter,
    )
    if not recipe.in_tune:
        return convolved(ringing(modes, frames), _force(recipe, contacts), frames)
    upper = convolved(ringing(overtones(modes, recipe.other_hz), frames), _force(recipe, contacts), frames)
    lowest = note(recipe.other_hz, recipe.other_s, 0, frames)
    return mixed(with_energy(upper, 1 - _NOTE_SHARE), with_energy(lowest, _NOTE_SHARE))

"""The five layers. The four that strike start at their first frame; the whoosh arrives at frame `lead`."""

import numpy as np
from scipy import signal

from ..audio import Audio, silence
from .parts import band_noise, decay, mid_side, ringing, rise, seconds, unit_energy
from .recipe import Recipe

_OCTAVES_HZ = 31.25 * 2.0 ** np.arange(10)


def body(recipe: Recipe, rng: np.random.Generator, frames: int, sample_rate: int) -> Audio:
    """Octave bands of decaying noise that widen as they ring, and modes struck by a half-sine force."""
    time = seconds(frames, sample_rate)
    mid, side = np.zeros((2, frames), np.float32)
    for hz in _OCTAVES_HZ.tolist():
        octaves = np.log2(hz / recipe.body_hz)
        level_db = rng.normal(0, 1.5) + (9 * octaves if octaves < 0 else -recipe.body_fall_db * octaves)
        rt60_s = recipe.decay_s * (hz / 250) ** -recipe.damping
        envelope = float(10 ** (level_db / 20)) * (decay(time, rt60_s) + decay(time, rt60_s / 8))
        mid += envelope * band_noise(rng, frames, sample_rate, hz, 1)
        if hz > 200:
            side += envelope * band_noise(rng, frames, sample_rate, hz, 1)
    noise = mid_side(mid, side * rise(time, 0.25)) * rise(time, recipe.contact_ms / 1000)[:, None]

    hz = recipe.mode_hz * np.cumsum(rng.uniform(0.4, 1.6, 80))
    hz = hz[hz < 18_000]
    gains = (hz / hz[0]) ** (-recipe.body_fall_db / 12) * rng.normal(size=len(hz))
    pan = rng.uniform(-0.4, 0.4, len(hz)) * (hz > 200)
    rt60_s = recipe.decay_s * (hz / 250) ** -recipe.damping
    modes = ringing(hz, rt60_s, mid_side(gains, gains * pan), frames, sample_rate)
    force = np.sin(np.linspace(0, np.pi, 3 + round(recipe.contact_ms * sample_rate / 1000)))
    modes = np.asarray(signal.oaconvolve(modes, force[:, None], axes=0))[:frames]
    ring = min(recipe.ring, 0.95)
    return (1 - ring) ** 0.5 * unit_energy(noise, sample_rate) + ring**0.5 * unit_energy(modes, sample_rate)


def crack(recipe: Recipe, rng: np.random.Generator, frames: int, sample_rate: int) -> Audio:
    """A fracture: one burst, then smaller ones as the break runs on."""
    time = seconds(min(frames, round(3 * recipe.crack_s * sample_rate)), sample_rate)
    envelope = decay(time, recipe.crack_s) * rise(time, 0.0001)
    for at in rng.exponential(recipe.crack_s / 5, 6).tolist():
        since = np.maximum(time - at, 0)
        envelope += 0.5 * float(np.exp(-3 * at / recipe.crack_s)) * decay(since, 0.012) * rise(since, 0.0001)
    mid, side = (band_noise(rng, len(time), sample_rate, recipe.crack_hz, 2.5) * envelope for _ in range(2))
    return np.pad(mid_side(mid, 0.3 * side), ((0, frames - len(time)), (0, 0)))


def sub(recipe: Recipe, under: Audio, sample_rate: int) -> Audio:
    """A falling tone with two harmonics, in the polarity that adds to the Body `under` it."""
    time = seconds(len(under), sample_rate)
    hz = recipe.sub_hz * (1 + 0.45 * decay(time, recipe.sub_s) + decay(time, 0.08))
    phase = 2 * np.pi * np.cumsum(hz, dtype=np.float64) / sample_rate
    fall = decay(time, recipe.sub_s)
    tone = (np.sin(phase) + fall * (0.3 * np.sin(2 * phase) + 0.15 * np.sin(3 * phase))) * fall * rise(time, 0.001)
    return mid_side(np.copysign(1, tone @ under.sum(1)) * tone, np.zeros_like(tone))


def debris(recipe: Recipe, rng: np.random.Generator, frames: int, sample_rate: int) -> Audio:
    """Fragments that land across the stereo field and bounce, lower and sooner each time."""
    audio, time = silence(frames), seconds(round(0.06 * sample_rate), sample_rate)
    pitches = np.minimum(recipe.debris_hz * 2 ** rng.normal(0, 0.7, 12), 12_000).tolist()
    grains = [
        band_noise(rng, len(time), sample_rate, hz, 0.8) * decay(time, 0.04) * rise(time, 0.0002) for hz in pitches
    ]
    for _ in range(max(1, round(recipe.debris_count))):
        at, gap, angle = 0.02 + rng.exponential(recipe.debris_s / 4), rng.uniform(0.04, 0.2), rng.uniform(0, np.pi / 2)
        grain = np.outer(grains[rng.integers(len(grains))], [np.cos(angle), np.sin(angle)])
        level = rng.lognormal(0, 0.6) * np.exp(-3 * at / recipe.debris_s)
        for _ in range(4):
            room = audio[round(at * sample_rate) :][: len(grain)]
            room += level * grain[: len(room)]
            at, gap, level = at + gap, gap * 0.6, level * 0.5
    return audio


def whoosh(recipe: Recipe, rng: np.random.Generator, lead: int, frames: int, sample_rate: int) -> Audio:
    """Noise whose level and pitch climb until frame `lead`, and fall away after it."""
    count = min(frames, lead + round(0.5 * sample_rate))
    time = seconds(count, sample_rate) - lead / sample_rate
    speed = np.minimum(1 + time * sample_rate / lead, 1) * decay(np.maximum(time, 0), 1.2)
    mid, side = np.zeros((2, count), np.float32)
    for octaves in np.arange(-2, 2.5, 0.5).tolist():
        hz = min(recipe.whoosh_hz * 2**octaves, 14_000)
        weight = speed**3 * np.exp(-((octaves + 2 - 2 * speed) ** 2) / 2)
        mid += weight * band_noise(rng, count, sample_rate, hz, 0.4)
        side += weight * band_noise(rng, count, sample_rate, hz, 0.4) * (0.6 if hz > 200 else 0)
    return np.pad(mid_side(mid, side), ((0, frames - count), (0, 0)))

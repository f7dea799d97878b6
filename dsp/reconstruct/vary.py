"""Grows a new sound from a reference's measures."""

from dataclasses import replace

import numpy as np

from ..audio import Audio, db_to_gain
from ..onset import find_hit, onset_offset_ms
from ..resample import resample
from ..synth.engine import synthesise
from ..synth.kind import LayeredSound
from ..synth.parts import RATE, Rng, decay, energy, faded, frames_in, rise, seconds, with_energy
from ..synth.recipe import Recipe
from .measure import measure
from .resynth import resynthesise
from .split import ceiling_gain_db, split
from .steer import Steer, steered

_SHORTEST_STRIKE_S = 0.03
_SHORTEST_LEAD_S = 0.02
_GUEST_SHARE = 0.35
_CONTACT_LEVELS = (0, 0.15, 0.3, 0.5, 0.8, 1.2)
_ONSET_MS = 1.0


def vary(
    reference: Audio, sample_rate: int, steer: Steer, *, guests: tuple[Recipe, ...] = (), length_s: float = 0, seed: int
) -> LayeredSound:
    """`length_s` is the whole length; 0 keeps the reference's. `guests` are synthesised sounds to strike with it."""
    frames = round(length_s * sample_rate) or len(reference)
    shortest = round(_SHORTEST_STRIKE_S * sample_rate)
    own_hit = min(find_hit(reference, sample_rate), len(reference) - shortest)
    hit = own_hit if frames >= len(reference) else min(own_hit, frames // 2, frames - shortest)
    before, after = (-(-count * RATE // sample_rate) for count in (hit, frames - hit))
    left, right = resample(reference, sample_rate, RATE).T
    rows = np.stack([left + right, left - right]) / 2
    at = round(own_hit * RATE / sample_rate)
    for_strike, for_lead = np.random.default_rng(seed).spawn(2)

    fit = Steer(stretch_octaves=float(np.log2(after / (rows.shape[1] - at))))
    strike = _grown(rows[:, at:], steer + fit, after, for_strike, modes=True)
    for guest in guests:
        strike += with_energy(_guest(guest, after, seed), _GUEST_SHARE * energy(strike[:, : RATE // 2]))
    # The level follows the reference's first half second, so that a longer decay is not a quieter hit.
    gain = np.sqrt(energy(rows[:, at : at + RATE // 2]) / (energy(strike[:, : RATE // 2]) + 1e-30))
    audio = np.zeros((frames, 2), np.float32)
    audio[hit:] = _at_rate(strike * gain, sample_rate)[: frames - hit]
    if hit >= _SHORTEST_LEAD_S * sample_rate:
        # Backwards, a lead-in is a decay that starts at the HIT.
        calm = replace(steer, stretch_octaves=float(np.log2(before / at)), crack_db=0, debris_db=0)
        lead = with_energy(_grown(rows[:, :at][:, ::-1], calm, before, for_lead), energy(rows[:, :at]) * before / at)
        audio[:hit] = _at_rate(lead, sample_rate)[:hit][::-1]
    audio = _struck(audio, hit, sample_rate)
    return LayeredSound(split(audio * np.float32(db_to_gain(ceiling_gain_db(audio))), hit, sample_rate), hit)


def _grown(sound: np.ndarray, steer: Steer, frames: int, rng: Rng, *, modes: bool = False) -> np.ndarray:
    time_s = np.r_[0:0.02:0.001, np.geomspace(0.02, 0.1, 32), 0.104 : frames / RATE : 0.004]
    for_steer, for_sound = rng.spawn(2)
    return resynthesise(steered(measure(sound, modes=modes), steer, time_s, for_steer), frames, for_sound)


def _guest(recipe: Recipe, frames: int, seed: int) -> np.ndarray:
    sound = synthesise(recipe, seed=seed, sample_rate=RATE, whoosh_s=0, length_s=max(1, frames / RATE))
    left, right = np.sum(list(sound.layers.values()), axis=0)[:frames].T
    return faded(np.stack([left + right, left - right]) * decay(seconds(frames), 1.5 * frames / RATE), 0.3)


def _at_rate(sound: np.ndarray, sample_rate: int) -> Audio:
    mid, side = sound
    return resample(np.stack([mid + side, mid - side], axis=1, dtype=np.float32), RATE, sample_rate)


def _struck(audio: Audio, hit: int, sample_rate: int) -> Audio:
    """With the least help that puts a clear attack on the HIT: the sound's own loudest moment, and a dip before it."""
    strike = audio[hit:]
    count = min(len(audio) - hit, frames_in(0.08) * sample_rate // RATE)
    sharpest = np.square(np.diff(strike, axis=0, prepend=np.float32(0))).sum(1) ** 0.5 * np.abs(strike).sum(1)
    start = int(sharpest.argmax())
    time = np.arange(len(audio), dtype=np.float32)[:, None] / sample_rate
    contact = np.pad(strike[start : start + count], ((0, count), (0, 0)))[:count]
    contact = faded((contact * rise(time[:count], 0.0004) * decay(time[:count], 0.2)).T, 0.5).T
    dip = 1 - rise(time[:hit][::-1] - 0.03, 0.05)
    helped = audio
    for level in _CONTACT_LEVELS:
        helped = audio.copy()
        helped[:hit] *= 1 - min(level, 0.9) * dip
        helped[hit : hit + count] += level * contact
        offsets = (onset_offset_ms(helped[first:], sample_rate, hit - first) for first in {0, hit})
        if all(offset is not None and abs(offset) <= _ONSET_MS for offset in offsets):
            break
    return helped

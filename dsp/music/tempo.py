"""Lays one steady grid of beats over a piece, and checks that every part of the piece keeps to it."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from .attacks import RATE, Attacks
from .evidence import Evidence, evidence, longest_run, weakest
from .pulse import find_pulse

_SHORTEST_S = 3
_SECTION_BEATS = 8
_SLACK_S = 0.02
_SLIPPED = 0.6
"""A section that fits the earlier ones this much better off the beat comes after an edit."""
_ROUNDING_S = 0.008
"""How far a rounder number may move the last beat."""
_CLEAR_RISE = 0.035
_BASS_WEIGHT = 0.7
_UNSTEADY = "The tempo changes, or is free."
_ON_THE_BEAT_S = 0.04


@dataclass(frozen=True)
class FoundTempo:
    bpm: float
    rival_bpm: float
    steady_s: tuple[float, float] | None
    """From the first bars that keep to it, to the last."""
    evidence: Evidence
    first_beat_s: float
    beat_evidence: Evidence


def find_tempo(attacks: Attacks) -> FoundTempo | None:
    """None if nothing repeats."""
    struck = _attack_times(attacks, 0.1)
    if len(struck) < 4 or (span_s := (struck[-1] - struck[0]) / RATE) < _SHORTEST_S:
        return None
    pulse = find_pulse(attacks.even)
    if pulse.strength < 0.05:
        return None
    rounded = (round(pulse.bpm, digits) for digits in range(8))
    bpm = next(bpm for bpm in rounded if abs(bpm / pulse.bpm - 1) * span_s < _ROUNDING_S)
    period = 60 * RATE / bpm
    holds = _sections_on_the_grid(attacks, period)
    strays = [not held for held in holds.values()] or [True]
    tempo = weakest(
        (
            evidence(pulse.strength, none=0.05, enough=0.2, doubt="There is no clear pulse."),
            evidence(span_s * bpm / 60, none=4, enough=14, doubt="There are too few beats."),
            evidence(len(holds), none=0, enough=1.5, doubt="There are too few clear attacks."),
            evidence(sum(strays) / len(strays), none=0.2, enough=0.1, doubt=_UNSTEADY),
            evidence(longest_run(strays), none=3, enough=1.8, doubt=_UNSTEADY),
            evidence(pulse.lead, none=0, enough=0.12, doubt=f"{pulse.rival_bpm:.0f} bpm fits nearly as well."),
        )
    )
    held = [moment / RATE + attacks.start_s for section, held in holds.items() if held for moment in section]
    steady_s = (max(0.0, held[0]), held[-1]) if held else None
    first_beat_s, beat = _first_beat(attacks, period)
    beat = weakest((Evidence(tempo.strength, "It rests on the tempo."), beat))
    return FoundTempo(bpm, pulse.rival_bpm, steady_s, tempo, first_beat_s, beat)


def _first_beat(attacks: Attacks, period: float) -> tuple[float, Evidence]:
    """The beat is where the attacks and the bass are strongest. It is sure only if the music also starts on it."""
    whole, bass = (_folded(values, period).mean(axis=0) for values in (attacks.even, attacks.bass))
    shape = whole / (whole.max() + 1e-12) + _BASS_WEIGHT * bass / (bass.max() + 1e-12)
    moments = len(shape)
    near = np.arange(-round(_ON_THE_BEAT_S * RATE), round(_ON_THE_BEAT_S * RATE) + 1)
    opening = _attack_times(attacks, 0.05)[0]
    at_opening = (round(opening / period * moments) + near) % moments
    around = at_opening if shape[at_opening].max() > 0.7 * shape.max() else (shape.argmax() + near) % moments
    beat = around[whole[around].argmax()]
    phase = beat * period / moments
    first = phase + period * np.ceil((opening - 2 * near[-1] - phase) / period)
    elsewhere = np.roll(shape, -beat)[moments // 6 : -moments // 6].max() / (shape[around].max() + 1e-12)
    tests = (
        evidence(abs(first - opening) / RATE, none=0.09, enough=0.045, doubt="The music starts off the beat."),
        evidence(elsewhere, none=1, enough=0.9, doubt="The off-beats are as strong."),
    )
    return max(0.0, float(attacks.start_s + first / RATE)), weakest(tests)


def _attack_times(attacks: Attacks, share_of_sharpest: float) -> np.ndarray:
    least = max(_CLEAR_RISE, share_of_sharpest * attacks.rise.max())
    return find_peaks(attacks.rise, height=least, distance=RATE // 20)[0]


def _folded(values: np.ndarray, period: float) -> np.ndarray:
    """Beats by the moments of a beat."""
    moments = round(period)
    places = np.arange(int(len(values) / period) * moments) * period / moments
    return np.interp(places, np.arange(len(values)), values).reshape(-1, moments)


def _sections_on_the_grid(attacks: Attacks, period: float) -> dict[tuple[float, float], bool]:
    """By the start and stop of each section that has attacks: whether they are where the others have theirs."""
    beats = _folded(attacks.even, period)
    rises = _folded(attacks.rise, period).max(axis=1)
    sections = np.array_split(np.arange(len(beats)), max(2, len(beats) // _SECTION_BEATS))
    shapes = np.array([beats[section].mean(axis=0) for section in sections])
    shifts = np.arange(-round(period / 9), round(period / 9) + 1)
    held_so_far = np.zeros(beats.shape[1])
    holds = {}
    for section, shape, others in zip(sections, shapes, shapes.sum(axis=0) - shapes, strict=True):
        if np.median(rises[section]) > _CLEAR_RISE:
            fits = _fits(shape, others)[shifts]
            earlier = _fits(shape, held_so_far)
            has_slipped = earlier.max() - earlier[shifts].max() > _SLIPPED
            is_held = fits.max() > 0.4 and abs(shifts[fits.argmax()]) <= _SLACK_S * RATE and not has_slipped
            holds[float(section[0] * period), float((section[-1] + 1) * period)] = bool(is_held)
            held_so_far += is_held * shape
    return holds


def _fits(shape: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The correlation of two beats' shapes, at each shift round the beat."""
    products = np.fft.irfft(np.fft.rfft(other) * np.fft.rfft(shape).conj(), len(shape))
    return products / (np.linalg.norm(shape) * np.linalg.norm(other) + 1e-12)

"""Chooses among the 24 keys, by which notes sound, what the bass holds, and where the piece starts and ends."""

from dataclasses import dataclass

import numpy as np

from ...schema.pitch import Key
from .evidence import SURE, Evidence, evidence, longest_run, weakest
from .notes import STEP_S, Notes

_KEYS = [Key(tonic, mode) for mode in ("major", "minor") for tonic in range(12)]
# The weight of each semitone over the tonic: the triad, then the scale. Film music's minor has both sevenths.
_MAJOR = (5, 0, 2.3, 0, 3.5, 2.3, 0.2, 4.3, 0, 2.2, 0.3, 1.9)
_MINOR = (5, 0.2, 2.2, 3.7, 0, 2.3, 0, 4.3, 2.0, 0.4, 1.8, 1.0)
_BASS_WEIGHT = 0.3
_START_WEIGHT = 0.08
_END_WEIGHT = 0.12
_EDGE_S = 2
_SECTION_S = 12
_FOREIGN = 0.4
"""A section is in another key if that key fits it this much better."""
_QUIET = 0.01


@dataclass(frozen=True)
class FoundKey:
    key: Key
    """It has no mode if no third is played."""
    runner_up: Key
    evidence: Evidence


def find_key(notes: Notes) -> FoundKey | None:
    """None if nothing has a pitch."""
    loudness = notes.levels.max(axis=1)
    sounding = loudness > _QUIET * loudness.max()
    if not sounding.any() or notes.pitched < 0.05:
        return None
    played = _chroma(notes.played[sounding])
    chroma = played + _chroma(notes.levels[sounding])
    bass = _bass(notes.levels[sounding])
    edge = round(_EDGE_S / STEP_S)
    tonics = _BASS_WEIGHT * bass.mean(0) + _START_WEIGHT * bass[:edge].mean(0) + _END_WEIGHT * bass[-edge:].mean(0)
    fits = _fits(chroma.mean(0))
    scores = fits + np.tile(tonics, 2)
    best, second = np.argsort(-scores)[:2]
    key = _KEYS[best]
    lead = float(scores[best] - scores[second])

    degrees = np.roll(played.mean(0), -key.tonic)
    third, other_third = degrees[[4, 3] if key.mode == "major" else [3, 4]]
    has_third = evidence(third, none=0, enough=0.04, doubt="No third is played, so it may be major or minor.")
    foreign = _foreign_sections(chroma, best)
    tests = (
        evidence(notes.pitched, none=0.1, enough=0.25, doubt="Little of the sound has a pitch."),
        evidence(notes.in_tune, none=0.1, enough=0.45, doubt="The pitches do not keep to a scale."),
        has_third,
        evidence(sounding.sum() * STEP_S, none=0, enough=8, doubt="There are under 8 s of notes."),
        evidence(np.sort(degrees)[:-4].sum(), none=0, enough=0.08, doubt="There are too few notes to make a key."),
        evidence(sum(foreign) / len(foreign), none=0.36, enough=0.18, doubt="The key changes."),
        evidence(longest_run(foreign), none=3, enough=1.8, doubt="The key changes."),
        evidence(float(fits[best]), none=0.5, enough=0.75, doubt="The notes fit no key well."),
        evidence(third / (third + other_third + 1e-9), none=0.5, enough=0.7, doubt="Both thirds are played."),
        evidence(lead, none=0, enough=0.12, doubt=f"{_KEYS[second].name} fits nearly as well."),
    )
    if has_third.strength < SURE and other_third < 0.04:
        key = Key(key.tonic, None)
        second = next(index for index in np.argsort(-scores) if _KEYS[index].tonic != key.tonic)
    return FoundKey(key, _KEYS[second], weakest(tests))


def _chroma(levels: np.ndarray) -> np.ndarray:
    """Steps by the twelve notes. Each step sums to 1, so a quiet passage counts as much as a loud one."""
    chroma = np.pad(levels**0.7, ((0, 0), (0, -levels.shape[1] % 12))).reshape(len(levels), -1, 12).sum(axis=1)
    return chroma / (chroma.sum(axis=1, keepdims=True) + 1e-12)


def _bass(levels: np.ndarray) -> np.ndarray:
    """Steps by the twelve notes: 1 for the lowest that is clearly played."""
    return np.eye(12)[(levels > 0.2 * levels.max(axis=1, keepdims=True)).argmax(axis=1) % 12]


def _fits(chroma: np.ndarray) -> np.ndarray:
    """The correlation with each of `_KEYS`."""
    profiles = np.array([np.roll(_MAJOR if key.mode == "major" else _MINOR, key.tonic) for key in _KEYS])
    profiles -= profiles.mean(axis=1, keepdims=True)
    centred = chroma - chroma.mean()
    return profiles @ centred / (np.linalg.norm(profiles, axis=1) * np.linalg.norm(centred) + 1e-12)


def _foreign_sections(chroma: np.ndarray, key: np.intp) -> list[bool]:
    sections = np.array_split(chroma, max(1, round(len(chroma) * STEP_S / _SECTION_S)))
    return [(fits := _fits(section.mean(0))).max() - fits[key] > _FOREIGN for section in sections]

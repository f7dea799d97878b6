"""Pieces whose key, tuning, tempo and first beat are known, and sounds that have none of them."""

import numpy as np
from scipy.signal import butter, sosfilt

RATE = 8000
SCALES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 10)}
PROGRESSIONS = ((0, 3, 4, 0), (0, 5, 3, 4), (0, 0, 5, 6), (0, 3, 0, 4))


def tone(note, seconds, fall=3.0):
    """A sawtooth's first harmonics, so the fifth and the major third are in every note."""
    time = np.arange(round(seconds * RATE)) / RATE
    hz = 440 * 2 ** ((note - 69) / 12)
    wave = sum(np.sin(2 * np.pi * hz * n * time) / n for n in range(1, 11) if hz * n < RATE / 2)
    return wave * np.exp(-fall * time) * np.minimum(1, np.minimum(time / 0.004, (seconds - time) / 0.02))


def steady(bpm, seconds, start_s=0.0):
    return start_s + np.arange(0, seconds, 60 / bpm)


def piece(tonic, mode, beats_s, cents=0, seed=0, drums=True):
    """Chords, a bass, a tune in eighths and drums, in 4/4. It starts and ends on the tonic."""
    chance = np.random.default_rng(seed)
    audio = np.zeros(round((beats_s[-1] + 3) * RATE))
    time = np.arange(RATE // 5) / RATE

    def play(at_s, sound):
        audio[round(at_s * RATE) :][: len(sound)] += sound

    def pitch(degree, octave):
        return 12 * (octave + degree // 7) + tonic + SCALES[mode][degree % 7] + cents / 100

    for beat, (at_s, length_s) in enumerate(zip(beats_s, np.diff(beats_s), strict=False)):
        root = 0 if beat >= len(beats_s) - 5 else PROGRESSIONS[seed % 4][beat // 4 % 4]
        play(at_s, 0.8 * tone(pitch(root, 3), length_s))
        for step in (0, 2, 4) if beat % 2 == 0 else ():
            play(at_s, 0.4 * tone(pitch(root + step, 4), 2 * length_s, 1))
        play(at_s, 0.4 * tone(pitch(root + chance.choice([0, 2, 4]), 5), length_s / 2))
        play(at_s + length_s / 2, 0.3 * tone(pitch(chance.integers(8), 5), length_s / 2))
        if drums:
            kick = np.sin(2 * np.pi * (45 * time - 3 * np.exp(-30 * time)))
            play(at_s, (chance.normal(size=len(time)) if beat % 2 else 2 * kick) * np.exp(-25 * time))
    return (0.7 * audio / abs(audio).max()).astype(np.float32)


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, seconds * RATE).astype(np.float32)


def babble(seconds, seed=0):
    """Like speech: syllables of uneven length, each a gliding pitch through a formant."""
    chance = np.random.default_rng(seed)
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        length = round(chance.uniform(0.1, 0.35) * RATE)
        phase = np.cumsum(np.linspace(*chance.uniform(95, 150, 2), length)) / RATE
        formant = butter(1, chance.uniform(300, 900) * np.array([0.7, 1.4]), "band", fs=RATE, output="sos")
        parts += [sosfilt(formant, phase % 1 - 0.5) * np.hanning(length) ** 0.5, np.zeros(chance.integers(1200))]
    return np.concatenate(parts).astype(np.float32)

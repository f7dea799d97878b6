"""Key and tempo, against pieces that were made with known ones."""

import numpy as np
import pytest

from hitpoint.dsp.music.attacks import attacks_in
from hitpoint.dsp.music.evidence import SURE
from hitpoint.dsp.music.key import find_key
from hitpoint.dsp.music.notes import notes_in
from hitpoint.dsp.music.tempo import find_tempo
from made_music import RATE, babble, noise, piece, steady, tone

slow = pytest.mark.slow


def key_of(audio):
    return find_key(notes_in(audio, RATE))


def tempo_of(audio):
    return find_tempo(attacks_in(audio, RATE))


def is_sure(found):
    return bool(found) and found.evidence.strength >= SURE


@pytest.mark.parametrize("number", [n if n % 8 == 2 else pytest.param(n, marks=slow) for n in range(24)])
def test_every_key_is_found_with_its_tuning(number):
    key = (number % 12, ("major", "minor")[number // 12])
    cents = 3.5 * number - 40
    notes = notes_in(piece(*key, steady(80 + 3 * number, 20), cents, seed=number), RATE)
    assert is_sure(found := find_key(notes))
    assert found.key == key != found.runner_up
    assert notes.tuning_cents == pytest.approx(cents, abs=3)


@pytest.mark.parametrize("bpm", [127.31, *(pytest.param(bpm, marks=slow) for bpm in (61, 74.5, 96, 140.03, 174, 200))])
def test_the_grid_is_within_10_ms_of_the_first_beat_and_the_last(bpm):
    beats_s = steady(bpm, 30 if bpm == 127.31 else 150, 1.234)
    found = tempo_of(piece(2, "minor", beats_s))
    counted = min((found.bpm / 2, found.bpm, found.bpm * 2), key=lambda other: abs(other - bpm))
    assert found.first_beat_s == pytest.approx(1.234, abs=0.01)
    assert found.first_beat_s + (len(beats_s) - 1) * 60 / counted == pytest.approx(beats_s[-1], abs=0.01)
    assert counted == found.bpm or not 90 < bpm < 135


@pytest.mark.parametrize(
    "make",
    [lambda: noise(20), lambda: babble(20), lambda: babble(9, 3), lambda: np.zeros(RATE), lambda: np.ones(3)],
    ids=["noise", "speech", "a sentence", "silence", "three samples"],
)
def test_what_is_not_music_has_no_sure_key_or_tempo(make):
    audio = make().astype(np.float32)
    assert not is_sure(key_of(audio))
    assert not is_sure(tempo_of(audio))


@pytest.mark.parametrize("notes", [[26] * 4, [38, 38, 45, 50] * 12])
def test_the_harmonics_of_a_drone_or_of_open_fifths_are_no_third(notes):
    found = key_of(np.concatenate([tone(note, 12 / len(notes), 0) for note in notes]))
    assert (found.key.name, is_sure(found)) == ("D", False)
    assert "No third" in found.evidence.doubt


@slow
@pytest.mark.parametrize(
    "lengths_s",
    [
        0.55 + 0.05 * np.sin(np.arange(80) / 4),
        np.linspace(0.51, 0.5, 120),
        [0.5] * 400 + [0.48] * 32,
        [0.5] * 60 + [0.56] + [0.5] * 60,
        [0.5] * 60 + [0.75] + [0.5] * 60,
    ],
    ids=["rubato", "a slow ramp", "a faster ending", "an edit", "an edit of half a beat"],
)
def test_a_tempo_that_does_not_hold_is_for_review(lengths_s):
    assert not is_sure(tempo_of(piece(2, "minor", np.cumsum(lengths_s))))


@slow
@pytest.mark.parametrize("second", [(4, "minor"), (3, "minor"), (2, "major")])
def test_a_key_that_changes_is_for_review(second):
    assert not is_sure(key_of(np.concatenate([piece(2, "minor", steady(120, 60)), piece(*second, steady(120, 30))])))


@slow
def test_the_steady_part_is_named_after_a_drone():
    audio = np.concatenate([0.1 * tone(38, 20, 0), piece(2, "minor", steady(120, 30))])
    assert is_sure(found := tempo_of(audio))
    assert found.steady_s == pytest.approx((20, 50), abs=4)


def test_a_first_beat_is_not_sure_when_the_music_starts_off_it():
    found = tempo_of(piece(2, "minor", steady(120, 15))[RATE // 8 :])
    assert (found.bpm, is_sure(found)) == (120, True)
    assert found.first_beat_s == pytest.approx(0.375, abs=0.01)
    assert found.beat_evidence.strength < SURE

"""The tick: one stroke of a clock, a metronome, a synthesiser or a heart."""

import numpy as np
from scipy import signal

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .overdrive import overdriven
from .parts import RATE, Rng, cleaned, decay, faded, frames_in, held, mixed, panned, rise, seconds, with_energy
from .recipe import Recipe
from .room import Room
from .tick_parts import case, click, contacts, flesh, knock, pluck, struck
from .tuned_kind import TunedKind, numbers

_TUNED_S = 0.12
_TUNED_CYCLES = {"clock": 25, "block": 25, "synth": 18, "heart": 11}
"""A tuned stroke rings for at least as long as both, because a shorter one has no clear pitch."""
_NOTE_SHARE = {"clock": 0.12, "block": 0.55, "synth": 0.55, "heart": 0.5}
"""Of the case's energy, if it is not tuned."""
_VOICES = {
    "clock": "a clock's case",
    "block": "a hollow block",
    "synth": "a plucked saw wave",
    "heart": "a heart's beat",
}


class Tick(TunedKind):
    reads = numbers(
        "voice_hz top_hz body_fall_db rough rattle drive contact_ms crack_db crack_hz sub_db space space_s width"
    )

    def layers(self, recipe: Recipe, rng: Rng, lead: int, after: int) -> dict[Layer, np.ndarray]:
        for_first, for_second, for_room = rng.spawn(3)
        ring_s = recipe.tick_ring_s * rng.uniform(0.88, 1.12)
        if recipe.in_tune:
            ring_s = max(ring_s, _TUNED_S, _TUNED_CYCLES[recipe.tick_voice] / recipe.voice_hz)
        room = Room(recipe, for_room, after)
        layers = _stroke(recipe, for_first, room, ring_s, after)
        # The second beat comes a whole number of cycles later, so that it adds to the note of the first.
        gap_s = min(recipe.tick_second_s * rng.uniform(0.96, 1.04), 0.55 * after / RATE)
        gap = frames_in(round(gap_s * recipe.voice_hz) / recipe.voice_hz)
        if recipe.tick_second > 0 and 0 < gap < 0.75 * after:
            for name, audio in _stroke(recipe, for_second, room, 0.7 * ring_s, after - gap).items():
                strength = recipe.tick_second * (1.25 if name == "click" else 0.75)
                layers[name] = mixed(layers[name], strength * np.pad(audio, ((0, 0), (gap, 0))))
        return {name: cleaned(audio, after) for name, audio in layers.items()}

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        twice = ", twice" if recipe.tick_second > 0 else ""
        return {
            "click": f"a contact near {recipe.crack_hz / 1000:.1f} kHz" + (", faint" if recipe.crack_db < -12 else ""),
            "case": f"{_VOICES[recipe.tick_voice]} near {note_name(recipe.voice_hz)}{twice}",
            "thump": "a low knock" + (", faint" if recipe.sub_db < -14 else ""),
        }


def _stroke(recipe: Recipe, rng: Rng, room: Room, ring_s: float, most_frames: int) -> dict[Layer, np.ndarray]:
    for_parts, for_click, for_case, for_thump = rng.spawn(4)
    frames = min(most_frames, frames_in(0.15 + 1.5 * ring_s))
    onset = rise(seconds(frames), (0.15 + 0.4 * recipe.contact_ms) / 1000)
    parts = contacts(recipe, for_parts)

    def unpitched(audio: np.ndarray, wanted: float) -> np.ndarray:
        audio = room.around(faded(audio))
        audio[1] *= recipe.width
        return with_energy(_without(audio, recipe.voice_hz) if recipe.in_tune else audio, wanted)

    if recipe.tick_voice == "synth":
        rest = overdriven(pluck(recipe, for_case, ring_s, frames), recipe.drive) * onset
    elif recipe.tick_voice == "heart":
        rest = overdriven(flesh(recipe, for_case, frames), recipe.drive) * onset
    else:
        rest = struck(overdriven(case(recipe, for_case, frames), recipe.drive) * onset, parts)
    note = faded(with_energy(panned(_note(recipe, seconds(frames), ring_s) * onset, 0.0)))
    note_share = _NOTE_SHARE[recipe.tick_voice]
    click_share = 2 * 10 ** (recipe.crack_db / 10)
    thump_share = 10 ** (recipe.sub_db / 10)
    # A low note is its own thump. Under a high one, noise stands for the table or the wall.
    is_low = recipe.voice_hz < 200
    thump = with_energy(note, thump_share) if is_low else unpitched(knock(for_thump, frames), thump_share)
    note_energy = 1.5 + 0.5 * (click_share + thump_share) if recipe.in_tune else note_share
    return {
        "click": unpitched(struck(click(recipe, for_click, frames) * onset, parts), click_share),
        "case": mixed(with_energy(note, note_energy), unpitched(rest, 1 - note_share)),
        "thump": thump,
    }


def _without(audio: np.ndarray, hz: float) -> np.ndarray:
    """A short note's peak is broad, and noise under it would push it aside."""
    sections = signal.butter(2, [hz / 1.3, hz * 1.3], "bandstop", fs=RATE, output="sos")
    return faded(np.asarray(signal.sosfilt(sections, audio), np.float32))


def _note(recipe: Recipe, time: np.ndarray, ring_s: float) -> np.ndarray:
    """A heart's note sags as the muscle slackens, unless it is tuned."""
    turns = recipe.voice_hz * time.astype(np.float64)
    if recipe.tick_voice == "heart" and not recipe.in_tune:
        turns += 0.02 * recipe.voice_hz * (1 - decay(time, 0.15))
    hold_s = 0.12 * ring_s * (recipe.tick_voice in ("heart", "synth"))
    # A heart's wall gathers speed over a cycle or so. A drum's skin would be at full swing at once.
    gathering = 0.55 + 0.45 * rise(time, 1.2 / recipe.voice_hz) if recipe.tick_voice == "heart" else 1
    return (np.sin(2 * np.pi * turns) * gathering * decay(held(time, hold_s), ring_s)).astype(np.float32)

"""The tick: one stroke of a clock, a metronome, a synthesiser or a heart."""

import numpy as np

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .modes import modes_of, ringing
from .noise import PINK, bell, coloured, high_pass, low_pass, uneven
from .overdrive import overdriven
from .parts import RATE, Rng, cleaned, decay, faded, frames_in, held, mixed, panned, rise, seconds, with_energy
from .players import Wave, curve_s, empty, harmonics_hz
from .recipe import Recipe
from .room import Room
from .tuned_kind import TunedKind, numbers

_TUNED_CYCLES = 30
"""A tuned stroke rings for at least this many, because fewer have no clear pitch."""
_NOTE_SHARE = {"clock": 0.12, "block": 0.55, "synth": 0.55, "heart": 0.5}
"""Of the case's energy, if it is not tuned."""
_LONGEST_S = 4.0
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
        ring_s = max(ring_s, recipe.in_tune * _TUNED_CYCLES / recipe.voice_hz)
        frames = min(after, frames_in(min(0.15 + 1.5 * ring_s, _LONGEST_S)))
        layers = _stroke(recipe, for_first, ring_s, frames)
        # The second beat comes a whole number of cycles later, so that it adds to the note of the first.
        gap_s = min(recipe.tick_second_s * rng.uniform(0.96, 1.04), 0.55 * after / RATE)
        gap = frames_in(round(gap_s * recipe.voice_hz) / recipe.voice_hz)
        if recipe.tick_second > 0 and 0 < gap < 0.75 * after:
            second = _stroke(recipe, for_second, 0.7 * ring_s, min(frames, after - gap))
            for name, audio in second.items():
                strength = recipe.tick_second * (1.25 if name == "click" else 0.75)
                layers[name] = mixed(layers[name], strength * np.pad(audio, ((0, 0), (gap, 0))))
        room = Room(recipe, for_room, after)
        return {name: cleaned(room.around(audio), after) for name, audio in layers.items()}

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        twice = ", twice" if recipe.tick_second > 0 else ""
        return {
            "click": f"a contact near {recipe.crack_hz / 1000:.1f} kHz" + (", faint" if recipe.crack_db < -12 else ""),
            "case": f"{_VOICES[recipe.tick_voice]} near {note_name(recipe.voice_hz)}{twice}",
            "thump": "a low knock" + (", faint" if recipe.sub_db < -14 else ""),
        }


def _stroke(recipe: Recipe, rng: Rng, ring_s: float, frames: int) -> dict[Layer, np.ndarray]:
    for_contacts, for_click, for_case, for_thump = rng.spawn(4)
    time = seconds(frames)
    contacts = _contacts(recipe, for_contacts)
    onset = rise(time, (0.15 + 0.4 * recipe.contact_ms) / 1000)
    note = with_energy(panned(_note(recipe, time, ring_s) * onset, 0.0))
    if recipe.tick_voice == "synth":
        rest = _pluck(recipe, for_case, ring_s, frames)
    elif recipe.tick_voice == "heart":
        rest = _flesh(recipe, for_case, time)
    else:
        rest = _struck(_case(recipe, for_case, frames), contacts)
    rest = with_energy(overdriven(rest, recipe.drive) * onset, 1 - _NOTE_SHARE[recipe.tick_voice])
    click = _struck(_click(recipe, for_click, time) * onset, contacts)
    # A low note is its own thump. Under a high one, noise stands for the table or the wall, and has no pitch.
    knock = coloured(for_thump, PINK * bell(130, 1.5) * high_pass(60), RATE)[0, : min(frames, RATE)]
    knock = panned(knock * decay(time[:RATE], 0.07) * rise(time[:RATE], 0.0015), 0.0)
    thump = note if recipe.voice_hz < 200 else knock
    layers: dict[Layer, np.ndarray] = {
        "click": with_energy(click, 2 * 10 ** (recipe.crack_db / 10)),
        "case": note * (1.5 if recipe.in_tune else _NOTE_SHARE[recipe.tick_voice] ** 0.5) + rest,
        "thump": with_energy(thump, 10 ** (recipe.sub_db / 10)),
    }
    for audio in layers.values():
        audio[1] *= recipe.width
    return {name: faded(audio) for name, audio in layers.items()}


def _note(recipe: Recipe, time: np.ndarray, ring_s: float) -> np.ndarray:
    """A heart's note sags as the muscle slackens, unless it is tuned."""
    turns = recipe.voice_hz * time.astype(np.float64)
    if recipe.tick_voice == "heart" and not recipe.in_tune:
        turns += 0.02 * recipe.voice_hz * (1 - decay(time, 0.15))
    hold_s = 0.12 * ring_s * (recipe.tick_voice in ("heart", "synth"))
    # A heart's wall gathers speed over a cycle or so. A drum's skin would be at full swing at once.
    gathering = 0.45 + 0.55 * rise(time, 1.2 / recipe.voice_hz) if recipe.tick_voice == "heart" else 1
    return (np.sin(2 * np.pi * turns) * gathering * decay(held(time, hold_s), ring_s)).astype(np.float32)


def _contacts(recipe: Recipe, rng: Rng) -> list[tuple[int, float]]:
    """Frames and strengths. A tooth drops on the pallet, slides, and locks; a small movement does it sooner."""
    pace_s = 0.009 * np.clip(700 / recipe.voice_hz, 0.5, 1.6)
    at_s = pace_s * np.cumsum(np.array([0.6, 1.1, 1.6]) * rng.uniform(0.8, 1.25, 3))
    parts = min(1, recipe.tick_parts + recipe.rattle - 0.1)
    strengths = max(parts, 0) * np.array([0.45, 0.7, 0.2]) * rng.uniform(0.7, 1.1, 3)
    return [(0, 1.0), *zip(map(frames_in, at_s.tolist()), strengths.tolist(), strict=True)]


def _struck(audio: np.ndarray, contacts: list[tuple[int, float]]) -> np.ndarray:
    frames = audio.shape[1]
    return np.sum([gain * np.pad(audio, ((0, 0), (at, 0)))[:, :frames] for at, gain in contacts], axis=0)


def _padded(audio: np.ndarray, frames: int) -> np.ndarray:
    return np.pad(audio, ((0, 0), (0, frames - audio.shape[1])))


def _case(recipe: Recipe, rng: Rng, frames: int) -> np.ndarray:
    """The modes over the note. They are short, and so none is as strong a peak as the note is."""
    shape = "box" if recipe.tick_voice == "clock" else "bar"
    lowest_hz = min(max(1.55 * recipe.voice_hz, 300), 8000)
    fall_db = recipe.body_fall_db + 2 * recipe.contact_ms + max(0, np.log2(5000 / recipe.top_hz)) * 3
    ring_s = min(0.55 * recipe.tick_ring_s, 0.2)
    modes = modes_of(shape, rng, lowest_hz=lowest_hz, ring_s=ring_s, damping=0.3, fall_db=fall_db, scatter=0.4)
    # Past its first few modes, wood has too many to tell apart.
    colour = PINK * bell(1.3 * lowest_hz, 2) * low_pass(recipe.top_hz) * uneven(rng, 5, points=1.2)[0]
    knock = _burst(rng, colour, 0.6 * ring_s, frames)
    return with_energy(_padded(ringing(modes, frames), frames), 0.5) + with_energy(knock, 0.5)


def _burst(rng: Rng, colour: np.ndarray, rt60_s: float, frames: int) -> np.ndarray:
    count = frames_in(1.5 * rt60_s)
    noise = coloured(rng, np.stack([colour] * 2), count) * decay(seconds(count), rt60_s)
    noise[1] *= 0.3
    return _padded(faded(noise)[:, :frames], frames)


def _click(recipe: Recipe, rng: Rng, time: np.ndarray) -> np.ndarray:
    """A burst of noise, and in a clock the ring of small steel parts."""
    frames = len(time)
    colour = PINK * bell(recipe.crack_hz, 2) * low_pass(1.5 * recipe.top_hz)
    burst_s = (0.008 + 0.02 * recipe.rough) * max(1, 2000 / recipe.crack_hz) ** 0.8
    click = with_energy(_burst(rng, colour, burst_s, frames))
    if recipe.tick_voice == "clock":
        lowest_hz = 0.7 * recipe.crack_hz
        fall_db = 1 + max(0, np.log2(7000 / recipe.top_hz)) * 4
        steel = modes_of("plate", rng, lowest_hz=lowest_hz, ring_s=0.025, damping=0.2, fall_db=fall_db, scatter=0.5)
        click += with_energy(_padded(ringing(steel, frames), frames), 0.5)
    return click


def _pluck(recipe: Recipe, rng: Rng, ring_s: float, frames: int) -> np.ndarray:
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


def _flesh(recipe: Recipe, rng: Rng, time: np.ndarray) -> np.ndarray:
    """The dull thud of a valve, heard through the chest."""
    colour = PINK * high_pass(1.4 * recipe.voice_hz, 4) * low_pass(1.3 * recipe.voice_hz + 0.03 * recipe.top_hz, 4)
    count = min(len(time), RATE // 2)
    thud = coloured(rng, colour, RATE // 2)[0, :count] * decay(held(time[:count], 0.04), 0.11)
    return _padded(panned(thud, 0.0), len(time))

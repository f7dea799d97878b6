"""The downer: something that turns loses its power. Its pitch, its noise and its flutter all follow one speed."""

import numpy as np

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .modes import modes_of, ringing
from .noise import PINK, bell, coloured, low_pass
from .overdrive import overdriven
from .parts import RATE, Rng, cleaned, decay, faded, frames_in, held, rise, seconds, with_energy
from .players import STEP, TOP_HZ, Wave, at_frames, chord_hz, curve_s, drift, empty, harmonics_hz, resonance, with_power
from .recipe import Recipe
from .room import Room
from .tuned_kind import TunedKind, numbers
from .wind import wind

_TUNED_HOLD_S = 0.4
_MOST_HOLD = 0.35
"""Of the length."""
_REST_HZ = 24
"""Where a bass dive ends, if it starts at least an octave higher."""
_VOICES = {"motor": "a motor's hum and whine", "tape": "a chord on tape", "bass": "a bass note"}


class Downer(TunedKind):
    reads = numbers(
        "voice_hz harmony top_hz body_fall_db rough drive hold crack_db crack_hz sub_db sub_harmonics sub_wobble "
        "space space_s width"
    )

    def layers(self, recipe: Recipe, rng: Rng, lead: int, after: int) -> dict[Layer, np.ndarray]:
        for_speed, for_tone, for_click, for_air, for_room = rng.spawn(5)
        time = curve_s(after)
        speed, gone = _slowing(recipe, for_speed, time, after / RATE)
        level = rise(time, 0.002) * (1 - gone**3) * _flutter(recipe, for_speed, speed, gone)
        level *= np.minimum(1, 3 * speed) ** 0.5
        room = Room(recipe, for_room, after)
        whole = float(np.mean(level**2))

        # A note under hearing would only push the loudspeaker.
        low_level = level * rise(recipe.voice_hz * speed - 8, min(16, recipe.voice_hz - 8))
        tone = with_power(_tone(recipe, for_tone, time, after, speed, level), whole)
        fall = with_power(room.around(overdriven(tone, recipe.drive)), whole)
        root, low = empty(after), empty(after)
        Wave.sine(recipe.voice_hz).play(root, level=low_level, speed=speed)
        gains = np.array([1, 0.4 * recipe.sub_harmonics, 0.25 * recipe.sub_harmonics])
        Wave.of(recipe.voice_hz, gains, order=0).play(low, level=low_level, speed=speed)
        air = _air(recipe, for_air, time, after, speed) * at_frames(level, after)
        layers: dict[Layer, np.ndarray] = {
            "fall": fall + (1.1 if recipe.in_tune else 0.8) * root,
            "click": room.around(_click(recipe, for_click, after)),
            "rumble": low * np.float32(1.4 * 10 ** (recipe.sub_db / 20)),
            "air": with_power(air, whole * 10 ** (recipe.downer_air_db / 10)),
        }
        return {name: cleaned(audio, after, fade=0.12) for name, audio in layers.items()}

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        return {
            "fall": f"{_VOICES[recipe.downer_voice]}, falling from near {note_name(recipe.voice_hz)}",
            "click": "the clunk of a switch" + (", faint" if recipe.crack_db < -12 else ""),
            "rumble": f"a tone falling from {recipe.voice_hz:.0f} Hz",
            "air": "noise that darkens as it slows" + (", faint" if recipe.downer_air_db < -20 else ""),
        }


def _slowing(recipe: Recipe, rng: Rng, time: np.ndarray, length_s: float) -> tuple[np.ndarray, np.ndarray]:
    """The speed, from 1 down, and how much of the fall is behind it, from 0 to 1."""
    hold_s = min(max(0.3 * recipe.hold, _TUNED_HOLD_S * recipe.in_tune), _MOST_HOLD * length_s)
    falling = held(np.maximum(time - hold_s, 0), 0.03 * length_s)
    gone = np.minimum(falling / np.interp(length_s, time, falling), 1)
    left = (1 - gone) ** (recipe.downer_curve * rng.uniform(0.85, 1.18))
    if recipe.downer_voice == "bass":
        return min(_REST_HZ / recipe.voice_hz, 0.5) ** (1 - left), gone
    wow = 1 + 0.02 * recipe.rough * np.sqrt(gone) * drift(rng, time, 7)
    return np.minimum((0.02 + 0.98 * left) * wow, 1), gone


def _flutter(recipe: Recipe, rng: Rng, speed: np.ndarray, gone: np.ndarray) -> np.ndarray:
    """A swing in level with each turn of the shaft. It grows as the speed falls."""
    turns = np.cumsum(1.5 + rng.uniform(15, 22) * speed) * STEP / RATE
    swing = np.cos(2 * np.pi * turns)
    grown = rise(gone, 0.25)
    gaps = 0.5 - 0.5 * np.tanh(5 * (swing + 0.3 * drift(rng, turns, 1)))
    return (1 - 0.4 * recipe.sub_wobble * grown * (1 - swing)) * (1 - 0.97 * recipe.downer_stutter * grown * gaps)


def _tone(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int, speed: np.ndarray, level: np.ndarray) -> np.ndarray:
    """All but the root's own frequency. Its resonances fall with it, as those of a recording do."""
    audio = empty(frames)
    voice = recipe.downer_voice
    notes = chord_hz(recipe)[: {"tape": 7, "motor": 2, "bass": 1}[voice]]
    for octaves, hz in notes:
        for side, own in zip((0, -1, 1), rng.spawn(3), strict=True):
            partials_hz = harmonics_hz(hz, highest=1.01)
            colour = 1 + 2 * resonance(partials_hz, own.uniform(400, 1000), 0.7)
            gains = (hz / partials_hz) ** (0.75 + recipe.body_fall_db / 10) * colour
            gains *= own.lognormal(0, 0.7 if voice == "motor" else 0.2, len(gains))
            gains[: int(octaves == 0)] = 0
            Wave.of(hz, gains).play(
                audio,
                level=level * (0.55 if side else 1) * 2 ** (-0.6 * octaves),
                speed=speed * 2 ** (side * 6 / 1200),
                corner_hz=0.5 * recipe.top_hz * speed ** (1.2 if voice == "bass" else 0.2),
                pan=0.8 * side * recipe.width,
                turn=own.random(),
            )
    with_power(audio, 1)
    for blades, own in zip((7, 11, 16, 23), rng.spawn(4), strict=True):
        hz = recipe.voice_hz * round(blades * own.uniform(0.9, 1.1) * np.clip(130 / recipe.voice_hz, 0.3, 3))
        if hz < TOP_HZ:
            whine = 5 * recipe.downer_whine * blades**-0.5 * level * np.exp(0.15 * drift(own, time, 12))
            Wave.of(hz, np.array([1, 0.3, 0.15])[: int(TOP_HZ / hz)]).play(
                audio, level=whine, speed=speed, corner_hz=recipe.top_hz, pan=own.uniform(-0.6, 0.6) * recipe.width
            )
    return audio


def _click(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    frames = min(most_frames, frames_in(0.3))
    time = seconds(frames)
    lowest_hz = 0.14 * recipe.crack_hz
    modes = modes_of("box", rng, lowest_hz=lowest_hz, ring_s=0.12, damping=0.3, fall_db=2, scatter=1)
    clunk = empty(frames)
    rung = ringing(modes, frames)
    clunk[:, : rung.shape[1]] = with_energy(rung)
    snap = coloured(rng, PINK * bell(recipe.crack_hz, 3) * low_pass(2 * recipe.top_hz), frames_in(0.3))[0, :frames]
    clunk[0] += with_energy(snap * decay(time, 0.04), 0.6)
    return faded(with_energy(clunk * rise(time, 0.0004), 0.05 * 10 ** (recipe.crack_db / 10)))


def _air(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int, speed: np.ndarray) -> np.ndarray:
    def response_at(when: np.ndarray) -> np.ndarray:
        centre_hz = 40 + 0.45 * recipe.top_hz * np.interp(when, time, speed) ** 1.3
        return PINK * (bell(centre_hz, 2.2) + bell(0.6 * centre_hz, 0.3)) * low_pass(3 * centre_hz)

    return wind(rng, frames, response_at, width=recipe.width)

"""The drone: a chord whose players come and go, over a root that stays, with wind around it.

Every movement is a random curve of its own and none is a cycle, so nothing repeats. The curves are drawn in seconds
from the sync point, so a longer drone begins as a shorter one does.
"""

import numpy as np
from scipy import ndimage

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .noise import GRID_HZ, PINK, bell, high_pass, low_pass
from .parts import RATE, Rng, cleaned, rise
from .players import (
    STEP,
    TOP_HZ,
    Wave,
    at_frames,
    chord_hz,
    curve_s,
    drift,
    empty,
    harmonics_hz,
    resonance,
    speed_of,
    throb,
    with_power,
)
from .recipe import Recipe
from .room import Room
from .tuned_kind import TunedKind, numbers
from .wind import wind

_ROOT_IN_BED = 0.5
_FADE_IN_S = 0.12
_FADE_OUT_S = 0.25
_RIDE_S = 0.7
_CLASHES = {
    "minor": (38, 39, 43, 44),
    "major": (35, 36, 40, 41),
    "fifths": (36, 37, 43, 44),
    "cluster": (36, 37, 42, 43),
}
"""Semitones over the root, in pairs that rub. Those of a mode are in its scale."""
_SHARPEST = 1.03


class Drone(TunedKind):
    has_lead = True
    reads = numbers(
        "voice_hz harmony top_hz body_fall_db rough drive shimmer groan sweep sub_db sub_harmonics sub_wobble "
        "space space_s width"
    )

    def layers(self, recipe: Recipe, rng: Rng, lead: int, after: int) -> dict[Layer, np.ndarray]:
        for_root, for_bed, for_shimmer, for_rumble, for_air, for_room = rng.spawn(6)
        frames = lead + after
        time = curve_s(frames) - lead / RATE
        room = Room(recipe, for_room, frames)
        pulse = throb(for_root, time, recipe.sub_wobble, recipe.drone_throb_hz)
        # A cent either way is enough to keep the root's waveform from repeating.
        speed = speed_of(0.9 * drift(for_root, time, 0.6))
        level = pulse * np.exp(0.08 * drift(for_root, time, recipe.drone_motion_hz))
        swell = _swell(time, lead / RATE, after / RATE)

        def root(gains: list[float], wanted: float) -> np.ndarray:
            audio = empty(frames)
            heard = np.array(gains[: int(TOP_HZ / recipe.voice_hz)])
            Wave.of(recipe.voice_hz, heard, order=0).play(audio, level=level, speed=speed)
            return with_power(audio, wanted)

        def shaped(audio: np.ndarray, lateness: float) -> np.ndarray:
            return cleaned(audio * at_frames(swell**lateness, frames), frames, fade=0)

        bed = _ridden(room.around(_bed(recipe, for_bed, time, frames, pulse)), 1)
        layers: dict[Layer, np.ndarray] = {"bed": shaped(bed + root([1], _ROOT_IN_BED), 1)}
        low = 10 ** (recipe.sub_db / 10)
        rumble = _ridden(_rumble(recipe, for_rumble, frames, lead / RATE), low * (0.08 + 0.3 * recipe.rough))
        layers["rumble"] = shaped(
            rumble + root([1, 0.3 * recipe.sub_harmonics, 0.2 * recipe.sub_harmonics], 0.7 * low), 1
        )
        high = room.around(_shimmer(recipe, for_shimmer, time, frames), 2)
        share = 0.004 + 0.3 * recipe.shimmer**2 + 0.45 * recipe.drone_tension**2 + 0.8 * _metal_in(recipe) ** 2
        layers["shimmer"] = shaped(_ridden(high, min(share, 0.9)), 1.4)
        air = _air(recipe, for_air, frames, lead / RATE)
        layers["air"] = shaped(_ridden(air, 10 ** (recipe.drone_air_db / 10)), 1.2)
        return layers

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        highs = [
            (recipe.shimmer, "high notes that come and go"),
            (recipe.drone_tension, "strings a semitone apart"),
            (_metal_in(recipe), "bowed metal"),
        ]
        return {
            "bed": f"a moving chord near {note_name(recipe.voice_hz)} ({recipe.harmony})",
            "shimmer": ", ".join(text for amount, text in highs if amount >= 0.2) or "faint high notes",
            "rumble": f"a {'throbbing' if recipe.sub_wobble > 0.3 else 'steady'} tone at {recipe.voice_hz:.0f} Hz",
            "air": f"wind near {recipe.drone_air_hz:.0f} Hz" + (", faint" if recipe.drone_air_db < -20 else ""),
        }


def _metal_in(recipe: Recipe) -> float:
    return min(1, recipe.drone_metal + recipe.groan)


def _swell(time: np.ndarray, lead_s: float, length_s: float) -> np.ndarray:
    """It is at full level on the sync point if it has a lead, and just after it if not."""
    fade_in_s = min(_FADE_IN_S, 0.2 * length_s)
    opening = rise(time + lead_s, max(lead_s, fade_in_s)) ** (1.5 if lead_s > fade_in_s else 1)
    return opening * rise(length_s - time, min(_FADE_OUT_S, 0.2 * length_s))


def _ridden(audio: np.ndarray, wanted: float) -> np.ndarray:
    """At that power, with most of its slow changes of level taken out, as by a hand on the fader."""
    frames = audio.shape[1]
    step = 32 * STEP
    starts = np.arange(0, max(1, frames - step // 2), step)
    powers = np.add.reduceat(np.square(audio).sum(0), starts) / np.diff(np.r_[starts, frames])
    smooth = ndimage.gaussian_filter1d(powers, _RIDE_S * RATE / step) + 1e-30
    audio *= at_frames(np.interp(curve_s(frames) * RATE, starts + step / 2, (smooth / smooth.max()) ** -0.4), frames)
    return with_power(audio, wanted)


def _presence(recipe: Recipe, rng: Rng, time: np.ndarray, depth: float = 1) -> np.ndarray:
    return np.exp(0.8 * depth * recipe.drone_depth * drift(rng, time, recipe.drone_motion_hz))


def _bed(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int, pulse: np.ndarray) -> np.ndarray:
    """Each player has resonances of its own, so the colour changes as one takes over from another."""
    audio = empty(frames)
    motion_hz = recipe.drone_motion_hz
    tide = (0.45 * recipe.drone_depth + 0.5 * recipe.sweep) * drift(rng, time, 0.6 * motion_hz)
    for octaves, hz in chord_hz(recipe):
        weight = 1.0 if octaves == 0 else recipe.drone_chord * 2 ** (-0.55 * octaves)
        for side, own in zip((0, -1, 1), rng.spawn(3), strict=True):
            partials_hz = harmonics_hz(hz, highest=_SHARPEST)
            vowel = 1 + 2.5 * sum(resonance(partials_hz, 2 ** own.uniform(7.5, 11.5), 0.4) for _ in range(3))
            gains = (hz / partials_hz) ** (0.8 + recipe.body_fall_db / 10 - 0.45 * recipe.drive) * vowel
            gains = gains * np.exp(own.normal(0, 0.4, len(gains)) + 2j * np.pi * own.random(len(gains)))
            gains[: int(octaves == 0)] = 0
            cents = side * (5 + 2.2 * drift(own, time, 2 * motion_hz)) + 0.8 * drift(own, time, 1)
            grain = drift(own, time, 40)
            Wave.of(hz, gains, order=2.2 - recipe.drive).play(
                audio,
                level=weight * _presence(recipe, own, time) * pulse * np.exp(0.3 * recipe.rough * grain),
                speed=speed_of(cents + 6 * recipe.rough * grain),
                corner_hz=(hz + 0.16 * recipe.top_hz * pulse) * 2 ** (tide + 0.3 * drift(own, time, 2 * motion_hz)),
                pan=recipe.width * (0.6 * side + 0.18 * drift(own, time, motion_hz)),
                turn=own.random(),
            )
    return audio


def _shimmer(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int) -> np.ndarray:
    for_glints, for_strings, for_metal = rng.spawn(3)
    audio = empty(frames)

    def play(own: Rng, hz: float, gains: np.ndarray, level: np.ndarray | float, cents: np.ndarray) -> None:
        Wave.of(hz, gains[: len(harmonics_hz(hz, highest=_SHARPEST))]).play(
            audio,
            level=level * _presence(recipe, own, time, 1.6),
            speed=speed_of(cents),
            corner_hz=recipe.top_hz,
            pan=0.45 * recipe.width * drift(own, time, recipe.drone_motion_hz),
            turn=own.random(),
        )

    octave = 2.0 ** max(0, round(np.log2(260 / recipe.voice_hz)))
    for (octaves, hz), own in zip(chord_hz(recipe, 2 * octave), for_glints.spawn(8), strict=False):
        level = (0.1 + recipe.shimmer) * 2 ** (-0.5 * octaves)
        play(own, hz, np.array([1, 0.3, 0.1, 0.1]), level, 3 * drift(own, time, 4))
    if recipe.drone_tension > 0:
        for semitones, own in zip(2 * _CLASHES[recipe.harmony], for_strings.spawn(8), strict=True):
            hz = recipe.voice_hz * max(octave / 4, 0.25) * 2 ** (semitones / 12)
            bow = recipe.drone_tension * np.exp(0.4 * drift(own, time, 22))
            gains = own.lognormal(0, 0.4, 40) / np.arange(1, 41) ** 1.2
            play(own, hz, gains, 0.7 * bow, 4 * drift(own, time, 0.5) + 4 * drift(own, time, 30))
    if metal := _metal_in(recipe):
        for number, own in enumerate(for_metal.spawn(22)):
            hz = recipe.voice_hz * max(1, octave / 4) * 2.7 * (1 + (number + own.uniform(-0.4, 0.4)) / 2.2) ** 1.45
            bow = metal * np.exp(0.25 * drift(own, time, own.uniform(3, 14))) / (1 + number / 8)
            play(own, hz, np.array([1, 0.12, 0.06]), bow, 2 * drift(own, time, 1))
    return audio


def _rumble(recipe: Recipe, rng: Rng, frames: int, lead_s: float) -> np.ndarray:
    """Noise that leaves a gap for the root."""
    gap = 1 - 0.9 * bell(recipe.voice_hz, 0.35)

    def response_at(time: np.ndarray) -> np.ndarray:
        corner_hz = 95 * 2 ** (0.35 * drift(rng, time - lead_s, 2 * recipe.drone_motion_hz))
        return PINK * gap * high_pass(30, 3) * low_pass(corner_hz, 2.5)

    return wind(rng.spawn(1)[0], frames, response_at, width=0.5 * recipe.width)


def _air(recipe: Recipe, rng: Rng, frames: int, lead_s: float) -> np.ndarray:
    """A broad rush, and narrow resonances that wander through it."""

    def response_at(time: np.ndarray) -> np.ndarray:
        def moving(depth: float, pace: float) -> np.ndarray:
            return 2 ** (depth * drift(rng, time - lead_s, pace * recipe.drone_motion_hz))

        response = bell(recipe.drone_air_hz * moving(0.7 * recipe.drone_depth, 1), 2.5)
        for ratio in (0.6, 1.3, 2.9):
            centre_hz = ratio * recipe.drone_air_hz * moving(0.2 + 0.4 * recipe.sweep, 0.8)
            response = response + 0.8 * moving(1, 1.5) * bell(centre_hz, 0.2)
        return PINK * response * low_pass(2 * recipe.top_hz) * np.minimum(1, GRID_HZ / 120) ** 2

    return wind(rng.spawn(1)[0], frames, response_at, width=recipe.width)

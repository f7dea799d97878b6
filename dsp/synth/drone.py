"""The drone: a chord whose players come and go, over a root that stays, with wind around it.

Every movement is a random curve of its own and none is a cycle, so nothing repeats. The curves are drawn in seconds
from the sync point, so a longer drone begins as a shorter one does.
"""

import numpy as np
from scipy import ndimage

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .drone_voices import bed, highs, metal_in
from .noise import PINK, bell, high_pass, low_pass
from .parts import RATE, Rng, cleaned, rise
from .players import (
    STEP,
    TOP_HZ,
    Wave,
    at_frames,
    curve_s,
    drift,
    empty,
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
_FADE_OUT_S = 0.1
_RIDE_S = 0.7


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
        level = pulse * np.exp(0.1 * drift(for_root, time, recipe.drone_motion_hz))
        swell = _swell(time, lead / RATE, after / RATE)

        def root(gains: list[float], wanted: float) -> np.ndarray:
            audio = empty(frames)
            heard = np.array(gains[: int(TOP_HZ / recipe.voice_hz)])
            Wave.of(recipe.voice_hz, heard, order=0).play(audio, level=level, speed=speed)
            return with_power(audio, wanted)

        def shaped(audio: np.ndarray, lateness: float) -> np.ndarray:
            return cleaned(audio * at_frames(swell**lateness, frames), frames, fade=0)

        chord = _ridden(room.around(bed(recipe, for_bed, time, frames, pulse)), 1)
        layers: dict[Layer, np.ndarray] = {"bed": shaped(chord + root([1], _ROOT_IN_BED * (1 + recipe.in_tune)), 1)}
        low = 10 ** (recipe.sub_db / 10)
        rumble = _ridden(_rumble(recipe, for_rumble, frames, lead / RATE), low * (0.05 + 0.25 * recipe.rough))
        layers["rumble"] = shaped(
            rumble + root([1, 0.3 * recipe.sub_harmonics, 0.2 * recipe.sub_harmonics], 0.7 * low), 1
        )
        high, share = highs(recipe, for_shimmer, time, frames)
        layers["shimmer"] = shaped(_ridden(room.around(high, 2), share), 1.4)
        air = _air(recipe, for_air, frames, lead / RATE)
        layers["air"] = shaped(_ridden(air, 10 ** (recipe.drone_air_db / 10)), 1.2)
        return layers

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        highs = [
            (recipe.shimmer, "high notes that come and go"),
            (recipe.drone_tension, "strings a semitone apart"),
            (metal_in(recipe), "bowed metal"),
        ]
        return {
            "bed": f"a moving chord near {note_name(recipe.voice_hz)} ({recipe.harmony})",
            "shimmer": ", ".join(text for amount, text in highs if amount >= 0.2) or "faint high notes",
            "rumble": f"a {'throbbing' if recipe.sub_wobble > 0.3 else 'steady'} tone at {recipe.voice_hz:.0f} Hz",
            "air": f"wind near {recipe.drone_air_hz:.0f} Hz" + (", faint" if recipe.drone_air_db < -20 else ""),
        }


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


def _rumble(recipe: Recipe, rng: Rng, frames: int, lead_s: float) -> np.ndarray:
    """Noise that leaves a gap for the root."""
    gap = 1 - 0.95 * bell(recipe.voice_hz, 0.5)

    def response_at(time: np.ndarray) -> np.ndarray:
        corner_hz = 95 * 2 ** (0.35 * drift(rng, time - lead_s, 2 * recipe.drone_motion_hz))
        return PINK * gap * high_pass(30, 3) * low_pass(corner_hz, 2.5)

    return wind(rng.spawn(1)[0], frames, response_at, width=0.5 * recipe.width)


def _air(recipe: Recipe, rng: Rng, frames: int, lead_s: float) -> np.ndarray:
    """A broad rush, and narrow resonances that wander through it."""

    def response_at(time: np.ndarray) -> np.ndarray:
        def moving(depth: float, pace: float) -> np.ndarray:
            return 2 ** (depth * drift(rng, time - lead_s, pace * recipe.drone_motion_hz))

        middle_hz = recipe.drone_air_hz * moving(0.9 * recipe.drone_depth, 1.3)
        response = bell(middle_hz, 2.2)
        for ratio in (0.6, 1.3, 2.9):
            centre_hz = ratio * recipe.drone_air_hz * moving(0.2 + 0.4 * recipe.sweep, 0.8)
            response = response + 0.8 * moving(1, 1.5) * bell(centre_hz, 0.2)
        return PINK * response * high_pass(120) * low_pass(np.minimum(2 * recipe.top_hz, 5 * middle_hz))

    return wind(rng.spawn(1)[0], frames, response_at, width=recipe.width)

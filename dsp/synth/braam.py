"""The braam: a section of low brass, with strings beside it and a sub under it.

Only the root's own sine sounds at the root's frequency, so no detuned player can beat against it or pull it.
"""

import numpy as np

from ...schema.pitch import note_name
from ...schema.sound import Layer
from .brass import Breath, brass, breath_of, strings
from .noise import PINK, bell, coloured, low_pass
from .overdrive import overdriven
from .parts import Rng, cleaned, decay, rise, seconds
from .players import Wave, above_root, at_frames, curve_s, drift, empty, power, throb, with_power
from .recipe import Recipe
from .room import Room
from .tuned_kind import TunedKind, numbers

_ROOT_IN_BRASS = 0.3
"""The root's power against the rest of the brass's. It leads even with the sub turned off."""
_FADE = 0.2


class Braam(TunedKind):
    reads = numbers(
        "voice_hz harmony top_hz body_fall_db rough drive swell_ms hold burst_db crack_db crack_hz sub_db "
        "sub_harmonics sub_wobble sweep space space_s width"
    )

    def layers(self, recipe: Recipe, rng: Rng, lead: int, after: int) -> dict[Layer, np.ndarray]:
        for_breath, for_brass, for_strings, for_rasp, for_sub, for_room = rng.spawn(6)
        breath = breath_of(recipe, for_breath, after)
        room = Room(recipe, for_room, after)
        whole = float(np.mean(breath.level**2))
        root = empty(after)
        Wave.sine(recipe.voice_hz).play(root, level=breath.level)

        section = brass(recipe, for_brass, breath, after)
        driven = overdriven(section, recipe.drive)
        # An amplifier would hold the dying note up, so the breath closes it again.
        driven *= at_frames(breath.release ** (0.6 * recipe.drive), after)
        horns = with_power(room.around(above_root(driven, recipe.voice_hz)), whole)
        bowed = room.around(strings(recipe, for_strings, breath, after), 1.5)
        layers: dict[Layer, np.ndarray] = {
            "sub": with_power(_sub(recipe, for_sub, breath, after), whole * 10 ** (recipe.sub_db / 10)),
            "brass": horns + with_power(root, _ROOT_IN_BRASS * whole),
            "rasp": room.around(_rasp(recipe, for_rasp, breath, section, whole)),
            "strings": with_power(bowed, whole * 10 ** (recipe.braam_strings_db / 10)),
        }
        return {name: cleaned(audio, after, fade=_FADE) for name, audio in layers.items()}

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        who = "saw waves" if recipe.braam_synth > 0.5 else "low brass" if recipe.braam_chord > 0.25 else "horns"
        driven = ", distorted" if recipe.drive > 0.55 else ""
        return {
            "sub": f"a steady tone at {recipe.voice_hz:.0f} Hz",
            "brass": f"{who} near {note_name(recipe.voice_hz)} ({recipe.harmony}){driven}",
            "rasp": "a blow, and the rasp of the lips" + (", strong" if recipe.rough > 0.6 else ""),
            "strings": "the chord on low strings" + (", faint" if recipe.braam_strings_db < -18 else ""),
        }


def _sub(recipe: Recipe, rng: Rng, breath: Breath, frames: int) -> np.ndarray:
    """In phase with the root in the brass."""
    time = curve_s(frames)
    level = rise(time, 0.004) * (0.75 + 0.25 * breath.opening + 0.4 * decay(time, 0.9)) * breath.release**0.8
    level *= np.exp(0.05 * drift(rng, time, 3)) * throb(rng, time, recipe.sub_wobble, breath.throb_hz)
    gains = np.r_[1, recipe.sub_harmonics * np.array([0.45, 0.3, 0.12])]
    audio = empty(frames)
    Wave.of(recipe.voice_hz, gains[: int(16_000 / recipe.voice_hz)], order=0).play(audio, level=level)
    return audio


def _rasp(recipe: Recipe, rng: Rng, breath: Breath, section: np.ndarray, whole: float) -> np.ndarray:
    """The blow that starts the note, and air that the lips chop in time with it."""
    frames = section.shape[1]
    for_hiss, for_blow = rng.spawn(2)
    hiss = PINK * bell(recipe.crack_hz, 2.4) * low_pass(1.5 * recipe.top_hz)
    chopped = coloured(for_hiss, np.stack([hiss] * 2), frames) * np.abs(section[0]) * at_frames(breath.force, frames)
    chopped[1] *= recipe.width
    chopped *= np.float32(np.sqrt(whole * (0.001 + 0.02 * recipe.rough**2) / (power(chopped) + 1e-30)))

    time = seconds(min(frames, 48_000))
    colours = np.stack([PINK * bell(95, 1.6), PINK * bell(0.4 * recipe.crack_hz, 4) * low_pass(recipe.top_hz)])
    thump, tongue = coloured(for_blow, colours, 48_000)[:, : len(time)]
    blow = thump * decay(time, 0.7) * 10 ** ((recipe.burst_db - 12) / 40)
    blow += tongue * decay(time, 0.25) * 10 ** (max(recipe.crack_db - 4, -20) / 30)
    chopped[0, : len(time)] += blow * rise(time, 0.0012)
    return chopped

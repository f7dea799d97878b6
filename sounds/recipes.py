"""From a sound's fields and a seed to the numbers that the synthesiser plays."""

from dataclasses import replace

import numpy as np

from ..dsp.synth.engine import ALL_KINDS
from ..dsp.synth.recipe import Recipe
from ..schema.sound import SoundFields
from ..schema.text import one_line
from .styles import preset_for
from .words.asked import asked_key, asked_root_hz
from .words.directions import interpret
from .words.effects import Effect, within_ranges

_SPREADS = {"Subtle": 0.35, "Different": 1.0, "Wild": 2.4}
_VARIATION: dict[str, float] = {
    # How far each field moves either way at the usual spread, as a step of an `Effect`.
    "contact_ms": 1.2,
    "rattle": 0.08,
    "thud_hz": 1.1,
    "body_hz": 1.2,
    "body_fall_db": 0.25,
    "top_hz": 1.15,
    "decay_s": 1.15,
    "burst_db": 2,
    "rough": 0.12,
    "mode_fall_db": 0.3,
    "ring_s": 1.15,
    "other_hz": 1.2,
    "voice_s": 1.15,
    "space_s": 1.12,
    "crack_hz": 1.2,
    "crack_s": 1.3,
    "crack_db": 1,
    "sub_drop": 0.16,
    "sub_s": 1.15,
    "sub_db": 1,
    "debris_hz": 1.25,
    "debris_count": 1.35,
    "debris_s": 1.2,
    "debris_db": 2,
    "whoosh_hz": 1.3,
}
_PITCH_OCTAVES = 0.17
_GOLDEN = 0x9E3779B97F4A7C15


def sound_name(sound: SoundFields) -> str:
    said = one_line(sound.direction or "")
    if len(said) > 60:
        said = said[:61].rpartition(" ")[0].rstrip(",;:") or said[:60]
    return said or (preset_for(sound.style).style.name if sound.style else interpret(sound).label)


def recipe_for(sound: SoundFields, seed: int) -> Recipe:
    """What the fields ask for, moved by the seed as far as `spread` allows."""
    meant = interpret(sound)
    recipe = meant.recipe
    spread = _SPREADS[sound.spread]
    rng = np.random.default_rng(seed)
    for name, step in _VARIATION.items():
        recipe = Effect(change={name: step}).on(recipe, spread * rng.uniform(-1, 1))
    # Pitch steps by the golden ratio, so that neighbouring seeds are always well apart.
    # The pitched parts move together, and stay in tune.
    pitch = 2 ** (spread * _PITCH_OCTAVES * (seed * _GOLDEN % 2**64 / 2**63 - 1))
    tuned = {name: getattr(recipe, name) * pitch for name in ("mode_hz", "voice_hz", "sub_hz")}
    recipe = within_ranges(recipe, tuned | {"scatter": recipe.scatter * spread})
    if (key := asked_key(sound, meant)) and key.mode:
        recipe = replace(recipe, harmony=key.mode)
    root_hz = asked_root_hz(sound, meant)
    return ALL_KINDS[recipe.kind].tuned(recipe, root_hz) if root_hz else recipe

"""From a sound's fields to the numbers that the synthesiser plays."""

import re
from dataclasses import asdict
from typing import Any

import numpy as np

from .. import configs
from ..dsp.synth.recipe import Recipe
from ..schema.sound import SoundFields
from ..schema.text import one_line

_SPREAD_OCTAVES = {"Subtle": 0.04, "Different": 0.12, "Wild": 0.3}


def style_ids() -> list[str]:
    return list(configs.load("styles"))


def sound_name(sound: SoundFields) -> str:
    return one_line(sound.direction)[:60] if sound.direction else configs.load("styles")[sound.style or ""]["name"]


def recipe_for(sound: SoundFields, seed: int) -> Recipe:
    """The style, changed by the words, and then moved at random by as much as `spread` allows."""
    menus = " ".join(sound.controls.model_dump(exclude_none=True).values())
    wanted = _words(f"{sound.direction or ''} {menus}")
    style = sound.style or next((word["style"] for word in wanted if "style" in word), None)
    values = asdict(Recipe(**configs.load("styles")[style]["recipe"]) if style else Recipe())
    for words, sign in ((wanted, 1), (_words(sound.avoid or ""), -1)):
        for name, amount in (change for word in words for change in word["change"].items()):
            values[name] = values[name] + sign * amount if name.endswith("_db") else values[name] * amount**sign
    rng = np.random.default_rng(seed)
    for name in values:
        if name.endswith(("_hz", "_s")):
            values[name] *= 2 ** (_SPREAD_OCTAVES[sound.spread] * rng.uniform(-2, 2))
    return Recipe(**values)


def _words(text: str) -> list[dict[str, Any]]:
    """The lexicon's entries that the text names, each once, in the order of the text."""
    entries = configs.load("words")["word"]
    index = {word: number for number, entry in enumerate(entries) for word in entry["say"]}
    named = (index[word] for word in re.findall(r"[\w-]+", text.lower()) if word in index)
    return [entries[number] for number in dict.fromkeys(named)]

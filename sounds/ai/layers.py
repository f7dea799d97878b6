"""Asks a text-to-audio model for a sound's layers, and asks again when what comes back is not one strike."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...dsp.audio import Audio, as_stereo, sample_peak
from ...dsp.resample import resample
from ...dsp.strike import find_strike, fit_layers
from ...dsp.synth.kind import LayeredSound
from ...schema.errors import HitpointError
from ...schema.neural import Prompt
from ...schema.sound import Layer, SoundFields
from ..design import Design
from ..styles import preset_for

Generate = Callable[[Prompt], tuple[Audio, int]]
"""Gives audio and its sample rate."""

TRIES = 3
_ROLES: dict[Layer, str] = {
    "body": "One single impact with a natural decay",
    "crack": "One single short, sharp, dry transient crack",
    "sub": "One single deep sub bass boom",
    "debris": "Small debris scattering and settling after an impact",
    "whoosh": "One airy whoosh that swells up, with no impact",
}
_MUST_STRIKE = ("body", "crack")
_NEVER = "music, speech, repeated hits, loop, low quality"
_NEGATED = re.compile(r"\b(?:(?:with|and|but) )?(?:no|without)\s+([^,.;]+)", re.IGNORECASE)
_HEADROOM_S = 0.5
"""A model seldom strikes on its first sample."""
_SECONDS: dict[Layer, float] = {"crack": 1.5, "whoosh": 3.0}
_SILENT = 1e-4


@dataclass(frozen=True)
class Performance:
    sound: LayeredSound
    passes: int
    clear_strike: bool


def layers_asked(sound: SoundFields) -> list[Layer]:
    struck: list[Layer] = ["body"] if sound.generation_mode == "coherent" else ["body", "crack", "sub", "debris"]
    return [*struck, "whoosh"] if sound.whoosh_s > 0 else struck


def prompt_for(sound: SoundFields, layer: Layer, seed: int, attempt: int = 0) -> Prompt:
    style = preset_for(sound.style).style if sound.style else None
    said = (sound.direction or "").strip() or (style.direction if style else "")
    controls = (style.controls if style else {}) | sound.controls.model_dump(exclude_none=True)
    if style and sound.direction and sound.controls.material is None:
        controls.pop("material", None)  # The direction says what is struck.
    character = ", ".join(f"{value.lower()} {menu}" for menu, value in controls.items())
    # A text encoder hears "glass" in "no glass".
    parts = [_ROLES[layer], _NEGATED.sub("", said), character, "Isolated sound effect"]
    return Prompt(
        text=". ".join(filter(None, (part.strip(" ,.;") for part in parts))) + ".",
        avoid=", ".join(filter(None, [sound.avoid, *_NEGATED.findall(said), _NEVER])),
        seconds=_SECONDS.get(layer, sound.length_s + _HEADROOM_S),
        seed=int(hashlib.sha256(f"{seed} {layer} {attempt}".encode()).hexdigest()[:8], 16),
    )


def perform(design: Design, generate: Generate) -> Performance:
    sound = design.sound
    rate = design.sample_rate
    raw: dict[Layer, Audio] = {}
    passes = 0
    clear = False
    for layer in layers_asked(sound):
        best = -np.inf
        for attempt in range(TRIES):
            audio, own_rate = generate(prompt_for(sound, layer, design.seed, attempt))
            passes += 1
            if not np.isfinite(audio).all() or sample_peak(audio) < _SILENT:
                continue
            # Judged at the model's rate, so that a seed picks the same try at every session rate.
            margin = find_strike(audio, own_rate).margin_db if layer in _MUST_STRIKE else 0
            if margin > best:
                best = margin
                raw[layer] = resample(as_stereo(audio), own_rate, rate)
            if margin >= 0:
                break
        if "body" not in raw:
            hint = "Try other words or another `seed`. If it happens again, set `ai_device` to `cpu`."
            raise HitpointError("engine_failed", f"The model gave no usable audio in {TRIES} tries.", hint=hint)
        clear = clear or (layer == "body" and best >= 0)
    fitted = fit_layers(raw, rate, design.recipe, whoosh_s=sound.whoosh_s, length_s=sound.length_s)
    return Performance(fitted, passes, clear)

"""Asks a text-to-audio model for a sound's layers, and asks again when what comes back is not one strike."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...dsp.audio import Audio, as_stereo, sample_peak
from ...dsp.landing import Landed, as_layers, fitted, land
from ...dsp.resample import resample
from ...dsp.strike import find_strike, fit_layers
from ...dsp.synth.kind import LayeredSound
from ...schema.errors import HitpointError
from ...schema.neural import Prompt
from ...schema.sound import Layer, SoundFields
from ...schema.sound_kinds import DEFAULT_KIND, KINDS, main_layer
from ..design import Design
from ..lengths import lengths_of
from ..styles import preset_for
from ..words.directions import kind_of

Generate = Callable[[Prompt], tuple[Audio, int]]
"""Gives audio and its sample rate."""

TRIES = 3
_ROLES: dict[Layer, str] = {
    "body": "One single impact with a natural decay",
    "crack": "One single short, sharp, dry transient crack",
    "sub": "One single deep sub bass boom",
    "debris": "Small debris scattering and settling after an impact",
    "whoosh": "One airy whoosh that swells up, with no impact",
    "rush": "One single whoosh that passes by, swelling up and dying away, with no impact",
    "climb": "One riser that builds steadily to its loudest at the very end, with no impact",
    "swell": "One reversed swell that sucks in and stops dead at its loudest",
    "brass": "One single huge low brass braam with a strong attack",
    "bed": "One continuous, slowly moving drone",
    "fall": "One single power-down that starts at once and falls in pitch",
    "case": "One single short, dry tick",
}
_MUST_STRIKE = ("body", "crack", "case")
_NEVER = "music, speech, repeated hits, loop, low quality"
_NEGATED = re.compile(r"\b(?:(?:with|and|but) )?(?:no|without)\s+([^,.;]+)", re.IGNORECASE)
_HEADROOM_S = 0.5
"""A model seldom strikes on its first sample."""
_SECONDS: dict[Layer, float] = {"crack": 1.5, "whoosh": 3.0}
_SILENT = 1e-4
LONGEST_S = 47
"""The most that the default model makes in one run. A longer drone is stretched."""
_SHORTEST_S = 1
_PLACES = {"peak": (0.15, 0.85), "top": (0.6, 1), "attack": (0, 0.3), "start": (0, 1)}
"""Between which shares of a run its sync point must lie."""


@dataclass(frozen=True)
class Performance:
    sound: LayeredSound
    passes: int
    clear_strike: bool
    """For another kind than a hit: it has the kind's shape."""
    landed: Landed | None = None


def layers_asked(sound: SoundFields) -> list[Layer]:
    if (kind := kind_of(sound)) != DEFAULT_KIND:
        return [main_layer(kind)]
    struck: list[Layer] = ["body"] if sound.generation_mode == "coherent" else ["body", "crack", "sub", "debris"]
    return [*struck, "whoosh"] if sound.whoosh_s > 0 else struck


def prompt_for(sound: SoundFields, layer: Layer, seed: int, attempt: int = 0, length_s: float | None = None) -> Prompt:
    style = preset_for(sound.style).style if sound.style else None
    said = (sound.direction or "").strip() or (style.direction if style else "")
    controls = (style.controls if style else {}) | sound.controls.model_dump(exclude_none=True)
    if style and sound.direction and sound.controls.material is None:
        controls.pop("material", None)  # The direction says what is struck.
    character = ", ".join(f"{value.lower()} {menu}" for menu, value in controls.items())
    length_s = length_s or lengths_of(sound).tail_s
    # A text encoder hears "glass" in "no glass".
    parts = [_ROLES[layer], _NEGATED.sub("", said), character, "Isolated sound effect"]
    return Prompt(
        text=". ".join(filter(None, (part.strip(" ,.;") for part in parts))) + ".",
        avoid=", ".join(filter(None, [sound.avoid, *_NEGATED.findall(said), _NEVER])),
        seconds=_SECONDS.get(layer, min(max(length_s + _HEADROOM_S, _SHORTEST_S), LONGEST_S)),
        seed=int(hashlib.sha256(f"{seed} {layer} {attempt}".encode()).hexdigest()[:8], 16),
    )


def perform(design: Design, generate: Generate) -> Performance:
    sound = design.sound
    rate = design.sample_rate
    lead_s, tail_s = design.lengths
    if design.recipe.kind != DEFAULT_KIND:
        return _perform_kind(design, generate)
    raw: dict[Layer, Audio] = {}
    passes = 0
    clear = False
    for layer in layers_asked(sound):
        best = -np.inf
        for attempt in range(TRIES):
            audio, own_rate = generate(prompt_for(sound, layer, design.seed, attempt, tail_s))
            passes += 1
            if not _is_usable(audio):
                continue
            # Judged at the model's rate, so that a seed picks the same try at every session rate.
            margin = find_strike(audio, own_rate).margin_db if layer in _MUST_STRIKE else 0
            if margin > best:
                best = margin
                raw[layer] = resample(as_stereo(audio), own_rate, rate)
            if margin >= 0:
                break
        if "body" not in raw:
            raise _nothing_usable()
        clear = clear or (layer == "body" and best >= 0)
    return Performance(fit_layers(raw, rate, design.recipe, whoosh_s=lead_s, length_s=tail_s), passes, clear)


def _perform_kind(design: Design, generate: Generate) -> Performance:
    """One layer, landed by its measured sync point. With no try of the right shape, the first usable one is kept."""
    kind = design.recipe.kind
    layer = main_layer(kind)
    rate = design.sample_rate
    lengths = design.lengths
    earliest, latest = _PLACES[KINDS[kind].sync]
    kept = None
    is_shaped = False
    passes = 0
    while passes < TRIES and not is_shaped:
        audio, own_rate = generate(prompt_for(design.sound, layer, design.seed, passes, lengths.whole_s))
        passes += 1
        if _is_usable(audio):
            own = land(as_stereo(audio), own_rate, kind)
            is_shaped = earliest <= own.point / len(own.audio) <= latest
            is_shaped = is_shaped and (layer not in _MUST_STRIKE or find_strike(audio, own_rate).clear)
            kept = resample(as_stereo(audio), own_rate, rate) if is_shaped or kept is None else kept
    if kept is None:
        raise _nothing_usable()
    landed = fitted(land(kept, rate, kind), rate, kind, lead_s=lengths.lead_s, tail_s=lengths.tail_s)
    return Performance(as_layers(landed, kind), passes, is_shaped, landed)


def _is_usable(audio: Audio) -> bool:
    return bool(np.isfinite(audio).all()) and sample_peak(audio) >= _SILENT


def _nothing_usable() -> HitpointError:
    hint = "Try other words or another `seed`. If it happens again, set `ai_device` to `cpu`."
    return HitpointError("engine_failed", f"The model gave no usable audio in {TRIES} tries.", hint=hint)

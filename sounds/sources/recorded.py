"""What the sources share that play a recording, and so can neither tune a sound nor always fit it."""

from collections.abc import Sequence
from typing import Any

from ...dsp.landing import Landed
from ...schema.delivery import Notice
from ...schema.sound import SoundFields
from ...schema.sound_kinds import KINDS
from ...schema.take import Take
from ..design import Design
from ..lengths import UNFITTED
from ..words.directions import interpret

_SHORT_SHARE = 0.9


def asks_for_a_length(design: Design) -> bool:
    sound = design.sound
    in_words = interpret(sound).figures.length_s is not None
    return design.fit != UNFITTED or "length_s" in sound.model_fields_set or in_words


def shortfall(sound: Landed, design: Design) -> dict[str, Any]:
    """For the take's `made_from`, if it is clearly shorter than was asked."""
    kind = design.recipe.kind
    lengths = design.lengths
    made_s = sound.length(kind) / design.sample_rate
    asked_s = lengths.lead_s if KINDS[kind].sync == "top" else lengths.whole_s
    is_short = made_s < _SHORT_SHARE * asked_s and asks_for_a_length(design)
    return {"too_short": {"asked_s": round(asked_s, 2), "made_s": round(made_s, 2)}} if is_short else {}


def shortfall_notices(takes: Sequence[Take]) -> list[Notice]:
    for take in takes:
        if short := take.made_from.get("too_short"):
            lengths = f"The {take.kind} lasts {short['made_s']:g} s of the {short['asked_s']:g} s that were asked for"
            return [Notice(code="too_short", text=f"{lengths}, because its recording is short. Try `source: synth`.")]
    return []


def tuning_notices(sound: SoundFields) -> list[Notice]:
    figures = interpret(sound).figures
    if not (sound.pitch or sound.key or figures.pitch_hz or figures.key):
        return []
    advice = "Use `source: synth`, or shift it with `edit.semitones`."
    return [Notice(code="not_tuned", text=f"`source: {sound.source}` cannot tune to a pitch or a key. {advice}")]

"""The built-in synthesiser as a source."""

from typing import Any

from ...dsp.synth.engine import synthesise
from ...schema.delivery import Notice
from ...schema.errors import Faults
from ...schema.sound import SoundFields
from ...schema.sources import BUILT_IN_MODEL
from ..design import Design, Made
from ..words.directions import read_direction
from .source import Source


class Synth(Source):
    on_dask = True
    uses_models = True

    def make(self, design: Design) -> Made:
        sound = synthesise(
            design.recipe,
            seed=design.seed,
            sample_rate=design.sample_rate,
            whoosh_s=design.lengths.lead_s,
            length_s=design.lengths.tail_s,
            coherent=design.sound.generation_mode == "coherent",
        )
        pitch_hz = design.reading.pitch_hz
        return Made(sound, design.reading.finish, {"pitch_hz": pitch_hz} if pitch_hz else {})

    def check(self, sound: SoundFields, field: str, faults: Faults) -> None:
        if {sound.model, sound.whoosh_model} != {BUILT_IN_MODEL} and not faults:
            faults.add(field, "That model is for `source: ai`.", "Set `source: ai`, or leave the model out.")

    def models(self) -> list[str]:
        return [BUILT_IN_MODEL]

    def notices(self, sound: SoundFields, material: Any = None) -> list[Notice]:
        """No other source is bound by the lexicon: samples are found by any word, and a model knows more."""
        reading = read_direction(sound)
        notices = [Notice(code="direction", text=note) for note in reading.notes]
        if unknown := reading.unknown_words:
            notices.append(Notice(code="unknown_words", text=f"Not understood, so ignored: {', '.join(unknown)}."))
        return notices

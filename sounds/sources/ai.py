"""The neural model as a source."""

from collections.abc import Mapping, Sequence

from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import Faults, HitpointError
from ...schema.neural import NeuralModel
from ...schema.sound import SoundFields, Variation
from ...schema.take import Take
from ...store.progress import stop_if_asked
from ..ai.engine import engine, pass_seconds
from ..ai.layers import TRIES, layers_asked, perform
from ..ai.model import find_model, ready_model
from ..design import Design, Made
from .source import Source

_LOAD_S = 60


class Neural(Source):
    uses_models = True

    def make(self, design: Design) -> Made:
        model: NeuralModel = design.material
        with engine(model, stop_if_asked) as generate:
            made = perform(design, generate)
        tries = {"passes": made.passes, "clear_strike": made.clear_strike}
        return Made(made.sound, design.reading.finish, {"model": model.name, "steps": model.steps} | tries)

    def check(self, sound: SoundFields, field: str, faults: Faults) -> None:
        try:
            find_model(caller().settings)
        except HitpointError as error:
            faults.add(field, error.message, error.hint, error.code)

    def gather(self, sound: SoundFields, seed_of_a: int) -> Mapping[Variation, NeuralModel]:
        return dict.fromkeys(("A", "B"), find_model(caller().settings))

    def extra_seconds(self, sounds: Sequence[SoundFields]) -> tuple[float, float]:
        """The high end allows one retry for each sound."""
        passes = sum(len(layers_asked(sound)) for sound in sounds)
        fast, slow = pass_seconds(find_model(caller().settings))
        return passes * fast, _LOAD_S + (passes + len(sounds)) * slow

    def models(self) -> list[str]:
        return [model.name] if (model := ready_model(caller().settings)) else []

    def take_notices(self, takes: Sequence[Take]) -> list[Notice]:
        text = f"The model gave no single clear strike in {TRIES} tries. Listen to it, or try another `seed`."
        unclear = any(take.made_from.get("clear_strike") is False for take in takes)
        return [Notice(code="no_clear_strike", text=text)] if unclear else []

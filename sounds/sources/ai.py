"""The neural model as a source."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import Faults, HitpointError
from ...schema.neural import NeuralModel
from ...schema.sound import SoundFields, Variation
from ...schema.sound_kinds import DEFAULT_KIND
from ...schema.take import Take
from ...store.progress import stop_if_asked
from ..ai.engine import engine, pass_seconds
from ..ai.layers import TRIES, layers_asked, perform
from ..ai.model import find_model, ready_model
from ..design import Design, Made
from .recorded import shortfall, shortfall_notices, tuning_notices
from .source import Source

_LOAD_S = 60


class Neural(Source):
    uses_models = True

    def make(self, design: Design) -> Made:
        model: NeuralModel = design.material
        with engine(model, stop_if_asked) as generate:
            made = perform(design, generate)
        tries = {"passes": made.passes, "clear_strike": made.clear_strike}
        tries |= shortfall(made.landed, design) if made.landed else {}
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

    def notices(self, sound: SoundFields, material: Any = None) -> list[Notice]:
        return tuning_notices(sound)

    def take_notices(self, takes: Sequence[Take]) -> list[Notice]:
        unclear = [take.kind for take in takes if take.made_from.get("clear_strike") is False]
        notices = []
        for kind in unclear[:1]:
            wanted = "no single clear strike" if kind == DEFAULT_KIND else f"nothing in the shape of a {kind}"
            text = f"The model gave {wanted} in {TRIES} tries. Listen to it, or try another `seed`."
            notices.append(Notice(code="no_clear_strike", text=text))
        return notices + shortfall_notices(takes)

"""The neural source: refusing it before any job, and making a take's audio with it."""

from collections.abc import Iterable
from dataclasses import replace

from ...dsp.finish.chain import NEW_TAKE
from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import Faults, HitpointError
from ...schema.sound import LAYERS, SoundFields
from ...schema.take import TakeAudio
from ...store.progress import stop_if_asked
from .. import take_audio
from ..ai.engine import engine
from ..ai.layers import TRIES, perform
from ..ai.model import find_model
from ..making import BUILT_IN_MODEL, Design


def check_engine(sound: SoundFields, where: str, faults: Faults) -> None:
    if sound.source == "ai":
        try:
            find_model(caller().settings)
        except HitpointError as error:
            faults.add(f"{where}/source", error.message, error.hint, error.code)
    elif sound.source == "synth" and {sound.model, sound.whoosh_model} != {BUILT_IN_MODEL} and not faults:
        faults.add(f"{where}/source", "That model is for `source: ai`.", "Set `source: ai`, or leave the model out.")


def with_model(design: Design) -> Design:
    return replace(design, neural=find_model(caller().settings)) if design.sound.source == "ai" else design


def make_neural_audio(design: Design) -> TakeAudio:
    model = design.neural or find_model(caller().settings)
    with engine(model, stop_if_asked) as generate:
        made = perform(design, generate)
    absent = {f"{layer}_level": 0.0 for layer in LAYERS if layer not in made.sound.layers}
    settings = NEW_TAKE.but(design.reading.finish | absent | design.finish)
    audio = take_audio.keep(made.sound.layers, made.sound.hit_sample, design.sample_rate, settings)
    made_from = {"model": model.name, "steps": model.steps, "passes": made.passes, "clear_strike": made.clear_strike}
    return audio.model_copy(update={"made_from": made_from})


def strike_notices(takes: Iterable[object], cue: str | None = None) -> list[Notice]:
    if any(isinstance(take, TakeAudio) and take.made_from.get("clear_strike") is False for take in takes):
        text = f"The model gave no single clear strike in {TRIES} tries. Listen to it, or try another `seed`."
        return [Notice(code="no_clear_strike", text=text, cue=cue)]
    return []

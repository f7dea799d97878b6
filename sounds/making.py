"""From a sound's fields to its layers and the finish that it starts with."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from ..dsp.finish.chain import NEW_TAKE
from ..dsp.synth.engine import Sound, synthesise
from ..dsp.synth.recipe import Recipe
from ..schema.caller import caller
from ..schema.direction import Reading
from ..schema.errors import Faults, did_you_mean
from ..schema.finish import FinishSettings
from ..schema.neural import NeuralModel, model_name
from ..schema.sound import LAYERS, SoundFields, Variation
from ..schema.take import USER, Take, TakeAudio
from ..schema.text import quoted
from ..store import takes
from .recipes import recipe_for, style_ids
from .words.directions import read_direction

BUILT_IN_MODEL = "builtin"


@dataclass(frozen=True)
class Design:
    """All that decides a new take's audio."""

    sound: SoundFields
    seed: int
    sample_rate: int
    finish: dict[str, Any]
    material: Any = None
    """The samples to build it from."""
    neural: NeuralModel | None = None

    @cached_property
    def reading(self) -> Reading:
        return read_direction(self.sound)

    @cached_property
    def recipe(self) -> Recipe:
        return recipe_for(self.sound, self.seed)

    @property
    def content(self) -> Any:
        """The recipe is in it because a user's own style can change under the same name."""
        fields = self.sound.model_dump(mode="json", include=set(SoundFields.model_fields) - {"seed"})
        fields |= {"samples": self.material.content} if self.material else {}
        fields |= {"neural": self.neural.content} if self.neural else {}
        return [fields, asdict(self.recipe), self.seed, self.sample_rate, self.reading.finish, self.finish]

    @property
    def label(self) -> str:
        return self.reading.label

    def play(self) -> tuple[Sound, FinishSettings]:
        sound = synthesise(
            self.recipe,
            seed=self.seed,
            sample_rate=self.sample_rate,
            whoosh_s=self.sound.whoosh_s,
            length_s=self.sound.length_s,
            coherent=self.sound.generation_mode == "coherent",
        )
        absent = {f"{layer}_level": 0.0 for layer in LAYERS if layer not in sound.layers}
        return sound, NEW_TAKE.but(self.reading.finish | absent | self.finish)


def variation_seed(seed: int, variation: Variation) -> int:
    """A has the seed itself. B's is far from it, so that the B of one seed is not the A of the next."""
    return seed if variation == "A" else int(hashlib.sha256(f"B{seed}".encode()).hexdigest()[:8], 16)


def check_sound_fields(fields: dict[str, Any], where: str, faults: Faults) -> None:
    if fields.get("style") is not None and fields["style"] not in style_ids():
        hint = did_you_mean(fields["style"], style_ids())
        faults.add(f"{where}/style", f"There is no style {quoted(fields['style'])}.", hint)
    for key in ("model", "whoosh_model") if fields.get("source") != "samples" else ():
        if (model := fields.get(key, BUILT_IN_MODEL)) != BUILT_IN_MODEL and model != _neural_name():
            message = f"There is no model {quoted(fields[key])}."
            faults.add(f"{where}/{key}", message, f"Use `{BUILT_IN_MODEL}`.", code="feature_unavailable")


def _neural_name() -> str:
    return model_name(caller().settings.ai_model)


def check_new_sound(sound: SoundFields, faults: Faults) -> None:
    if not (sound.direction or "").strip() and sound.style is None:
        faults.add("/direction", "There is no sound to make.", "Give a `direction` in plain words, or a `style`.")
    check_sound_fields(dict(sound), "", faults)


def new_take(design: Design, audio: TakeAudio, name: str, variation: Variation) -> Take:
    now = datetime.now().astimezone()
    family = design.reading.family
    author = caller().name
    return Take(
        **dict(audio),
        take_id=takes.new_id(now),
        name=name,
        created=now,
        source=design.sound.source,
        seed=design.seed,
        variation=variation,
        sound=design.sound.model_dump(mode="json", include=set(SoundFields.model_fields) - {"seed"}, exclude_none=True),
        family=family,
        author=author,
        folder=None if author == USER else "Agent",
        tags=[family] if author == USER else ["agent", family],
    )

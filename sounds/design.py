"""What a source is asked for, and what it gives back."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ..dsp.finish.chain import NEW_TAKE
from ..dsp.synth.kind import LayeredSound
from ..dsp.synth.recipe import Recipe
from ..schema.direction import Reading
from ..schema.finish import LEVEL_CONTROLS, FinishSettings
from ..schema.sound import SoundFields
from ..schema.sound_kinds import CONTROL_GROUP
from .lengths import UNFITTED, Fit, Lengths, lengths_of
from .recipes import recipe_for
from .words.directions import read_direction


@dataclass(frozen=True)
class Made:
    sound: LayeredSound
    finish: dict[str, Any]
    """The controls that the source wants in place of a new take's."""
    made_from: dict[str, Any]
    """What the take and its provenance record say that it came from."""


@dataclass(frozen=True)
class Design:
    """All that decides a new take's audio."""

    sound: SoundFields
    seed: int
    sample_rate: int
    finish: dict[str, Any]
    material: Any = None
    """What its source gathered for it, such as samples or a model."""
    fit: Fit = UNFITTED

    @cached_property
    def lengths(self) -> Lengths:
        return lengths_of(self.sound, self.fit)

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
        material = self.material and self.material.content
        played = [asdict(self.recipe), self.lengths, self.seed, self.sample_rate]
        return [fields, material, *played, self.reading.finish, self.finish]

    @property
    def label(self) -> str:
        return self.reading.label

    def finish_for(self, made: Made) -> FinishSettings:
        """The finish that the take starts with. The request wins over the source."""
        groups = {CONTROL_GROUP[layer] for layer in made.sound.layers}
        absent = {control: 0.0 for group, control in LEVEL_CONTROLS.items() if group not in groups}
        return NEW_TAKE.but(made.finish | absent | self.finish)

"""What a kind of sound does in the synthesiser. `schema/sound_kinds.py` has the table of kinds."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ...schema.sound import LAYERS, Layer
from ...schema.sound_kinds import DEFAULT_KIND
from ..audio import Audio, db_to_gain
from ..true_peak import true_peak
from .recipe import Recipe

PEAK_DBTP = -3.5
WHOOSH_LEVEL = 0.65
"""The whoosh's level in a new take. The peak is set with the whoosh at this level."""


@dataclass(frozen=True)
class LayeredSound:
    layers: dict[Layer, Audio]
    hit_sample: int
    """The sync point: the frame that lands on the cue."""
    kind: str = DEFAULT_KIND


class Kind(ABC):
    reads: frozenset[str] | None = None
    """The numbers of a recipe that it heeds. A word that changes none of them does not apply. None is all."""

    def root_hz(self, recipe: Recipe) -> float:
        """Its pitch. A key takes the octave that is nearest to this."""
        return recipe.voice_hz

    def tuned(self, recipe: Recipe, hz: float) -> Recipe:
        """With that root, after the seed has moved the recipe."""
        return replace(recipe, voice_hz=hz, in_tune=1.0)

    def has_pitch(self, recipe: Recipe) -> bool:
        """False if it is only noise, so that tuning does nothing."""
        return True

    @abstractmethod
    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        """Some or all of its layers, of one length: `whoosh_s` before the sync point, and `length_s` from it."""

    @staticmethod
    @abstractmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        """What each layer will do, in a few plain words."""


def at_new_take_peak(layers: dict[Layer, Audio], total: Audio, hit_sample: int) -> LayeredSound:
    """The layers under the one gain that brings `total`, their mix, to the peak of a new take."""
    gain = np.float32(db_to_gain(PEAK_DBTP) / true_peak(total))
    return LayeredSound({name: layers[name] * gain for name in LAYERS if name in layers}, hit_sample)

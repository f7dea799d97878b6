"""A tone that swells to the sync point and dies from it: the least that a kind can be."""

import numpy as np

from ...schema.sound import Layer
from ..audio import as_stereo
from .kind import Kind, LayeredSound, at_new_take_peak
from .recipe import Recipe


class PlainTone(Kind):
    layer: Layer
    reads = frozenset({"voice_hz"})

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        lead = round(whoosh_s * sample_rate)
        level = np.r_[np.linspace(0, 1, lead) ** 2, np.linspace(1, 0, round(length_s * sample_rate)) ** 2]
        tone = level * np.sin(2 * np.pi * recipe.voice_hz * np.arange(len(level)) / sample_rate)
        audio = as_stereo(tone.astype(np.float32)[:, None])
        return at_new_take_peak({self.layer: audio}, audio, lead)

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        return {}

"""Plays a recipe, by its kind of sound."""

from dataclasses import replace
from pkgutil import resolve_name

from ...schema.sound_kinds import KINDS
from .kind import Kind, LayeredSound
from .recipe import Recipe

ALL_KINDS: dict[str, Kind] = {name: resolve_name(row.implementation)() for name, row in KINDS.items()}


def synthesise(
    recipe: Recipe, *, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool = False
) -> LayeredSound:
    sound = ALL_KINDS[recipe.kind].play(recipe, seed, sample_rate, whoosh_s, length_s, coherent)
    return replace(sound, kind=recipe.kind)

"""What a word does to a recipe."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field

from ...dsp.synth.recipe import RANGES, Recipe
from ...schema.base import Request

_SIZE_STEP = 0.16
_SIZE_POLES: dict[str, tuple[float, float]] = {
    # The values for something tiny and something vast. A step of size goes part of the way there.
    "body_hz": (9000, 35),
    "mode_hz": (4000, 25),
    "thud_hz": (1000, 45),
    "voice_hz": (900, 28),
    "crack_hz": (7000, 1800),
    "debris_hz": (8000, 600),
    "whoosh_hz": (4000, 300),
    "sub_hz": (100, 28),
    "decay_s": (0.04, 9),
    "ring_s": (0.08, 10),
    "voice_s": (0.1, 8),
    "space_s": (0.1, 8),
    "sub_s": (0.06, 9),
    "debris_s": (0.08, 5),
    "crack_s": (0.015, 0.4),
    "whoosh_tail_s": (0.2, 1.4),
    "debris_count": (2, 90),
}
_LINEAR_POLES: dict[str, tuple[float, float]] = {"sub_db": (-45, 12), "space": (0, 0.7), "hold": (0, 0.4)}
_TIMES = ("decay_s", "ring_s", "other_s", "voice_s", "space_s", "sub_s", "debris_s", "usual_s")
_PITCHES = ("body_hz", "mode_hz", "other_hz", "thud_hz", "voice_hz", "debris_hz")


class Effect(Request):
    """Applied in the order of its fields."""

    size: float = 0
    """Steps up or down in size."""
    length: float = 1
    """A factor on every decay time."""
    pitch: float = 1
    """A factor on every pitch but the Sub's."""
    change: dict[str, float] = Field(default_factory=dict)
    """Added to levels and amounts; a factor on frequencies, times and counts."""
    set: dict[str, Any] = Field(default_factory=dict)
    at_least: dict[str, float] = Field(default_factory=dict)
    at_most: dict[str, float] = Field(default_factory=dict)

    def on(self, recipe: Recipe, strength: float = 1.0) -> Recipe:
        """A negative `strength` reverses what can be reversed, and leaves out the rest."""
        recipe = _resized(recipe, self.size * strength)
        steps = [(name, self.length) for name in _TIMES] + [(name, self.pitch) for name in _PITCHES]
        values: dict[str, Any] = {}
        for name, step in (*steps, *self.change.items()):
            now = values.get(name, getattr(recipe, name))
            values[name] = now * step**strength if _is_scaled(name) else now + step * strength
        if strength > 0:
            values |= self.set
            for bounds, pick in ((self.at_least, max), (self.at_most, min)):
                for name, bound in bounds.items():
                    values[name] = pick(values.get(name, getattr(recipe, name)), bound)
        return within_ranges(recipe, values)


def within_ranges(recipe: Recipe, values: Mapping[str, Any]) -> Recipe:
    """The recipe with new values, each held to its range."""
    held = {
        name: float(min(max(value, RANGES[name][0]), RANGES[name][1])) if name in RANGES else value
        for name, value in values.items()
    }
    return replace(recipe, **held)


def _is_scaled(name: str) -> bool:
    return name.endswith(("_hz", "_s", "_ms", "_count"))


def _resized(recipe: Recipe, steps: float) -> Recipe:
    if not steps:
        return recipe
    part = 1 - (1 - _SIZE_STEP) ** abs(steps)
    larger = steps > 0
    values = {}
    for name, poles in _SIZE_POLES.items():
        now = getattr(recipe, name)
        values[name] = now * (poles[larger] / now) ** part
    for name, poles in _LINEAR_POLES.items():
        now = getattr(recipe, name)
        values[name] = now + (poles[larger] - now) * part
    values["other_hz"] = recipe.other_hz * values["mode_hz"] / recipe.mode_hz
    values["other_s"] = recipe.other_s * values["ring_s"] / recipe.ring_s
    return within_ranges(recipe, values)

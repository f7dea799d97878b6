"""What a sound's fields have been taken to mean."""

from dataclasses import dataclass, field
from typing import Any

from ...dsp.synth.recipe import Recipe
from .figures import Figures
from .phrases import Term


@dataclass
class Interpretation:
    recipe: Recipe
    label: str
    family: str
    finish: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    terms: list[tuple[Term, str]] = field(default_factory=list)
    """Each term, and what it did."""
    unknown: list[str] = field(default_factory=list)
    figures: Figures = field(default_factory=lambda: Figures(""))

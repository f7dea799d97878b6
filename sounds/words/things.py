"""The things that a direction names, and the hit that the leading one starts from."""

from dataclasses import dataclass
from itertools import groupby

from ...dsp.synth.recipe import Recipe
from ..styles import builtin_presets
from .effects import within_ranges
from .interpretation import Interpretation
from .lexicon import BaseSound, lexicon
from .phrases import Term

_GENERAL = "general"
_STRIKER_LEADS = 3
"""A thing that leads less than this is a striker or a floor, and meeting it is no collision."""


@dataclass(frozen=True)
class Thing:
    """An object, what it is made of, or both."""

    source: str
    terms: list[Term]
    head: Term

    @property
    def leads(self) -> float:
        own = self.head.entry.leads
        return lexicon().sources[self.source].leads if own is None else own


def things_in(terms: list[Term]) -> list[Thing]:
    """The one that leads comes first. Of several objects in a row the last is the head, as in "car door"."""
    things = []
    for _, group in groupby(terms, lambda term: term.group):
        named = [term for term in group if term.entry.role in ("material", "object")]
        materials = [term for term in named if term.entry.role == "material"]
        objects = [term for term in named if term.entry.role == "object"]
        if named:
            made_of = (materials or objects)[-1]
            head = (objects or materials)[-1]
            things.append(Thing(made_of.entry.source or _GENERAL, list(dict.fromkeys([made_of, head])), head))
            things += [Thing(term.entry.source or _GENERAL, [term], term) for term in materials[:-1]]
    return sorted(things, key=lambda thing: -thing.leads)


def source_of(things: list[Thing], terms: list[Term], controls: dict[str, str]) -> str:
    named = [term.entry.source for role in ("action", "quality") for term in terms if term.entry.role == role]
    menu = lexicon().controls["material"][controls["material"]].source if "material" in controls else None
    return next(filter(None, [*(thing.source for thing in things), *named, menu]), _GENERAL)


def start_from(name: str, things: list[Thing], terms: list[Term]) -> Interpretation:
    source = lexicon().sources[name]
    recipe = builtin_presets()[source.style].recipe if source.style else None
    return Interpretation(
        within_ranges(recipe or Recipe(), source.recipe), _label(source, things, terms), source.family
    )


def _label(source: BaseSound, things: list[Thing], terms: list[Term]) -> str:
    if source.designed:
        return source.label
    action = next((term.entry.label for term in terms if term.entry.label), None)
    if action and not things:
        return action.capitalize()
    return f"{source.label} {action or ('collision' if things[1:] and things[1].leads >= _STRIKER_LEADS else 'hit')}"

"""The words that directions are read with, from `configs/lexicon.toml`."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

from pydantic import Field

from ... import configs
from ...schema.base import Request
from ...schema.sound import Layer
from .effects import Effect

Role = Literal["material", "object", "action", "size", "quality", "part", "place", "not_a_hit", "kind"]


class BaseSound(Request):
    """A whole sound that words can start from."""

    label: str
    family: str
    style: str | None = None
    recipe: dict[str, Any] = Field(default_factory=dict)
    leads: float = 5
    """When two things collide, the one with the higher number is the sound and the other is blended in."""
    designed: bool = False
    """It is no thing, so even an action or a quality that names it blends it in."""
    blend: Effect = Effect()
    without: Effect = Effect()


class Entry(Effect):
    role: Role
    say: str
    means: str
    source: str | None = None
    style: str | None = None
    leads: float | None = None
    label: str | None = None
    layer: Layer | None = None
    without: Effect | None = None
    finish: dict[str, Any] = Field(default_factory=dict)
    finish_without: dict[str, Any] = Field(default_factory=dict)

    @property
    def spellings(self) -> list[str]:
        return [words.strip() for words in self.say.split(",")]


Entries = dict[tuple[str, ...], Entry]


def by_spelling(entries: list[Entry]) -> Entries:
    return {tuple(words.replace("-", " ").split()): entry for entry in entries for words in entry.spellings}


class Choice(Effect):
    """One value of a `controls` menu."""

    source: str | None = None


@dataclass(frozen=True)
class Lexicon:
    entries: Entries
    sources: dict[str, BaseSound]
    controls: dict[str, dict[str, Choice]]
    grammar: dict[str, frozenset[str]]
    idioms: dict[str, str]
    irregular: dict[str, str]


@cache
def lexicon() -> Lexicon:
    data = configs.load("lexicon")
    entries = [Entry(role=role, **entry) for role in get_args(Role) for entry in data.get(role, ())]
    return Lexicon(
        entries=by_spelling(entries),
        sources={name: BaseSound(**source) for name, source in data["source"].items()},
        controls={
            menu: {value: Choice(**choice) for value, choice in choices.items()}
            for menu, choices in data["control"].items()
        },
        grammar={name: frozenset(words.split()) for name, words in data["grammar"].items()},
        idioms=data["idioms"],
        irregular=data["irregular"],
    )

"""The words of each kind of sound but the hit, from `configs/kinds/`, and which kind a direction asks for."""

from functools import cache, cached_property, lru_cache
from typing import Any, Literal

from pydantic import Field

from ... import configs
from ...schema.base import Request
from ...schema.sound_kinds import DEFAULT_KIND, KINDS
from .effects import Effect
from .lexicon import Entries, Entry, by_spelling, lexicon
from .phrases import Term, phrases_in


class KindWords(Request):
    """One file of `configs/kinds/`."""

    label: str
    say: str
    """Words that name the kind, with commas between."""
    also: str
    """Words that choose it only if the direction names no strike and no other kind."""
    yields_to: Literal["an earlier strike", "another phrase", "any strike"] = "an earlier strike"
    """Which strike in the direction makes the sound a hit after all, as in "a whoosh into a slam"."""
    ranks: int = 0
    """Of two kinds in one phrase, the higher wins, and then the later."""
    style: str
    """The style to start from."""
    with_a_thing: Effect | None = None
    """If it is given, a thing in the direction brings the numbers of its hit, and this effect is applied."""
    word: list[dict[str, Any]] = Field(default_factory=list)
    """Entries as in the lexicon, which they override for this kind. One with a `style` starts from that style."""
    styles: dict[str, Any]
    """As in `styles.toml`."""

    @cached_property
    def naming(self) -> tuple[Entry, Entry]:
        means = f"a {self.label.lower()}"
        return Entry(role="kind", say=self.say, means=means), Entry(role="kind", say=self.also, means=means)

    @cached_property
    def entries(self) -> Entries:
        own = [Entry.model_validate({"role": "quality"} | entry) for entry in self.word]
        return by_spelling([*self.naming, *own])


@cache
def kind_words() -> dict[str, KindWords]:
    return {kind: KindWords(**configs.load(f"kinds/{kind}")) for kind in KINDS if kind != DEFAULT_KIND}


@cache
def entries_for(kind: str) -> Entries:
    """The lexicon as it is for a sound of that kind."""
    others = {words: entry for words, entry in _naming().items() if words not in lexicon().entries}
    return others | lexicon().entries | (kind_words()[kind].entries if kind != DEFAULT_KIND else {})


@lru_cache(maxsize=1024)
def kind_asked(direction: str, style_kind: str | None) -> str:
    """`style_kind` is that of the style beside the direction, which only a plain naming of another overrules."""
    terms = [term for term in phrases_in(direction, _choosing()).terms if term.strength > 0]
    strike = next((term for term in terms if term.entry.role == "action"), None)
    named = []
    hinted = []
    for place, term in enumerate(terms):
        for kind, words in kind_words().items():
            is_a_part = style_kind == DEFAULT_KIND and _is_part_of_a_hit(term)
            if term.entry.say == words.say and not is_a_part and not _yields(term, words, strike):
                named.append((-term.group, words.ranks, place, kind))
            elif term.entry.say == words.also and not (strike or style_kind):
                hinted.append((-term.group, words.ranks, place, kind))
    if named or hinted:
        return max(named or hinted)[-1]
    return style_kind if style_kind and not strike else DEFAULT_KIND


def _yields(term: Term, words: KindWords, strike: Term | None) -> bool:
    if strike is None:
        return False
    # A strike closes its group, so the next word of the same phrase is one group on.
    phrases_later = term.group - strike.group
    if words.yields_to == "an earlier strike":
        return phrases_later > 1
    return words.yields_to == "any strike" or phrases_later not in (0, 1)


def _is_part_of_a_hit(term: Term) -> bool:
    own = lexicon().entries.get(tuple(term.words.split()))
    return own is not None and own.role == "part"


@cache
def _naming() -> Entries:
    return by_spelling([words.naming[which] for which in (1, 0) for words in kind_words().values()])


@cache
def _choosing() -> Entries:
    """A kind's own word is no strike, even if it is one for a hit."""
    return lexicon().entries | _naming()

"""Sorts a sample by what it is called, and by how it sounds where that leaves doubt.

The terms are in `configs/sample_words.toml`, which explains ranks and kinds.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import cast

from ... import configs
from ...schema.samples import Category, SampleMeasures
from .words import spellings, words_of

_UCS_ID = re.compile(r"(?<![A-Za-z])([A-Z]{2,5})([A-Z][a-z]{1,5})(?![A-Za-z])")
_LIST = re.compile(r"[&+,]|(?<![a-z])and(?![a-z])", re.IGNORECASE)
_LONGEST_PHRASE = 3
_UNHEARD: dict[str, Category] = {"hit": "body", "boom": "sub", "smash": "body", "motion": "whoosh"}
"""What a term suggests where there is no audio to settle it."""
_RISING = {"rise", "rising", "build"}


def categorise(name: str, folders: Sequence[str], description: str, measures: SampleMeasures) -> Category:
    """`name` has no suffix; `folders` run from the added folder down to the file's own."""
    if measures.hits == 0:
        return "other"
    clues = [_ucs_kinds(name.partition("_")[0]) or _kinds(name), *map(_folder_kinds, reversed(folders))]
    clues.append(_ucs_kinds(description) or _kinds(description))
    found = [clue for clue in clues if clue]
    # A name that only says what the sound is of, like "Gravel 03", gives way to a folder that says what it is.
    weakest = len(configs.load("sample_words")["ranks"]) - 1
    _, kinds = next((clue for clue in found if clue[0] < weakest), found[0] if found else (0, ()))
    heard = _by_audio(measures)
    choices: list[Category] = [_settled(kind, measures) for kind in kinds]
    return heard if heard in choices or not choices else min(choices, key=lambda choice: choice == "other")


@lru_cache(4096)
def category_by_name(name: str) -> Category:
    """The category that a file's name alone suggests."""
    _, kinds = _ucs_kinds(name.partition("_")[0]) or _kinds(name) or (0, ("other",))
    kind = "hit" if "hit" in kinds else min(kinds, key=lambda kind: kind == "other")
    if kind == "motion" and not _RISING.isdisjoint(words_of(name)):
        return "riser"
    return _UNHEARD.get(kind, cast(Category, kind))


@lru_cache(4096)
def kind_by_name(name: str, category: Category) -> str | None:
    """The kind of sound, such as a braam or a tick, that a file of this category is named as.

    A kind's looser words, like `pulse`, count only in a name that suggests no category.
    """
    words = words_of(name)
    said = {form for word in (*words, *map("".join, pairwise(words))) for form in spellings(word)}
    is_plain = category_by_name(name) == "other"
    for kind, about in configs.load("sample_words")["kinds"].items():
        terms = about.get("named", "").replace("-", "").split() if is_plain else [kind]
        if category in about.get("among", "").split() and not said.isdisjoint(terms):
            return kind
    return None


@lru_cache(4096)
def _folder_kinds(folder: str) -> tuple[int, tuple[str, ...]] | None:
    """A folder like "Hits & Whooshes" holds both, so neither outranks the other."""
    found = [clue for part in _LIST.split(folder) if (clue := _kinds(part))]
    return (min(found)[0], tuple(kind for _, kinds in found for kind in kinds)) if found else None


def _kinds(text: str) -> tuple[int, tuple[str, ...]] | None:
    """The most telling rank among a text's terms, and what its terms of that rank suggest."""
    words = words_of(text)
    terms = _terms()
    found = []
    at = 0
    while at < len(words):
        sizes = range(min(_LONGEST_PHRASE, len(words) - at), 0, -1)
        size = next((size for size in sizes if "".join(words[at : at + size]) in terms), 0)
        if size:
            found.append(terms["".join(words[at : at + size])])
        at += size or 1
    best = min((rank for rank, _ in found), default=None)
    return None if best is None else (best, tuple(kind for rank, kind in found if rank == best))


def _ucs_kinds(text: str) -> tuple[int, tuple[str, ...]] | None:
    ids = _ucs_ids()
    for family, member in _UCS_ID.findall(text):
        if kind := ids.get(family + member) or ids.get(family):
            return 0, (kind,)
    return None


def _settled(kind: str, sound: SampleMeasures) -> Category:
    match kind:
        case "boom":
            return "sub" if _is_sub(sound) else _kind_of_hit(sound)
        case "smash":
            return "debris" if _scatters(sound) else _kind_of_hit(sound)
        case "motion":
            return "riser" if _rises(sound) else "whoosh"
        case "hit":
            return _kind_of_hit(sound)
        case _:
            return cast(Category, kind)


def _by_audio(sound: SampleMeasures) -> Category:
    lead_s = sound.full_s - sound.start_s
    length_s = sound.end_s - sound.start_s
    if _rises(sound):
        return "riser"
    if length_s > 20:
        return "other"
    if _is_sub(sound):
        return "sub"
    if not sound.clear_attack:
        return "whoosh" if length_s < 6 and lead_s > 0.05 else "other"
    return _kind_of_hit(sound)


def _kind_of_hit(sound: SampleMeasures) -> Category:
    if sound.tail_s >= 1.5 and sound.low_share >= 0.3:
        return "full"
    return "crack" if sound.tail_s < 0.35 and sound.brightness_hz > 1500 and sound.low_share < 0.1 else "body"


def _is_sub(sound: SampleMeasures) -> bool:
    return sound.low_share >= 0.75 and sound.brightness_hz < 150


def _scatters(sound: SampleMeasures) -> bool:
    return sound.tail_s >= 0.5 and sound.low_share < 0.5


def _rises(sound: SampleMeasures) -> bool:
    lead_s = sound.full_s - sound.start_s
    return lead_s >= 1.5 and lead_s > sound.end_s - sound.full_s


@cache
def _terms() -> dict[str, tuple[int, str]]:
    """Rank and kind by term, in each of its spellings and with a phrase's words run together."""
    terms: dict[str, tuple[int, str]] = {}
    for rank, table in enumerate(configs.load("sample_words")["ranks"]):
        for kind, text in table.items():
            for term in text.split():
                for form in product(*map(spellings, term.split("-"))):
                    terms.setdefault("".join(form), (rank, kind))
    return terms


@cache
def _ucs_ids() -> dict[str, str]:
    return {name: kind for kind, text in configs.load("sample_words")["ucs"].items() for name in text.split()}

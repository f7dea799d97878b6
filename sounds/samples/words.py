"""Splits file names and searches into words, and knows the other ways in which a word is written."""

import re
import unicodedata
from functools import cache

from ... import configs
from ...schema.text import folded

Term = list[str]
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ACCENT = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})


def words_of(text: str) -> list[str]:
    """Lower case and without accents, split at punctuation, digits and capitals: `SFXBigHit_02` is four words."""
    if text.isascii():
        return [word.lower() for word in _ASCII_WORD.findall(text)]
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    shape = "".join(map(_shape, text))
    return [text[word.start() : word.end()].casefold().translate(_PLAIN) for word in _ASCII_WORD.finditer(shape)]


def spellings(word: str) -> list[str]:
    """The word, then its other spellings, then their singulars or plurals. Takes a word as `words_of` gives it."""
    forms = [word, *_other_numbers(word)]
    others = [other for form in forms for other in _spelling_groups().get(form, ())]
    return list(dict.fromkeys([word, *others, *forms, *(form for other in others for form in _other_numbers(other))]))


@cache
def _shape(character: str) -> str:
    """An ASCII stand-in, so that one pattern splits every script. Vowel signs and tone marks are part of a word."""
    if character.isascii():
        return character
    kind = unicodedata.category(character)
    return "A" if kind == "Lu" else "a" if kind[0] in "LM" else "0" if kind[0] == "N" else " "


def _other_numbers(word: str) -> list[str]:
    if len(word) < 3 or not (word.isascii() and word.isalpha()) or word.endswith(("is", "us")):
        return []
    if word.endswith(("sses", "shes", "ches", "xes", "zzes")):
        return [word[:-2]]
    if word.endswith(("ss", "sh", "ch", "x", "zz")):
        return [word + "es"]
    if word.endswith("ies"):
        return [word[:-3] + "y", word[:-1]]
    if word.endswith("s"):
        return [word[:-1]] if len(word) > 3 else []
    return [word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeiou" else word + "s"]


@cache
def _spelling_groups() -> dict[str, list[str]]:
    groups = [line.split() for line in configs.load("sample_words")["spellings"]]
    return {word: group for group in groups for word in group}


def indexed_words(*texts: str) -> str:
    """`DoorSlam` is found as door, slam and doorslam."""
    text = " ".join(texts)
    return " ".join(dict.fromkeys([*words_of(text), *re.findall(r"[^\W_]+", folded(text))]))


def search_terms(search: str) -> tuple[list[Term], list[list[Term]]]:
    """The terms that must all match, and those of each `-word`."""
    chunks = [(chunk.startswith("-"), [spellings(word) for word in words_of(chunk)]) for chunk in search.split()]
    return [term for minus, terms in chunks if not minus for term in terms], [terms for minus, terms in chunks if minus]

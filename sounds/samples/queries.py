"""The words that a sample is found by, and the terms of a search."""

import re

from ...schema.text import folded
from .words import spellings, words_of

Term = list[str]


def indexed_words(*texts: str) -> str:
    """`DoorSlam` is found as door, slam and doorslam."""
    text = " ".join(texts)
    return " ".join(dict.fromkeys([*words_of(text), *re.findall(r"[^\W_]+", folded(text))]))


def search_terms(search: str) -> tuple[list[Term], list[list[Term]]]:
    """The terms that must all match, and those of each `-word`."""
    chunks = [(chunk.startswith("-"), [spellings(word) for word in words_of(chunk)]) for chunk in search.split()]
    return [term for minus, terms in chunks if not minus for term in terms], [terms for minus, terms in chunks if minus]

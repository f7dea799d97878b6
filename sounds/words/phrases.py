"""Finds the lexicon's words and phrases in a text, with their inflections, negation and strength."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from .lexicon import Entries, Entry, lexicon

_LONGEST_PHRASE = 3
_LETTER = r"(?:[^\W_]|[\u0900-\u0eff])"  # The vowel signs of Indic scripts and Thai are not in `\w`.
_TOKEN = re.compile(rf"{_LETTER}+(?:'{_LETTER}+)?|[,.;:!?()\n]")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_A_LITTLE = re.compile(r"\ba little (?=bit |more |less |of |\w+er\b(?! \w))")
_ENDINGS = (
    ("ies", "y"),
    ("ier", "y"),
    ("iest", "y"),
    ("ily", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("'s", ""),
    *(
        (ending, mute)
        for ending in ("s", "es", "ed", "ing", "er", "est", "ly", "y", "ish", "ness")
        for mute in ("", "e")
    ),
)


@dataclass(frozen=True, eq=False)
class Term:
    words: str
    entry: Entry
    strength: float = 1.0
    """Below zero if it is not wanted: -1 for "no", and -0.5 for "less"."""
    group: int = 0
    """Terms that describe one thing share a group. A word like "on" or "hits" starts the next."""


@dataclass(frozen=True)
class Phrases:
    terms: list[Term]
    unknown: list[str]


def phrases_in(text: str, entries: Entries | None = None) -> Phrases:
    """`entries` stand in for the lexicon's own."""
    entries = entries or lexicon().entries
    grammar = lexicon().grammar
    tokens = _tokens(text)
    terms: list[Term] = []
    unknown: dict[str, None] = {}
    at = 0
    group = 0
    strength = 1.0
    negation: str | None = None  # The negating word, while it waits for its term.
    negated: str | None = None  # The same, just after its term.
    while at < len(tokens):
        word = tokens[at]
        (entry, count) = _longest_match(tokens, at, entries)
        at += count
        if entry:
            suffixed = tokens[at : at + 1] == ["free"]
            words = " ".join(tokens[at - count : at + suffixed])
            if not negation and negated in grammar["no"] and terms[-1].entry.role in ("material", "size", "quality"):
                negation = negated
                if terms[-1].entry.role == "size":  # "No big reverb" says nothing of the size of the hit.
                    words = f"{terms.pop().words} {words}"
            if negation or suffixed:
                strength = -0.5 if strength != 1 or negation in grammar["less"] else -1
            terms.append(Term(words, entry, strength, group))
            group += entry.role == "action"
            at = at + suffixed
            strength = 1.0
            negated = negation
            negation = None
        elif word in grammar["no"] | grammar["not"] | grammar["less"]:
            negation = word
        elif word in grammar["or"] or (
            word == "and" and negated in grammar["no"] and _ends_clause(tokens, at, entries)
        ):
            negation = negation or negated
            negated = None
            group = group + 1
        elif word == "," and negated and _list_ends_in_or(tokens, at, entries):
            negation = negated
            negated = None
            group = group + 1
        elif word in grammar["very"] | grammar["slightly"]:
            strength = 1.5 if word in grammar["very"] else 0.5
        elif word in grammar["between"] or not word[0].isalnum():
            negation = None
            negated = None
            strength = 1.0
            group += word != ","
        elif grammar["ignored"].isdisjoint(_stems(word)) and not word.isdigit():
            unknown[word] = None
            negation = negation if tokens[at : at + 1] == ["or"] else None
            negated = None
            strength = 1.0
    return Phrases(terms, list(unknown))


def unwanted_in(text: str, entries: Entries | None = None) -> Phrases:
    """The text as a list of what to keep out. "No metal" there means the same as "metal"."""
    found = phrases_in(text, entries)
    return Phrases([replace(term, strength=-1) for term in found.terms], found.unknown)


def _tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    plain = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", plain)).replace("-less", " free")
    plain = _idiom().sub(lambda found: lexicon().idioms[" ".join(found[0].replace("-", " ").split())], plain)
    plain = _A_LITTLE.sub("slightly ", plain)
    tokens = []
    for token in _TOKEN.findall(plain):
        stem = token.removesuffix("less")
        if stem != token and (stem,) in lexicon().entries:
            tokens += [stem, "free"]
        elif token.startswith("non") and (token[3:],) in lexicon().entries:
            tokens += ["non", token[3:]]
        else:
            tokens.append(token)
    return tokens


@cache
def _idiom() -> re.Pattern[str]:
    # Not after a hyphen: "debris-free from the start" has no "free from" in it.
    return re.compile(rf"(?<![\w-])(?:{'|'.join(idiom.replace(' ', '[ -]+') for idiom in lexicon().idioms)})\b")


def _list_ends_in_or(tokens: list[str], at: int, entries: Entries) -> bool:
    """Whether single terms and commas lead from `at` to an "or", as after "no metal," in "no metal, glass or wood"."""
    while at < len(tokens) and tokens[at] not in lexicon().grammar["or"]:
        entry, count = _longest_match(tokens, at, entries)
        at += count
        if entry is None or not {",", *lexicon().grammar["or"]}.intersection(tokens[at : at + 1]):
            return False
        at += tokens[at] == ","
    return at < len(tokens)


def _ends_clause(tokens: list[str], at: int, entries: Entries) -> bool:
    """Whether one term stands at `at`, and then the clause ends."""
    entry, count = _longest_match(tokens, at, entries)
    return entry is not None and not "".join(tokens[at + count : at + count + 1]).isalnum()


def _longest_match(tokens: list[str], at: int, entries: Entries) -> tuple[Entry | None, int]:
    grammar = lexicon().grammar
    for count in range(min(_LONGEST_PHRASE, len(tokens) - at), 0, -1):
        if count == 1 and any(tokens[at] in words for words in grammar.values()):
            break
        for words in product(*(_stems(token) for token in tokens[at : at + count])):
            if words in entries and (count > 1 or _can_be(tokens[at], entries[words], entries)):
                return entries[words], count
    return None, 1


def _can_be(word: str, entry: Entry, entries: Entries) -> bool:
    """An object has a plural and no other form: "matter" is no mat, and "training" no train."""
    return entry.role != "object" or word.endswith("s") or word in lexicon().irregular or (word,) in entries


def _stems(word: str) -> list[str]:
    """The word, and then what it may be an inflection of."""
    stems = [word, lexicon().irregular.get(word, word)]
    for ending, replacement in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3:
            continue
        stems.append(stem + replacement)
        if stem[-1] == stem[-2]:
            stems.append(stem[:-1])
    return list(dict.fromkeys(stems))

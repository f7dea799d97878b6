"""Finds a length in a direction, as people write one: "8 second", "two and a half seconds", "1 min 30 s", "1:30"."""

import re
from typing import NamedTuple

_SMALL = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: number for number, word in enumerate(_SMALL.split(), 1)}
_VALUES |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)} | {"half": 0.5, "quarter": 0.25}
_UNITS_S = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60}

_WHOLE = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_SMALL.replace(' ', '|')}))?|{_SMALL.replace(' ', '|')})"
_IN_WORDS = rf"(?:(?:{_WHOLE}|\d+)[ -]and[ -]a[ -]half|{_WHOLE}|(?:half|quarter)(?: of)?(?:[ -]a)?)(?=[ -])"
_NUMBER = rf"(?:{_IN_WORDS}|(?:\d+ )?\d+/[1-9]\d*|\d+,\d\d?(?!\d)|\d*\.?\d+)"
_PART = re.compile(rf"({_NUMBER}|a(?= minute| second[ -]long))[ -]?({'|'.join(_UNITS_S)})s?\b", re.IGNORECASE)
_NO_TIME_OR_RATE = r"(?<![\w.:/])(?<!\d,)(?<!\bat )(?<!\bafter )(?<!\bevery )"
_NO_DECADE = r"(?!(?:[789]0|[2-9]\d\d|\d{4})s\b)"
_BEFORE = rf"{_NO_TIME_OR_RATE}{_NO_DECADE}(?:(?:lasting|for|over) )?"
_AFTER = r"(?P<half> and a half\b)?(?:[ -]long\b)?"
_IN_UNITS = re.compile(rf"{_BEFORE}{_PART.pattern}(?:(?: and)? {_PART.pattern})?{_AFTER}", re.IGNORECASE)
_AS_CLOCK = re.compile(rf"{_BEFORE}(\d?):([0-5]\d)(?![\d:;]){_AFTER}", re.IGNORECASE)
_COUNTED = re.compile(rf"{_BEFORE}{_NUMBER}[ -]?(?:frame|bar|beat)s?\b{_AFTER}", re.IGNORECASE)


class WordedLength(NamedTuple):
    found: re.Match[str]
    seconds: float | None
    """None if it is in frames, bars or beats, which a sound by itself cannot count."""


def length_in(text: str, *, is_tonal: bool) -> WordedLength | None:
    """For a hit, "1:30" is more likely its place, and "two bars" what is struck."""
    if found := _IN_UNITS.search(text):
        parts = [(_value(number), _UNITS_S[unit.lower()]) for number, unit in _PART.findall(found[0])]
        half_s = parts[-1][1] / 2 if found["half"] else 0
        return WordedLength(found, sum(number * unit_s for number, unit_s in parts) + half_s)
    if is_tonal and (found := _AS_CLOCK.search(text)):
        return WordedLength(found, 60 * int(found[1] or 0) + int(found[2]))
    if is_tonal and (found := _COUNTED.search(text)):
        return WordedLength(found, None)
    return None


def _value(number: str) -> float:
    if number.lower() == "a":
        return 1
    total = 0.0
    for word in re.split("[ -]", number.lower().replace(",", ".")):
        top, _, bottom = word.partition("/")
        total += _VALUES.get(word, 0) if word.isalpha() else float(top) / float(bottom or 1)
    return total

"""A finding is as sure as its weakest evidence."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

SURE = 0.5


class Evidence(NamedTuple):
    strength: float
    """From 0 to 1. It is no probability."""
    doubt: str
    """What to tell the user if it is under `SURE`."""


def evidence(value: float, *, none: float, enough: float, doubt: str) -> Evidence:
    """Its strength is 0 at `none` and `SURE` at `enough`, which may be the lower of the two."""
    return Evidence(min(1.0, max(0.0, float(SURE * (value - none) / (enough - none)))), doubt)


def longest_run(flags: Iterable[bool]) -> int:
    return max((len(list(run)) for flag, run in groupby(flags) if flag), default=0)


def weakest(tests: Iterable[Evidence]) -> Evidence:
    """With the first doubt that applies, so give the most basic test first."""
    tests = list(tests)
    return Evidence(min(test.strength for test in tests), next((t.doubt for t in tests if t.strength < SURE), ""))

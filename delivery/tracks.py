"""Chooses each cue's track in its group. A mixer's automation lies on a track, so a cue keeps the one that it had."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple


class KeptTrack(NamedTuple):
    """A cue's track in an earlier delivery, and where the cue was."""

    name: str
    hit_sample: int | None = None
    samples: range = range(0)


class Claim(NamedTuple):
    """The room that a cue needs on a track."""

    cue: str
    group: str
    frames: tuple[int, int]
    """Its clip's start and stop."""
    hit_sample: int
    samples: range
    """Its sound, without the clip's padding."""


def track_numbers(claims: Sequence[Claim], kept: Mapping[str, KeptTrack]) -> list[int]:
    """For each claim, counted from 1 in its group. No two clips on a track overlap.

    Cues that had a track choose first, the least changed of them before the others. The rest take the lowest free one.
    """
    taken: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    numbers: dict[str, int] = {}

    def take(claim: Claim, number: int) -> bool:
        start, stop = claim.frames
        spans = taken[claim.group, number]
        if any(start < other_stop and other_start < stop for other_start, other_stop in spans):
            return False
        spans.append(claim.frames)
        numbers[claim.cue] = number
        return True

    in_time = sorted(claims, key=lambda claim: claim.frames)
    returning = [claim for claim in in_time if claim.cue in kept]
    for claim in sorted(returning, key=lambda claim: _change(claim, kept[claim.cue])):
        group, _, number = kept[claim.cue].name.rpartition(" ")
        if group == claim.group and number.isdecimal():
            take(claim, int(number))
    for claim in in_time:
        if claim.cue not in numbers:
            next(number for number in count(1) if take(claim, number))
    return [numbers[claim.cue] for claim in claims]


def _change(claim: Claim, before: KeptTrack) -> tuple[bool, bool]:
    """Whether the cue has moved, and whether it reaches past the room that it had."""
    grew = claim.samples.start < before.samples.start or claim.samples.stop > before.samples.stop
    return claim.hit_sample != before.hit_sample, grew

"""Chooses each cue's track within its group."""

from collections import defaultdict
from collections.abc import Sequence

from ..timeline.placement import lanes


def track_numbers(groups: Sequence[str], spans: Sequence[tuple[int, int]]) -> list[int]:
    """For each cue, counted from 1 in its group. No two spans on a track overlap."""
    members: dict[str, list[int]] = defaultdict(list)
    for index, group in enumerate(groups):
        members[group].append(index)
    numbers = [0] * len(groups)
    for indices in members.values():
        for index, lane in zip(indices, lanes([spans[index] for index in indices]), strict=True):
            numbers[index] = lane + 1
    return numbers

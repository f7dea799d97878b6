"""Avid's group clips. An AAF lists the angles again at each use, and does not name the group."""

from dataclasses import replace
from fractions import Fraction

from ..shot import Shot


def multicams(uses: list[list[Shot]]) -> dict[str, list[Shot]]:
    """The groups, from the angles of each use. A group's clock is the timecode of its first angle by name."""
    groups: dict[tuple[tuple[str, str, str, Fraction], ...], list[Shot]] = {}
    for use in uses:
        angles = sorted(use, key=lambda angle: (angle.name, angle.reel, angle.file))
        if len(angles) < 2:
            continue
        shift = int(angles[0].source_at(0))
        angles = [replace(angle, start=angle.start + shift, stop=angle.stop + shift) for angle in angles]
        key = tuple((angle.name, angle.reel, angle.file, angle.source_at(0)) for angle in angles)
        groups[key] = [_spanning(*pair) for pair in zip(groups.get(key, angles), angles, strict=True)]
    named: dict[str, list[Shot]] = {}
    for angles in groups.values():
        name = " + ".join(angle.label for angle in angles)
        named[f"{name} ({len(named) + 1})" if name in named else name] = angles
    return named


def _spanning(one: Shot, other: Shot) -> Shot:
    start = min(one.start, other.start)
    return replace(one, start=start, stop=max(one.stop, other.stop), source_in=one.source_at(start))

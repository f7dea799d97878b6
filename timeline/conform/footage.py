"""Tells whether two shots come from the same footage, by whatever their files call it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ...schema.text import folded
from ..shot import Shot
from .spellings import old_spellings

_GENERIC_REELS = {"ax", "aux", "gen", "none", "unknown", "untitled", "notape", "no_reel", "file", "tape", "reel"}
_MEDIA_SUFFIX = re.compile(
    r"(\.(mov|mp4|m4v|mxf|avi|mts|r3d|braw|ari|exr|dpx|tiff?|png|jpe?g|psd|new\.\d+|copy\.\d+))+$"
)
_VERSION = re.compile(r"(?<![a-z])v(?:er)?[ ._]?\d+(?![a-z])")
_MOST_ALIKE = 40
_SHARED_BY = 3
"""A reel on which this many clips start at one timecode is a default, and no real reel."""


class Kinship(Enum):
    SAME = auto()
    VERSION = auto()
    RENAMED = auto()
    OTHER_REEL = auto()
    """Camera cards repeat their clip names, so this may be other footage."""


@dataclass(frozen=True, eq=False)
class Footage:
    """A catalogue makes each only once, so they compare by identity."""

    reel: str
    file: str
    name: str

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(filter(None, (self.reel, self.file, self.name))) or frozenset([""])

    @cached_property
    def stems(self) -> frozenset[str]:
        """Its labels without their version numbers and accents."""
        labels = (label if label.isascii() else folded(label) for label in self.labels)
        return frozenset(stem if (stem := _VERSION.sub("", label)).strip(" ._-") else label for label in labels)

    def kinship(self, other: "Footage") -> Kinship | None:
        if self.labels.isdisjoint(other.labels):
            return None if self.stems.isdisjoint(other.stems) else Kinship.VERSION
        # One format may cut a reel's name short.
        reels_fit = self.reel.startswith(other.reel) or other.reel.startswith(self.reel)
        differing = [
            pair for pair in ((self.file, other.file), (self.name, other.name)) if all(pair) and len(set(pair)) > 1
        ]
        if reels_fit and not differing:
            return Kinship.SAME
        versions = differing and all(_VERSION.sub("", one) == _VERSION.sub("", two) for one, two in differing)
        if not reels_fit and _VERSION.sub("", self.reel) != _VERSION.sub("", other.reel) and not versions:
            return Kinship.OTHER_REEL
        return Kinship.VERSION if versions or not differing else Kinship.RENAMED


class FootageSet:
    """Some footage, which is found under any of its names."""

    def __init__(self, footage: Iterable[Footage | None]) -> None:
        self._all = set(filter(None, footage))
        self._by_stem: dict[str, list[Footage]] = defaultdict(list)
        for item in sorted(self._all, key=lambda item: (item.reel, item.file, item.name)):
            for stem in item.stems:
                self._by_stem[stem].append(item)

    def has(self, footage: Footage, kinds: tuple[Kinship, ...] = (Kinship.SAME,)) -> bool:
        alike = (other for stem in footage.stems for other in self._by_stem.get(stem, [])[:_MOST_ALIKE])
        return footage in self._all or any(footage.kinship(other) in kinds for other in alike)


class Catalogue:
    """Names the footage of the shots of both cuts."""

    def __init__(self, old: list[Shot], new: list[Shot]) -> None:
        self._spellings = old_spellings(old, new)
        clips: dict[tuple[str, int], set[tuple[str, str]]] = defaultdict(set)
        for shot in (*old, *new):
            clips[shot.reel, shot.source_in.numerator].add((shot.file, shot.name))
        self._generic = _GENERIC_REELS | {
            _plain(reel) for (reel, _), found in clips.items() if len(found) >= _SHARED_BY
        }
        ours, theirs = (
            {_plain(reel) for reel in {shot.reel for shot in shots}} - self._generic - {""} for shots in (old, new)
        )
        if min(len(ours), len(theirs)) >= _SHARED_BY and {r[:8] for r in ours}.isdisjoint(r[:8] for r in theirs):
            self._generic |= ours | theirs  # The two files name their reels in different ways.
        self._known: dict[tuple[str, str, str], Footage] = {}
        self._cased = _told_apart_by_case(old) & _told_apart_by_case(new)

    def of(self, shot: Shot) -> Footage:
        return self.footage(shot.reel, shot.file, shot.name)

    def footage(self, reel: str, file: str, name: str) -> Footage:
        reel, file, name = (self._spellings.get(label, label) for label in (reel, file, name))
        if (key := (reel, file, name)) not in self._known:
            plain = [label if label in self._cased else _plain(label) for label in key]
            named = ("" if _plain(reel) in self._generic else plain[0], plain[1], plain[2])
            self._known[key] = self._known.setdefault(named, Footage(*named))
        return self._known[key]


def _told_apart_by_case(shots: list[Shot]) -> set[str]:
    """Lists often write names in capitals, so case counts only where one cut has a name in two spellings."""
    spellings: dict[tuple[int, str], set[str]] = defaultdict(set)
    for labels in {(shot.reel, shot.file, shot.name) for shot in shots}:
        for kind, label in enumerate(labels):
            spellings[kind, label.lower()].add(label)
    return {label for found in spellings.values() if len(found) > 1 for label in found}


def _plain(label: str) -> str:
    return _MEDIA_SUFFIX.sub("", unicodedata.normalize("NFC", label).lower().strip())

"""Which list and which movie are of one cut, and which of two cuts is the later by its name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath

from ...schema.text import folded
from ...schema.watching import FoundFile, NewCut
from .folder import LIST_SUFFIXES, SUFFIXES

_NUMBER = re.compile(r"\d{1,18}")


def pair(files: Collection[FoundFile], fresh: Collection[str], spent: Collection[FoundFile] = ()) -> list[NewCut]:
    """The cuts that have a `fresh` file. An older file joins one only if it is not `spent` on another partner."""
    every = _by_name(files, fresh)
    named = _by_name([file for file in files if file.path in fresh or file not in spent], fresh)
    lists, movies = ([same for (*_, is_list), same in named.items() if is_list == kind] for kind in (True, False))

    def is_namesake(one: FoundFile, other: FoundFile) -> bool:
        return (_folder(one), folded(one.stem)) == (_folder(other), folded(other.stem))

    def is_alone_with(one: FoundFile, other: FoundFile) -> bool:
        top = one.path.partition("/")[0]
        inside = [same for same in every.values() if same[0].path.startswith(f"{top}/")]
        return len(inside) == 2 and other.path.startswith(f"{top}/") and not are_versions(one.stem, other.stem)

    def came_with(one: FoundFile, other: FoundFile) -> bool:
        extends = re.match(rf"{re.escape(folded(one.stem))}(?:$|[ _.-]+[^\W\d])", folded(other.stem))
        is_apart = are_versions(_folder(one), _folder(other))
        return bool(extends) and one.path in fresh and other.path in fresh and not is_apart

    cuts = []
    for rule in (is_namesake, is_alone_with, came_with):
        for listed, movie in _only_matches(lists, movies, rule):
            lists.remove(listed)
            movies.remove(movie)
            cuts.append(NewCut(list_file=listed[0], movie=movie[0], others=listed[1:] + movie[1:]))
    cuts += [NewCut(list_file=same[0], others=same[1:]) for same in lists]
    cuts += [NewCut(movie=same[0], others=same[1:]) for same in movies]
    return [cut for cut in cuts if any(file.path in fresh for file in cut.files)]


def numbers(name: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(name)]


def are_versions(one: str, other: str) -> bool:
    """Whether the names differ, and only in their numbers."""
    return wording(one) == wording(other) and numbers(one) != numbers(other)


def wording(name: str) -> str:
    return _NUMBER.sub("0", folded(name))


def _by_name(files: Iterable[FoundFile], fresh: Collection[str]) -> dict[tuple[str, str, bool], list[FoundFile]]:
    """The formats of one list, or of one movie, with the one to read first."""
    named = defaultdict(list)
    for file in sorted(files, key=lambda file: (file.path not in fresh, SUFFIXES.index(file.suffix))):
        named[_folder(file), folded(file.stem), file.suffix in LIST_SUFFIXES].append(file)
    return named


def _only_matches(
    lists: list[list[FoundFile]], movies: list[list[FoundFile]], rule: Callable[[FoundFile, FoundFile], bool]
) -> list[tuple[list[FoundFile], list[FoundFile]]]:
    pairs = [(listed, movie) for listed in lists for movie in movies if rule(listed[0], movie[0])]
    return [one for one in pairs if sum(one[0] is other[0] or one[1] is other[1] for other in pairs) == 1]


def _folder(file: FoundFile) -> str:
    return str(PurePosixPath(file.path).parent)

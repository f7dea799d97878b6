"""A reel as it goes to a Dask worker: its plan, and the audio and the movie that the plan plays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..picture.fingerprint_store import digest_of
from ..schema.home import Home
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sheets.new_sound import NewSound
from ..sheets.plan import Plan
from ..store import user_files
from ..store.audio import take_audio


class Input(NamedTuple):
    name: str
    """Its path in a worker's own folder. It stands for the content, so that a worker can keep it."""
    source: Path
    """Its path on the coordinator."""
    digest: str
    measure: Callable[[Path], str] | None = None
    """What gives a file's `digest`. A take's audio has none, because it is checked whenever it is read."""

    def is_at(self, path: Path) -> bool:
        return path.is_file() and (not self.measure or self.measure(path) == self.digest)


@dataclass(frozen=True)
class Parcel:
    plan: Plan
    takes: dict[str, Take]
    """Those that the plan describes, by identity."""
    inputs: list[Input]

    @classmethod
    def of(cls, plan: Plan, takes: dict[str, Take]) -> "Parcel":
        return cls(plan, takes, list(dict.fromkeys(_inputs(plan, takes))))


def _inputs(plan: Plan, takes: dict[str, Take]) -> Iterator[Input]:
    own_input = cache(_own_input)
    root = Home.current().root
    for part in (part for cue in plan.cues for part in cue.parts):
        source = takes[part.source.identity] if isinstance(part.source, NewSound) else part.source
        if isinstance(source, OwnFile):
            yield own_input(source.path, user_files.digest)
            continue
        for digest in (source.mix, *source.layers.values()):
            path = take_audio().path(digest)
            yield Input(path.relative_to(root).as_posix(), path, digest)
    if plan.reference:
        yield own_input(plan.reference.file.path, digest_of)
    if plan.before_conform:
        yield from _inputs(plan.before_conform, takes)


def _own_input(path: Path, measure: Callable[[Path], str]) -> Input:
    """It keeps its name, which reports give and which may decide how its channels are read."""
    digest = measure(path)
    return Input(f"cache/inputs/{digest}/{path.name}", path, digest, measure)


def with_copies(plan: Plan, copies: dict[Path, Path]) -> Plan:
    """The plan on a machine that has the user's files at other paths."""

    @cache
    def copy(file: OwnFile) -> OwnFile:
        return replace(file, path=copies[file.path], original=file.path)

    cues = []
    for cue in plan.cues:
        parts = (replace(p, source=copy(p.source)) if isinstance(p.source, OwnFile) else p for p in cue.parts)
        cues.append(replace(cue, parts=tuple(parts)))
    if reference := plan.reference:
        file = copy(reference.file)
        reference = replace(reference, file=file, movie=replace(reference.movie, path=file.path))
    before = plan.before_conform and with_copies(plan.before_conform, copies)
    return replace(plan, cues=cues, reference=reference, before_conform=before)

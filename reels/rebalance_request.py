"""Checks a `conform_show` request: each reel's sheet and files, its name, and which reels go together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from ..schema.base import Json
from ..schema.errors import Faults, HitpointError, inside
from ..schema.rebalance import ConformShow, ReelToConform
from ..schema.reel_steps import Head
from ..schema.settings import Settings, load_settings
from ..schema.text import folded, one_line, quoted
from ..schema.validation import validate
from ..sheets.conform.timed import TimedSheet, time_reel
from ..sheets.conform.turnovers import CutFiles, cut_files
from ..sheets.requests import anchored
from ..store.outputs.checks import check_destination
from ..store.outputs.folder import choose_folder
from ..store.reels import reels
from ..store.room import require_room
from .cells import reel_sheet
from .conform_pictures import check_movies, old_files

_LONGEST_NAME = 80


@dataclass(frozen=True)
class ReelChange:
    entry: ReelToConform
    timed: TimedSheet | None
    reel: Head | None
    old: CutFiles
    new: CutFiles
    name: str = ""
    is_alone: bool = False
    """It is a version of its own, and trades no cue with another entry."""
    is_copy: bool = False
    """Its sheet or stored reel stays as it is, and it becomes another."""
    stays: bool = False
    """It has no new cut because it keeps its own, and not because it is gone."""

    @property
    def has_old(self) -> bool:
        return bool(self.old.name or (self.reel and self.reel.cells.get("cut")))

    def starts_like(self, other: "ReelChange") -> bool:
        mine, theirs = ((change.reel, change.timed and change.timed.data, change.old) for change in (self, other))
        return self.has_old and mine == theirs


@dataclass(frozen=True)
class ShowChange:
    request: ConformShow
    reels: list[ReelChange]
    folder: Path

    @property
    def movies(self) -> list[Path]:
        files = (files for reel in self.reels for files in (reel.old, reel.new))
        return list(dict.fromkeys(each.movie.path for each in files if each.movie))


def check_show_change(
    request: ConformShow | Json, out: Path | str | None = None, settings: Settings | None = None
) -> ShowChange:
    request = validate(ConformShow, anchored(request))
    settings = settings or load_settings()
    faults = Faults()
    check_destination(request.destination, faults)
    faults.raise_any()
    new = []
    for number, entry in enumerate(request.reels):
        with inside(f"/reels/{number}"):
            new.append(cut_files(entry, "new_cut", "new_picture"))
    if not (given := [files for files in new if files.name]):
        raise HitpointError("invalid_request", "No reel has a new cut.", "/reels/0/new_cut", "Give each its `new_cut`.")
    changes = []
    for number, (entry, files) in enumerate(zip(request.reels, new, strict=True)):
        with inside(f"/reels/{number}"):
            changes.append(_checked(entry, files, given[0], settings))
    changes = list(_named([_grouped(change, changes) for change in changes]))
    _check_together(changes)
    where = Path(out) if out else None
    folder = choose_folder(
        f"{request.name} changes", exports=settings.exports, destination=request.destination, out=where
    )
    require_room(folder, 0)
    return ShowChange(request, changes, folder)


def _checked(entry: ReelToConform, new: CutFiles, any_new: CutFiles, settings: Settings) -> ReelChange:
    if entry.sheet is not None and entry.reel:
        raise HitpointError("invalid_request", "It has both a `sheet` and a `reel`.", "/sheet", "Give one of them.")
    reel = reels.head(entry.reel) if entry.reel else None
    data = reel_sheet(reel) if reel else entry.sheet
    with inside("/sheet"):
        timed = None if data is None else time_reel(data, settings.default_session_rate)
    if timed and timed.frames:
        old = old_files(entry, timed.sheet, reel, new if new.name else any_new)
    else:
        old = cut_files(entry, "old_cut", "old_picture")
    change = ReelChange(entry, timed, reel, old, new)
    if not timed and old.name:
        hint = "Give its `sheet`, whose `cues` may be empty, or a stored `reel`. A new reel has only a `new_cut`."
        raise HitpointError("invalid_request", "It has an old cut, and no sheet.", "/sheet", hint)
    if not change.has_old and ((timed and timed.frames) or entry.cutdown):
        raise HitpointError("invalid_request", "The reel has no old cut.", "/old_cut", "Give the cut that it fits.")
    if not new.name and (entry.cutdown or not change.has_old):
        raise HitpointError("invalid_request", "The reel has no new cut.", "/new_cut", "Give the cut to follow.")
    check_movies(old, new)
    return change


def _grouped(change: ReelChange, changes: list[ReelChange]) -> ReelChange:
    is_repeated = sum(map(change.starts_like, changes)) > 1
    is_copy = is_repeated or (change.entry.cutdown and bool(change.entry.name))
    return replace(change, is_alone=is_repeated or change.entry.cutdown, is_copy=is_copy)


def _named(changes: list[ReelChange]) -> Iterator[ReelChange]:
    """A stored reel has its own name, so the others give way to it."""
    taken = {folded(change.reel.name) for change in changes if change.reel and not change.is_copy}
    for number, change in enumerate(changes, 1):
        if change.reel and not change.is_copy:
            yield replace(change, name=change.reel.name)
            continue
        own = change.reel.name if change.reel else change.timed and change.timed.data.get("name")
        usual = f"{own or ''} {change.new.name}" if change.is_copy else own if change.timed else change.new.name
        stem = one_line(str(change.entry.name or usual or f"Reel {number}")).strip()[:_LONGEST_NAME]
        names = (stem if n == 1 else f"{stem[: _LONGEST_NAME - len(' (999)')]} ({n})" for n in count(1))
        name = next(name for name in names if folded(name) not in taken)
        taken.add(folded(name))
        yield replace(change, name=name)


def _check_together(changes: list[ReelChange]) -> None:
    faults = Faults()
    together = [change for change in changes if not change.is_alone]
    stored = [change.reel.key for change in changes if change.reel and not change.is_copy]
    first = next((change for change in together if change.timed), None)
    for number, change in enumerate(changes):
        where = f"/reels/{number}"
        if change.reel and not change.is_copy and stored.count(change.reel.key) > 1:
            hint = "Name it once. For cutdowns, give each entry the same old cut."
            faults.add(f"{where}/reel", f"The reel {quoted(change.reel.name)} is named more than once.", hint)
        if change.is_alone:
            if not change.new.name:
                faults.add(f"{where}/new_cut", "A sheet that is given twice needs a new cut each time.", "Give one.")
        elif not any(other.has_old for other in together):
            faults.add(f"{where}/old_cut", "No reel has an old cut for this one to take from.", "Add those reels.")
        elif not any(other.new.name for other in together):
            faults.add(f"{where}/new_cut", "No reel has a new cut for these cues to go to.", "Give one.")
        elif first and first.timed and change.timed and change.timed.clock.rate != first.timed.clock.rate:
            rates = f"{change.timed.sheet.timeline.fps} fps, and {first.name} at {first.timed.sheet.timeline.fps}"
            hint = "The reels of a show have one frame rate. Conform this one by itself."
            faults.add(f"{where}/sheet/timeline/fps", f"{change.name} is at {rates}.", hint)
    faults.raise_any()

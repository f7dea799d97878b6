"""Decides when the new files of a watched folder have finished arriving, and in which order they came."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from ...schema.watching import FoundFile, NewCut, TurnoverRecord, Watch
from ...store import watches
from .folder import Folder, final_name
from .judging import looks_finished
from .pairing import numbers, pair, wording

_LONGEST_STEP_S = 5
"""A longer gap between two looks is a share that hung or a machine that slept. A copy stood still in it too."""


@dataclass
class _Arrival:
    file: FoundFile
    is_temporary: bool
    first_seen: float
    still_s: float = 0


class Arrivals:
    """Times are those of this machine's monotonic clock. The share's are compared only with each other."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._folder = Folder(Path(watch.folder), Path(watch.out))
        self._fresh: dict[str, _Arrival] = {}
        self._looked: float | None = None
        self._unfinished: list[NewCut] = []

    @property
    def names(self) -> list[str]:
        return sorted(self._fresh)

    def look(self, watch: Watch, now: float, *, may_add: bool = True) -> None:
        """Stores the next turnover, if it has arrived and none is waiting. Raises `OSError` if the folder is away."""
        self._watch = watch
        last, self._looked = self._looked, None
        files = self._folder.look(again=frozenset(self._fresh))
        self._looked = now
        turnovers = watches.turnovers(self._watch.watch_id)
        self._note(self._new_among(files, turnovers), now, 0 if last is None else min(now - last, _LONGEST_STEP_S))
        if not may_add or any(turnover.state == "waiting" for turnover in turnovers):
            return
        if cuts := self._next(files, turnovers):
            watch_id, number = self._watch.watch_id, len(turnovers) + 1
            about = {"turnover_id": f"{watch_id}-{number}", "watch_id": watch_id, "number": number}
            watches.update(TurnoverRecord(**about, arrived=datetime.now(UTC), cuts=cuts))

    def _new_among(self, files: dict[str, FoundFile], turnovers: list[TurnoverRecord]) -> list[FoundFile]:
        taken = [turnover for turnover in turnovers if turnover.state != "withdrawn"]
        seen = {file.path: file for file in (*self._watch.found, *(file for one in taken for file in one.files))}
        done = (file for one in taken if one.conformed or one.state == "skipped" for file in one.files)
        moved = {_identity(file) for file in (*self._watch.found, *done) if file.path not in files}
        return [
            file
            for path, file in files.items()
            if not (path in seen and file.has_bytes_of(seen[path])) and _identity(file) not in moved
        ]

    def _note(self, new: list[FoundFile], now: float, step_s: float) -> None:
        fresh = {}
        for file in sorted(new, key=lambda file: bool(_final_path(file))):
            path = _final_path(file) or file.path
            arrival = _Arrival(file.model_copy(update={"path": path}), path != file.path, now)
            if before := self._fresh.get(path):
                arrival.first_seen = before.first_seen
                arrival.still_s = before.still_s + step_s if before.file == arrival.file else 0
            is_abandoned = arrival.is_temporary and arrival.still_s >= self._watch.patience_s
            if not (is_abandoned and path in fresh):
                fresh[path] = arrival
        self._fresh = fresh

    def _next(self, files: dict[str, FoundFile], turnovers: list[TurnoverRecord]) -> list[NewCut]:
        """One reel takes its cuts one by one. A show takes all that are there, as scenes may have changed reel."""
        watch = self._watch
        live = {
            path: one for path, one in self._fresh.items() if not one.is_temporary or one.still_s < watch.patience_s
        }
        if not live:
            return []
        present = {path: file for path, file in files.items() if not _final_path(file)}
        present |= {path: one.file for path, one in live.items()}
        cuts = _in_order(pair(present.values(), live, self._spent(present, turnovers)), live)
        cuts = cuts if len(watch.reels) > 1 else cuts[:1]
        arrivals = [live[file.path] for cut in cuts for file in cut.files if file.path in live]
        still_s = min(one.still_s for one in arrivals)
        if still_s < watch.settle_s or any(one.is_temporary for one in arrivals):
            return []
        if still_s < watch.patience_s and (cuts == self._unfinished or not looks_finished(watch, cuts)):
            self._unfinished = cuts
            return []
        return cuts

    def _spent(self, present: dict[str, FoundFile], turnovers: list[TurnoverRecord]) -> list[FoundFile]:
        """Those that have had their partner. A new list under the old name must not get the old movie."""
        found = [file for file in self._watch.found if not _final_path(file)]
        cuts = pair(found, {file.path for file in found})
        cuts += [cut for one in turnovers if one.conformed or one.state == "skipped" for cut in one.cuts]
        paired = (file for cut in cuts if cut.list_file and cut.movie for file in cut.files)
        return [now for file in paired if (now := present.get(file.path)) and now.has_bytes_of(file)]


def _in_order(cuts: list[NewCut], fresh: dict[str, _Arrival]) -> list[NewCut]:
    """Those that were first seen in one look go by their numbers if their names are alike, and else by their dates."""
    seen = [min(fresh[file.path].first_seen for file in cut.files if file.path in fresh) for cut in cuts]
    names = [cut.files[0].path.removesuffix(PurePosixPath(cut.files[0].path).suffix) for cut in cuts]

    def place(index: int) -> tuple[float, int, list[int]]:
        alike = (i for i in range(len(cuts)) if seen[i] == seen[index] and wording(names[i]) == wording(names[index]))
        return seen[index], min(cuts[i].files[0].mtime_ns for i in alike), numbers(names[index])

    return [cuts[index] for index in sorted(range(len(cuts)), key=place)]


def _final_path(file: FoundFile) -> str | None:
    path = PurePosixPath(file.path)
    return (name := final_name(path.name)) and str(path.with_name(name))


def _identity(file: FoundFile) -> tuple[int, int, str]:
    return file.bytes, file.mtime_ns, file.sample

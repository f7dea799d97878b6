"""Who added and changed each cue. Going back writes nothing: it brings back what was there, with its authors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

from ..schema.reel_steps import Head, Step
from ..store.reels import reels
from .cells import RANK, parse

_KEPT_REELS = 8
_KNOWN: dict[int, "Authorship"] = {}
_FOLLOWING = Lock()


class Write(NamedTuple):
    version: int
    author: str


class Authorship:
    def __init__(self) -> None:
        self.version = 0
        self.written_at: float | None = None
        """When the last step that it has followed was made, which tells its reel from one in another store."""
        self._states: dict[str, list[tuple[int, tuple[Write, ...]]]] = defaultdict(list)
        """For each cell, the writes that were in effect from each version on."""
        self._cells: dict[str, set[str]] = defaultdict(set)
        self._unchanged: dict[int, set[str]] = defaultdict(set)
        """The cells that each step gave back to other authors, with the same value."""

    def follow(self, step: Step) -> None:
        self.version = step.version
        addresses = {change.address for change in step.changes}
        if step.restores:
            back = dict.fromkeys(self._states, step.restores + 1)
        elif step.target:
            back = dict.fromkeys(addresses | self._unchanged[step.target], step.target)
        else:
            back = {address: min(versions) for address, versions in step.reverses.items()}
        for address in addresses | back.keys():
            now = self._before(address, step.version)
            then = back.get(address)
            writes = self._before(address, then) if then else (*now, Write(step.version, step.author))
            if writes != now:
                self._states[address].append((step.version, writes))
                self._cells[parse(address)[2]].add(address)
                self._unchanged[step.version] |= {address} - addresses

    def added(self, cue: str, version: int) -> Write:
        """The step that made the cue which had this id at that version."""
        return max(self._before(f"cue/{RANK}/{cue}", version + 1), default=Write(0, ""))

    def editors(self, cue: str, version: int) -> list[str]:
        since = self.added(cue, version).version
        writes = {write for address in self._cells[cue] for write in self._before(address, version + 1)}
        return list(dict.fromkeys(write.author for write in sorted(writes) if write.version > since))

    def _before(self, address: str, version: int) -> tuple[Write, ...]:
        states = self._states.get(address, [])
        index = bisect_left(states, version, key=lambda state: state[0])
        return states[index - 1][1] if index else ()


@contextmanager
def authorship(reel: Head) -> Iterator[Authorship]:
    """A step never changes, so a process reads each only once, and goes on from there."""
    with _FOLLOWING:
        known = _KNOWN.pop(reel.key, None)
        if not known or known.written_at != reels.written_at(reel, known.version):
            known = Authorship()
        for step in reversed(reels.since(reel, known.version)):
            known.follow(step)
        known.written_at = reels.written_at(reel, known.version)
        _KNOWN[reel.key] = known
        if len(_KNOWN) > _KEPT_REELS:
            del _KNOWN[next(iter(_KNOWN))]
        yield known

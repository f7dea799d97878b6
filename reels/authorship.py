"""Who added and changed each cue. Going back writes nothing: it brings back what was there, with its authors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..schema.reel_steps import Step
from .cells import RANK, parse


class Write(NamedTuple):
    version: int
    author: str


class Authorship:
    def __init__(self, steps: Iterable[Step]) -> None:
        """From every step of a reel."""
        self._states: dict[str, list[tuple[int, tuple[Write, ...]]]] = defaultdict(list)
        """For each cell, the writes that were in effect from each version on."""
        self._cells: dict[str, set[str]] = defaultdict(set)
        unchanged: dict[int, set[str]] = {}  # Cells that a step gave back to other authors, with the same value.
        for step in sorted(steps, key=lambda step: step.version):
            addresses = {change.address for change in step.changes}
            if step.restores:
                back = dict.fromkeys(self._states, step.restores + 1)
            elif step.target:
                back = dict.fromkeys(addresses | unchanged[step.target], step.target)
            else:
                back = {address: min(versions) for address, versions in step.reverses.items()}
            unchanged[step.version] = set()
            for address in addresses | back.keys():
                now = self._before(address, step.version)
                then = back.get(address)
                writes = self._before(address, then) if then else (*now, Write(step.version, step.author))
                if writes != now:
                    self._states[address].append((step.version, writes))
                    self._cells[parse(address)[2]].add(address)
                    unchanged[step.version] |= {address} - addresses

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

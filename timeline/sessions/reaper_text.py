"""The blocks of a Reaper project: `<NAME values`, lines of a key and its values, inner blocks, and `>`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ...schema.errors import HitpointError
from ...schema.text import quoted

_TOKEN = re.compile(r""""([^"]*)"|'([^']*)'|`([^`]*)`|([^ \t]+)""")
_NUMBER = re.compile(r"[-+]?(\d{1,12}(\.\d{0,30})?|\.\d{1,30})([eE](-\d{1,3}|\+?0*\d))?")
_MOST_DEPTH = 32
_SAVE_AGAIN = "Save the project again in Reaper, or use its backup, which ends in .rpp-bak."


@dataclass(slots=True)
class Node:
    """A line, or a block with its `children`."""

    key: str
    rest: str = ""
    line: int = 0
    children: "list[Node] | None" = None
    _values: list[str] | None = field(default=None, repr=False)

    def all(self, key: str) -> "Iterator[Node]":
        return (child for child in self.children or () if child.key == key)

    def __getitem__(self, key: str) -> "Node":
        """The first child with this key. One that is not there has no values."""
        return next(self.all(key), None) or Node(key)

    def text(self, index: int = 0) -> str:
        if self._values is None:
            self._values = ["".join(groups) for groups in _TOKEN.findall(self.rest)]
        return self._values[index] if index < len(self._values) else ""

    def number(self, index: int = 0, default: int = 0) -> Fraction:
        if not (text := self.text(index)):
            return Fraction(default)
        if not _NUMBER.fullmatch(text):
            raise damaged(f"Line {self.line} has {quoted(text)} where {self.key} needs a number.")
        return Fraction(text)


def parse(text: str) -> Node:
    """The outermost block."""
    open_blocks: list[list[Node]] = [[]]
    for number, line in enumerate(re.split("\r\n|\n|\r", text), 1):
        key, _, rest = line.strip().replace("\t", " ", 1).partition(" ")
        if key == ">":
            if len(open_blocks) == 1:
                raise damaged(f"Line {number} closes a block that was not opened.")
            open_blocks.pop()
        elif key.startswith("<"):
            if len(open_blocks) > _MOST_DEPTH:
                raise damaged(f"Line {number} is more than {_MOST_DEPTH} blocks deep.")
            children: list[Node] = []
            open_blocks[-1].append(Node(key[1:], rest, number, children))
            open_blocks.append(children)
        elif rest or key == "TAKE":  # Most other lines of one word are a plug-in's state.
            open_blocks[-1].append(Node(key, rest, number))
    if len(open_blocks) > 1:
        raise damaged("It is cut short: it ends inside a block.")
    project, *others = open_blocks[0]
    if others:
        raise damaged(f"Line {others[0].line} lies after the project's end.")
    return project


def damaged(message: str) -> HitpointError:
    return HitpointError("invalid_request", message, hint=_SAVE_AGAIN)

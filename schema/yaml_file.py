"""Reads YAML with every scalar as text; the schema gives them their types.

YAML's own guesses would read `10:00:02:00` as a number in base 60, `010` as eight and `no` as false.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from . import limits
from .json_file import refusal, too_deep
from .text import quoted

_NULLS = {"", "~", "null", "Null", "NULL"}


class YamlReader:
    def __init__(self, lines: dict[str, int]) -> None:
        self._lines = lines
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self._events: Iterator[Any] = iter(())

    def read(self, content: bytes) -> Any:
        self._events = yaml.parse(content, Loader=yaml.CBaseLoader)
        try:
            starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
            documents = [value for _ in starts if (value := self._value(next(self._events), "", 0)) is not None]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else "?"
            raise refusal(
                f"The file is not valid YAML at line {line}: {error.problem}.",
                "Indent with spaces, and put text that has a colon or starts with a symbol in quotes.",
            ) from error
        except yaml.YAMLError as error:
            raise refusal(f"The file is not plain text: {str(error).splitlines()[0]}.", "Save it as UTF-8.") from error
        if len(documents) > 1:
            raise refusal("The file holds more than one YAML document.", "Remove the `---` line between them.")
        return documents[0] if documents else None

    def _value(self, event: Any, where: str, depth: int) -> Any:
        if depth > limits.SHEET_DEPTH:
            raise too_deep()
        line = self._lines.setdefault(where, event.start_mark.line + 1)
        before = self._values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise refusal(f"Line {line}: `*{event.anchor}` names no anchor.", "Put such text in quotes.", where)
            value, size = self._anchors[event.anchor]
            self._count(size)
            return value
        self._count(1)
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            raise refusal(f"Line {line}: YAML reads {quoted(event.tag)} as a tag.", "Put the text in quotes.", where)
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, f"{where}/{i}", depth + 1) for i, item in enumerate(self._children())]
        else:
            value = self._mapping(where, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _mapping(self, where: str, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            key = str(self._value(event, where, depth))
            line = event.start_mark.line + 1
            if key in own:
                hint = "Keep one of them. If a new cue starts there, put `- ` in front of it."
                raise refusal(f"Line {line}: the key {quoted(key)} stands twice.", hint, f"{where}/{key}")
            self._lines[f"{where}/{key}"] = line
            own[key] = self._value(next(self._events), f"{where}/{key}", depth)
        bases = own.get("<<", [])
        bases = bases if isinstance(bases, list) else [bases]
        if not all(isinstance(base, dict) for base in bases):
            return own
        own.pop("<<", None)
        return {key: value for part in [*reversed(bases), own] for key, value in part.items()}

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > limits.SHEET_VALUES:
            hint = f"A sheet has at most {limits.CUES} cues."
            raise refusal(f"The file holds more than {limits.SHEET_VALUES:,} values.", hint)

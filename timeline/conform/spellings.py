"""Finds the names that two cuts spell differently only because one was read in the wrong code page."""

from contextlib import suppress

from ...schema.decoding import ENCODINGS
from ..shot import Shot

_CODE_PAGES = (*ENCODINGS, "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "gbk", "cp949", "cp950")


def old_spellings(old: list[Shot], new: list[Shot]) -> dict[str, str]:
    """For each name that only the new cut has, the one name in the old cut alone that stands for the same bytes."""
    before, after = _labels(old), _labels(new)
    by_bytes: dict[bytes, set[str]] = {}
    for label in before - after:
        for written in _as_bytes(label):
            by_bytes.setdefault(written, set()).add(label)
    spellings = {}
    for label in after - before:
        same = {other for written in _as_bytes(label) for other in by_bytes.get(written, ())}
        if len(same) == 1:
            spellings[label] = same.pop()
    return spellings


def _labels(shots: list[Shot]) -> set[str]:
    return {label for shot in shots for label in (shot.reel, shot.file, shot.name) if not label.isascii()}


def _as_bytes(label: str) -> set[bytes]:
    found = set()
    for code_page in _CODE_PAGES:
        with suppress(UnicodeEncodeError):
            found.add(label.encode(code_page))
    return found

"""Settles what commas and points mean in the numbers of one list."""

import re
from collections.abc import Iterable

from ...schema.text import quoted
from .spots import refusal

_NUMBER = re.compile(r"('?[-+\u2212]?)(\d[\d.,:' \u00a0\u202f\u2019]{0,30}\d)( ?(?:db|ms|s)|)", re.IGNORECASE)
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+|)")
_DECIMAL = re.compile(r"(?:(?:\d+:){0,2}\d+|.*\d{3})([.,])\d+")


class Numbers:
    """`1,234` is a thousand in one country and a fraction in the next. The list's other numbers may tell which."""

    def __init__(self, cells: Iterable[str], notes: list[str], *, comma_is_likely: bool) -> None:
        digits = [number[2] for cell in cells if (number := _NUMBER.fullmatch(cell))]
        marks = {mark[1] for each in digits if not _EITHER.fullmatch(each) and (mark := _decimal(each))}
        self._mark = marks.pop() if len(marks) == 1 else ""
        sure = (_GROUPED.fullmatch(each) for each in digits if not _EITHER.fullmatch(each))
        self._thousands = {grouped[2] for grouped in sure if grouped}
        self._comma_is_likely = comma_is_likely
        self._notes = notes
        self._noted = False

    def plain(self, text: str, *, whole: bool = False) -> str:
        """The cell without thousands separators. `whole` is for counts, which have no fractions."""
        number = _NUMBER.fullmatch(text)
        if not number or not (grouped := _GROUPED.fullmatch(number[2])):
            return text
        front, digits, unit = number.groups()
        ungrouped = front + grouped[1].replace(grouped[2], "") + grouped[3] + unit
        if not _EITHER.fullmatch(digits):
            return ungrouped
        if grouped[2] in self._thousands:
            return self._read_as(text, ungrouped)
        if grouped[2] == "." and self._mark != ",":
            return text
        if grouped[2] == self._mark or (self._comma_is_likely and not self._mark):
            return text if whole else self._read_as(text, text.replace(",", "."))
        if whole or self._mark == ".":
            return self._read_as(text, ungrouped)
        fraction = text.replace(".", ",") if self._mark else text.replace(",", ".")
        raise refusal(f"{quoted(text)} may have decimals or thousands.", f"Write {ungrouped} or {fraction}.")

    def _read_as(self, text: str, meaning: str) -> str:
        if not self._noted:
            self._noted = True
            self._notes.append(f"{quoted(text)} was read as {meaning}, and numbers like it in the same way.")
        return meaning


def _decimal(digits: str) -> re.Match[str] | None:
    grouped = _GROUPED.fullmatch(digits)
    return None if grouped and not grouped[3] else _DECIMAL.fullmatch(digits)

"""Cells from text with tabs, semicolons or commas."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ...schema.errors import HitpointError
from .list_file import ListFile
from .spots import MOST_ROWS, Row, Spotting, refusal, too_many_rows
from .table import HEADER_WITHIN, find_header, read_table


def read(file: ListFile) -> Spotting | None:
    """The separator is the one that makes the best header; None if none makes any."""
    text = file.text
    scores = {}
    for separator in "\t,;|":
        top: list[Row] = []
        with suppress(HitpointError):
            for row in islice(_rows(text, separator, strict=False), HEADER_WITHIN):
                top.append(row)
        if header := find_header(top):
            scores[separator] = len(header.columns), len(top[header.index][1])
    if not scores:
        return None
    separator = max(scores, key=scores.__getitem__)
    try:
        rows = list(_rows(text, separator, strict=True))
    except HitpointError:
        if separator != "\t":
            raise
        rows = _tabbed_rows(text)
    header = find_header(rows)
    return read_table(rows, header, comma_is_likely=separator == ";") if header else None


def first_splitting(text: str, fits: Callable[[list[str]], object]) -> list[Row] | None:
    """A list without a header, split so that a row `fits`: as exported, or as a spreadsheet saved it again."""
    rows = _tabbed_rows(text)
    if any(fits(cells) for _, cells in rows):
        return rows
    for separator in "\t;,":
        with suppress(HitpointError):
            rows = list(_rows(text, separator, strict=True))
            if any(fits(cells) for _, cells in rows):
                return rows
    return None


def _tabbed_rows(text: str) -> list[Row]:
    """As editing programs write them: a quote is part of the text."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > MOST_ROWS:
        raise too_many_rows()
    return [(number, [cell.strip() for cell in line.split("\t")]) for number, line in lines]


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    number = count = 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
        for number, cells in enumerate(reader, 1):
            if any(cells) and any(cells := [cell.strip() for cell in cells]):
                if (count := count + 1) > MOST_ROWS:
                    raise too_many_rows()
                yield number, cells
    except csv.Error:
        message = f"Row {number + 1}: A quote is not closed where the cell ends, or the cell is far too long."
        raise refusal(message, 'Put the whole cell in quotes, and write a quote inside it as "".') from None

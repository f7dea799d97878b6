"""The row that sums up a list."""

import re
from collections.abc import Collection

from ...schema.text import one_line, quoted
from .spots import Row
from .times import is_time

_WORD = r"(?:(?:grand |sub[- ]?)?total[es]?|sum|summe|gesamt|totaal|suma|итого|合計)"
_OPENS_TOTAL = re.compile(rf"{_WORD}\b", re.IGNORECASE)
_TOTAL = re.compile(
    rf"{_WORD}(?: (?:cues|hits|markers|duration|length|time))?[ :=(]*(?:\d[\d:;.,]*(?: \w+)?\)?)?", re.IGNORECASE
)


def without_totals(rows: list[Row], positions: Collection[int], notes: list[str], unit: str = "Row") -> list[Row]:
    """`positions` are the columns that hold a cue's time.

    A cue may be called Total too, so a row with a time is a total only below the last cue, and with no other words.
    """
    kept: list[Row] = []
    totals: list[Row] = []
    cue_below = False
    for row in reversed(rows):
        cells = row[1]
        places = [cell for at, cell in enumerate(cells) if at in positions and cell]
        has_time = any(map(is_time, places))
        if _names_a_total(cells, cue_below=cue_below) if has_time else _sums_up(cells, places):
            totals.append(row)
        else:
            kept.append(row)
            cue_below = cue_below or has_time
    for number, cells in reversed(totals):
        notes.append(f"{unit} {number} is a total and was left out: {quoted(one_line(' '.join(cells)))}.")
    return kept[::-1]


def _names_a_total(cells: list[str], *, cue_below: bool) -> bool:
    label, *others = _texts(cells)
    described = any(other[0].isalpha() for other in others)
    return _is_total(label) and not described and (not cue_below or label.lower().startswith("sub"))


def _sums_up(cells: list[str], places: list[str]) -> bool:
    return _is_total(_texts(cells)[0]) or any(map(_OPENS_TOTAL.match, places))


def _texts(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell and not is_time(cell)] or [""]


def _is_total(label: str) -> bool:
    return len(label) < 60 and bool(_TOTAL.fullmatch(label))

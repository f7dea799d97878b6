"""The row that sums up a list."""

import re

from ...schema.text import one_line, quoted
from .spots import Row
from .times import is_time

_TOTAL = re.compile(
    r"(?:(?:grand |sub[- ]?)?total[es]?|sum|summe|gesamt|totaal|suma|итого|合計)"
    r"(?: (?:cues|hits|markers|duration|length|time))?[ :=(]*(?:\d[\d:;.,]*(?: \w+)?\)?)?",
    re.IGNORECASE,
)


def without_totals(rows: list[Row], notes: list[str], unit: str = "Row") -> list[Row]:
    """A cue may be called Total too, so a row with a time is a total only below the last cue."""
    kept: list[Row] = []
    totals: list[Row] = []
    cue_below = False
    for row in reversed(rows):
        cells = row[1]
        has_time = any(map(is_time, cells))
        label = next((cell for cell in cells if cell and not is_time(cell)), "").lower()
        sums_up = not (has_time and cue_below) or label.startswith("sub")
        if len(label) < 60 and _TOTAL.fullmatch(label) and sums_up:
            totals.append(row)
        else:
            kept.append(row)
            cue_below = cue_below or has_time
    for number, cells in reversed(totals):
        notes.append(f"{unit} {number} is a total and was left out: {quoted(one_line(' '.join(cells)))}.")
    return kept[::-1]

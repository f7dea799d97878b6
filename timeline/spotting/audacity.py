"""Audacity's labels: start and end in seconds, then the text."""

from ...schema.errors import HitpointError
from ...schema.text import quoted
from .delimited import first_splitting
from .list_file import ListFile
from .numbers import Numbers
from .spots import Spot, Spotting
from .times import TIMECODE, is_time, read_time
from .totals import without_totals


def read(file: ListFile) -> Spotting | None:
    if not (rows := first_splitting(file.text, _is_label)):
        return None
    spotting = Spotting()
    rows = without_totals(rows, [0], spotting.notes, "Line")
    numbers = Numbers((cell for _, cells in rows for cell in cells[:2]), spotting.notes, comma_is_likely=True)
    for number, cells in rows:
        if cells[0] == "\\":  # The frequency range of the label above
            continue
        if not any(cells[1:]):
            spotting.notes.append(f"Line {number} is no label and was left out: {quoted(cells[0])}.")
            continue
        try:
            text = " ".join(cells[2 if is_time(cells[1]) else 1 :])
            spotting.spots.append(Spot(f"Line {number}", read_time(numbers.plain(cells[0]), "seconds"), text))
        except HitpointError as error:
            spotting.fault(f"Line {number}", error)
    return spotting


def _is_label(cells: list[str]) -> bool:
    """Whole numbers alone are no sign of it: they may be row numbers or frames."""
    times = [cell for cell in cells[:2] if is_time(cell) and not TIMECODE.fullmatch(cell)]
    return len(times) == 2 and not times[0].isdigit()

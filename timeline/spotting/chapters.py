"""A chapter list, or any plain text with a time and a name on each line: `0:53 Name`."""

import re

from ...schema.errors import HitpointError
from ...schema.text import one_line, quoted
from .list_file import ListFile
from .spots import MOST_ROWS, Spot, Spotting, too_many_rows
from .times import ambiguous_unit, read_time

_TIME = r"\d{1,3}(?:[:;]\d\d){1,3}(?:[.,]\d{1,9})?"
_DASH = r"[-\u2013\u2014]"
_SPAN = rf"[(\[]?({_TIME})(?: ?{_DASH} ?{_TIME})?[)\]]?"
_BULLET = r"(?:[-*\u2022] ?|\d{1,4}[.)] )?"
_TIME_FIRST = re.compile(rf"{_BULLET}{_SPAN}(?:(?: ?(?:{_DASH}|[:|]) | ?{_DASH}(?=\D)| )(.*))?")
_NAME_FIRST = re.compile(rf"{_BULLET}(.{{1,200}}?)(?: {_DASH}| @|:)? {_SPAN}")


def read(file: ListFile) -> Spotting | None:
    """None unless most lines are chapters, or several are and the first is at 0:00."""
    lines = [(number, line) for number, raw in enumerate(file.text.split("\n"), 1) if (line := _plain(raw))]
    if len(lines) > MOST_ROWS:
        raise too_many_rows()
    time_first = {
        number: (found[1], found[2] or "") for number, line in lines if (found := _TIME_FIRST.fullmatch(line))
    }
    name_first = {number: (found[2], found[1]) for number, line in lines if (found := _NAME_FIRST.fullmatch(line))}
    chapters = max(time_first, name_first, key=len)
    times = [time for time, _ in chapters.values()]
    from_zero = len(times) > 1 and not times[0].strip("0:.")
    if not chapters or "-->" in file.text or not (from_zero or 2 * len(chapters) >= len(lines)):
        return None
    spotting = Spotting()
    unit = ambiguous_unit(times)
    for number, line in lines:
        if number not in chapters:
            spotting.notes.append(f"Line {number} is no chapter and was left out: {quoted(line)}.")
            continue
        time, name = chapters[number]
        try:
            spotting.spots.append(Spot(f"Line {number}", read_time(time, unit), name))
        except HitpointError as error:
            spotting.fault(f"Line {number}", error)
    if any(spot.time.key == "at_seconds" for spot in spotting.spots):
        spotting.notes.append("Times like 1:02 and 1:02:03 were read as clock time from the track's start.")
    return spotting


def _plain(line: str) -> str:
    """A row of three or more cells is a table's, whose other columns are no name."""
    return f"\t{one_line(line)}" if line.strip().count("\t") > 1 else one_line(line)

"""Rows under a header row: a spotting spreadsheet, or the list of Resolve, Premiere, Reaper or Audition."""

import re
from dataclasses import dataclass

from ...schema.errors import HitpointError
from ...schema.text import one_line, quoted
from .columns import UNITS, columns_of
from .spots import Row, Spot, Spotting, refusal
from .times import TIMECODE, Unit, read_time

HEADER_WITHIN = 50
MOST_COLUMNS = 200
_RATE_ABOVE = re.compile(r"(?:fps|frame ?rate)[:= ]+(\d.{0,20})|([\d.,]{2,6} ?fps(?: n?df)?)", re.IGNORECASE)
_START_ABOVE = re.compile(r"(?:start(?:[ _](?:tc|timecode))?|tc start)[:= ]+(\S+)", re.IGNORECASE)
_REAPER_ID = re.compile(r"[MR]\d+")


@dataclass(frozen=True)
class Header:
    index: int
    columns: dict[str, int]


def find_header(rows: list[Row]) -> Header | None:
    """Of the first rows, the one that names a position and the most other columns."""
    top = [cells[:MOST_COLUMNS] for _, cells in rows[:HEADER_WITHIN]]
    found = [Header(index, columns_of(*pair)) for index, pair in enumerate(zip(top, [*top[1:], []], strict=False))]
    return max((header for header in found if header.columns), key=lambda header: len(header.columns), default=None)


def read_table(rows: list[Row], header: Header) -> Spotting:
    spotting, headings = Spotting(), rows[header.index][1]
    body = [(number, cells) for number, cells in rows[header.index + 1 :] if cells != headings]
    used = set(header.columns.values())
    if not columns_of(headings[:MOST_COLUMNS], []):
        spotting.notes.append(
            f"It has the shape of Premiere's list, so the times under {quoted(headings[2])} are used."
        )
    for index, (number, cells) in enumerate(rows[: header.index] + body):
        try:
            if index < header.index:
                _read_title(f"Row {number}", cells, spotting)
            elif any(cells[len(headings) :]):
                hint = "Put a value that holds the separator in quotes, and give each column a heading."
                raise refusal("It has more cells than the header.", hint)
            else:
                values = {key: cells[at] for key, at in header.columns.items() if at < len(cells) and cells[at]}
                used -= _read_row(f"Row {number}", values, cells, header, spotting)
        except HitpointError as error:
            spotting.fault(f"Row {number}", error)

    filled = {index for _, cells in body for index, cell in enumerate(cells[:MOST_COLUMNS]) if cell}
    unused = [
        quoted(heading) if heading else f"column {index + 1}"
        for index, heading in enumerate(headings[:MOST_COLUMNS])
        if index not in used and index in filled
    ]
    if unused:
        spotting.notes.append(f"Columns that were not used: {', '.join(unused)}.")
    _check_bare_numbers(body, header, headings, spotting)
    return spotting


def _read_title(where: str, cells: list[str], spotting: Spotting) -> None:
    text = one_line(" ".join(cells))
    if match := _RATE_ABOVE.fullmatch(text):
        spotting.set_rate(match[1] or match[2])
    elif match := _START_ABOVE.fullmatch(text):
        spotting.start = read_time(match[1], "timecode").value
    elif TIMECODE.search(text):
        spotting.notes.append(f"{where} stands above the header and was left out: {quoted(text)}.")


def _read_row(where: str, values: dict[str, str], cells: list[str], header: Header, spotting: Spotting) -> set[int]:
    """Returns the position columns that the row fills in vain."""
    times: list[tuple[Unit, str]] = [(unit, values.pop(unit)) for unit in UNITS if unit in values]
    if not times or (sum(map(bool, cells)) == 1 and not re.search(r"\d[:;.,]|^[-\d]", times[0][1])):
        spotting.notes.append(f"{where} has no time and was left out: {quoted(one_line(' '.join(cells)))}.")
        return set()
    unit, text = times[0]
    time_format = values.pop("time_format", "").lower()
    if match := re.fullmatch(r"([1-9]\d{3,5}) ?hz", time_format):
        if spotting.sample_rate not in (None, int(match[1])):
            raise refusal("Its sample rate differs from the one further up.", "Keep one sample rate in a list.")
        unit, spotting.sample_rate = "samples", int(match[1])
    elif time_format not in ("", "decimal"):
        spotting.set_rate(time_format)
        unit = "timecode"
    if "fps" in values:
        spotting.set_rate(values.pop("fps"))
    # A plain row number changes when a row is inserted, and the cue's sound would change with it.
    number = values.pop("number", "")
    if number and (_REAPER_ID.fullmatch(number) or "same_as" in header.columns):
        values.setdefault("id", number)
    spotting.spots.append(Spot(where, read_time(text, unit), values.pop("name", ""), values.pop("note", ""), values))
    return {header.columns[other] for other, _ in times[1:]}


def _check_bare_numbers(body: list[Row], header: Header, headings: list[str], spotting: Spotting) -> None:
    at = header.columns.get("time")
    if at is None or not any(spot.time.key == "at_seconds" for spot in spotting.spots):
        return
    texts = [cells[at] for _, cells in body if at < len(cells) and cells[at]]
    if texts and all(map(str.isdigit, texts)):
        hint = "Head the column Seconds, Frames or Samples. In Reaper, set the ruler to seconds and export again."
        raise refusal(f"The whole numbers under {quoted(headings[at])} may be seconds, frames or samples.", hint)
    spotting.notes.append(f"The times under {quoted(headings[at])} were read as seconds from the track's start.")

"""Rows under a header row: a spotting spreadsheet, or the list of Resolve, Premiere, Reaper or Audition."""

import re
from dataclasses import dataclass

from ...schema.errors import HitpointError
from ...schema.text import one_line, quoted
from .columns import UNITS, columns_of, fitted, track_column
from .edit_index import clip_markers
from .numbers import Numbers
from .spots import Row, Spot, Spotting, refusal
from .times import TIMECODE, Unit, ambiguous_unit, read_time
from .totals import without_totals

HEADER_WITHIN = 50
MOST_COLUMNS = 200
_RATE_ABOVE = re.compile(r"(?:fps|frame ?rate)[:= ]+(\d.{0,20})|([\d.,]{2,6} ?fps(?: n?df)?)", re.IGNORECASE)
_START_ABOVE = re.compile(r"(?:start(?:[ _](?:tc|timecode))?|tc start)[:= ]+(\S+)", re.IGNORECASE)
_TEXTS = {"id", "number", "name", "direction", "note", "take_id", "same_as", "audio_path", "fps", "timecode"}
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


def read_table(rows: list[Row], header: Header, *, comma_is_likely: bool = False) -> Spotting:
    """`comma_is_likely` is for a file of the kind that spreadsheets write where decimals have commas."""
    spotting = Spotting()
    headings = rows[header.index][1]
    body = [(number, cells) for number, cells in rows[header.index + 1 :] if cells != headings]
    positions = [header.columns[unit] for unit in UNITS if unit in header.columns]
    body = without_totals(body, positions, spotting.notes)
    header = Header(header.index, fitted(header.columns, headings[:MOST_COLUMNS], [cells for _, cells in body]))
    figures = (cell for key, at in header.columns.items() if key not in _TEXTS for cell in _column(body, at))
    numbers = Numbers(figures, spotting.notes, comma_is_likely=comma_is_likely)
    time_unit = ambiguous_unit(_column(body, header.columns.get("time")))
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
                used -= _read_row(f"Row {number}", values, cells, header, spotting, numbers, time_unit)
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
    if (at := track_column(headings[:MOST_COLUMNS])) is not None:
        on_tracks = {f"Row {number}" for number, cells in body if any(cells[at : at + 1])}
        spotting.spots = clip_markers(spotting.spots, on_tracks)
    return spotting


def _column(body: list[Row], at: int | None) -> list[str]:
    return [cells[at] for _, cells in body if at is not None and at < len(cells) and cells[at]]


def _read_title(where: str, cells: list[str], spotting: Spotting) -> None:
    text = one_line(" ".join(cells))
    if match := _RATE_ABOVE.fullmatch(text):
        spotting.set_rate(match[1] or match[2])
    elif match := _START_ABOVE.fullmatch(text):
        spotting.start = read_time(match[1], "timecode").value
    elif TIMECODE.search(text):
        spotting.notes.append(f"{where} stands above the header and was left out: {quoted(text)}.")


def _read_row(
    where: str,
    values: dict[str, str],
    cells: list[str],
    header: Header,
    spotting: Spotting,
    numbers: Numbers,
    time_unit: Unit,
) -> set[int]:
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
        unit = "samples"
        spotting.sample_rate = int(match[1])
    elif unit == "time" and time_format in ("", "decimal"):
        unit = "seconds" if time_format else time_unit
    elif time_format not in ("", "decimal"):
        spotting.set_rate(time_format)
        unit = "timecode"
    if "fps" in values:
        spotting.set_rate(values.pop("fps"))
    # A plain row number changes when a row is inserted, and the cue's sound would change with it.
    number = values.pop("number", "")
    if number and (_REAPER_ID.fullmatch(number) or "same_as" in header.columns):
        values.setdefault("id", number)
    time = read_time(numbers.plain(text, whole=unit in ("frames", "samples")), unit)
    values = {key: cell if key in _TEXTS else numbers.plain(cell) for key, cell in values.items()}
    spotting.spots.append(Spot(where, time, values.pop("name", ""), values.pop("note", ""), values))
    return {header.columns[other] for other, _ in times[1:]}


def _check_bare_numbers(body: list[Row], header: Header, headings: list[str], spotting: Spotting) -> None:
    at = header.columns.get("time")
    if at is None or not any(spot.time.key == "at_seconds" for spot in spotting.spots):
        return
    texts = _column(body, at)
    if texts and all(map(str.isdigit, texts)):
        hint = "Head the column Seconds, Frames or Samples. In Reaper, set the ruler to seconds and export again."
        raise refusal(f"The whole numbers under {quoted(headings[at])} may be seconds, frames or samples.", hint)
    spotting.notes.append(f"The times under {quoted(headings[at])} were read as seconds from the track's start.")

"""A spotting spreadsheet in an Excel workbook."""

import io
import warnings
from collections.abc import Iterator
from datetime import time, timedelta
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ...schema.errors import HitpointError
from ...schema.text import quoted
from .list_file import ListFile
from .spots import MOST_ROWS, Row, Spotting, no_times, refusal, too_many_rows
from .table import MOST_COLUMNS, find_header, read_table

MOST_UNPACKED_BYTES = 10_000_000
_MOST_SHEETS = 50
_LAST_ROW = 2**20


def read(file: ListFile) -> Spotting | None:
    """The first visible worksheet that has a header."""
    if not file.content.startswith(b"PK\x03\x04"):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = _worksheets(file.content)
    except HitpointError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise refusal("It is not an XLSX workbook that can be read.", "Save it again as XLSX or CSV.") from error
    tables = [(title, rows, header) for title, rows in sheets if (header := find_header(rows))]
    if not tables:
        raise no_times()
    title, rows, header = tables[0]
    spotting = read_table(rows, header)
    if others := [quoted(other) for other, rows in sheets if rows and other != title]:
        spotting.notes.append(f"Only the worksheet {quoted(title)} was read, not {', '.join(others)}.")
    return spotting


def _worksheets(content: bytes) -> list[tuple[str, list[Row]]]:
    from openpyxl import load_workbook  # Slow to load, and few imports need it.

    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise refusal(f"It unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB.", "Save the list alone, or as CSV.")
        for part in archive.infolist():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError("not a workbook's compression")
        # Read by size: a whole read would unpack all of a part that understates its size.
        plain = io.BytesIO()
        with ZipFile(plain, "w") as copy:
            for part in archive.infolist():
                with archive.open(part) as file:
                    copy.writestr(part.filename, file.read(part.file_size))
    book = load_workbook(plain, read_only=True, data_only=True, keep_links=False)
    if len(book.worksheets) > _MOST_SHEETS:
        raise refusal(f"It has more than {_MOST_SHEETS} worksheets.", "Save the list alone, or as CSV.")
    visible: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets: list[tuple[str, list[Row]]] = []
    room = MOST_ROWS
    for sheet in visible:
        rows = list(islice(_filled_rows(sheet), room + 1))
        if (room := room - len(rows)) < 0:
            raise too_many_rows()
        sheets.append((sheet.title, rows))
    return sheets


def _filled_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    empty = None
    for number, cells in enumerate(sheet.iter_rows(max_col=MOST_COLUMNS), 1):
        if number > _LAST_ROW:
            raise too_many_rows()
        if cells is empty:  # The rows that the file leaves out are all one object.
            continue
        if any(texts := ["" if cell.value is None else _text(cell) for cell in cells]):
            yield number, texts
        else:
            empty = cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time | timedelta) and "s" not in cell.number_format.lower():
        return f"{value} (hours and minutes)"  # What Excel makes of a typed 1:30. No time reads as this.
    if isinstance(value, time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}"
    if isinstance(value, int) and cell.number_format.count(":") == 3:  # 1000200, shown as 01:00:02:00
        return f"{value // 10**6:02}:{value // 10**4 % 100:02}:{value // 100 % 100:02}:{value % 100:02}"
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()

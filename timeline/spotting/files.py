"""Opens a file, and hands it to the reader that knows its content."""

import stat
from collections.abc import Sequence
from pathlib import Path

from ...schema import limits
from ...schema.decoding import decoded
from ...schema.errors import HitpointError
from ..cuts import is_cut, read_cut
from ..cuts.xml_file import declared_encodings
from ..timecode import FrameRate
from .audacity import read_audacity
from .avid import read_avid_text, read_avid_xml
from .chapters import read_chapters
from .delimited import each_splitting, read_delimited
from .from_cut import spots_of_cut
from .protools import read_protools
from .spots import Spotting, refusal
from .workbook import read_workbook

MOST_BYTES = limits.SHEET_BYTES


def read_spotting(path: Path, rate: FrameRate | None, points: str, ignore_tracks: Sequence[str] = ()) -> Spotting:
    if is_cut(path):
        return spots_of_cut(read_cut(path, rate), points, ignore_tracks)
    content = _content(path)
    if len(content) > MOST_BYTES:
        raise refusal(f"It is over {MOST_BYTES // 10**6} MB, the limit for a list.", "Export the markers alone.")
    spotting = read_workbook(content) if content.startswith(b"PK\x03\x04") else _read_text(content)
    if spotting is None:
        hint = "A spreadsheet needs a header row with a column such as Timecode, Seconds, Frames or Samples."
        raise refusal("It is no known cut or marker list, and no row of it names a column of times.", hint)
    if points == "cuts":
        raise refusal("It is a list, and has no cut points.", "Leave `points` out, or give the cut.", "/points")
    return spotting


def _content(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refusal("It is not a file.", "Give the path of a cut, a marker list or a spreadsheet.")
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise HitpointError("not_found", "There is no such file.", "/path", "Check the path.") from None
    except OSError as error:
        raise refusal(f"It cannot be read: {error.strerror}.", "Check the path and its permissions.") from None


def _read_text(content: bytes) -> Spotting | None:
    text, notes = decoded(content, declared_encodings(content))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise refusal("It is not text, or is UTF-16 without a byte order mark.", "Save it as XLSX, or as UTF-8 text.")
    spotting = read_avid_xml(text) or read_protools(text) or read_delimited(text)
    if spotting is None:
        found = (read_avid_text(rows) or read_audacity(rows) for rows in each_splitting(text))
        spotting = next(filter(None, found), None) or read_chapters(text)
    if spotting:
        spotting.notes.extend(notes)
    return spotting

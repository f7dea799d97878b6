"""Opens a file, and hands it to the reader that knows its content."""

import stat
from collections.abc import Sequence
from pathlib import Path

from ...schema import limits
from ...schema.errors import HitpointError
from ..cuts import is_cut, read_cut
from ..timecode import FrameRate
from . import audacity, avid, chapters, delimited, protools, workbook
from .from_cut import spots_of_cut
from .list_file import ListFile
from .spots import Spotting, no_times, refusal

READERS = (workbook.read, avid.read_xml, protools.read, delimited.read, avid.read_text, audacity.read, chapters.read)
"""Each takes a `ListFile`, and gives None if it is not in its format. The most distinctive come first."""
MOST_BYTES = limits.SHEET_BYTES


def read_spotting(path: Path, rate: FrameRate | None, points: str, ignore_tracks: Sequence[str] = ()) -> Spotting:
    if is_cut(path):
        return spots_of_cut(read_cut(path, rate), points, ignore_tracks)
    content = _content(path)
    if len(content) > MOST_BYTES:
        raise refusal(f"It is over {MOST_BYTES // 10**6} MB, the limit for a list.", "Export the markers alone.")
    file = ListFile(content)
    spotting = next(filter(None, (read(file) for read in READERS)), None)
    if spotting is None:
        raise no_times()
    if points == "cuts":
        raise refusal("It is a list, and has no cut points.", "Leave `points` out, or give the cut.", "/points")
    spotting.notes.extend(file.notes)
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

"""Tell a cut's format, and hand the file to the reader for it."""

from pathlib import Path

from ...schema.errors import HitpointError
from ...schema.text import one_line
from ..cut import Cut
from ..timecode import FrameRate
from . import aaf, edl, fcp7, fcpxml, otio_json
from .common import refusal, too_nested
from .cut_file import CutFile, CutFormat

FORMATS = (
    CutFormat(fcp7.read, None, fcp7.recognises),
    CutFormat(fcpxml.read, ".fcpxml", fcpxml.recognises),
    CutFormat(otio_json.read, ".otio", otio_json.recognises),
    CutFormat(edl.read, ".edl", edl.recognises),
    CutFormat(aaf.read, ".aaf", most_mb=4000),
)
_HEAD_BYTES = 65536
_MARKS_AND_BLANKS = "\xef\xbb\xbf\xfe\xff \t\r\n"


def is_cut(path: Path) -> bool:
    """Whether the file is in a format of `read_cut`, by its content or else by a suffix that means nothing else."""
    try:
        return _format(_document(path)) is not None
    except (OSError, ValueError):
        return False


def read_cut(path: Path, rate: FrameRate | None) -> Cut:
    """Read a file in any of the `FORMATS`. `rate` is for a file that names none."""
    try:
        return _read(CutFile(_document(path), rate))
    except HitpointError as error:
        fault = error
    except (FileNotFoundError, NotADirectoryError):
        fault = HitpointError("not_found", "There is no such file.", hint="Check the path.")
    except RecursionError:
        fault = too_nested()
    except Exception as error:
        # The libraries raise every kind of error on a damaged file, and their messages may hold its folder.
        if isinstance(error, OSError) and error.strerror:
            fault = refusal(f"It cannot be opened: {error.strerror}.", "Check the path and the file's permissions.")
        else:
            fault = refusal("It is damaged: a part is missing or holds an impossible value.")
            fault.__cause__ = error
    message = f"{one_line(path.name)}: {fault.message}"
    raise HitpointError(fault.code, message, fault.field, fault.hint) from fault.__cause__


def _document(path: Path) -> Path:
    return path / "Info.fcpxml" if (path / "Info.fcpxml").is_file() else path


def _format(path: Path) -> CutFormat | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        # What tells the formats apart is ASCII, which is the same in every encoding but for UTF-16's zeros.
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("latin-1").lstrip(_MARKS_AND_BLANKS)
    by_suffix = (each for each in FORMATS if each.suffix == path.suffix.lower())
    return next((each for each in FORMATS if each.recognises(head)), None) or next(by_suffix, None)


def _read(file: CutFile) -> Cut:
    size = file.path.stat().st_size
    if (form := _format(file.path)) is None:
        raise refusal("It is not a cut in a format that can be read.")
    if size > form.most_mb * 10**6:
        raise refusal(f"It is larger than {form.most_mb} MB.", "Export one reel at a time, without media.")
    cut = form.read(file)
    cut.notes.extend(file.notes)
    return cut

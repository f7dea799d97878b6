"""Tell a cut's format, and hand the file to the reader for it."""

import re
from pathlib import Path

from ...schema.decoding import decoded
from ...schema.errors import HitpointError
from ...schema.text import one_line
from ..cut import Cut
from ..timecode import FrameRate
from .aaf import read_aaf
from .common import refusal, too_nested
from .edl import is_edl, read_edl
from .otio_json import read_otio
from .xml_file import declared_encodings, read_xml

_MOST_MB = {"aaf": 4000}
_HEAD_BYTES = 65536
_MARKS_AND_BLANKS = "\xef\xbb\xbf\xfe\xff \t\r\n"
_SUFFIXES = {".edl": "edl", ".otio": "otio", ".aaf": "aaf", ".fcpxml": "xml"}


def is_cut(path: Path) -> bool:
    """Whether the file is in a format of `read_cut`, by its content or else by a suffix that means nothing else."""
    try:
        return _format(_document(path)) is not None
    except (OSError, ValueError):
        return False


def read_cut(path: Path, rate: FrameRate | None) -> Cut:
    """Read an EDL, OTIO, Final Cut 7 XML, FCPXML or AAF file. `rate` is for a file that names none."""
    try:
        return _read(_document(path), path.stem, rate)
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


def _format(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        # What tells the formats apart is ASCII, which is the same in every encoding but for UTF-16's zeros.
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("latin-1").lstrip(_MARKS_AND_BLANKS)
    if head.startswith("<") and re.search(r"<(xmeml|fcpxml)[\s>]", head):
        return "xml"
    if head.startswith(("{", "[")) and '"OTIO_SCHEMA"' in head:
        return "otio"
    return "edl" if is_edl(head) else _SUFFIXES.get(path.suffix.lower())


def _read(path: Path, name: str, rate: FrameRate | None) -> Cut:
    size = path.stat().st_size
    kind = _format(path)
    if kind is None:
        raise refusal("It is not a cut in a format that can be read.")
    if size > (most := _MOST_MB.get(kind, 100)) * 10**6:
        raise refusal(f"It is larger than {most} MB.", "Export one reel at a time, without media.")
    if kind == "aaf":
        return read_aaf(path)
    data = path.read_bytes()
    text, notes = decoded(data, declared_encodings(data))
    if kind == "edl":
        cut = read_edl(text, name, rate)
    elif kind == "otio":
        cut = read_otio(text, rate)
    else:
        cut = read_xml(text)
    cut.notes.extend(notes)
    return cut

"""Opens a saved session of either format."""

from pathlib import Path

from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.text import one_line
from . import aaf, reaper
from .played import SavedSession

_AAF_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_FORMATS = "Give a Reaper project (.rpp), or an AAF. From Pro Tools, export the tracks as an AAF."


def read_saved(path: Path) -> SavedSession:
    try:
        return _read(path)
    except HitpointError as error:
        fault = error
    except (FileNotFoundError, NotADirectoryError):
        fault = HitpointError("not_found", "There is no such file.", hint="Check the path.")
    except Exception as error:
        # pyaaf2 raises every kind of error on a damaged file, and their messages may hold its folder.
        reason = error.strerror if isinstance(error, OSError) else None
        message = f"It cannot be opened: {reason}." if reason else "It is damaged: a part is missing or impossible."
        fault = HitpointError("invalid_request", message, hint="Check the file, or have it saved again.")
        fault.__cause__ = error
    message = f"{one_line(path.name)}: {fault.message}"
    raise HitpointError(fault.code, message, "/session", fault.hint) from fault.__cause__


def _read(path: Path) -> SavedSession:
    size = path.stat().st_size
    if not path.is_file():
        raise HitpointError("invalid_request", "It is not a file.", hint=_FORMATS)
    with path.open("rb") as file:
        head = file.read(256)
    if head.startswith(_AAF_SIGNATURE):
        return aaf.read(path)
    if not head.replace(b"\0", b"").lstrip(_BEFORE_TEXT).startswith(b"<REAPER_PROJECT"):
        raise HitpointError("invalid_request", "It is neither a Reaper project nor an AAF.", hint=_FORMATS)
    if size > limits.SMALL_FILE_BYTES:
        message = f"It is larger than {limits.SMALL_FILE_BYTES // 10**6} MB."
        raise HitpointError("invalid_request", message, hint="Save a copy with only the tracks that hold these clips.")
    return reaper.read(path)

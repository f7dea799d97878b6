"""Users' text, made safe for the places where some characters have a meaning."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count

_UNSAFE = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_CONTROLS = re.compile(f"[{_UNSAFE}]+")
_BREAKS = re.compile(rf"[\s{_UNSAFE}]+")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_IN_FILE_NAMES = re.compile(r'[/\\:*?"<>|]')
_DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def one_line(text: str) -> str:
    """The text with line breaks, control characters and direction overrides as single spaces."""
    return _BREAKS.sub(" ", text).strip()


def folded(text: str) -> str:
    """One line for searching in, without letter case or accents."""
    return "".join(
        char for char in unicodedata.normalize("NFKD", one_line(text).casefold()) if not unicodedata.combining(char)
    )


def ascii_only(text: str) -> str:
    """One line without accents; characters that have no ASCII form are dropped."""
    return one_line(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())


def clipped(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8, cut between characters."""
    return text.encode()[:size].decode(errors="ignore")


def file_stem(text: str, *, size: int = 160) -> str:
    """A visible file name of at most `size` bytes that is legal on Linux, macOS and Windows."""
    stem = _NOT_IN_FILE_NAMES.sub("_", one_line(unicodedata.normalize("NFC", text)))
    stem = clipped(stem.lstrip(". -"), size).rstrip(". ")
    return f"_{stem}" if not stem or _DEVICE_NAMES.match(stem) else stem


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """The names to try for a new file, without end: `hit.wav`, `hit 2.wav`, `hit 3.wav`."""
    return (stem + suffix if number == 1 else f"{stem} {number}{suffix}" for number in count(1))


def is_plain_name(text: str) -> bool:
    """Whether the text can name a file or folder as it stands."""
    return file_stem(text, size=255) == unicodedata.normalize("NFC", re.sub(r" +", " ", text))


def spreadsheet_cell(text: str) -> str:
    """The text with spaces for control characters and direction overrides. A cell can hold tabs and line breaks.

    It stands behind an apostrophe where a spreadsheet would run it as a formula.
    """
    text = _CONTROLS.sub(" ", text)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def escaped_json(text: str) -> str:
    """The same JSON, with escapes for the control characters and direction overrides that JSON lets stand."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def quoted(value: object) -> str:
    """A short rendering of a user's value for an error message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def listed(items: Sequence[str], most: int) -> str:
    """The first few, and how many more there are: `a, b and 3 more`."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")

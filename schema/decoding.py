"""Turns the bytes of a user's file into text."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

from .errors import HitpointError

ENCODINGS = ("utf_8", "utf_16", "cp1252", "cp1251", "cp932", "mac_roman")
"""Unicode, Windows' Western, Cyrillic and Japanese code pages, and the Mac's. With more, short files are misread."""
_RANKS = {"utf_8": -1, "mac_roman": 1}
"""Other text is hardly ever valid UTF-8. Any bytes are valid Mac Roman, so it says least."""


class Decoded(NamedTuple):
    text: str
    notes: list[str]
    """Names the code page, if it had to be told from the text."""


def decoded(data: bytes, encodings: Sequence[str] = ENCODINGS) -> Decoded:
    """The text in the likeliest of `encodings`. No byte is dropped or replaced, so names that differ stay apart."""
    if encodings == ENCODINGS and _is_damaged_utf_8(data):
        note = "Some bytes are not UTF-8, and are written like `\\xe9`. If names look wrong, save it as UTF-8."
        return Decoded(data.decode("utf_8_sig", "backslashreplace"), [note])
    from charset_normalizer import from_bytes  # Too slow to load with every command.

    # The threshold is for noise, which is what rows of timecodes and symbols look like.
    readings = from_bytes(data, cp_isolation=list(encodings), threshold=float("inf"), preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _RANKS.get(reading.encoding, 0), default=None)
    if best is None:
        raise HitpointError(
            "invalid_request", "Its text is not in the encoding that it declares.", hint="Save it as UTF-8."
        )
    if best.encoding.startswith("utf") or encodings != ENCODINGS:
        return Decoded(str(best), [])
    page = best.encoding.replace("cp", "Windows-").replace("mac_roman", "Mac Roman")
    return Decoded(
        str(best), [f"The text is not UTF-8, and was read as {page}. If names look wrong, save it as UTF-8."]
    )


def _is_damaged_utf_8(data: bytes) -> bool:
    """As when a program cuts a long name in the middle of a letter. A code page's letters are seldom valid UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    valid = data.decode("utf_8", "ignore")
    stray_bytes = len(data) - len(valid.encode())
    letters = len(valid) - len(valid.encode("ascii", "ignore"))
    return stray_bytes > 0 and (letters >= stray_bytes or data.startswith(codecs.BOM_UTF8))

"""Turns the bytes of a user's file into text."""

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

"""What every cut reader needs: refusals, file names and frame rates."""

import re
from fractions import Fraction
from urllib.parse import unquote

from ...schema.errors import HitpointError
from ..timecode import RATES, FrameRate

EXPORT_AGAIN = "Export the sequence again as an EDL, OTIO, Final Cut XML, FCPXML or AAF."
MOST_DEPTH = 64
_ESCAPES = re.compile(r"(?:%(?!5[cC])[0-9a-fA-F]{2})+|%5[cC]")


def refusal(cause: str, hint: str = EXPORT_AGAIN, field: str | None = None) -> HitpointError:
    """`read_cut` puts the file's name before the cause."""
    return HitpointError("invalid_request", cause, field, hint)


def too_nested() -> HitpointError:
    return refusal("It nests too deeply, or a sequence contains itself.", "Flatten the nested clips and export again.")


def file_name(place: str) -> str:
    """The last part of a URL, or of a path of any system."""
    if "://" in place or place.startswith("file:"):
        place = _ESCAPES.sub(_unescaped, place)
    return place.replace("\\", "/").rpartition("/")[2]


def _unescaped(escapes: re.Match[str]) -> str:
    """An escape that is not UTF-8 stays an escape: replaced, it would make two names one."""
    return unquote(escapes[0], errors="backslashreplace").replace("\\x", "%")


def rate_of(fps: Fraction, *, drop: bool = False) -> FrameRate:
    """The timecode rate at `fps`. `drop` counts only where there is a drop-frame form."""
    fitting = [rate for rate in RATES.values() if abs(rate.fps - fps) < 0.01]
    if not fitting:
        raise refusal(f"It runs at {float(fps):.5g} fps.", f"Use a sequence at one of: {', '.join(RATES)}.")
    return max(fitting, key=lambda rate: bool(rate.dropped) == drop)


def chosen(name: str, count: int) -> list[str]:
    """The note for a file that holds `count` sequences."""
    return [f'The file holds {count} sequences. "{name}", which has the most clips, was read.'] if count > 1 else []

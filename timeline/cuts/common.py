"""What every cut reader needs: refusals, text, file names and frame rates."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from fractions import Fraction
from urllib.parse import unquote

from ...schema.errors import HitpointError
from ..timecode import RATES, FrameRate

EXPORT_AGAIN = "Export the sequence again as an EDL, OTIO, Final Cut XML, FCPXML or AAF."
UTF16_BOMS = (BOM_UTF16_LE, BOM_UTF16_BE)
MOST_DEPTH = 64


def refusal(cause: str, hint: str = EXPORT_AGAIN, field: str | None = None) -> HitpointError:
    """`read_cut` puts the file's name before the cause."""
    return HitpointError("invalid_request", cause, field, hint)


def too_nested() -> HitpointError:
    return refusal("It nests too deeply, or a sequence contains itself.", "Flatten the nested clips and export again.")


def decoded(data: bytes) -> str:
    return data.decode("utf-16" if data.startswith(UTF16_BOMS) else "utf-8-sig", errors="replace")


def file_name(place: str) -> str:
    """The last part of a URL, or of a path of any system."""
    place = unquote(place) if "://" in place or place.startswith("file:") else place
    return place.replace("\\", "/").rpartition("/")[2]


def rate_of(fps: Fraction, *, drop: bool = False) -> FrameRate:
    """The timecode rate at `fps`. `drop` counts only where there is a drop-frame form."""
    fitting = [rate for rate in RATES.values() if abs(rate.fps - fps) < 0.01]
    if not fitting:
        raise refusal(f"It runs at {float(fps):.5g} fps.", f"Use a sequence at one of: {', '.join(RATES)}.")
    return max(fitting, key=lambda rate: bool(rate.dropped) == drop)


def chosen(name: str, count: int) -> list[str]:
    """The note for a file that holds `count` sequences."""
    return [f'The file holds {count} sequences. "{name}", which has the most clips, was read.'] if count > 1 else []

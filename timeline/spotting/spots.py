"""What every reader returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ...schema.cue_sheet import Timeline
from ...schema.errors import Fault, HitpointError
from ...schema.text import quoted
from ..timecode import RATES, FrameRate

MOST_ROWS = 20_000

Row = tuple[int, list[str]]
"""A row's number as an editor shows it, and its cells."""


@dataclass(frozen=True, slots=True)
class Time:
    key: str
    """The cue's key for this unit, like `at_timecode`."""
    value: Any
    subframe: Fraction = Fraction(0)


@dataclass(frozen=True, slots=True)
class Spot:
    where: str
    """Its place in the file, like `Row 4`."""
    time: Time
    name: str = ""
    note: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    """Other cue fields as they were typed, under keys like `gain_db` and `finish.reverb`."""


@dataclass
class Spotting:
    spots: list[Spot] = field(default_factory=list)
    name: str = ""
    rate: FrameRate | None = None
    start: str | None = None
    end: str | None = None
    sample_rate: int | None = None
    notes: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def fault(self, where: str, error: HitpointError) -> None:
        self.faults.append(Fault("invalid_request", f"{where}: {error.message}", error.field or "/path", error.hint))

    def set_rate(self, text: str) -> None:
        spelling = text.lower().replace(",", ".").replace("frame", "").replace("fps", "").replace("-", "")
        spelling = "".join(spelling.split()).replace("nondrop", "").replace("drop", "df")
        try:
            rate = RATES[Timeline.model_validate({"fps": spelling}).fps or ""]
        except ValueError:
            raise refusal(f"The frame rate {quoted(text)} is not supported.", f"Use {', '.join(RATES)}.") from None
        if self.rate not in (None, rate):
            raise refusal(f"{rate.name} fps differs from the rate further up.", "Keep one frame rate in a list.")
        self.rate = rate


def refusal(message: str, hint: str, field: str = "/path") -> HitpointError:
    return HitpointError("invalid_request", message, field, hint)


def too_many_rows() -> HitpointError:
    return refusal(f"It has more than {MOST_ROWS:,} rows.", "Split it into reels.")


def no_times() -> HitpointError:
    hint = "A spreadsheet needs a header row with a column such as Timecode, Seconds, Frames or Samples."
    return refusal("It is no known cut or marker list, and no row of it names a column of times.", hint)

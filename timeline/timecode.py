"""SMPTE timecode labels and frame counts, in integers."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ..schema.errors import HitpointError
from ..schema.text import quoted

_LABEL = re.compile(r"([0-9]{1,2})[:;]([0-9]{2})[:;]([0-9]{2})[:;]([0-9]{2})")


@dataclass(frozen=True)
class FrameRate:
    name: str
    fps: Fraction
    """Frames in a real second."""
    dropped: int = 0
    """Labels skipped at the start of each minute but every tenth."""

    @cached_property
    def base(self) -> int:
        """Labels in a timecode second."""
        return round(self.fps)

    @cached_property
    def frames_per_day(self) -> int:
        return 144 * (600 * self.base - 9 * self.dropped)

    def frame(self, label: str) -> int:
        """Frames since midnight. A drop-frame label may be typed with colons; the reverse is refused."""
        match = _LABEL.fullmatch(label.strip())
        if not match:
            raise _refusal(f"{quoted(label)} is not a timecode.", f"Write HH:MM:SS:FF, like {self.label(100_000)}.")
        if ";" in label and not self.dropped:
            twin = f"Set `fps` to {self.name}df, or write" if f"{self.name}df" in RATES else "Write"
            raise _refusal(f"{label} is drop-frame timecode, but {self.name} fps is not.", f"{twin} it with colons.")
        hours, minutes, seconds, frames = map(int, match.groups())
        if hours > 23 or minutes > 59 or seconds > 59:
            raise _refusal(f"{label} does not exist.", "Hours run to 23, minutes and seconds to 59.")
        if frames >= self.base:
            raise _refusal(f"{label} does not exist at {self.name} fps.", f"Frames run from 00 to {self.base - 1}.")
        minutes += 60 * hours
        frame = (60 * minutes + seconds) * self.base + frames - self.dropped * (minutes - minutes // 10)
        if seconds == 0 and frames < self.dropped and minutes % 10:
            first = frame - frames + self.dropped
            hint = f"{self.label(first - 1)} is followed by {self.label(first)}."
            raise _refusal(f"{label} does not exist: drop frame skips it.", hint)
        return frame

    def label(self, frame: int) -> str:
        """The timecode of a frame; it wraps at midnight."""
        frame %= self.frames_per_day
        tens, rest = divmod(frame, 600 * self.base - 9 * self.dropped)
        short_minutes = max(0, rest - self.dropped) // (60 * self.base - self.dropped)
        seconds, frames = divmod(frame + self.dropped * (9 * tens + short_minutes), self.base)
        mark = ";" if self.dropped else ":"
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}{frames:02}"


RATES = {
    rate.name: rate
    for rate in (
        FrameRate("23.976", Fraction(24000, 1001)),
        FrameRate("24", Fraction(24)),
        FrameRate("25", Fraction(25)),
        FrameRate("29.97", Fraction(30000, 1001)),
        FrameRate("29.97df", Fraction(30000, 1001), dropped=2),
        FrameRate("30", Fraction(30)),
        FrameRate("48", Fraction(48)),
        FrameRate("50", Fraction(50)),
        FrameRate("59.94", Fraction(60000, 1001)),
        FrameRate("59.94df", Fraction(60000, 1001), dropped=4),
        FrameRate("60", Fraction(60)),
    )
}


def _refusal(message: str, hint: str) -> HitpointError:
    return HitpointError("invalid_request", message, hint=hint)

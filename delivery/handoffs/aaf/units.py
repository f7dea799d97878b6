"""What an AAF counts in. Picture editors want frames, so samples are used only where frames would move something."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple

from ....schema import limits
from ....schema.cue_sheet import CueSheet
from ....schema.delivery import Notice
from ....timeline.clock import Clock
from ...audio import DeliveredAudio
from ...session import Session, session_of


class Unit(NamedTuple):
    edit_rate: Fraction
    samples: Fraction
    """In one edit unit: 1601.6 for a frame at 29.97 and 48 kHz."""

    def padded(self, samples: int) -> int:
        """The next length that is whole both in samples and in edit units, which leaves a reader nothing to round."""
        return samples + -samples % self.samples.numerator

    def count(self, samples: int) -> int:
        return self.padded(samples) // self.samples.numerator * self.samples.denominator


def sound_unit(session: Session) -> Unit:
    return _unit(session.clock, (region.samples.start for region in session.regions))


def marker_unit(session: Session) -> Unit:
    return _unit(session.clock, (hit.sample for hit in session.hits))


def unit_notices(written: Collection[str], audio: DeliveredAudio, sheet: CueSheet) -> list[Notice]:
    """`written` has the names of the delivery's hand-offs."""
    if {"aaf", "aaf_linked"}.isdisjoint(written) or sound_unit(session_of(audio, sheet)).samples > 1:
        return []
    text = (
        "The AAF counts in samples, because frames could move a clip by a sample at this frame rate. "
        "DAWs take that; for a picture editor, use `edl` or the clips."
    )
    return [Notice(code="aaf_counts_samples", text=text)]


def _unit(clock: Clock, places: Iterable[int]) -> Unit:
    frame = Unit(clock.fps, clock.sample_rate / clock.fps)
    is_exact = all(frame.padded(sample) == sample for sample in places)
    is_short = frame.samples.denominator <= limits.AAF_FILLING_FRAMES
    return frame if is_exact and is_short else Unit(Fraction(clock.sample_rate), Fraction(1))

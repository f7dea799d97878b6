"""The sample rate and the end of an AAF sequence that comes from a DAW, or from Hitpoint."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...schema import limits
from ..cut import Cut
from .aaf_source import edit_rate, value


def sample_rate_of(sequence: Any, sources: Iterable[Any]) -> int | None:
    """The rate that its slots count in, or else the one that all of these sources have."""
    descriptors = (value(source, "EssenceDescription") for source in sources)
    rates = _audio_rates(value(slot, "EditRate") for slot in sequence.slots)
    rates = rates or _audio_rates(value(descriptor, "SampleRate") for descriptor in descriptors if descriptor)
    return rates.pop() if len(rates) == 1 else None


def timecode_seconds(sequence: Any) -> Fraction | None:
    slots = (slot for slot in sequence.slots if "Timecode" in str(slot.media_kind))
    return next(((slot.segment.length or 0) / edit_rate(slot) for slot in slots), None)


def ending_with_timecode(cut: Cut, timecode_s: Fraction) -> Cut:
    """Sound tracks may run on a little, to a place that is whole both in frames and in samples."""
    stop = cut.start + round(timecode_s * cut.rate.fps)
    is_near = 0 < cut.stop - stop <= limits.AAF_FILLING_FRAMES
    return replace(cut, stop=stop, sound_stop=stop) if is_near or cut.start == cut.stop else cut


def _audio_rates(rates: Iterable[Any]) -> set[int]:
    return {round(rate) for rate in rates if rate and rate >= limits.AUDIO_FILE_RATES[0]}

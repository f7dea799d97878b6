"""What a plan will cost in time and disk space."""

from ..schema.delivery import Estimate
from .plan import Plan, aaf_bytes, longest_track

# Seconds of work on two cores; the range allows for machines half as fast and twice as fast.
_FIXED_S = 0.5
_PER_NEW_SOUND_S = 0.2
_PER_GB_S = {"WAV": 3.5, "AIFF": 5.0, "FLAC": 12.0}
_AAF_PER_GB_S = 8.0
_AAF_PER_CUE_S = 0.025


def delivery_bytes(plan: Plan) -> int:
    """At most this much audio is written. FLAC needs next to nothing for silence."""
    sounding = _sounding_frames(plan)
    if plan.sheet.output.format == "FLAC":
        return 2 * sounding * plan.sheet.output.bits // 4 + _aaf_bytes(plan)
    return _written_frames(plan) * plan.sheet.output.bits // 4 + _aaf_bytes(plan)


def estimate(plan: Plan) -> Estimate:
    gigabytes = _written_frames(plan) * plan.sheet.output.bits / 4e9
    seconds = _FIXED_S + _PER_NEW_SOUND_S * plan.new_sounds + _PER_GB_S[plan.sheet.output.format] * gigabytes
    if aaf := _aaf_bytes(plan):
        seconds += _AAF_PER_GB_S * aaf / 1e9 + _AAF_PER_CUE_S * len(plan.cues)
    return Estimate(low=round(seconds / 2, 1), high=round(seconds * 2, 1))


def _aaf_bytes(plan: Plan) -> int:
    return aaf_bytes(plan.sheet, plan.clock, plan.length, plan.cues)


def _sounding_frames(plan: Plan) -> int:
    return round(sum(cue.seconds + 0.1 for cue in plan.cues) * plan.clock.sample_rate)


def _written_frames(plan: Plan) -> int:
    track = longest_track(plan.sheet, plan.clock, plan.length)
    stems = {"clips": _sounding_frames(plan), "full_length": track * len(plan.cues), "none": 0}
    return track + stems[plan.sheet.stems]

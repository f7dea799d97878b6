"""When each stroke of a pattern falls. Times are exact, and the caller rounds each once."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate, islice, pairwise
from math import floor

from ..schema import limits
from ..schema.cue_sheet import Cue
from ..schema.errors import Faults
from ..schema.repeat import UNITS, Repeat
from .clock import exact, to_samples
from .positions import Positions
from .spans import Span

_Convert = Callable[[Fraction], Fraction]
_HALF = Fraction(1, 2)
_RAMP_STEPS = 10**9
"""An interval that changes is kept to so many parts of its unit, or the fractions would grow without end."""


class _Beats:
    """Counts the beats of each meter, as `at_bar` does. The first tempo also holds before bar 1."""

    def __init__(self, pulse: list[tuple[Fraction, Fraction]]) -> None:
        self._times = [time for time, _ in pulse]
        self._beat_s = [beat_s for _, beat_s in pulse]
        lengths = ((later - time) / beat_s for (time, beat_s), (later, _) in pairwise(pulse))
        self._counts = list(accumulate(lengths, initial=Fraction(0)))

    def count_at(self, seconds: Fraction) -> Fraction:
        index = max(0, bisect_right(self._times, seconds) - 1)
        return self._counts[index] + (seconds - self._times[index]) / self._beat_s[index]

    def time_of(self, count: Fraction) -> Fraction:
        index = max(0, bisect_right(self._counts, count) - 1)
        return self._times[index] + (count - self._counts[index]) * self._beat_s[index]


def stroke_times(cue: Cue, span: Span, positions: Positions, where: str, faults: Faults) -> list[Fraction]:
    """Seconds from the track's start, the first on the cue. Empty for a cue that is no pattern, or is at fault."""
    if (repeat := cue.repeat) is None:
        return []
    field = f"{where}/repeat"
    if repeat.times is None and cue.ends is None:
        hint = "Give `repeat.times`, or give the cue an `ends`."
        faults.missing(where, field, field=field, message="The pattern has no end.", hint=hint)
    unit = _unit(repeat, field, faults)
    ruler = unit and _ruler(unit, positions, f"{field}/every_{unit}")
    if not ruler or span.at is None or (span.stop is None and repeat.times is None):
        return []
    count_at, time_of = ruler
    first = count_at(span.at)
    whole = None if span.stop is None else count_at(span.stop) - first
    rate = positions.clock.sample_rate
    stop = None if span.stop is None else to_samples(span.stop, rate)
    times = [span.at]
    counts = _counts(repeat, unit, whole)
    for count in islice(counts, (repeat.times or limits.STROKES + 1) - 1):
        time = time_of(first + count)
        if stop is not None and to_samples(time, rate) >= stop:
            break
        times.append(time)
    if fault := _over_limit(times):
        faults.add(field, *fault)
        return []
    return times


def _unit(repeat: Repeat, field: str, faults: Faults) -> str:
    """Empty if at fault."""
    every = [unit for unit in UNITS if getattr(repeat, f"every_{unit}") is not None]
    others = [unit for unit in UNITS if getattr(repeat, f"to_{unit}") is not None and unit not in every]
    if not every:
        hint = "Give one of every_frames, every_seconds, every_beats."
        faults.missing(field, field=field, message="The pattern has no interval.", hint=hint)
    elif every[1:]:
        message = f"More than one interval: {', '.join(f'every_{unit}' for unit in every)}."
        faults.add(f"{field}/every_{every[1]}", message, "Keep one of them.")
    elif others:
        message = f"The pattern starts in {every[0]} and ends in {others[0]}."
        faults.add(f"{field}/to_{others[0]}", message, f"Use `to_{every[0]}`.")
    else:
        return every[0]
    return ""


def _ruler(unit: str, positions: Positions, field: str) -> tuple[_Convert, _Convert] | None:
    """From seconds to the unit, and back."""
    if unit == "beats":
        pulse = positions.pulse(field)
        beats = _Beats(pulse) if pulse else None
        return (beats.count_at, beats.time_of) if beats else None
    if unit == "frames":
        positions.require_fps("`every_frames`")
        if not positions.clock.rate:
            return None
    per_second = positions.clock.fps if unit == "frames" else 1
    return (lambda seconds: seconds * per_second), (lambda count: count / per_second)


def _counts(repeat: Repeat, unit: str, whole: Fraction | None) -> Iterator[Fraction]:
    """Each later stroke's distance from the first. An interval that changes does so by a steady ratio."""
    every = exact(getattr(repeat, f"every_{unit}"))
    last = exact(getattr(repeat, f"to_{unit}") or getattr(repeat, f"every_{unit}"))
    on_frames = unit == "frames"
    count = Fraction(0)
    for number in range(limits.STROKES):
        if last == every:
            count += every
        else:
            if repeat.times:
                gap = float(every) * float(last / every) ** (number / max(1, repeat.times - 2))
            else:
                gap = _gap_towards(every, last, count, whole or Fraction(0))
            # Whole frames one by one, so that a pattern that speeds up never has a longer interval after a shorter.
            count += floor(gap + 0.5) if on_frames else Fraction(round(gap * _RAMP_STEPS), _RAMP_STEPS)
        yield Fraction(floor(count + _HALF)) if on_frames else count


def _gap_towards(every: Fraction, last: Fraction, count: Fraction, whole: Fraction) -> float:
    """The interval reaches `last` one such interval before the end."""
    done = min(1, count / (whole - last)) if whole > last else 0
    return float(every + (last - every) * done)


def _over_limit(times: list[Fraction]) -> tuple[str, str] | None:
    if len(times) > limits.STROKES:
        return f"The pattern has over {limits.STROKES} strokes, which is the limit.", "Split it, or slow it down."
    if (length_s := float(times[-1] - times[0])) > limits.PATTERN_SECONDS:
        return f"The pattern is {length_s:,.1f} s long; the limit is {limits.PATTERN_SECONDS} s.", "Split it."
    if any(later - time < exact(limits.STROKE_GAP_SECONDS) for time, later in pairwise(times)):
        return f"Strokes are less than {1000 * limits.STROKE_GAP_SECONDS:g} ms apart.", "Give a longer interval."
    return None

"""The speed effects of an AAF."""

from fractions import Fraction
from math import ceil
from typing import Any

from aaf2 import misc

from . import build
from .aaf_source import is_a, value

_SPEED_RATIO = "72559a80-24d7-11d3-8a50-0050040ef7d2"


def timing_of(effect: Any, rate: Fraction, input_rate: Fraction) -> build.Timing | None:
    """Where in its input an operation group starts, and how fast it runs. None if it does not change time."""
    parameters = {str(parameter.auid): parameter for parameter in effect.parameters}
    ratio: Any = parameters.get(_SPEED_RATIO)
    if ratio is None and not value(effect.operation, "IsTimeWarp"):
        return None
    named = {each.name: each for each in parameters.values() if is_a(each, misc.VaryingValue)}
    # Avid maps record time to frames of the input, and its `SpeedRatio` beside that is only roughly right.
    # A speed graph counts in frames; a position graph goes from 0 at the first frame to 1 at the last.
    for name, frames in (("PARAM_SPEED_OFFSET_MAP_U", 1), ("PARAM_OFFSET_MAP_U", effect.length - 1)):
        if name in named and frames and len(points := list(named[name]["PointList"])) > 1:
            line = [(_exact(point.time * frames) / rate, _exact(point.value) / input_rate) for point in points]
            return build.along(line, Fraction(0), effect.length / rate)
    used = effect.segments[0].length
    if used == 1:
        return build.Timing(Fraction(0), Fraction(effect.length == 1))
    if ratio is None or not is_a(ratio, misc.ConstantValue):
        return build.Timing(Fraction(0), Fraction(used, effect.length) * rate / input_rate, even=False)
    stretch = ratio.value
    step = Fraction(stretch.denominator, stretch.numerator) if stretch.numerator else Fraction(0)
    # A reversed clip is named by its lowest frame, and starts at its highest.
    first = ceil(-step * effect.length) - 1 if step < 0 else 0
    return build.Timing(first / input_rate, step * rate / input_rate)


def _exact(number: float) -> Fraction:
    return Fraction(number).limit_denominator(10**4)

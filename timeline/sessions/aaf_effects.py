"""An AAF's audio effects. Gain, pan and fades are read; any other is only named."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...schema.clip_edit import Curve
from ...schema.text import quoted
from ..cuts.aaf_source import value
from .played import Extra, Fade, Played

_PAN = "9d2ea893-0968-11d3-8a38-0050040ef7d2"
_GAIN = "9d2ea894-0968-11d3-8a38-0050040ef7d2"
_COMBINER = "6b46dd7a-132d-4856-ab21-8b751d8462ec"
"""Avid's, which puts mono inputs on one track of several channels."""
_LEVEL = "e4962320-2267-11d3-8a4c-0050040ef7d2"
_AMPLITUDE = "e4962321-2267-11d3-8a4c-0050040ef7d2"
_PAN_VALUE = "e4962322-2267-11d3-8a4c-0050040ef7d2"
_OWN_CURVE = Extra("fade_shape", "A fade has a curve of its own. It is carried as a linear one.")


def tags_of(part: Any, name: str) -> dict[str, Any]:
    return {tag.name: tag.value for tag in value(part, name) or ()}


def with_effect(clips: list[Played], effect: Any) -> list[Played]:
    operation = effect.operation
    kind = str(operation.auid)
    if kind == _COMBINER or not clips:
        return clips
    if kind != _PAN and (kind != _GAIN or _parameter(effect, _AMPLITUDE) is None):
        name = quoted(operation.name or kind)
        warps = bool(value(operation, "IsTimeWarp"))
        extra = Extra("rate" if warps else "plug_in", f"It has the effect {name}.", blocks=warps)
        return [replace(clip, extras=(*clip.extras, extra)) for clip in clips]
    levels = set(_values(_parameter(effect, _AMPLITUDE if kind == _GAIN else _PAN_VALUE)))
    if len(levels) > 1:
        extra = Extra("automation", f"Its {'volume' if kind == _GAIN else 'pan'} is automated.")
        return [replace(clip, extras=(*clip.extras, extra)) for clip in clips]
    if not levels:
        return clips
    level = levels.pop()
    if kind == _PAN:
        return [replace(clip, pan=2 * level - 1) for clip in clips]
    return [replace(clip, gain=clip.gain * level) for clip in clips]


def transition_fade(transition: Any, rate: Fraction) -> tuple[Fade, tuple[Extra, ...]]:
    """The fade of the clip on either side."""
    effect = transition["OperationGroup"].value
    level = _parameter(effect, _LEVEL)
    interpolation = value(level, "Interpolation") if level is not None else None
    shape = (interpolation.name or "").lower() if interpolation is not None else "linear"
    is_power = "power" in shape or tags_of(effect, "ComponentAttributeList").get("_ATN_AUDIO_DISSOLVE_CURVETYPE") == 1
    fade = Fade((transition.length or 0) / rate, "equal_power" if is_power else "linear")
    is_plain = is_power or ("linear" in shape and len(_values(level)) <= 2)
    return fade, () if is_plain else (_OWN_CURVE,)


def clip_fade(clip: Any, end: str, rate: Fraction) -> Fade:
    """A source clip's own, at its `In` or its `Out`."""
    kind = str(value(clip, f"Fade{end}Type"))
    curve: Curve = "equal_power" if "Power" in kind else "linear"
    return Fade() if "FadeNone" in kind else Fade((value(clip, f"Fade{end}Length") or 0) / rate, curve)


def _parameter(effect: Any, auid: str) -> Any:
    return next((each for each in value(effect, "Parameters") or () if str(each.auid) == auid), None)


def _values(parameter: Any) -> list[float]:
    if parameter is None:
        return []
    points = value(parameter, "PointList")
    return [float(parameter.value)] if points is None else [float(point.value) for point in points]

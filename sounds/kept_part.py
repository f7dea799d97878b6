"""The part of a file or a take that an `edit` keeps. An error's field is a key of the edit."""

from functools import lru_cache
from typing import NamedTuple

from ..dsp.audio import Audio
from ..dsp.hit_spans import hit_spans
from ..schema import limits
from ..schema.edit import Edit
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..store import user_files
from .take_audio import load_mix

_ROUNDING_S = 0.0005
"""A length is told to the millisecond, and may be typed back as `out_s`."""
_LISTED_HITS = 12


class Part(NamedTuple):
    """Seconds from the first sample of the sound as it is stored."""

    start_s: float
    stop_s: float

    @property
    def seconds(self) -> float:
        return self.stop_s - self.start_s


def between_points(edit: Edit, whole_s: float) -> Part:
    for key, point_s in (("in_s", edit.in_s), ("out_s", edit.out_s)):
        if point_s is not None and point_s > whole_s + _ROUNDING_S:
            message = f"`{key}` is past the end of the sound, which is {whole_s:.3f} s long."
            raise HitpointError("invalid_request", message, key, "Count seconds from the sound's first sample.")
    part = Part(edit.in_s or 0.0, whole_s if edit.out_s is None else min(edit.out_s, whole_s))
    least_s = limits.AUDIO_FILE_SECONDS[0]
    if part != (0, whole_s) and round(part.seconds, 9) < least_s:
        key = "in_s" if edit.out_s is None else "out_s"
        message = f"The edit starts at {part.start_s:g} s and ends at {part.stop_s:g} s."
        hint = f"Keep at least {least_s:g} s. Both points count from the start of the unedited sound."
        raise HitpointError("invalid_request", message, key, hint)
    return part


def kept_part(source: Take | OwnFile, edit: Edit, whole_s: float) -> Part:
    part = between_points(edit, whole_s)
    if edit.hit is None:
        return part
    if isinstance(source, Take):
        rate = source.sample_rate
        hits = _hits(load_mix(source)[round(part.start_s * rate) : round(part.stop_s * rate)], rate, part)
    else:
        with source.discreetly():
            hits = _hits_in_file(source, user_files.digest(source.path), part)
    if edit.hit > len(hits):
        where = "" if part == (0, whole_s) else " between `in_s` and `out_s`"
        message = f"There is no hit {edit.hit}: the sound has {len(hits)} hit{'s' * (len(hits) != 1)}{where}."
        starts = ", ".join(f"{hit.start_s:.2f}" for hit in hits[:_LISTED_HITS]) + "…" * (len(hits) > _LISTED_HITS)
        hint = f"Hits start near {starts} s. To choose by time, use `in_s` and `out_s`." if hits else "It is silent."
        raise HitpointError("invalid_request", message, "hit", hint)
    return hits[edit.hit - 1]


@lru_cache(256)
def _hits_in_file(file: OwnFile, sha256: str, part: Part) -> list[Part]:
    return _hits(*user_files.decode(file.path, sha256, part), part)


def _hits(audio: Audio, sample_rate: int, part: Part) -> list[Part]:
    spans = hit_spans(audio, sample_rate)
    starts_s = [part.start_s + start / sample_rate for start, _ in spans]
    return [Part(*span) for span in zip(starts_s, [*starts_s[1:], part.stop_s], strict=False)]

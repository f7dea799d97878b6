"""The words and units by which a clause names each figure of the mix."""

import re
from typing import NamedTuple


class Meter(NamedTuple):
    words: str
    field: str
    units: tuple[str, ...]
    """The first is the one that evidence uses."""
    name: str = ""
    """For evidence, where the unit does not say which figure it is."""


_MAX = r"(?:(?:max|maximum|highest) )?"
_LUFS = ("LUFS", "LKFS")
_METERS = (
    Meter(r"(?:integrated )?loudness|mix|track|reel", "loudness_lufs", _LUFS),
    Meter(rf"{_MAX}(?:true )?peak|mix|track|reel", "true_peak_dbtp", ("dBTP",)),
    Meter(r"loudness range|LRA", "loudness_range_lu", ("LU",), "loudness range"),
    Meter(rf"{_MAX}momentary(?: loudness)?", "max_momentary_lufs", _LUFS, "highest momentary loudness"),
    Meter(rf"{_MAX}short[- ]?term(?: loudness)?", "max_short_term_lufs", _LUFS, "highest short-term loudness"),
    Meter(r"Leq ?\(?m\)?", "leq_m_db", ("dB",), "Leq(m)"),
)
METER_WORDS = "|".join(meter.words for meter in _METERS)
METER_UNITS = "|".join(unit for meter in _METERS for unit in meter.units)


def find_meter(words: str, unit: str) -> Meter | None:
    named = (meter for meter in _METERS if re.fullmatch(meter.words, words, re.IGNORECASE))
    return next((meter for meter in named if unit.lower() in map(str.lower, meter.units)), None)

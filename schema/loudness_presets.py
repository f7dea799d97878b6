"""The loudness target and the ceiling of each delivery specification."""

import re
from typing import NamedTuple


class Preset(NamedTuple):
    loudness_lufs: float
    ceiling_db: float


PRESETS = {
    "ebu_r128": Preset(-23.0, -1.0),
    "atsc_a85": Preset(-24.0, -2.0),
    "streaming": Preset(-14.0, -1.0),
}
_SPELLINGS = {
    **dict.fromkeys(("ebur128", "ebu128", "ebu", "r128"), "ebu_r128"),
    **dict.fromkeys(("atsca85", "atsc85", "atsc", "a85"), "atsc_a85"),
}


def preset_name(text: str) -> str:
    """`EBU R 128` is `ebu_r128`, and `A/85` is `atsc_a85`."""
    return _SPELLINGS.get(re.sub(r"[\W_]", "", text.lower()), text.lower())

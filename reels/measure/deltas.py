"""How one measure differs from another."""

from collections.abc import Mapping
from statistics import median

from ...schema import limits
from ...schema.measuring import CueLevel, Measures

_AUDIBLE_DB = 0.5
_NAMES = {
    "loudness_lufs": "loudness {:+.1f} LU",
    "hit_loudness_lufs": "loudest hit {:+.1f} LU",
    "true_peak_dbtp": "true peak {:+.1f} dB",
    "width_db": "width {:+.1f} dB",
}


def difference(now: Measures, before: Measures) -> Measures:
    numbers = {name: _less(value, getattr(before, name)) for name, value in now if name != "bands_db"}
    bands = {name: _less(db, before.bands_db[name]) for name, db in now.bands_db.items() if name in before.bands_db}
    return Measures.model_validate(numbers | {"bands_db": bands})


def in_words(now: Measures, before: Measures) -> list[str]:
    """The differences that are large enough to hear, the largest first."""
    if (now.true_peak_dbtp is None) != (before.true_peak_dbtp is None):
        return ["silence in place of sound" if now.true_peak_dbtp is None else "sound in place of silence"]
    deltas = difference(now, before)
    found = {text: getattr(deltas, name) or 0 for name, text in _NAMES.items()}
    found |= {f"share of {name} {{:+.1f}} dB": db for name, db in deltas.bands_db.items()}
    ranked = sorted(found.items(), key=lambda item: -abs(item[1]))
    return [text.format(db) for text, db in ranked if abs(db) >= _AUDIBLE_DB]


def notable(cues: list[CueLevel], before: Mapping[str, float | None]) -> list[CueLevel]:
    """Silent cues, then those that changed most, then those furthest from the median."""
    cues = [cue.model_copy(update={"delta_lu": _less(cue.hit_loudness_lufs, before.get(cue.id))}) for cue in cues]
    middle = median([cue.hit_loudness_lufs for cue in cues if cue.hit_loudness_lufs is not None] or [0])

    def rank(cue: CueLevel) -> tuple[bool, float, float]:
        hit = cue.hit_loudness_lufs
        return hit is not None, -abs(cue.delta_lu or 0), -abs((hit or 0) - middle)

    return sorted(cues, key=rank)[: limits.LISTED_CUES]


def _less(now: float | None, before: float | None) -> float | None:
    return None if now is None or before is None else round(now - before, 3) + 0.0

"""A delivery's levels, as lines of its printed summary."""

from .service import Json
from .terminal import shortened

_FIGURES = {
    "loudness_range_lu": "range {:.1f} LU",
    "max_momentary_lufs": "momentary up to {:.1f}",
    "max_short_term_lufs": "short-term up to {:.1f} LUFS",
    "leq_m_db": "Leq(m) {:.1f} dB",
}


def level_fields(result: Json) -> dict[str, str]:
    track = result["track"]
    fields = {"Level": f"{_level(track)}{_gain(track)}"}
    if figures := [text.format(track[key]) for key, text in _FIGURES.items() if track.get(key) is not None]:
        fields["Meters"] = ", ".join(figures)
    if len(groups := result.get("groups", {})) > 1:
        for number, (name, group) in enumerate(groups.items(), 1):
            cues = f"{group['cue_count']} cue{'s' * (group['cue_count'] != 1)}"
            fields[f"Group {number}"] = f"{shortened(name, 28)}: {cues}, {_level(group)}"
    return fields


def _level(figures: Json) -> str:
    lufs = figures["loudness_lufs"]
    peak = figures["true_peak_dbtp"]
    loudness = "too quiet or short to gate" if lufs is None else f"{lufs:.1f} LUFS"
    return f"{loudness}, {'silent' if peak is None else f'true peak {peak:.1f} dBTP'}"


def _gain(track: Json) -> str:
    gain_db = track["gain_db"]
    turned = f", turned {'up' if gain_db > 0 else 'down'} {abs(gain_db):.1f} dB" if gain_db else ""
    if (target := track.get("target_lufs")) is None:
        return turned
    return f"{turned}, {'on' if track['target_missed_lu'] == 0 else 'off'} the target of {target:g} LUFS"

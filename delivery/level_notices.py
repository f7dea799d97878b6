"""What a delivery has to say about its gain, its ceiling and its loudness target."""

from ..schema.delivery import Notice
from ..schema.levels import Levels, Limit
from .arrangement import Arrangement


def level_notices(arrangement: Arrangement, levels: Levels) -> list[Notice]:
    texts = {}
    if levels.clipped:
        texts["clipped"] = (
            "The audio goes over full scale and is clipped; the levels reported are those before clipping. "
            "Lower the gains, or use `normalize: ceiling` or `bit_depth: 32f`."
        )
    elif levels.true_peak_dbtp is not None and levels.true_peak_dbtp > arrangement.output.ceiling_db:
        texts["true_peak_above_ceiling"] = f"The true peak is {levels.true_peak_dbtp:+.2f} dBTP, over the ceiling."
    if (kept_db := arrangement.kept_gain_db) is not None and levels.held_by:
        texts["gain_not_kept"] = (
            f"The earlier delivery's gain of {kept_db:+.2f} dB could not be kept: "
            f"{_over(arrangement, levels.held_by, kept_db)}. Every clip is that much quieter than it was. "
            "Lower that cue to keep the gain."
        )
    if levels.target_lufs is not None:
        if levels.target_missed_lu != 0:
            texts["loudness_target_missed"] = _missed(arrangement, levels, levels.target_lufs)
        texts["loudness_of_a_stem"] = (
            "The loudness target was applied to this track alone. An effects stem is only part of a programme's "
            "loudness, so measure the full mix, with its dialogue and music, against the specification."
        )
    return [Notice(code=code, text=text) for code, text in texts.items()]


def _missed(arrangement: Arrangement, levels: Levels, target_lufs: float) -> str:
    target = f"the target of {target_lufs:g} LUFS"
    if (missed := levels.target_missed_lu) is None:
        return f"The track is under 400 ms long or never above -70 LUFS, so it has no loudness to bring to {target}."
    if arrangement.kept_gain_db is not None:
        why = "The earlier gain comes first. To aim at the target again, leave out `since`, `changes` and `keep_gain`."
    elif arrangement.output.normalize == "none":
        why = "`normalize: none` applies no gain."
    elif levels.held_by:
        over = _over(arrangement, levels.held_by, levels.gain_db - missed)
        why = f"At the target, {over}. Nothing is limited: lower the loudest cues, or the target."
    else:
        why = "No gain reaches it, because quiet passages cross the meter's gate as the gain changes."
    side = "under" if missed < 0 else "over"
    return f"The track is {levels.loudness_lufs:.2f} LUFS, {abs(missed):.2f} LU {side} {target}. {why}"


def _over(arrangement: Arrangement, limit: Limit, gain_db: float) -> str:
    bound = f"the ceiling of {arrangement.output.ceiling_db:g} dBTP" if limit.peak_of == "track" else "full scale"
    peak = "the track" if limit.peak_of == "track" else f"a {limit.peak_of}"
    cue = arrangement.cues[limit.cue_index]
    return f"{peak} would peak {gain_db - limit.gain_db:.2f} dB over {bound}, at cue {cue.id}"

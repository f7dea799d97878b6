"""Gains that bring sounds to one hit loudness. They follow from the sounds alone, so they never stack."""

import math
from collections.abc import Sequence

from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.measuring import CueLevel, Matched, MatchLevels
from ...schema.reels import Edit
from ...schema.validation import validate
from ...sheets.rendered import CueSounds
from ..cells import shortened
from ..edits import edit_reel
from .levels import SoundLevel, cue_level
from .selection import Selection

Level = tuple[float | None, float | None]
"""Hit loudness and true peak at a gain of 0 dB; None for silence."""
GAINS_DB = (-60.0, 12.0)


def highest_common(levels: Sequence[Level], ceiling_db: float) -> float | None:
    reach = [hit + _most_gain(peak, ceiling_db) for hit, peak in levels if hit is not None and peak is not None]
    return _down(min(reach)) if reach else None


def gain_for(level: Level, target_lufs: float, ceiling_db: float) -> float | None:
    hit, peak = level
    if hit is None or peak is None:
        return None
    return max(GAINS_DB[0], min(round(target_lufs - hit, 2), _most_gain(peak, ceiling_db)))


def _most_gain(peak_db: float, ceiling_db: float) -> float:
    return min(_down(ceiling_db - peak_db), GAINS_DB[1])


def _down(db: float) -> float:
    return math.floor(100 * db) / 100


_ON_TARGET_LU = 0.05


def set_gains(asked: MatchLevels, selection: Selection, cue_sounds: CueSounds, levels: list[SoundLevel]) -> Matched:
    reel = selection.reel
    pairs = [(level.hit_lufs, level.peak_dbtp) for level in levels]
    ceiling = selection.plan.sheet.output.ceiling_db if asked.ceiling_db is None else asked.ceiling_db
    if (highest := highest_common(pairs, ceiling)) is None:
        raise HitpointError("invalid_request", "No cue makes a sound.", "/cues", "Switch a cue on, or name others.")
    target = highest if asked.target_lufs is None else asked.target_lufs
    cues = []
    for cue_sound, level, pair in zip(cue_sounds.cues, levels, pairs, strict=True):
        cue = cue_level(cue_sound, level, gain_for(pair, target, ceiling))
        cues.append(cue.model_copy(update={"delta_lu": round(cue.gain_db - cue_sound.cue.cue.gain_db, 2)}))
    ops = [{"type": "cue.set", "cue": cue.id, "patch": {"gain_db": cue.gain_db}} for cue in cues if cue.delta_lu]
    version = reel.version
    plan = None
    if ops:
        about = {"label": f"Matched levels to {target:g} LUFS", "reason": asked.reason, "base_version": reel.version}
        edit = validate(Edit, {"reel": reel.name, "ops": ops, **about})
        edited = edit_reel(edit, dry_run=asked.dry_run, heard=[cue.id for cue in cues])
        version = edited.version
        plan = edited.plan

    def is_off(cue: CueLevel) -> bool:
        return cue.hit_loudness_lufs is None or abs(cue.hit_loudness_lufs - target) > _ON_TARGET_LU

    return Matched(
        reel=reel.name,
        version=version,
        target_lufs=target,
        ceiling_db=ceiling,
        changed=len(ops),
        off_target=sum(map(is_off, cues)),
        cues=sorted(cues, key=lambda cue: (not is_off(cue), -abs(cue.delta_lu or 0)))[: limits.LISTED_CUES],
        notes=shortened([f"{cue.id} is left out: {cue.message}" for cue in cue_sounds.failed]),
        plan_id=plan["plan_id"] if plan else None,
        plan=plan if len(ops) <= limits.LISTED_CUES else None,
    )

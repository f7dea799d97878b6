"""Sets cue gains to one hit loudness."""

from ..reels.cells import shortened
from ..reels.edits import edit_reel
from ..reels.measure.matching import gain_for, highest_common
from ..schema import limits
from ..schema.errors import HitpointError
from ..schema.measuring import CueLevel, Matched, MatchLevels
from ..schema.reels import Edit
from ..schema.validation import validate
from ..sheets.rendered import CueSounds
from .excerpts import Scope, SoundLevel, cue_level
from .kinds import step

_ON_TARGET_LU = 0.05


@step("Setting gains")
def set_gains(asked: MatchLevels, scope: Scope, cue_sounds: CueSounds, levels: list[SoundLevel]) -> Matched:
    reel = scope.reel
    pairs = [(level.hit_lufs, level.peak_dbtp) for level in levels]
    ceiling = scope.plan.sheet.output.ceiling_db if asked.ceiling_db is None else asked.ceiling_db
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

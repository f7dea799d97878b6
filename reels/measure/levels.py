"""How loud sounds are, and the gains that match them. Those follow from the sounds alone, so they never stack."""

import math
from collections.abc import Sequence

from ...dsp.audio import gain_to_db
from ...dsp.loudness import sound_loudness
from ...dsp.onset import find_hit
from ...dsp.sync_points import loudness_point
from ...dsp.true_peak import true_peak
from ...schema import limits
from ...schema.base import Record
from ...schema.errors import HitpointError
from ...schema.measuring import CueLevel, Matched, MatchLevels
from ...schema.reels import Edit
from ...schema.sound_kinds import KINDS
from ...schema.take import Take
from ...schema.validation import validate
from ...sheets.rendered import CueSound, CueSounds
from ..edits import edit_reel
from .passage import left_out
from .selection import Selection

_GAINS_DB = (-60.0, 12.0)
_ON_TARGET_LU = 0.05


class SoundLevel(Record):
    """At a gain of 0 dB; None for silence."""

    hit_lufs: float | None
    peak_dbtp: float | None
    hit_sample: int


def in_group(cue_sound: CueSound, level: SoundLevel) -> SoundLevel:
    """With the gain of the cue's group."""
    found = {"hit_lufs": level.hit_lufs, "peak_dbtp": level.peak_dbtp}
    gain_db = cue_sound.cue.group.gain_db
    return level.model_copy(update={key: db + gain_db for key, db in found.items() if db is not None})


def cue_level(cue_sound: CueSound, level: SoundLevel, gain_db: float | None = None) -> CueLevel:
    gain = cue_sound.cue.cue.gain_db if gain_db is None else gain_db
    hit, peak = (None if db is None else round(db + gain, 2) for db in (level.hit_lufs, level.peak_dbtp))
    return CueLevel(
        id=cue_sound.cue.id, name=cue_sound.cue.name, gain_db=gain, hit_loudness_lufs=hit, true_peak_dbtp=peak
    )


def sound_level(cue_sound: CueSound) -> SoundLevel:
    sound = cue_sound.sound
    rate = cue_sound.order.sample_rate
    audio = sound.store.load(sound.digest)
    source = cue_sound.order.source
    is_on_hit = cue_sound.parts[0].sound.sync_by != "request" and not cue_sound.order.is_backwards
    hit = (
        min(sound.sync_sample + cue_sound.cue.shape.loudest_stroke, len(audio)) if is_on_hit else find_hit(audio, rate)
    )
    lands_by = KINDS[source.kind].sync if is_on_hit and isinstance(source, Take) else "attack"
    peak = true_peak(audio)
    loudness = sound_loudness(audio, rate, loudness_point(audio, rate, lands_by, hit))[1]
    return SoundLevel(hit_lufs=loudness, peak_dbtp=gain_to_db(peak) if peak else None, hit_sample=hit)


def highest_common(levels: Sequence[SoundLevel], ceiling_db: float) -> float | None:
    reach = [level.hit_lufs + _most_gain(level, ceiling_db) for level in levels if level.hit_lufs is not None]
    return _down(min(reach)) if reach else None


def gain_for(level: SoundLevel, target_lufs: float, ceiling_db: float) -> float | None:
    if level.hit_lufs is None:
        return None
    return max(_GAINS_DB[0], min(round(target_lufs - level.hit_lufs, 2), _most_gain(level, ceiling_db)))


def _most_gain(level: SoundLevel, ceiling_db: float) -> float:
    """For a sound that has a loudness, and so a peak."""
    return min(_down(ceiling_db - (level.peak_dbtp or 0)), _GAINS_DB[1])


def _down(db: float) -> float:
    return math.floor(100 * db) / 100


def set_gains(asked: MatchLevels, selection: Selection, cue_sounds: CueSounds, levels: list[SoundLevel]) -> Matched:
    reel = selection.reel
    levels = list(map(in_group, cue_sounds.cues, levels))
    ceiling = selection.plan.sheet.output.ceiling_db if asked.ceiling_db is None else asked.ceiling_db
    if (highest := highest_common(levels, ceiling)) is None:
        raise HitpointError("invalid_request", "No cue makes a sound.", "/cues", "Switch a cue on, or name others.")
    target = highest if asked.target_lufs is None else asked.target_lufs
    cues = []
    for cue_sound, level in zip(cue_sounds.cues, levels, strict=True):
        cue = cue_level(cue_sound, level, gain_for(level, target, ceiling))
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
        notes=left_out(cue_sounds),
        plan_id=plan["plan_id"] if plan else None,
        plan=plan if len(ops) <= limits.LISTED_CUES else None,
    )

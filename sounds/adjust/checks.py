"""Judges an adjustment by its sound cards: did each word do its job, and was anything harmed?"""

from ...dsp.card import CLEAR_LOW_STEP_DB, CLEAR_STEP_DB
from ...dsp.sync_points import FRAME_MS
from ...schema.adjust import Amount, Caution, Check, Safety
from ...schema.finish import CEILING_DBTP, SoundCard
from ...schema.sound_kinds import DEFAULT_KIND, KINDS, sync_name
from .moves import Moves
from .subject import WIDE_BASS_DB
from .words import Word

AIR_DRIFT_DB = 1.5
LEVEL_DRIFT_LU = 1.0
_SUBTLE_SHARE = 0.6
_SHARP_TICK_DB = 15
"""A tick is followed by near silence, so any room costs it punch. With this much left it is still sharp."""
_ROUNDING = 1e-9


def steps_up(card: SoundCard) -> bool:
    """Whether the attack is clear; or for a sound with none, whether its peak, top or start is on its sync point."""
    if card.hit_step_db is None or card.hit_low_step_db is None:
        return card.true_peak_dbtp is not None and abs(card.sync_offset_ms or 0) <= FRAME_MS
    return card.hit_step_db >= CLEAR_STEP_DB or card.hit_low_step_db >= CLEAR_LOW_STEP_DB


def lost_sync(before: SoundCard, after: SoundCard) -> bool:
    """The peak, top or start of a sound with no attack was on its sync point, and has left it."""
    return KINDS[before.kind].sync != "attack" and steps_up(before) and not steps_up(after)


def punch_change_db(before: SoundCard, after: SoundCard) -> float:
    """0 for a sound with no attack."""
    return _moved("punch_db", before, after)


def smeared(before: SoundCard, after: SoundCard, amount: Amount) -> bool:
    if after.kind == "tick" and (after.punch_db or 0) >= _SHARP_TICK_DB:
        return False
    lost_db = -punch_change_db(before, after) - _ROUNDING
    much_slower = (after.attack_ms or 0) > 2 * (before.attack_ms or 0) + 10
    return lost_db > (3 if amount == "a_lot" else 2) or (lost_db > 1 and much_slower)


def mono_safe(card: SoundCard) -> bool:
    return card.mono_bass_loss_db <= WIDE_BASS_DB and card.correlation >= 0


def lost_mono(before: SoundCard, after: SoundCard) -> bool:
    """It is not mono-safe, and either it was or it has become clearly worse."""
    worse = after.mono_bass_loss_db > before.mono_bass_loss_db + 0.5
    return not mono_safe(after) and (mono_safe(before) or worse)


def level_drift_lu(moves: Moves, after: SoundCard) -> float:
    """How far the hit's loudness moved, unless that was asked for."""
    was, now = moves.subject.card.hit_loudness_lufs, after.hit_loudness_lufs
    asked = any(word.kind == "level" for word in moves.words) or any(name.endswith("_level") for name in moves.exact)
    return 0.0 if asked or was is None or now is None else now - was


def air_drift_db(moves: Moves, after: SoundCard) -> float:
    """How far the air moved under words that are not about it."""
    asked = not moves.words or any(word.kind in ("tone", "grit") for word in moves.words)
    return 0.0 if asked else after.air_db - moves.subject.card.air_db


def check_word(word: Word, before: SoundCard, after: SoundCard, amount: Amount) -> Check:
    share = _SUBTLE_SHARE if amount == "subtle" else 1
    is_hit = before.kind == DEFAULT_KIND
    passes = word.passes if is_hit else _measurable(word.passes | word.other_passes, before)
    advice = word.advice if is_hit else word.other_advice or word.advice
    progress = {name: _moved(name, before, after) / (share * needed) for name, needed in passes.items()}
    measure = next((name for name, done in progress.items() if done >= 1 - _ROUNDING), None)
    faults = []
    if progress and measure is None:
        needs = " or ".join(f"{name} {share * needed:+.2g}" for name, needed in passes.items())
        found = ", ".join(f"{name} {_moved(name, before, after):+.2f}" for name in passes)
        faults.append(f"It needs {needs}, and moved {found}.")
    for name, most in word.keeps.items():
        if (moved := _moved(name, before, after)) / most > 1 + _ROUNDING:
            faults.append(f"It moved {name} {moved:+.2f}, past the {most:+g} that it may.")
    if not word.may_soften and smeared(before, after, amount):
        faults.append(f"The attack smeared: punch_db {punch_change_db(before, after):+.2f}.")
    measure = (measure or max(progress, key=progress.__getitem__, default="punch_db")).rstrip("%")
    done = f"{measure} moved {_moved(measure, before, after):+.2f}." if progress else "The attack is intact."
    return Check(
        word=word.name,
        ok=not faults,
        measure=measure,
        before=getattr(before, measure),
        after=getattr(after, measure),
        note=" ".join([*faults, advice]) if faults else done,
    )


def safety(moves: Moves, after: SoundCard) -> Safety:
    return Safety(
        true_peak_dbtp=after.true_peak_dbtp,
        ceiling_dbtp=CEILING_DBTP,
        clipped=(after.true_peak_dbtp or 0) > 0,
        hit_clear=steps_up(after) and not harmed_attack(moves, moves.subject.card, after),
        attack_ms=after.attack_ms,
        punch_change_db=None if after.punch_db is None else round(punch_change_db(moves.subject.card, after), 2),
        mono_bass_loss_db=after.mono_bass_loss_db,
        mono_safe=mono_safe(after),
        turned_down_db=after.turned_down_db,
        whoosh_trim_db=after.whoosh_trim_db,
    )


def harmed_attack(moves: Moves, reference: SoundCard, after: SoundCard) -> bool:
    """This adjustment softened the attack unasked, and it is now smeared against the reference."""
    asked = any(word.may_soften for word in moves.words)
    return not asked and punch_change_db(moves.subject.card, after) < 0 and smeared(reference, after, moves.amount)


def cautions(moves: Moves, root: SoundCard, after: SoundCard) -> list[Caution]:
    before = moves.subject.card
    texts = {}
    loss = f"In mono the bass loses {after.mono_bass_loss_db:.1f} dB, and the correlation is {after.correlation:.2f}."
    if after.true_peak_dbtp is not None and after.true_peak_dbtp > CEILING_DBTP:
        texts["true_peak_above_ceiling"] = f"The true peak is {after.true_peak_dbtp:+.2f} dBTP."
    if lost_mono(before, after):
        texts["mono_broken"] = f"{loss} Lower `width` or `reverb`."
    elif not mono_safe(after) or after.mono_bass_loss_db > 0.75 * WIDE_BASS_DB:
        texts["mono_risk"] = loss
    for which, reference in (("the root take", root), ("its parent", before)):
        if harmed_attack(moves, reference, after):
            texts["attack_smeared"] = f"It has {-punch_change_db(reference, after):.1f} dB less punch than {which}."
    if after.true_peak_dbtp is None:
        texts["hit_not_clear"] = "The sound is silent: every layer's level is 0."
    elif after.sync_offset_ms is not None and not steps_up(after):
        offset = f"{after.sync_offset_ms:+.0f} ms from its sync point"
        texts["sync_moved"] = f"The {after.kind}'s {sync_name(after.kind)} is {offset}. Lower `reverb` or `drive`."
    elif not steps_up(after):
        texts["hit_not_clear"] = "The hit no longer steps up from what leads into it. Lower the whoosh or the reverb."
    if abs(air := air_drift_db(moves, after)) > AIR_DRIFT_DB:
        texts["tone_moved"] = f"The air moved {air:+.1f} dB, though no word was about tone."
    if (level := level_drift_lu(moves, after)) > LEVEL_DRIFT_LU:
        texts["level_moved"] = f"The {after.kind} is {level:.1f} LU louder."
    elif level < -LEVEL_DRIFT_LU:
        texts["got_quieter"] = f"The {after.kind} is {-level:.1f} LU quieter."
    if after.turned_down_db > before.turned_down_db + 1:
        texts["turn_down_grew"] = f"The limiter now turns the whole sound down {after.turned_down_db:.1f} dB."
    return [Caution(code=code, text=text) for code, text in texts.items()]


def _measurable(passes: dict[str, float], card: SoundCard) -> dict[str, float]:
    return {name: needed for name, needed in passes.items() if getattr(card, name.rstrip("%")) is not None}


def _moved(measure: str, before: SoundCard, after: SoundCard) -> float:
    was, now = (getattr(card, measure.rstrip("%")) for card in (before, after))
    if was is None or now is None:
        return 0.0
    return 100 * (now - was) / (was or 1) if measure.endswith("%") else now - was

"""After a first render, takes back what the words did to the sound's harm. Exact values are never touched."""

from copy import deepcopy
from typing import Any

from ...dsp.audio import db_to_gain, gain_to_db
from ...schema.adjust import Guard
from ...schema.finish import CEILING_DBTP, SoundCard
from ...schema.sound_kinds import sync_name
from . import checks
from .controls import safe_range
from .moves import Moves, protect_attack

_SPACE_AND_WEIGHT = ("reverb", "tail_s", "distance", "width", "sub_level", "body_low_db")
_FLATTENING = ("reverb", "drive", "ember")
"""They blur a peak or a top."""


def guard(planned: Moves, root: SoundCard, trial: SoundCard) -> Moves:
    """The moves to keep. `trial` is the card of the planned ones."""
    moves = deepcopy(planned)
    parent = planned.subject.card
    if any(checks.lost_mono(reference, trial) for reference in (parent, root)):
        why = "the bass lost its mono safety"
        widened = moves.raised_by_words("width")
        _take_back(moves, "width", why)
        _take_back(moves, "reverb", why, keep=0.5 if widened else 0)

    halfway = trial.model_copy(update={"punch_db": (parent.punch_db or 0) + checks.punch_change_db(parent, trial) / 2})
    unclear = checks.steps_up(parent) and not checks.steps_up(trial)
    if checks.lost_sync(parent, trial):
        for control in _FLATTENING:
            _take_back(moves, control, _sync_moved(parent), keep=0.5)
    elif unclear or any(checks.harmed_attack(moves, reference, trial) for reference in (parent, root)):
        why = "the hit was no longer clear" if unclear else "the attack smeared"
        half_will_do = not unclear and not any(checks.harmed_attack(moves, card, halfway) for card in (parent, root))
        had_reverb_move = moves.raised_by_words("reverb")
        _take_back(moves, "reverb", why, keep=0.5 if half_will_do else 0)
        if had_reverb_move and moves.values:
            protect_attack(moves, [f"guard: {why}"])

    if abs(checks.air_drift_db(moves, trial)) > checks.AIR_DRIFT_DB:
        for control in [name for name in moves.values if name.startswith("ember") or name.endswith("_tone")]:
            _take_back(moves, control, "the tone moved", either_way=True)

    # Once anything else is taken back, the trial no longer tells how loud the sound will be.
    if moves.moving_words and not moves.guards:
        _keep_level(moves, trial)
    moves.require_a_change()
    return moves


def last_guard(planned: Moves, root: SoundCard, result: SoundCard) -> Moves | None:
    """Milder moves, if many small steps have together harmed the root's sound; the first guard halves only one step."""
    parent = planned.subject.card
    if checks.lost_sync(parent, result):
        return _without_sync_moves(planned)
    smeared = checks.harmed_attack(planned, root, result) and not checks.harmed_attack(planned, parent, result)
    if not smeared and not (checks.lost_mono(root, result) and checks.mono_safe(parent)):
        return None
    moves = deepcopy(planned)
    for control in _SPACE_AND_WEIGHT:
        _take_back(moves, control, "the attack smeared" if smeared else "the bass lost its mono safety")
    moves.require_a_change()
    return moves if moves.guards else None


def _without_sync_moves(planned: Moves) -> Moves | None:
    moves = deepcopy(planned)
    for control in _FLATTENING:
        _take_back(moves, control, _sync_moved(planned.subject.card))
    moves.require_a_change()
    return moves if moves.guards else None


def _sync_moved(card: SoundCard) -> str:
    return f"the {sync_name(card.kind)} left the sync point"


def _take_back(moves: Moves, control: str, why: str, *, keep: float = 0, either_way: bool = False) -> None:
    if not (control in moves.values and control not in moves.exact if either_way else moves.raised_by_words(control)):
        return
    was = moves.was(control)
    for word in moves.by[control]:
        moves.obstacles[word].append(f"The guard took `{control}` back, because {why}.")
    _override(moves, control, round(was + keep * (moves.values[control] - was), 4) if keep else was, why)


def _keep_level(moves: Moves, trial: SoundCard) -> None:
    drift = checks.level_drift_lu(moves, trial)
    if abs(drift) <= checks.LEVEL_DRIFT_LU:
        return
    settings = moves.settings
    levels = {control: getattr(settings, control) for control in moves.subject.level_controls}
    if drift > 0:
        gain_db = -drift - trial.turned_down_db
        why = f"the {trial.kind} got louder"
    else:
        room_db = [gain_to_db((safe_range(control) or [0])[-1] / level) for control, level in levels.items()]
        gain_db = min(-drift, CEILING_DBTP - (trial.true_peak_dbtp or 0), *room_db)
        why = f"the {trial.kind} got quieter"
        if gain_db < 0.1:
            return
    for control, level in levels.items():
        _override(moves, control, round(level * db_to_gain(gain_db), 4), why)


def _override(moves: Moves, control: str, value: Any, why: str) -> None:
    moves.guards.append(Guard(control=control, from_=getattr(moves.settings, control), to=value, why=why))  # pyright: ignore[reportCallIssue]
    moves.move(control, value, [*moves.by.get(control, ()), f"guard: {why}"])

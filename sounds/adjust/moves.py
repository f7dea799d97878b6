"""Plans an adjustment: words first, then `change`, then `set`, each winning over the one before."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...dsp.audio import db_to_gain
from ...schema.adjust import Adjust, Amount, Change, Guard, NoChange, control_range
from ...schema.errors import Faults, HitpointError
from ...schema.finish import FinishSettings
from ...schema.sound_kinds import DEFAULT_KIND
from ..idle_controls import layer_of, why_idle
from .controls import label, safe_range, shown
from .subject import Subject
from .words import Reading, Step, Word, read_moves

CLEAN_ATTACK_DELAY_S = 0.05
_SCALE: dict[Amount, float] = {"subtle": 0.6, "normal": 1.0, "a_lot": 2.0}
_MOST_LAYER_DB = 3.0
_ROOM_CONTROLS = ("space", "tail_s", "distance")


@dataclass
class Moves:
    subject: Subject
    words: list[Word]
    amount: Amount
    values: dict[str, Any] = field(default_factory=dict)
    """The new value of each control that moves."""
    by: dict[str, list[str]] = field(default_factory=dict)
    exact: set[str] = field(default_factory=set)
    """Controls that `set` or `change` named, whether they move or not."""
    obstacles: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What kept each word's steps from moving."""
    notes: list[str] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)

    @property
    def settings(self) -> FinishSettings:
        return self.subject.settings.but(self.values)

    def was(self, control: str) -> Any:
        return getattr(self.subject.settings, control)

    def move(self, control: str, value: Any, by: list[str]) -> None:
        if value == self.was(control):
            self.values.pop(control, None)
            self.by.pop(control, None)
        else:
            self.values[control] = value
            self.by[control] = by

    def raised_by_words(self, control: str) -> bool:
        return control in self.values and control not in self.exact and self.values[control] > self.was(control)

    @property
    def moving_words(self) -> list[Word]:
        return [word for word in self.words if any(word.name in by for by in self.by.values())]

    @property
    def changes(self) -> list[Change]:
        return [
            Change(
                control=control,
                from_=self.was(control),  # pyright: ignore[reportCallIssue]
                to=self.values[control],
                by=self.by[control],
                beyond_safe=control in self.exact and _beyond_safe(control, self.values[control]),
            )
            for control in FinishSettings.model_fields
            if control in self.values
        ]

    @property
    def no_change(self) -> list[NoChange]:
        idle = [word for word in self.words if word not in self.moving_words]
        return [NoChange(word=word.name, reason=self._why_idle(word)) for word in idle]

    def require_a_change(self) -> None:
        if not self.values:
            reasons = [f"{idle.word}: {idle.reason}" for idle in self.no_change]
            reasons += self.notes or (["The values are the sound's own."] if self.exact else [])
            raise HitpointError(
                "nothing_to_change", " ".join(reasons), hint="No take was made. Ask for something else."
            )

    def _why_idle(self, word: Word) -> str:
        obstacles = list(dict.fromkeys(self.obstacles.get(word.name, ())))
        at_limits = all("limit" in obstacle for obstacle in obstacles)
        if word.stuck and (not obstacles or (at_limits and word.kind == "grit")):
            return word.stuck
        return " ".join(obstacles) or "The other words in the call leave it nothing to move."


def plan_moves(request: Adjust, subject: Subject, readings: Mapping[str, Reading] | None = None) -> Moves:
    if not (request.moves or request.set.given or request.deltas):
        hint = 'Give `moves`, like ["bigger"], or values in `set` or `change`. A null is no value.'
        raise HitpointError("invalid_request", "Nothing was asked for.", "/moves", hint)
    moves = Moves(subject, read_moves(request.moves, readings), request.amount)
    _apply_words(moves, request.moves)
    _apply_exact(moves, request)
    _follow_up(moves)
    _add_notes(moves)
    moves.require_a_change()
    return moves


def protect_attack(moves: Moves, by: list[str]) -> None:
    """Much reverb in a room that answers at once needs a pre-delay."""
    settings = moves.settings
    quick_room = settings.space in ("Studio", "Plate", "Hall")
    if settings.reverb >= 0.25 and quick_room and settings.distance < CLEAN_ATTACK_DELAY_S:  # noqa: SIM102
        if "distance" not in moves.exact:
            moves.move("distance", CLEAN_ATTACK_DELAY_S, by)


def _apply_words(moves: Moves, said: list[str]) -> None:
    subject = moves.subject
    conditions = subject.conditions | {moves.amount, *(word.name for word in moves.words)}
    wishes: dict[str, list[tuple[str, Step]]] = defaultdict(list)
    for word in moves.words:
        if reason := word.why_not(subject.kind, said, conditions):
            moves.obstacles[word.name].append(reason)
            continue
        for step in (step for step in word.steps if step.when <= conditions and not step.unless & conditions):
            if step.note:
                moves.notes.append(step.note)
                continue
            for control in subject.level_controls if step.control == "layers" else [step.control]:
                if subject.kind != DEFAULT_KIND and (reason := why_idle(control, subject.kind, subject.own_layers)):
                    moves.obstacles[word.name].append(reason)
                elif (layer := layer_of(control)) and not subject.sounds(layer):
                    moves.obstacles[word.name].append(f"No {layer.capitalize()} sounds in this take.")
                else:
                    wishes[control].append((word.name, step))
    for control, wished in wishes.items():
        names = list(dict.fromkeys(name for name, _ in wished))
        value = _within_limits(moves, control, _wished_value(moves, control, [step for _, step in wished]))
        moves.move(control, value, names)
        if control not in moves.values:
            for name in names:
                moves.obstacles[name].append(f"`{control}` is at the limit for words ({shown(value)}).")


def _wished_value(moves: Moves, control: str, steps: list[Step]) -> Any:
    value = moves.was(control)
    scale = _SCALE[moves.amount]
    card = moves.subject.card
    if control.endswith("_level"):
        change_db = sum(step.db * scale - step.past_limiter * card.turned_down_db for step in steps)
        return value * db_to_gain(min(change_db, _MOST_LAYER_DB))
    for step in steps:
        if isinstance(step.to, dict):
            value = min(step.to[moves.amount], value or float("inf"))
        elif step.of_tail:
            value = min(max(step.least, step.of_tail**scale * card.tail_s), value or float("inf"))
        else:
            value = step.to or value * step.times**scale + step.add * scale
    return value


def _within_limits(moves: Moves, control: str, value: Any) -> Any:
    """A value that is outside the safe range already may stay there, but goes no further."""
    was = moves.was(control)
    a_lot = moves.amount == "a_lot"
    if isinstance(value, str):
        return value
    if control == "max_tail_s":
        return round(min(value, max(30, moves.subject.card.duration_s)), 3)
    low, high = safe_range(control) or (0, 1)
    if control == "reverb":
        high = min(0.4, was + 0.2) if a_lot else min(high, was + 0.12)
    if control == "width" and "wide_bass" in moves.subject.conditions:
        high = was
    value = min(max(round(value, 4), min(round(low, 4), was)), max(round(high, 4), was))
    return was if abs(value - was) < 1e-4 else float(value)


def _apply_exact(moves: Moves, request: Adjust) -> None:
    faults = Faults()
    given = request.set.given
    asked: dict[str, tuple[Any, str]] = {control: (value, "set") for control, value in given.items()}
    for key, amount in request.deltas.items():
        is_level = key.endswith("_level_db")
        control = key.removesuffix("_db") if is_level else key
        if control in given:
            continue
        is_absent = moves.subject.kind != DEFAULT_KIND and why_idle(control, moves.subject.kind, moves.subject.layers)
        if is_level and not is_absent and not moves.subject.sounds(control.removesuffix("_level")):
            message = f"The {control.removesuffix('_level').capitalize()} is silent, so it cannot be scaled."
            faults.add(f"/change/{key}", message, f"Use `set` with `{control}` to switch it on.")
        wanted = moves.was(control) * db_to_gain(amount) if is_level else moves.was(control) + amount
        low, high = control_range(control) or (0, 0)
        value = float(min(max(round(wanted, 6), low), high)) if amount else moves.was(control)
        if abs(value - wanted) > 1e-5:
            moves.notes.append(f"`{control}` stops at {shown(value)}, the end of its range.")
        asked[control] = value, "change"
    faults.raise_any()

    for control, (value, by) in asked.items():
        if reason := why_idle(control, moves.subject.kind, moves.subject.own_layers):
            moves.notes.append(reason)
            continue
        for word in moves.by.get(control, ()):
            moves.obstacles[word].append(f"`{by}` decides `{control}`.")
        moves.exact.add(control)
        moves.move(control, value, [by])


def _follow_up(moves: Moves) -> None:
    if not (moves.was("reverb") or moves.settings.reverb):
        for control in set(_ROOM_CONTROLS) & set(moves.values) - moves.exact:
            for word in moves.by[control]:
                moves.obstacles[word].append("The sound has no reverb.")
            moves.move(control, moves.was(control), [])
    if moves.raised_by_words("reverb") and "more_distant" not in moves.by["reverb"]:
        protect_attack(moves, moves.by["reverb"])
    if moves.subject.at_ceiling and "ember_match" not in moves.exact:
        for word in moves.moving_words:
            least = word.match_ember_from
            raised = word.name in moves.by.get("ember", ())
            if least is not None and moves.settings.ember >= least and (least or raised):
                moves.move("ember_match", True, [word.name])


def _add_notes(moves: Moves) -> None:
    settings = moves.settings
    exact = moves.exact & set(moves.values)
    is_hit = moves.subject.kind == DEFAULT_KIND
    for change in moves.changes:
        if change.beyond_safe and (safe := safe_range(change.control)):
            low, high = safe
            moves.notes.append(f"{label(change.control)} {shown(change.to)} is outside its safe {low:g} to {high:g}.")
    if "sub_level" in exact and settings.sub_level and "sub" not in moves.subject.layers and is_hit:
        moves.notes.append("This take has no Sub of its own, so a plain synth tone plays as its Sub.")
    if "ember" in exact and settings.ember >= 0.4 and moves.subject.at_ceiling and not settings.ember_match:
        moves.notes.append("The limiter will take back the level that Ember adds; `ember_match` avoids that.")
    if exact.intersection(_ROOM_CONTROLS) and not settings.reverb:
        moves.notes.append("`reverb` is 0, so the room is not heard.")
    if settings.tail_s > moves.was("tail_s") and settings.max_tail_s and "max_tail_s" not in moves.values:
        moves.notes.append(f"`max_tail_s` still ends the sound {shown(settings.max_tail_s)} s after the HIT.")


def _beyond_safe(control: str, value: Any) -> bool:
    safe = safe_range(control)
    return safe is not None and not safe[0] <= value <= safe[1]

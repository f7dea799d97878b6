"""A reel's history: reading it, and going back in it. Going back is itself a step, so nothing is ever lost."""

from dataclasses import replace

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError, did_you_mean
from ..schema.reel_steps import Head, Step
from ..schema.reels import Checkpoint, Edited, GetHistory, History, Revert, TakeBack
from ..schema.take import USER
from ..schema.text import one_line, quoted
from ..schema.validation import validate
from ..store.reels import records, reels
from .cells import differences
from .edits import cells_at, commit, writing
from .rebalance_steps import refuse_to_part, take_back_together
from .taking_back import take_back


def get_history(request: GetHistory | Json) -> History:
    """The checkpoints of a `reel`, and its last `limit` steps before `before_version`. Raises `not_found`."""
    asked = validate(GetHistory, request)
    reel = reels.head(asked.reel)
    steps = reels.history(reel, asked.limit, asked.before_version)
    who = caller()
    standing = reels.standing(reel, by=who.name if who.is_agent else None, limit=1)
    undone = reels.last_undo(reel, who.name)
    return History(
        reel=reel.name,
        version=reel.version,
        steps=steps,
        checkpoints=checkpoints(reel),
        next_undo=standing[0].label if standing else None,
        next_redo=undone.label.removeprefix("Undo: ") if undone else None,
    )


def undo(request: TakeBack | Json) -> Edited:
    """Takes back an agent's own last step in a `reel`, or for the user anyone's. Returns the reel and a diff.

    What later work holds is `skipped`. It goes on standing, and later undos pass over it for as long as it is held.
    A step of a `conform_show` is taken back in all its reels, or in none.
    Raises `nothing_to_change`, `stale_version` or `not_found`.
    """
    asked = validate(TakeBack, request)
    who = caller()

    def write(reel: Head) -> Edited:
        by = who.name if who.is_agent else None
        passed = list[Step]()
        found = reels.standing(reel, by=by, limit=1)
        for step in reels.standing(reel, by=by) if found and found[0].tried else found:
            if together := take_back_together(reel, step):
                return together
            back = take_back(reel.cells, [(step, [*_others(reel, step.live_since or 0), *passed])])
            if back.changes or not step.tried:
                if not back.changes:
                    reels.mark_tried(reel, step.version)
                label = f"Undo: {step.label}"
                return commit(reel, back.changes, back.skipped, label=label, kind="undo", target=step.version)
            passed.append(step)
        message = "There is no step of yours to undo." if who.is_agent else "There is no step to undo."
        raise _nothing(message + " Later work holds what is left." * bool(passed))

    return writing(asked.reel, asked.base_version, write)


def redo(request: TakeBack | Json) -> Edited:
    """Takes back the caller's last undo in a `reel`, but for what others have changed. Returns and raises as `undo`."""
    asked = validate(TakeBack, request)

    def write(reel: Head) -> Edited:
        if not (step := reels.last_undo(reel, caller().name)):
            raise _nothing("There is no undo of yours to redo.")
        if together := take_back_together(reel, step):
            return together
        back = take_back(reel.cells, [(step, _new_since(reel, step))])
        if not back.changes:
            raise _nothing(f"Nothing can be redone. {'; '.join(back.skipped[:3])}".strip())
        label = f"Redo: {step.label.removeprefix('Undo: ')}"
        return commit(reel, back.changes, back.skipped, label=label, kind="redo", target=step.version)

    return writing(asked.reel, asked.base_version, write)


def revert_my_changes(request: Revert | Json) -> Edited:
    """Takes back the caller's steps in a `reel` after `since_version`, as one step. Returns the reel and a diff.

    What other authors' later work holds is `skipped`. Raises `stale_version` or `not_found`.
    """
    asked = validate(Revert, request)
    label = "Reverted own changes" + (f" since version {asked.since_version}" if asked.since_version else "")
    return writing(asked.reel, asked.base_version, lambda reel: _revert(reel, asked.since_version or 0, label))


def save_checkpoint(request: Checkpoint | Json) -> History:
    """Gives the present version of a `reel` a `name`. Returns its history; raises `already_exists` or `not_found`."""
    asked = validate(Checkpoint, request)
    reel = reels.head(asked.reel)
    name = one_line(asked.name)
    if checkpoints(reel).get(name, reel.version) != reel.version:
        raise HitpointError(
            "already_exists", f"There is a checkpoint {quoted(name)} already.", "/name", "Use another name."
        )
    records.put(reel, "checkpoint", name, {"version": reel.version})
    return get_history({"reel": reel.name, "limit": 1})


def restore_checkpoint(request: Checkpoint | Json) -> Edited:
    """Takes a `reel` back to the checkpoint of this `name`, and returns it with a diff.

    An agent takes back only what it did itself since. Raises `not_found` or `stale_version`.
    """
    asked = validate(Checkpoint, request)

    def write(reel: Head) -> Edited:
        known = checkpoints(reel)
        label = f"Back to {one_line(asked.name)}"
        if (version := known.get(one_line(asked.name))) is None:
            message = f"There is no checkpoint {quoted(asked.name)}."
            raise HitpointError("not_found", message, "/name", did_you_mean(asked.name, known))
        if caller().is_agent:
            return _revert(reel, version, label)
        refuse_to_part(reel, range(version + 1, reel.version + 1))
        return commit(reel, differences(reel.cells, cells_at(reel, version)), label=label, restores=version)

    return writing(asked.reel, asked.base_version, write)


def _revert(reel: Head, since: int, label: str) -> Edited:
    others = _others(reel, since)
    mine = reels.standing(reel, since, by=caller().name)
    refuse_to_part(reel, {step.version for step in mine})
    paired = [(step, [other for other in others if (other.live_since or 0) >= (step.live_since or 0)]) for step in mine]
    back = take_back(reel.cells, paired)
    return commit(reel, back.changes, back.skipped, label=label, reverses=back.reverses)


def _others(reel: Head, after: int) -> list[Step]:
    """What other authors have done since, and still stands."""
    later = [*reels.standing(reel, after), *reels.overrulings(reel, after)]
    return [step for step in later if step.author != caller().name]


def _new_since(reel: Head, undone: Step) -> list[Step]:
    """What other authors have done since an undo. An agent's earlier edit that only went and came back is not new.

    The user's edit is: to redo it was the user's choice, which an agent leaves alone.
    """
    earlier = reels.undone_since(reel, undone.version)
    new = list[Step]()
    for step in _others(reel, undone.version):
        changes = [c for c in step.changes if step.author == USER or (step.version, c.address) not in earlier]
        if changes:
            new.append(replace(step, changes=changes))
    return new


def checkpoints(reel: Head) -> dict[str, int]:
    return {name: row["version"] for name, row in records.of(reel, "checkpoint").items()}


def _nothing(message: str) -> HitpointError:
    return HitpointError("nothing_to_change", message, hint="`get_history` shows the steps and their authors.")

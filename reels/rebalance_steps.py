"""A rebalance is one step in each of several stored reels. They are made, undone and redone together or not at all."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..schema.base import Json
from ..schema.errors import HitpointError, inside
from ..schema.reel_steps import Head, Step
from ..schema.reels import Edited
from ..schema.text import folded, listed, quoted
from ..store.reels import linked_steps, reels
from ..store.reels.linked_steps import NewStep
from .cells import cells_of, changed, differences, in_words, ranks_of
from .checking import cleaned, with_ids
from .edits import check_references, state_of
from .taking_back import take_back

_LONGEST_LABEL = 80
_NAMED_REELS = 6


@dataclass(frozen=True)
class NewState:
    name: str
    reel: Head | None
    """As it was read. None for a reel that is to be made."""
    sheet: Json
    cut_id: str | None
    label: str
    reason: str
    is_alone: bool


def store_together(states: Mapping[int, NewState], *, dry_run: bool) -> dict[int, int | None]:
    """`states` are by their places in the request, and so are the versions that it returns."""
    steps = {}
    for number, state in states.items():
        with inside(f"/reels/{number}"):
            steps[number] = _step_to(state)
    changing = {n: step for n, step in steps.items() if step.changes}
    versions = {n: state.reel and state.reel.version for n, state in states.items()}
    if dry_run:
        return versions
    try:
        heads = linked_steps.append(list(changing.values()))
    except reels.Overtaken:
        edited = [step.reel.name for step in changing.values() if step.reel.version and _has_moved_on(step.reel)]
        message = f"{listed(edited, _NAMED_REELS)} changed during the conform, so no reel was changed."
        raise HitpointError("stale_version", message, "/reels", "Conform the show again.") from None
    return versions | {n: head.version for n, head in zip(changing, heads, strict=True)}


def take_back_together(reel: Head, step: Step) -> Edited | None:
    """Undoes a step of a rebalance, or redoes it if `step` is its undo. None for any other step."""
    if not (link := linked_steps.of(reel).get(step.version)):
        return None
    kind = "redo" if step.kind == "undo" else "undo"
    heads = [reel, *(reels.head(name) for name in link.versions if name != reel.name)]
    steps = []
    for head in heads:
        (own,) = reels.steps(head, "version = ?", link.versions[head.name])
        undone_since = reels.steps(head, "kind = 'undo' AND live_since > ?", own.version) if kind == "redo" else []
        back = take_back(head.cells, [(own, [*reels.standing(head, own.live_since or 0), *undone_since])])
        if back.skipped or own.live_since is None:
            if _has_moved_on(reel):
                raise reels.Overtaken
            message = (
                f"{quoted(step.label)} changed {listed(list(link.versions), _NAMED_REELS)} together, and later work "
                f"holds it in {head.name}, so it is left in all of them. {'; '.join(back.skipped[:3])}."
            )
            hint = f"Take back that work in {head.name} first, or conform the show to the other cuts."
            raise HitpointError("nothing_to_change", message, hint=hint)
        about = {
            "label": f"{kind.capitalize()}: {own.label.removeprefix('Undo: ')}",
            "kind": kind,
            "target": own.version,
        }
        steps.append(NewStep(head, changed(head.cells, back.changes), back.changes, in_words(back.changes), about))
    done = linked_steps.append(steps, link.rebalance)
    others = [f"{head.name}: {'redone' if kind == 'redo' else 'undone'} too" for head in done[1:]]
    return Edited(**dict(state_of(done[0])), diff=[*steps[0].diff, *others])


def refuse_to_part(reel: Head, versions: Iterable[int]) -> None:
    """Refuses to take these steps back in one reel alone, if that would leave a part of a rebalance."""
    links = linked_steps.of(reel)
    crossed = [links[version] for version in versions if version in links]
    times = Counter(link.rebalance for link in crossed)
    if link := next((link for link in crossed if times[link.rebalance] % 2), None):
        message = (
            f"Version {link.versions[reel.name]} changed {listed(list(link.versions), _NAMED_REELS)} together. "
            "To take it back here alone could leave a cue in two reels, or in none."
        )
        raise HitpointError(
            "invalid_request", message, hint="Take it back in all of them first, with `undo` or `redo`."
        )


def _step_to(state: NewState) -> NewStep:
    with inside("/sheet"):
        sheet = with_ids(cleaned(state.sheet))
    reel = state.reel or _place_for(state.name)
    before = ranks_of(reel.cells)
    sheet = sheet if state.reel and "sheet/name" in reel.cells else {k: v for k, v in sheet.items() if k != "name"}
    last = max(before.values(), default=0)
    ranks = {cue["id"]: before.get(cue["id"]) or last + n for n, cue in enumerate(sheet["cues"], 1)}
    cells = cells_of(sheet, ranks, state.cut_id)
    if not reel.version:
        reel = replace(reel, cells=cells_of(sheet | {"cues": []}, {}, None))
    changes = differences(reel.cells, cells)
    check_references(changes, lambda cue: f"/sheet/cues/{list(ranks).index(cue)}" if cue else "/sheet")
    about = {"label": state.label[:_LONGEST_LABEL], "reason": state.reason}
    return NewStep(reel, changed(reel.cells, changes), changes, in_words(changes), about, is_linked=not state.is_alone)


def _place_for(name: str) -> Head:
    """A reel of this name may be left from a rebalance that was undone. It is then empty, and is used again."""
    if not any(folded(row.reel) == folded(name) for row in reels.rows()):
        return Head(0, name, 0, {})
    reel = reels.head(name)
    if ranks_of(reel.cells) or reel.cells.get("cut"):
        raise HitpointError("already_exists", f"There is a reel {quoted(name)} already.", "/name", "Use another name.")
    return reel


def _has_moved_on(reel: Head) -> bool:
    return reels.head(reel.name).version != reel.version

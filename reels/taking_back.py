"""Takes steps back without touching what other authors did after them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..schema.base import Json
from ..schema.cue_sheet import EDGES
from ..schema.errors import HitpointError
from ..schema.reel_steps import CellChange, Cells, Step
from ..schema.text import quoted
from .cells import CLOCK, PLACES, RANK, changed, differences, owner, parse, sheet_of
from .checking import cleaned


@dataclass(frozen=True)
class TakenBack:
    changes: list[CellChange]
    skipped: list[str]
    reverses: dict[str, list[int]]
    """The steps whose change to each cell is taken back."""


def take_back(cells: Cells, steps: Sequence[tuple[Step, Sequence[Step]]], cut_stays: str | None = None) -> TakenBack:
    """Each step, newest first, comes with the later steps that must be left standing.

    A cue's position holds only for the cut that it was set against, so the two never go back apart. `cut_stays` is
    a reason to keep every step that changes the cut.
    """
    back = _walk(cells, steps, cut_stays)
    changes, unsound = _sound_part(cells, back.changes)
    left = {change.address for change in back.changes} - {change.address for change in changes}
    if cut_stays is None and "cut" in back.reverses and any(map(_is_timing, left)):
        return take_back(cells, steps, unsound[0])
    reverses = {address: versions for address, versions in back.reverses.items() if address not in left}
    return TakenBack(changes, [*back.skipped, *unsound], reverses)


def _walk(cells: Cells, steps: Sequence[tuple[Step, Sequence[Step]]], cut_stays: str | None) -> TakenBack:
    working = cells
    skipped = {}
    reverses = defaultdict[str, list[int]](list)
    kept: list[tuple[str, CellChange]] = []
    for step, later in steps:
        claims = _claims(later)
        obstacles = _obstacles(step, working, {change.address: author for author, change in claims})
        if any(change.address == "cut" for change in step.changes) and (
            why := _holds_the_cut(step, obstacles, [*claims, *kept]) or cut_stays
        ):
            obstacles = [f"all of {quoted(step.label)}, which changed the cut: {why}"] * len(obstacles)
        inverse = []
        for change, obstacle in zip(step.changes, obstacles, strict=True):
            if obstacle:
                skipped[obstacle] = None
                kept.append((step.author, change))
            else:
                inverse.append(CellChange(change.address, change.after, change.before))
                reverses[change.address].append(step.version)
        working = changed(working, inverse)
    return TakenBack(differences(cells, working), list(skipped), reverses)


def _claims(later: Sequence[Step]) -> list[tuple[str, CellChange]]:
    """Who changed what, oldest first. A change and the revert of it cancel out."""
    versions = {step.version for step in later}
    claims = []
    reverted: set[tuple[str, int]] = set()
    for step in sorted(later, key=lambda step: -(step.live_since or 0)):
        for change in step.changes:
            if (change.address, step.version) in reverted:
                continue
            taken = step.reverses.get(change.address, [])
            reverted.update((change.address, version) for version in taken)
            if not (taken and versions.issuperset(taken)):
                claims.append((step.author, change))
    return claims[::-1]


def _holds_the_cut(step: Step, obstacles: list[str | None], claims: list[tuple[str, CellChange]]) -> str | None:
    for author, change in claims:
        _, key, cue = parse(change.address)
        if change.address == "cut":
            return f"{author} changed the cut again afterwards"
        if key in PLACES and change.after is not None:
            return f"{author} placed {cue} against that cut afterwards"
    pairs = zip(step.changes, obstacles, strict=True)
    return next((obstacle for change, obstacle in pairs if obstacle and _is_timing(change.address)), None)


def _is_timing(address: str) -> bool:
    return address == "cut" or address in CLOCK or parse(address)[1] in PLACES


def _obstacles(step: Step, cells: Cells, writers: dict[str, str]) -> list[str | None]:
    """A cue that was added or removed, then or since, is kept or taken back whole."""
    by_cue = {cue: author for address, author in writers.items() if (cue := parse(address)[2])}
    stale = {change.address for change in step.changes if cells.get(change.address) != change.after}
    whole = {cue for address in (*writers, *(c.address for c in step.changes)) if (cue := parse(address))[1] == RANK}
    whole = {cue for _, _, cue in whole}
    altered = {parse(address)[2] for address in stale}
    placed = {parse(c.address)[2] for c in step.changes if parse(c.address)[1] in PLACES and c.before is not None}
    adrift = placed if cells.get("cut") != step.cut else set()
    placer = next((author for address, author in writers.items() if parse(address)[1] in PLACES), None)
    obstacles = []
    for change in step.changes:
        _, key, cue = parse(change.address)
        if cue in whole and (cue in by_cue or cue in altered):
            obstacles.append(f"{cue}: {by_cue.get(cue, 'somebody')} changed it afterwards")
        elif cue and cue not in whole and f"cue/{RANK}/{cue}" not in cells:
            obstacles.append(f"{cue}: it was removed afterwards")
        elif change.address in CLOCK and placer:
            obstacles.append(f"timeline {key}: {placer} placed a cue by it afterwards")
        elif change.address in writers or change.address in stale:
            who = writers.get(change.address, "somebody")
            obstacles.append(f"{owner(change.address)} {key}: {who} changed it afterwards".replace(" :", ":"))
        elif cue in adrift and (cue in whole or key in PLACES):
            obstacles.append(f"{cue}: its earlier place was against another cut")
        else:
            obstacles.append(None)
    return obstacles


def _sound_part(cells: Cells, changes: list[CellChange]) -> tuple[list[CellChange], list[str]]:
    """Leaves out what the remaining work depends on: a track long enough for a cue, or a cue that another names."""
    skipped: list[str] = []
    while changes:
        sheet = sheet_of(changed(cells, changes))
        try:
            owners = {parse(change.address)[2] for change in changes}
            cleaned(sheet, None if "" in owners else owners)
            break
        except HitpointError as error:
            fault = error.faults[0]
        at = re.match(r"/cues/(\d+)", fault.field or "")
        cue = sheet["cues"][int(at[1])] if at else {}
        owners = {owner(change.address) for change in changes}
        suspects = [*_named_by(cue, fault.field or ""), cue.get("id"), "timeline", "sheet"]
        culprit = next((name for name in suspects if name in owners), None)
        changes = [change for change in changes if culprit is not None and owner(change.address) != culprit]
        skipped.append(
            f"{culprit or 'the rest'}: later work depends on it ({cue.get('id', 'the sheet')}: {fault.message})"
        )
    return changes, skipped


def _named_by(cue: Json, field: str) -> list[str]:
    """The cue that the key at fault names."""
    named = {"same_as": cue.get("same_as")} | {key: cue.get(key, {}).get("cue") for key in EDGES}
    return [other for key, other in named.items() if other and key in field.split("/")]

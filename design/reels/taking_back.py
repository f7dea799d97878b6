"""Takes steps back without touching what other authors did after them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...schema.errors import HitpointError
from ...schema.reel_steps import Cells, Change, Step
from .cells import RANK, changed, differences, owner, parse, sheet_of
from .checking import cleaned

_CLOCK = {f"timeline/{key}" for key in ("start_timecode", "fps", "sample_rate", "tempo")}
"""What gives a position its meaning."""


@dataclass(frozen=True)
class TakenBack:
    changes: list[Change]
    skipped: list[str]


def take_back(cells: Cells, steps: Sequence[tuple[Step, Sequence[Step]]]) -> TakenBack:
    """Each step, newest first, comes with the later steps of others that must be left standing."""
    working, skipped = cells, {}
    for step, later in steps:
        writers = {change.address: other.author for other in later for change in other.changes}
        inverse = []
        for change, obstacle in zip(step.changes, _obstacles(step, working, writers), strict=True):
            if obstacle:
                skipped[obstacle] = None
            else:
                inverse.append(Change(change.address, change.after, change.before))
        working = changed(working, inverse)
    changes, unsound = _sound_part(cells, differences(cells, working))
    return TakenBack(changes, [*skipped, *unsound])


def _obstacles(step: Step, cells: Cells, writers: dict[str, str]) -> list[str | None]:
    """A cue that was added or removed, then or since, is kept or taken back whole."""
    by_cue = {cue: author for address, author in writers.items() if (cue := parse(address)[2])}
    stale = {change.address for change in step.changes if cells.get(change.address) != change.after}
    whole = {cue for address in (*writers, *(c.address for c in step.changes)) if (cue := parse(address))[1] == RANK}
    whole = {cue for _, _, cue in whole}
    altered = {parse(address)[2] for address in stale}
    obstacles = []
    for change in step.changes:
        _, key, cue = parse(change.address)
        if cue in whole and (cue in by_cue or cue in altered):
            obstacles.append(f"{cue}: {by_cue.get(cue, 'somebody')} changed it afterwards")
        elif cue and cue not in whole and f"cue/{RANK}/{cue}" not in cells:
            obstacles.append(f"{cue}: it was removed afterwards")
        elif change.address in _CLOCK and (placer := next((w for a, w in writers.items() if "/position/" in a), None)):
            obstacles.append(f"timeline {key}: {placer} placed a cue by it afterwards")
        elif change.address in writers or change.address in stale:
            who = writers.get(change.address, "somebody")
            obstacles.append(f"{owner(change.address)} {key}: {who} changed it afterwards".replace(" :", ":"))
        else:
            obstacles.append(None)
    return obstacles


def _sound_part(cells: Cells, changes: list[Change]) -> tuple[list[Change], list[str]]:
    """Leaves out what the remaining work depends on: a track long enough for a cue, or a cue that another copies."""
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
        suspects = [cue.get("same_as")] * (fault.field or "").endswith("same_as") + [cue.get("id"), "timeline", "sheet"]
        culprit = next((name for name in suspects if name in owners), None)
        changes = [change for change in changes if culprit is not None and owner(change.address) != culprit]
        skipped.append(
            f"{culprit or 'the rest'}: later work depends on it ({cue.get('id', 'the sheet')}: {fault.message})"
        )
    return changes, skipped

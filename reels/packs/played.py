"""Finds the takes that cues play by their words, in a sheet or at any version of a reel."""

from collections.abc import Iterator
from contextlib import suppress

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.cue_sheet import EDGES, FILE_KEYS, Cue, CueSheet
from ...schema.errors import Faults, HitpointError
from ...schema.packed import PackedReel
from ...schema.reel_steps import CellChange, Cells
from ...schema.roles import Role
from ...schema.take import Take
from ...schema.validation import validate
from ...sheets.cue_sounds import source_cues
from ...sheets.new_sound import NewSound
from ...sheets.parts import Parts
from ...sheets.positions import positions_of
from ...store import takes
from ...store.progress import stop_if_asked
from ...store.reels.travel import PROPOSAL
from ...timeline.spans import read_spans
from ..cells import changed, parse, sheet_of
from ..patches import patched

_SAME_TAKE = {*Role.UNHEARD.keys(Cue), "finish", "clip", "cut", "groups", "output"} - {"offset_ms"}


def described_takes(sheet: Json) -> dict[str, Take]:
    """By the identity that they have on every home. Cues that are switched off count, as a conform may restore them."""
    stop_if_asked()
    described: list[NewSound] = []
    with suppress(HitpointError):  # An earlier version may name what is gone, and would not render here either.
        checked = validate(CueSheet, sheet)
        faults = Faults()
        sourced = source_cues(checked.cues, checked.defaults, faults)
        positions = positions_of(checked.timeline, caller().settings.default_session_rate, faults)
        spans = read_spans([item.cue for item in sourced], [item.id for item in sourced], positions, faults)
        parts = Parts(sourced, spans, checked.defaults, faults, stored=True)
        for named in (one for at, item in enumerate(sourced) if item.owner is not None for one in parts.named(at)):
            if not any(getattr(named.owner, key) for key in FILE_KEYS):
                with suppress(HitpointError):
                    described += parts.part(named).variations
    found = takes.find_visible(new.identity for new in described)
    return {new.described_as or new.identity: found[new.identity] for new in described if new.identity in found}


def sheets_of(reel: PackedReel) -> Iterator[Json]:
    """Its sheet; then the cues of each earlier version that may have played other takes; then those on offer."""
    yield (present := sheet_of(reel.cells))
    cells = reel.cells
    for step in reversed(reel.steps[1:]):
        cells = changed(cells, [CellChange(address, after, before) for address, before, after in step.changes])
        heard = [parse(change[0]) for change in step.changes]
        heard = [(key, cue) for kind, key, cue in heard if (key or kind).partition(".")[0] not in _SAME_TAKE]
        if heard:
            yield _part_of(cells, {cue for _, cue in heard})
    for proposal in (row.record for row in reel.records if row.kind == PROPOSAL):
        for option in proposal["options"]:
            cues = [patched(cue, option["patch"]) if cue["id"] == proposal["cue"] else cue for cue in present["cues"]]
            yield present | {"cues": _linked(cues, {proposal["cue"]})}


def _part_of(cells: Cells, cue_ids: set[str]) -> Json:
    """An empty id stands for the sheet's own keys, which bear on every cue."""
    sheet = sheet_of(cells)
    return sheet if "" in cue_ids else sheet | {"cues": _linked(sheet["cues"], cue_ids)}


def _linked(cues: list[Json], cue_ids: set[str]) -> list[Json]:
    """Those cues, with all that share a sound or an edge with them, however indirectly."""
    links = [
        {cue["id"], cue.get("same_as"), *(cue.get(edge, {}).get("cue") for edge in EDGES)} - {None} for cue in cues
    ]
    while more := {cue_id for link in links if link & cue_ids for cue_id in link} - cue_ids:
        cue_ids = cue_ids | more
    return [cue for cue in cues if cue["id"] in cue_ids]

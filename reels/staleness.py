"""Which later changes spoil a plan: those to what it changes, and to what it was worked out from."""

from ..schema.cue_sheet import EDGES, Cue
from ..schema.reel_steps import CellChange, Cells
from ..schema.reels import EditPlan
from ..schema.roles import Role
from .cells import CLOCK, PLACES, RANK, changed, differences, parse

_FOLLOWED = {RANK, "position", "length", "repeat", "finish.max_tail_s", *Role.FOLLOWED.keys(Cue)}
_UNHEARD = {"position", *Role.UNHEARD.keys(Cue)}
_MIXING = {"timeline/sample_rate", "sheet/output.ceiling_db", "sheet/output.preset"}


def clashes(plan: EditPlan, base: Cells, previewed: list[CellChange], now: Cells) -> list[CellChange]:
    """`previewed` is what the plan changes in `base`, the reel as it was when the plan was made."""
    read = {change.address for change in previewed}
    conforms = any(op.type == "cut.set" for op in plan.ops)
    if conforms or any(parse(change.address)[1] in PLACES and change.after for change in previewed):
        read |= {"cut", *CLOCK}
    planned = changed(base, previewed)
    heard = _with_sources(planned, plan.heard)
    read |= _places_heard(planned, heard)
    has_group_gains = any(map(_is_group_gain, (*planned, *now)))
    unheard = _UNHEARD - {"group"} if has_group_gains else _UNHEARD

    def spoils(address: str) -> bool:
        _, key, cue = parse(address)
        field = key.removeprefix("defaults.")
        if heard and (address in _MIXING or ((cue in heard or field != key) and field not in unheard)):
            return True
        if heard and _is_group_gain(address):
            return True
        return address in read or (conforms and field in _FOLLOWED)

    return [change for change in differences(base, now) if spoils(change.address)]


def effects(changes: list[CellChange]) -> Cells:
    """What the changes come to, wherever in the sheet a new cue is listed."""
    return {address: bool(after) if parse(address)[1] == RANK else after for address, _, after in changes}


def _is_group_gain(address: str) -> bool:
    return address.startswith("sheet/groups.") and address.endswith(".gain_db")


def _places_heard(cells: Cells, cues: set[str]) -> set[str]:
    """The sound of a cue with an edge depends on where it is, and on where the cue is that the edge names."""
    edges = [(cue, edge) for cue in cues for key in EDGES if (edge := cells.get(f"cue/{key}/{cue}"))]
    places = {f"cue/position/{each}" for cue, edge in edges for each in (cue, edge.get("cue", cue))}
    return places | {f"cue/offset_ms/{cue}" for cue, _ in edges} | (CLOCK if edges else set())


def _with_sources(cells: Cells, cues: list[str]) -> set[str]:
    """Those cues, and the cues whose sounds they play."""
    found = set(cues)
    while more := {cells.get(f"cue/sound/{cue}", {}).get("same_as", cue) for cue in found} - found:
        found |= more
    return found

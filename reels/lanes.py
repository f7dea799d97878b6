"""A reel's cues by group, as a delivery would have them. No sound is made, and no fault in the sheet prevents it."""

from contextlib import suppress

from ..schema.base import Json
from ..schema.cue_sheet import CueSheet
from ..schema.errors import Faults, HitpointError
from ..schema.groups import DEFAULT_GROUP, colour_of, group_key, group_order
from ..schema.lanes import Lane, Lanes
from ..schema.reels import OneReel
from ..schema.validation import validate
from ..sheets.cue_sounds import source_cues
from ..sheets.groups import Groups
from ..sheets.parts import Parts
from ..store.reels import reels
from ..timeline.spans import read_spans
from .cells import sheet_of
from .time_ops import Times, placed_edges


def get_lanes(request: OneReel | Json) -> Lanes:
    """Raises `not_found`."""
    stored = sheet_of(reels.head(validate(OneReel, request).reel).cells)
    if not stored["cues"]:
        return Lanes(lanes=[], bar_seconds={})
    sheet = CueSheet.model_validate(stored)
    times = Times(stored["timeline"])
    edges = [edge for cue in stored["cues"] for edge in placed_edges(cue).values() if "at_bar" in edge]
    bar_seconds = {str(edge["at_bar"]): float(times.seconds(edge)) for edge in edges}
    chosen = {group_key(name): group.color for name, group in sheet.groups.items()}
    members = _members(sheet, times)
    lanes = [
        Lane(group=name, colour=f"#{bytes(colour_of(name, chosen.get(group_key(name)))).hex()}", cues=members[name])
        for name in sorted(members, key=group_order)
    ]
    return Lanes(lanes=lanes, bar_seconds=bar_seconds)


def _members(sheet: CueSheet, times: Times) -> dict[str, list[str]]:
    """A cue that names no group, and whose sound cannot be had, is in the default one."""
    faults = Faults()
    sourced = source_cues(sheet.cues, sheet.defaults, faults)
    cues = [item.cue for item in sourced]
    spans = read_spans(cues, [item.id for item in sourced], times.positions, faults)
    parts = Parts(sourced, spans, sheet.defaults, faults, stored=True)
    groups = Groups(sheet, cues)
    members: dict[str, list[str]] = {}
    for index, item in enumerate(sourced):
        name = DEFAULT_GROUP
        if item.cue.group:
            name = groups.of(item.cue, ()).name
        elif item.owner is not None and (named := parts.named(index)):
            with suppress(HitpointError):
                name = groups.of(item.cue, [parts.part(named[0])]).name
        members.setdefault(name, []).append(item.id)
    return members

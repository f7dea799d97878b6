"""Who made each cue of a reel, and from what."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from ..schema.base import Json
from ..schema.cue_sheet import Cue, CueSheet
from ..schema.errors import Faults, HitpointError
from ..schema.reels import CueOrigin, OneReel, ProvenanceReport
from ..schema.take import Take
from ..schema.validation import validate
from ..sheets.cue_sounds import SourcedCue, source_cues
from ..sheets.new_sound import NewSound
from ..sounds.sources import source_named
from ..store import takes
from ..store.reels import reels
from .authorship import authorship
from .cells import sheet_of


def provenance_report(request: OneReel | Json) -> ProvenanceReport:
    """Who added and changed each cue of the `reel`, and what its sound was made from. Raises `not_found`."""
    reel = reels.head(validate(OneReel, request).reel)
    sheet = sheet_of(reel.cells)
    checked = CueSheet.model_validate(sheet) if sheet["cues"] else None
    sourced = source_cues(checked.cues, checked.defaults, Faults()) if checked else []
    made = takes.find_visible(new.identity for item in sourced for new in _first_source(item, sourced)[1])
    cues = []
    with authorship(reel) as authors:
        for item in sourced:
            added_by = authors.added(item.id, reel.version).author
            who = {"added_by": added_by, "changed_by": authors.editors(item.id, reel.version)}
            origin = _origin(*_first_source(item, sourced), made)
            cues.append(CueOrigin.model_validate({"id": item.id, "name": item.cue.name or ""} | who | origin))
    counts = dict(Counter(cue.source for cue in cues))
    return ProvenanceReport(reel=reel.name, version=reel.version, cues=cues, by_source=counts)


def _first_source(item: SourcedCue, sourced: list[SourcedCue]) -> tuple[Cue, tuple[NewSound, ...]]:
    """What names the cue's own sound, or else its first layer, with the takes that it describes."""
    if item.only_layers:
        return item.layers[0].cue, item.layers[0].variations
    return sourced[item.owner or 0].cue, item.variations


def _origin(owner: Cue, variations: tuple[NewSound, ...], made: dict[str, Take]) -> Json:
    origin = {"source": owner.source, "take_id": None, "made_by": None, "adjusted_by": [], "made_from": {}}
    if owner.sample_id:
        return origin | {"source": "sample", "made_from": {"sample_id": owner.sample_id}}
    if owner.audio_path or owner.asset_id:
        file = {"name": Path(owner.audio_path).name} if owner.audio_path else {"asset_id": owner.asset_id}
        return origin | {"source": "file", "made_from": file}
    line: list[Take] = []
    with suppress(HitpointError):  # The take may be one that this caller cannot see.
        picked = variations["AB".index(owner.pick)].identity if variations else ""
        take = takes.get(owner.take_id) if owner.take_id else made.get(picked)
        while take:
            line.insert(0, take)
            take = takes.get(take.lineage.parent) if take.lineage.parent else None
    if not line:
        return origin | ({"source": "unknown"} if owner.take_id else {})
    made_from = source_named(line[-1].source).made_from(line[-1])
    return {
        "source": line[-1].source,
        "take_id": line[-1].take_id,
        "made_by": line[0].author,
        "adjusted_by": list(dict.fromkeys(take.author for take in line[1:])),
        "made_from": made_from,
    }

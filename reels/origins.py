"""Who made each cue of a reel, and from what."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.cue_sheet import CueSheet
from ..schema.errors import Faults, HitpointError
from ..schema.reels import CueOrigin, OneReel, ProvenanceReport
from ..schema.take import Take
from ..schema.validation import validate
from ..sheets.cue_sounds import SourcedCue, source_cues
from ..sheets.new_sound import NewSound
from ..sheets.parts import Named, Parts
from ..sheets.positions import positions_of
from ..sounds.sources import source_named
from ..store import takes
from ..store.reels import reels
from ..timeline.spans import read_spans
from .authorship import authorship
from .cells import sheet_of


def provenance_report(request: OneReel | Json) -> ProvenanceReport:
    """Who added and changed each cue of the `reel`, and what its sound was made from. Raises `not_found`."""
    reel = reels.head(validate(OneReel, request).reel)
    cues = []
    with authorship(reel) as authors:
        for item, (first, *others) in _origins(sheet_of(reel.cells)):
            added_by = authors.added(item.id, reel.version).author
            who = {"added_by": added_by, "changed_by": authors.editors(item.id, reel.version)}
            layers = {"layers": [first, *others]} if item.layers else {}
            cues.append(CueOrigin.model_validate({"id": item.id, "name": item.cue.name or ""} | who | first | layers))
    counts = dict(Counter(sound.source for cue in cues for sound in cue.layers or [cue]))
    return ProvenanceReport(reel=reel.name, version=reel.version, cues=cues, by_source=counts)


def _origins(sheet: Json) -> list[tuple[SourcedCue, list[Json]]]:
    """For each cue, those of its own source and its layers. No sound file is opened."""
    if not sheet["cues"]:
        return []
    checked = CueSheet.model_validate(sheet)
    faults = Faults()
    sourced = source_cues(checked.cues, checked.defaults, faults)
    positions = positions_of(checked.timeline, caller().settings.default_session_rate, faults)
    spans = read_spans([item.cue for item in sourced], [item.id for item in sourced], positions, faults)
    parts = Parts(sourced, spans, checked.defaults, faults, stored=True)
    return [(item, [_origin(named, parts) for named in parts.named(index)]) for index, item in enumerate(sourced)]


def _origin(named: Named, parts: Parts) -> Json:
    owner = named.owner
    origin = {"source": owner.source, "take_id": None, "made_by": None, "adjusted_by": [], "made_from": {}}
    if owner.sample_id:
        return origin | {"source": "sample", "made_from": {"sample_id": owner.sample_id}}
    if owner.audio_path or owner.asset_id:
        file = {"name": Path(owner.audio_path).name} if owner.audio_path else {"asset_id": owner.asset_id}
        return origin | {"source": "file", "made_from": file}
    line: list[Take] = []
    with suppress(HitpointError):  # The take may be one that this caller cannot see.
        source = parts.part(named).source
        take = takes.find_visible([source.identity]).get(source.identity) if isinstance(source, NewSound) else source
        while isinstance(take, Take):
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

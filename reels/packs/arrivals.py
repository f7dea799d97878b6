"""Holds a packed reel against the one of its name in this home."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.packed import MARK, PackedRecord, PackedReel, Project, marked, short_digest, unmarked
from ...schema.packs import ReelOutcome
from ...schema.text import folded, quoted
from ...sounds.styles import preset_for
from ...store import handovers
from ...store.reels import records, reels, travel
from ..cells import sheet_of
from . import places
from .contents import packed_sample
from .records import PICK, all_exchanged, merged, with_whole_links
from .references import FILES, HANDED_OVER, references_in, rewritten_reel

_RATE = "timeline/sample_rate"


@dataclass(frozen=True)
class Arrival:
    reel: PackedReel
    """With this home's names and paths."""
    here: PackedReel | None
    outcome: ReelOutcome
    news: list[PackedRecord]
    clashes: list[PackedRecord]

    @property
    def has_new_steps(self) -> bool:
        return self.outcome in ("added", "brought_forward")

    @property
    def version(self) -> int:
        return len(self.here.steps if self.here and not self.has_new_steps else self.reel.steps)

    @property
    def exchanged(self) -> set[str]:
        return all_exchanged(*filter(None, (self.here, self.reel)))

    @property
    def paths(self) -> set[str]:
        """The files that the reel will name, apart from the movies of its earlier versions."""
        reel = self.here if self.here and not self.has_new_steps else self.reel
        news = self.reel.model_copy(update={"cells": {}, "steps": [], "records": self.news})
        named = {(key, value) for key, value in references_in(reel) | references_in(news) if key != "picture"}
        return {value for key, value in named | references_in(sheet_of(reel.cells)) if key in FILES}


def arrival_of(packed: PackedReel, names: dict[str, str], project: Project, folder: Path) -> Arrival:
    """`names` gives what each of the pack's reels is called here. Raises if the reel has moved on in both homes."""
    here = _reel_here(names[packed.name])
    name = here.name if here else names[packed.name]
    outcome = _outcome(here, packed)
    reel = rewritten_reel(packed, cache(_AtHome(project, folder, here).reference))
    cells = reel.cells
    if _RATE not in cells and reel.sample_rate != caller().settings.default_session_rate:
        cells = cells | {_RATE: reel.sample_rate}
    rows = with_whole_links(_with_own_proposals(reel.records, name), names)
    reel = reel.model_copy(update={"name": name, "cells": cells, "records": rows})
    if here and caller().is_agent:  # Its pack could put words into the user's mouth.
        return Arrival(here, here, outcome, [], [])
    return Arrival(reel, here, outcome, *merged(here, reel))


def _reel_here(name: str) -> PackedReel | None:
    try:
        return travel.read(reels.head(name))
    except HitpointError as error:
        if error.code != "not_found":
            raise
        return None


def _outcome(here: PackedReel | None, packed: PackedReel) -> ReelOutcome:
    if here is None:
        return "added"
    pairs = zip(here.steps, packed.steps, strict=False)
    if parting := next((own.version for own, other in pairs if own.stamp != other.stamp), None):
        message = f"This home has another reel called {quoted(here.name)}."
        if parting > 1:
            message = (
                f"{quoted(here.name)} has moved on in both homes since version {parting - 1}: "
                f"it is at version {len(here.steps)} here, and at {len(packed.steps)} in the pack."
            )
        raise _taken(f"{message} Nothing was unpacked.", packed)
    if len(packed.steps) <= len(here.steps):
        return "unchanged" if len(packed.steps) == len(here.steps) else "newer_here"
    if caller().is_agent:
        raise _taken(f"Only the user can bring {quoted(here.name)} forward from a pack.", packed)
    return "brought_forward"


def _taken(message: str, packed: PackedReel) -> HitpointError:
    hint = f'To keep both, unpack it under another name: `--as "{packed.name}=NEW NAME"`, which is `rename` in a call.'
    return HitpointError(
        "already_exists", message, f"/rename/{packed.name.replace('~', '~0').replace('/', '~1')}", hint
    )


def _with_own_proposals(rows: list[PackedRecord], name: str) -> list[PackedRecord]:
    """A proposal's id is unique in a home, so a second copy of a reel needs others."""

    def own_id(proposal_id: str) -> str:
        held = records.find(travel.PROPOSAL, proposal_id)
        is_free = not held or folded(held["reel"] or "") == folded(name)
        return proposal_id if is_free else f"{travel.PROPOSAL}-{short_digest([proposal_id, folded(name)])}"

    proposed = {row.name for row in rows if row.kind == travel.PROPOSAL}
    kept = []
    for row in rows:
        if row.kind == travel.PROPOSAL:
            own = {"proposal_id": own_id(row.name), "reel": name, "word": None}
            kept.append(PackedRecord(kind=row.kind, name=own_id(row.name), record=row.record | own))
        elif row.kind != PICK:
            kept.append(row)
        elif row.name in proposed:
            kept.append(row.model_copy(update={"name": own_id(row.name)}))
    return kept


class _AtHome:
    """A reel that comes back names this home's own files, styles and samples again, where they are the same."""

    def __init__(self, project: Project, folder: Path, here: PackedReel | None) -> None:
        self._project = project
        self._folder = folder
        self._own: list[tuple[str, str, Path]] = []
        for key, value in sorted(references_in(here)) if here else ():
            with suppress(HitpointError):
                if key in HANDED_OVER:
                    file = handovers.find(value, "cue" if key == "asset_id" else "document")
                    self._own.append((key, value, file.path))
                elif key in FILES:
                    self._own.append((key, value, Path(value)))

    def reference(self, key: str, value: str) -> Json:
        if key in FILES:
            for own_key, own_value, path in self._own:
                if HANDED_OVER.get(own_key, own_key) == key and self._is(path, value):
                    return {own_key: own_value}
            return {key: str(self._folder / value)}
        with suppress(HitpointError):
            plain = unmarked(value)
            if key == "style" and MARK in value and marked(plain, preset_for(plain).tables) == value:
                return {key: plain}
            if key == "sample_id" and marked(plain, packed_sample(plain)[0].model_dump()) == value:
                return {key: plain}
        return {key: value}

    def _is(self, path: Path, place: str) -> bool:
        if path.name != place.rpartition("/")[2]:
            return False
        if place not in self._project.absent:
            return places.place_of(path.name, places.sha256_of(path) or "") == place
        is_as_large = path.is_file() and path.stat().st_size == self._project.absent[place]
        return is_as_large or places.place_of_absent(path) == place

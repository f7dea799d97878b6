"""Writes the pack of a sheet, a reel or a show whose sounds have all been made."""

import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.packed import PROJECT, PackedReel, PackedSounds, PackedTake, Project
from ...schema.packs import Packed
from ...schema.sheet_file import read_document
from ...schema.show import ShowReel
from ...schema.take import USER
from ...schema.text import file_stem, numbered
from ...sheets.plan import Plan
from ...sheets.requests import sheet_name
from ...store import packed, take_cues, takes
from ...store.audio import take_audio
from ...store.packs.writing import writing_pack
from ...store.reels import travel
from ...store.room import require_room
from . import places
from .contents import Contents
from .ordering import CUT_KEYS, PackOrder, Subject
from .played import described_takes, sheets_of
from .records import SHAPES, all_exchanged, with_delivery
from .references import LAST_CONFORM, references_in, rewritten, rewritten_reel
from .sheet_text import text_of

FROM_PACK = "sheet/defaults.from_pack"
_OF_ONE_CALL = ("idempotency_key", "wait_s")


class _Gathering:
    def __init__(self, order: PackOrder) -> None:
        self._order = order
        pictures = {str(one.sheet.get(key)) for one in order.subjects for key in ("picture", "picture_id")}
        self.contents = Contents(order.with_movies, pictures)
        self.sounds: dict[str, PackedSounds] = {}
        self.reels: dict[str, PackedReel] = {}
        self.texts: dict[str, bytes] = {}

    def add(self, subject: Subject) -> Json:
        """Gives the keys by which a show names it."""
        if subject.reel:
            self.reels[subject.reel.name] = self._reel(subject.reel, subject.plan)
            return {"reel": subject.reel.name}
        return {"path": self._add_text(self._sheet(subject), subject.file)}

    def add_show(self, show: Subject, named: list[Json]) -> str:
        remaining = iter(named)
        entries = []
        for written in show.sheet["reels"]:
            entry = ShowReel.model_validate(written).model_dump(exclude_unset=True)
            entry |= next(remaining) if entry.keys() & {"path", "reel"} else {}
            entry |= {key: self.contents.add_cut_file(entry[key]) for key in CUT_KEYS if key in entry}
            entries.append(entry["path"] if entry.keys() == {"path"} else entry)
        return self._add_text(_portable(show.sheet) | {"reels": entries}, show.file)

    def _sheet(self, subject: Subject) -> Json:
        plan = subject.plan
        before = None
        if plan and plan.before_conform:
            before = plan.before_conform.sheet.model_dump(mode="json", exclude_unset=True)
        sheet = rewritten(_portable(subject.sheet), partial(self.contents.add, stored=False))
        sounds = self._sounds_of(filter(None, (subject.sheet, before)), references_in(subject.sheet))
        before = before and _from(None, rewritten(before, partial(self.contents.add, stored=False)))
        sounds = sounds.model_copy(update={"delivery": plan and plan.earlier, "before_conform": before})
        timeline = sheet.get("timeline") or {}
        sheet["timeline"] = timeline | {"sample_rate": timeline.get("sample_rate") or self._order.sample_rate}
        return _from(self._add_sounds(sounds), sheet)

    def _reel(self, reel: PackedReel, plan: Plan | None) -> PackedReel:
        rows = [row for row in reel.records if row.kind in SHAPES]
        if plan:
            rows = with_delivery(rows, plan.earlier)
        if not caller().sees_takes:
            rows = [row for row in rows if row.kind != travel.PROPOSAL or row.record["author"] != USER]
        reel = reel.model_copy(update={"records": rows, "sample_rate": self._order.sample_rate})
        reel = reel.model_copy(update={"exchanged": sorted(all_exchanged(reel))})
        sheets = [*sheets_of(reel), *(row.record["about"] for row in rows if row.kind == LAST_CONFORM)]
        named = references_in(reel)
        result = rewritten_reel(reel, partial(self.contents.add, stored=True))
        pack_id = self._add_sounds(self._sounds_of(sheets, named))
        result = rewritten_reel(result, partial(_naming, pack_id))
        cells = result.cells | ({FROM_PACK: pack_id} if pack_id else {})
        cells |= {"sheet/changes": True} if "sheet/since" in reel.cells else {}
        rows = [
            row.model_copy(update={"record": row.record | {"about": _from(pack_id, row.record["about"])}})
            if row.kind == LAST_CONFORM
            else row
            for row in result.records
        ]
        return result.model_copy(update={"cells": cells, "records": rows})

    def _sounds_of(self, sheets: Iterable[Json], named: set[tuple[str, str]]) -> PackedSounds:
        """The first sheet wins. The takes that are `named` have been added."""
        played: dict[str, str] = {}
        for sheet in sheets:
            for identity, take in described_takes(sheet).items():
                self.contents.add_take(take)
                played.setdefault(identity, take.take_id)
        earlier = [packed.sounds(value).styles for key, value in sorted(named) if key == "from_pack"]
        renamed = {name: style for styles in earlier for name, style in styles.items()}
        ids = [self.contents.add(key, value, stored=True)[key] for key, value in named if key == "take_id"]
        placed = map(self.contents.takes.get, ids)
        used = {style for take in placed if take and (style := str(take.sound.get("style") or ""))}
        styles = {name: self.contents.add_style(renamed.get(name, name)) for name in sorted(used)}
        return PackedSounds(takes=played, styles={name: style for name, style in styles.items() if style != name})

    def _add_sounds(self, sounds: PackedSounds) -> str | None:
        if not any(dict(sounds).values()):
            return None
        self.sounds[sounds.pack_id] = sounds
        return sounds.pack_id

    def _add_text(self, sheet: Json, file: Path | None) -> str:
        """Under its own name if that is free. A sheet with no `name` is called after its file."""
        sheet = {"name": sheet_name(sheet)} | sheet
        suffix = file.suffix if file and places.SHEET.fullmatch(file.name) else ".yaml"
        stem = file_stem(file.stem if file else sheet["name"])
        name = next(name for name in numbered(stem, suffix) if name.casefold() not in map(str.casefold, self.texts))
        if file and name == file.name and "name" not in read_document(file).written:
            del sheet["name"]
        self.texts[name] = text_of(sheet, name, file)
        return name


def write_pack(order: PackOrder) -> Packed:
    gathering = _Gathering(order)
    named = [gathering.add(subject) for subject in order.subjects]
    show = order.show and gathering.add_show(order.show, named)
    contents = gathering.contents
    cue_names = take_cues.names(list(contents.takes))
    project = Project(
        name=order.name,
        sheets=[name for name in gathering.texts if name != show],
        show=show,
        reels=list(gathering.reels.values()),
        sounds=gathering.sounds,
        takes=[
            PackedTake(take=take, favorite=takes.is_favorite(take), cue_names=cue_names.get(take_id, []))
            for take_id, take in contents.takes.items()
        ],
        styles=contents.styles,
        samples=contents.samples,
        scores=contents.scores,
        cuts=list(contents.cuts),
        fingerprints=contents.fingerprints,
        files=contents.files,
        absent={place: size for place, size in contents.absent.items() if place not in contents.files},
    )
    texts = {places.FOLDER + name: text for name, text in gathering.texts.items()}
    texts |= {places.cut_member(cut_id): text for cut_id, text in contents.cuts.items()}
    for subject in order.subjects:  # First, as a pack that this home had forgotten would come back as a clash.
        if subject.head:
            travel.note_exchanged(subject.head, gathering.reels[subject.head.name].exchanged)
    _write(order, project, contents, texts)
    return Packed(
        kind=order.kind,
        name=order.name,
        path=str(order.target),
        bytes=order.target.stat().st_size,
        takes=len(contents.takes),
        generated=len({new for plan in order.plans for new in plan.described.keys() - plan.known.keys()}),
        files=len(contents.files) + len(contents.samples),
        warnings=[*order.warnings, *contents.warnings],
    )


def _write(order: PackOrder, project: Project, contents: Contents, texts: dict[str, bytes]) -> None:
    members = dict(contents.members)
    store = take_audio()
    for digest in {digest for take in contents.takes.values() for digest in (take.mix, *take.layers.values())}:
        store.load(digest)  # A damaged take is found here, where it can be mended.
        members[places.audio_member(digest)] = store.path(digest)
    require_room(order.target.parent, sum(path.stat().st_size for path in members.values()))
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, text) in enumerate(texts.items()):
            members[name] = Path(scratch, str(number))
            members[name].write_bytes(text)
        with writing_pack(order.target, order.kind, {"name": order.name}, expected_files=len(members) + 1) as pack:
            pack.add_json(PROJECT, project.model_dump(mode="json"))
            for name, path in sorted(members.items()):
                if contents.digests.get(name, sha256 := pack.add_file(name, path)) != sha256:
                    message = f"{path.name} changed while it was packed."
                    raise HitpointError("not_found", message, hint="Wait until it is saved, and pack again.")


def _portable(sheet: Json) -> Json:
    """A delivery's folder stays behind. What the mixer holds travels as the last delivery."""
    kept = {key: value for key, value in sheet.items() if key not in ("since", *_OF_ONE_CALL)}
    return kept | ({"changes": True} if sheet.get("since") else {})


def _naming(pack_id: str | None, key: str, value: str) -> Json:
    return {key: value} if key != "from_pack" else {key: pack_id} if pack_id else {}


def _from(pack_id: str | None, sheet: Json) -> Json:
    sheet = rewritten(sheet, partial(_naming, pack_id))
    return sheet | ({"defaults": (sheet.get("defaults") or {}) | {"from_pack": pack_id}} if pack_id else {})

"""Brings a pack into this home. All is checked first; then come the files, and last one transaction."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ...picture.fingerprint_store import keep_file
from ...schema import limits
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import HitpointError, did_you_mean
from ...schema.home import Home
from ...schema.own_file import OwnFile
from ...schema.packed import PackedReel, Project
from ...schema.packs import PackKind, Unpack, Unpacked, UnpackedReel
from ...schema.settings import Settings, load_settings
from ...schema.text import file_stem, folded, one_line, quoted
from ...schema.validation import validate
from ...sheets.requests import anchored
from ...sounds.own_files import asset_of
from ...store import handovers, packed, scores, take_cues, takes
from ...store.audio import audio_in, take_audio
from ...store.database import transaction
from ...store.outputs.folder import choose_folder, hidden_folder
from ...store.packs.reading import Pack, kind_of, open_pack
from ...store.progress import report, stop_if_asked
from ...store.reels import cuts, travel
from ...store.room import naming_the_cause, require_room
from . import places
from .arrivals import Arrival, arrival_of
from .checking import bytes_in, checked_project, fingerprint_in, sheet_in
from .records import SHAPES
from .references import FILES, rewritten
from .sheet_text import text_of


@dataclass(frozen=True)
class UnpackOrder:
    request: Unpack
    file: OwnFile
    folder: Path


@dataclass(frozen=True)
class Unpacking:
    """What a pack that has passed every check will bring."""

    pack: Pack
    project: Project
    folder: Path
    arrivals: list[Arrival]
    new_files: dict[str, bytes | None]
    """By their places in the folder. One with no text of its own is copied from the pack."""
    absent: list[str]


def job_label(request: Unpack | Json) -> str:
    return Path(str(dict(request).get("path") or "Pack")).name


def check_unpack(
    request: Unpack | Json, out: Path | str | None = None, settings: Settings | None = None
) -> UnpackOrder:
    """Only what is quick to find."""
    asked = validate(Unpack, anchored(request))
    file = handovers.named_file(asked, "path", "asset_id", "document")
    with file.discreetly():
        kind_of(file.path)
    stem = file_stem(file.path.stem)
    if not (out or asked.asset_id):
        out = file.path.with_name(stem if file.path.suffix else f"{stem} unpacked")
    exports = (settings or load_settings()).exports
    folder = choose_folder(stem, exports=exports, destination=f"Unpacked/{stem}", out=Path(out) if out else None)
    return UnpackOrder(asked, file, folder)


@contextmanager
def opened(order: UnpackOrder) -> Iterator[Pack]:
    with order.file.discreetly(), open_pack(order.file.path) as pack:
        yield pack


def plan_unpacking(order: UnpackOrder, pack: Pack) -> Unpacking:
    """Writes nothing."""
    project = checked_project(pack)
    folder = order.folder
    names = _names_here(order.request, project)
    arrivals = [arrival_of(reel, names, project, folder) for reel in project.reels]
    for take in (row.take for row in project.takes):
        if takes.find(takes.PINNED + take.take_id) not in (None, take):
            raise pack.refusal(f"cannot be used: this home has another take with the id {quoted(take.take_id)}")
    sheets = [*project.sheets, *filter(None, [project.show])]
    named = {path for arrival in arrivals for path in arrival.paths}
    for sheet in (*(sheet_in(pack, name) for name in sheets), *(one.before_conform for one in project.sounds.values())):
        named |= {str(folder / place) for place in _texts_in(sheet) if places.FILE.fullmatch(place)}
    wanted: dict[str, bytes | None] = {place: None for place in project.files if str(folder / place) in named}
    wanted |= dict.fromkeys(sheets)
    if project.show and any(old != new for old, new in names.items()):
        show = sheet_in(pack, project.show)
        show["reels"] = [_renamed(entry, names) for entry in show["reels"]]
        wanted[project.show] = text_of(show, project.show, None)
    new_files = {place: text for place, text in wanted.items() if _is_new(pack, folder, place, text)}
    if new_files:
        require_room(folder, sum(pack.size(places.FOLDER + place) for place in new_files))
    absent = [place for place in project.absent if str(folder / place) in named and not (folder / place).exists()]
    return Unpacking(pack, project, folder, arrivals, new_files, absent)


def place_files(unpacking: Unpacking) -> None:
    pack, project = unpacking.pack, unpacking.project
    store = take_audio()
    digests = sorted({digest for row in project.takes for digest in (row.take.mix, *row.take.layers.values())})
    for done, digest in enumerate(digests):
        report("Unpacking the takes", done, len(digests))
        stop_if_asked()
        audio = audio_in(bytes_in(pack, places.audio_member(digest), limits.PACKED_TAKE_BYTES), digest)
        if audio is not None and not store.holds(digest, len(audio)):
            store.put(audio)
    with transaction():  # The database comes first, as for takes: files without one mean that it was lost.
        pass
    with naming_the_cause(Home.current().root):
        for sample in project.samples.values():
            if not (path := handovers.place_of(asset_of(sample), sample.name)).exists():
                pack.copy_to(places.sample_member(sample.sha256), path)
        for digest in project.fingerprints:
            with fingerprint_in(pack, digest) as path:
                keep_file(path, digest)
    with naming_the_cause(unpacking.folder):
        for done, (place, text) in enumerate(unpacking.new_files.items()):
            report("Unpacking the files", done, len(unpacking.new_files))
            path = unpacking.folder / place
            pack.copy_to(places.FOLDER + place, path) if text is None else _write_new(path, text)
        for place in unpacking.absent:
            (unpacking.folder / place).parent.mkdir(parents=True, exist_ok=True)


def record_unpacked(unpacking: Unpacking) -> Unpacked:
    pack, project, folder = unpacking.pack, unpacking.project, unpacking.folder
    with transaction() as db:
        db.execute("BEGIN IMMEDIATE")
        new_takes = sum(takes.add_unpacked(db, row.take, favorite=row.favorite) for row in project.takes)
        played = [(row.take.take_id, name) for row in project.takes for name in reversed(row.cue_names)]
        take_cues.note_in(db, played, shared=caller().is_agent)
        _record_kept(db, unpacking)
        for arrival in unpacking.arrivals:
            _record_reel(db, arrival)
    return Unpacked(
        kind=cast(PackKind, pack.kind),
        name=project.name,
        folder=str(folder),
        sheets=[str(folder / name) for name in project.sheets],
        show=project.show and str(folder / project.show),
        reels=[
            UnpackedReel(reel=one.reel.name, outcome=one.outcome, version=one.version) for one in unpacking.arrivals
        ],
        new_takes=new_takes,
        new_files=len(unpacking.new_files),
        warnings=list(_warnings(unpacking)),
    )


def _record_kept(db: sqlite3.Connection, unpacking: Unpacking) -> None:
    project = unpacking.project

    def placed(key: str, value: str) -> Json:
        return {key: str(unpacking.folder / value) if key in FILES else value}

    for pack_id, sounds in project.sounds.items():
        if before := rewritten(sounds.before_conform, placed):
            before["defaults"] = before.get("defaults", {}) | {"from_pack": pack_id}
        packed.keep_in(db, "sounds", pack_id, sounds.model_dump(mode="json") | {"before_conform": before})
    for name, tables in project.styles.items():
        packed.keep_in(db, "style", name, tables)
    for name, sample in project.samples.items():
        packed.keep_in(db, "sample", name, sample.model_dump())
        handovers.pin_in(db, asset_of(sample))
    for midi_id, record in project.scores.items():
        scores.keep_in(db, midi_id, record)
    for cut_id in project.cuts:
        text = bytes_in(unpacking.pack, places.cut_member(cut_id))
        cuts.keep_in(db, cuts.parsed(text).name, text)


def _record_reel(db: sqlite3.Connection, arrival: Arrival) -> None:
    name = arrival.reel.name
    key = travel.key_in(db, name)
    if _what_travels(travel.read_in(db, key) if key else None) != _what_travels(arrival.here):
        message = f"{quoted(name)} was changed while the pack was unpacked, so no reel was touched."
        raise HitpointError("stale_version", message, hint="Unpack it again.")
    if arrival.has_new_steps:
        travel.write_history_in(db, arrival.reel)
    travel.write_records_in(db, name, arrival.news, arrival.exchanged)


def _what_travels(reel: PackedReel | None) -> object:
    return reel and (reel.steps, [row for row in reel.records if row.kind in SHAPES])


def _names_here(request: Unpack, project: Project) -> dict[str, str]:
    names = {reel.name: reel.name for reel in project.reels}
    if request.as_name and len(names) != 1:
        hint = 'Say which to rename, like `--as "Reel 1=Reel 1 B"`.' if names else "Leave the name out."
        raise HitpointError("invalid_request", f"The pack holds {len(names)} stored reels.", "/as_name", hint)
    by_folded = {folded(name): name for name in names}
    for old, new in (dict.fromkeys(names, request.as_name) if request.as_name else request.rename).items():
        if folded(old) not in by_folded:
            message = f"The pack holds no reel {quoted(old)}."
            raise HitpointError("invalid_request", message, "/rename", did_you_mean(old, names))
        names[by_folded[folded(old)]] = one_line(new)
    if len(set(map(folded, names.values()))) < len(names):
        raise HitpointError("invalid_request", "Two reels would have one name.", "/rename", "Give each its own.")
    return names


def _renamed(entry: Json | str, names: dict[str, str]) -> Json | str:
    return entry | {"reel": names[entry["reel"]]} if isinstance(entry, dict) and entry.get("reel") else entry


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value


def _is_new(pack: Pack, folder: Path, place: str, text: bytes | None) -> bool:
    """False if it is there already. Raises if something else is."""
    path = folder / place
    hint = "Nothing was unpacked. Unpack into another folder, or move that away."
    if not Path(os.path.realpath(path.parent)).is_relative_to(os.path.realpath(folder)):
        raise HitpointError("already_exists", f"A link leads {path.parent} out of the folder.", hint=hint)
    if not os.path.lexists(path):
        return True
    sha256 = pack.digest(places.FOLDER + place) if text is None else hashlib.sha256(text).hexdigest()
    if places.sha256_of(path) != sha256:
        raise HitpointError("already_exists", f"{path} differs from the one in the pack.", hint=hint)
    return False


def _write_new(path: Path, text: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with hidden_folder(path.parent) as (hidden, _):
        (hidden / "file").write_bytes(text)
        (hidden / "file").rename(path)


def _warnings(unpacking: Unpacking) -> Iterator[Notice]:
    for place in unpacking.absent:
        path = unpacking.folder / place
        yield Notice(code="file_not_packed", text=f"{path.name} is not in the pack. If you need it, put it at {path}.")
    for arrival in unpacking.arrivals:
        for row in arrival.clashes:
            text = f"In {arrival.reel.name}, the {row.kind} {quoted(row.name)} changed in both homes. Yours is kept."
            yield Notice(code="changed_in_both", text=text)

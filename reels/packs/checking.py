"""Reads a pack's project, and refuses one that is not whole and sound, or that names anything outside itself."""

import json
import re
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from ...picture.fingerprint_file import facts_if_whole
from ...schema import limits
from ...schema.base import Json
from ...schema.errors import HitpointError
from ...schema.packed import MARK, PROJECT, PROJECT_FORMAT, PackedReel, Project, marked
from ...schema.sheet_file import read_stream
from ...schema.show import Show
from ...schema.text import folded, one_line, quoted
from ...schema.validation import validate
from ...sounds.styles import packed_preset
from ...store import scores
from ...store.audio import audio_in
from ...store.packs.contents import stays_inside
from ...store.packs.reading import Pack
from ...store.reels import cuts
from ...store.reels.travel import PROPOSAL
from ...timeline.midi import Score
from ..cells import sheet_of
from . import places
from .ordering import CUT_KEYS, check_keys
from .records import LINKED, SHAPES
from .references import FILES, HANDED_OVER, references_in

_TAKE_ID = re.compile(r"\d[\w-]{0,63}")
_SHA256 = re.compile(r"[0-9a-f]{64}")
_FINGERPRINT = re.compile(r"[0-9a-f]{32}")


def checked_project(pack: Pack) -> Project:
    if pack.kind not in ("sheet", "reel", "show"):
        hint = "Only the user can restore a backup, with `hitpoint unpack`."
        raise pack.refusal(f"holds no sheet, reel or show, but a {quoted(pack.kind)}", hint)
    stated = pack.read_json(PROJECT)
    with _checking(pack, PROJECT):
        if stated["format_version"] > PROJECT_FORMAT:
            raise pack.refusal("was made by a later Hitpoint", "Update Hitpoint.")
        project = Project.model_validate(stated)
        _check_files(pack, project)
        _require(len({folded(reel.name) for reel in project.reels}) == len(project.reels), "a reel is there twice")
    with _checking(pack, "a take"):
        _check_takes(pack, project)
    with _checking(pack, "a style, a sample or a tempo map"):
        _check_kept(pack, project)
    with _checking(pack, "a cut"):
        _check_cuts(pack, project)
    for name in project.sheets:
        with _checking(pack, quoted(name)):
            check_keys(sheet := sheet_in(pack, name))
            _check_references(project, references_in(sheet))
    if project.show:
        with _checking(pack, quoted(project.show)):
            _check_show(project, validate(Show, sheet_in(pack, project.show)))
    for reel in project.reels:
        with _checking(pack, f"the reel {quoted(reel.name)}"):
            _check_reel(reel)
            _check_references(project, references_in(reel))
    return project


def sheet_in(pack: Pack, name: str) -> Json:
    with pack.open(places.FOLDER + name) as file:
        return read_stream(file, is_json=name.lower().endswith(".json"), folder=Path()).written  # pyright: ignore[reportArgumentType]


def bytes_in(pack: Pack, name: str, most: int = limits.PACK_RECORD_BYTES) -> bytes:
    if pack.size(name) > most:
        raise pack.refusal(f"is too large: {quoted(name)} is over {most // 10**6:,} MB")
    with pack.open(name) as file:
        return file.read()


@contextmanager
def _checking(pack: Pack, subject: str) -> Iterator[None]:
    try:
        yield
    except HitpointError as error:
        if error.code == "invalid_pack":
            raise
        raise pack.refusal(f"cannot be used, because of {subject}: {error.message.rstrip('.')}") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise pack.refusal(f"cannot be used, because of {subject}: its record is not valid") from error


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise HitpointError("invalid_request", problem)


def _check_files(pack: Pack, project: Project) -> None:
    for place in (*project.files, *project.absent):
        _require(places.FILE.fullmatch(place) and stays_inside(place), f"{quoted(place)} leads out of the pack")
    for place in project.files:
        sha256 = pack.digest(places.FOLDER + place)
        _require(place == places.place_of(place.rpartition("/")[2], sha256), f"{quoted(place)} is not what was packed")
    names = [*project.sheets, *filter(None, [project.show])]
    _require(len(set(map(str.casefold, names))) == len(names), "a sheet is there twice")
    for name in names:
        _require(places.SHEET.fullmatch(name) and stays_inside(name), f"{quoted(name)} is no name for a sheet")


def _check_takes(pack: Pack, project: Project) -> None:
    earlier: set[str | None] = {None}
    frames: dict[str, int] = {}
    for take in (row.take for row in project.takes):
        name = quoted(take.take_id)
        _require(_TAKE_ID.fullmatch(take.take_id) and take.take_id not in earlier, f"{name} is no id for it")
        _require({take.lineage.parent, take.lineage.root} <= earlier, f"{name} lacks its ancestors")
        earlier.add(take.take_id)
        for digest in {take.mix, *take.layers.values()} - frames.keys():
            _require(_SHA256.fullmatch(digest), f"{name} names no audio")
            audio = audio_in(bytes_in(pack, places.audio_member(digest), limits.PACKED_TAKE_BYTES), digest)
            _require(audio is not None, f"the audio of {name} does not match its digest")
            frames[digest] = 0 if audio is None else len(audio)
        low_hz, high_hz = limits.AUDIO_FILE_RATES
        is_timed = low_hz <= take.sample_rate <= high_hz and 0 <= take.hit_sample <= take.frames == frames[take.mix]
        _require(is_timed, f"the record of {name} does not fit its audio")
    for pack_id, sounds in project.sounds.items():
        _require(pack_id == sounds.pack_id, "its list was changed")
        _require(earlier.issuperset(sounds.takes.values()), "one that a cue plays is missing")
        _check_references(project, references_in(sounds.before_conform or {}))


def _check_kept(pack: Pack, project: Project) -> None:
    for name, tables in project.styles.items():
        _require(name == marked(name, tables), f"{quoted(name)} is not what was packed")
        packed_preset(name, tables)
    for name, sample in project.samples.items():
        is_whole = name == marked(name, sample.model_dump())
        is_whole = is_whole and pack.digest(places.sample_member(sample.sha256)) == sample.sha256
        _require(is_whole, f"{quoted(name)} is not what was packed")
        _require(stays_inside(sample.name) and "/" not in sample.name, f"{quoted(sample.name)} leads out of the pack")
    for midi_id, record in project.scores.items():
        score = TypeAdapter(Score).validate_python(vars(scores.score_in(record)))
        _require(_SHA256.fullmatch(midi_id) and score.ticks_per_quarter > 0, "a tempo map is not valid")


def _check_cuts(pack: Pack, project: Project) -> None:
    for cut_id in project.cuts:
        text = bytes_in(pack, places.cut_member(cut_id))
        _require(cuts.id_of(text) == cut_id and isinstance(cuts.parsed(text).name, str), "it is not what was packed")
    for digest in project.fingerprints:
        _require(_FINGERPRINT.fullmatch(digest), "its movie has no digest")
        with fingerprint_in(pack, digest) as path:
            _require((facts := facts_if_whole(path)) and facts.digest == digest, "its movie's fingerprint is damaged")


@contextmanager
def fingerprint_in(pack: Pack, digest: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        pack.copy_to(places.fingerprint_member(digest), Path(scratch, digest))
        yield Path(scratch, digest)


def _check_show(project: Project, show: Show) -> None:
    _require(show.since is None, "it names a folder outside the pack")
    for entry in show.reels:
        _require(entry.path in (None, *project.sheets), "it names a sheet outside the pack")
        _require(entry.reel in (None, *(reel.name for reel in project.reels)), "it names a reel outside the pack")
        _check_references(project, {("path", path) for key in CUT_KEYS if (path := getattr(entry, key))})


def _check_reel(reel: PackedReel) -> None:
    json.dumps(reel.model_dump(include={"cells", "steps", "records"}), allow_nan=False)
    _require(reel.name == one_line(reel.name), "that is no name for it")
    check_keys(sheet_of(reel.cells))
    for version, step in enumerate(reel.steps, 1):
        has_target = (step.kind in ("undo", "redo")) == (step.target is not None)
        _require(step.version == version > (step.target or 0) and has_target, "its history is not in order")
    for row in reel.records:
        SHAPES[row.kind].model_validate(row.record)
        _require(row.kind != PROPOSAL or row.record["proposal_id"] == row.name, "a proposal has two ids")
        _require(row.kind != LINKED or row.name.isdecimal(), "a linked step has no version")


def _check_references(project: Project, references: set[tuple[str, str]]) -> None:
    held: dict[str, Container[str]] = {"midi_id": project.scores, "cut_id": project.cuts, "from_pack": project.sounds}
    held |= dict.fromkeys(FILES, frozenset((*project.files, *project.absent)))
    held |= dict.fromkeys((*HANDED_OVER, "since"), ())
    for key, value in sorted(references):
        is_inside = MARK in value if key == "sample_id" else key not in held or value in held[key]
        _require(is_inside, f"its `{key}` names {quoted(value)}, which is outside the pack")

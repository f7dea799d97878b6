"""Gathers what sheets name, and gives each thing the name that it has in the pack."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...picture.fingerprint_store import known_digest, stored_file
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import HitpointError
from ...schema.handover import MOVIE_SUFFIXES
from ...schema.packed import MARK, MISSING, PackedSample, marked, unmarked
from ...schema.take import Take
from ...schema.tempo import TempoChange
from ...sounds.own_files import own_file
from ...sounds.styles import can_be_read, preset_for
from ...store import handovers, scores, takes
from ...store.reels import cuts
from . import places
from .references import FILES, HANDED_OVER


@dataclass
class Contents:
    with_movies: bool
    pictures: Container[str]
    """The paths and ids of the present movies. A watched reel has had many more, and needs only their fingerprints."""
    members: dict[str, Path] = field(default_factory=dict)
    """The file that each member is read from."""
    digests: dict[str, str] = field(default_factory=dict)
    """For the members whose names rest on their content."""
    files: list[str] = field(default_factory=list)
    absent: dict[str, int | None] = field(default_factory=dict)
    takes: dict[str, Take] = field(default_factory=dict)
    styles: dict[str, dict[str, Json]] = field(default_factory=dict)
    samples: dict[str, PackedSample] = field(default_factory=dict)
    scores: dict[str, Json] = field(default_factory=dict)
    cuts: dict[str, bytes] = field(default_factory=dict)
    fingerprints: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    _named: dict[tuple[str, str, bool], Json] = field(default_factory=dict)

    def add(self, key: str, value: str, *, stored: bool) -> Json:
        """What stands for the reference in the pack. What is `stored` in a reel was checked against its author."""
        if (key, value, stored) not in self._named:
            self._named[key, value, stored] = self._added(key, value, stored)
        return self._named[key, value, stored]

    def add_take(self, take: Take) -> None:
        """After its ancestors."""
        line = [take]
        while (parent := line[-1].lineage.parent) and parent not in self.takes:
            line.append(takes.get(parent))
        self.takes |= {one.take_id: one for one in reversed(line)}

    def add_style(self, style_id: str) -> str:
        if not can_be_read(style_id):
            return style_id if MARK in style_id else style_id + MISSING
        if not (tables := preset_for(style_id).tables):
            return style_id
        self.styles[name := marked(style_id, tables)] = tables
        return name

    def add_file(self, path: Path, *, is_movie: bool = False, is_past: bool = False) -> str:
        if is_movie:
            with suppress(HitpointError):
                self._add_fingerprint(known_digest(path) or "")
        if is_past:
            self.absent.setdefault(
                place := places.place_of_absent(path), path.stat().st_size if path.is_file() else None
            )
            return place
        if is_movie and not self.with_movies and path.is_file():
            return self._leave_out(path, path.stat().st_size)
        if not (sha256 := places.sha256_of(path)):
            self._warn("file_missing", f"{path.name} cannot be read, so the pack lacks it.")
            self.absent.setdefault(place := places.place_of_absent(path), None)
            return place
        place = places.place_of(path.name, sha256)
        if self._add_member(places.FOLDER + place, path, sha256):
            self.files.append(place)
        return place

    def add_cut_file(self, path: str) -> str:
        return self.add_file(Path(path), is_movie=path.lower().endswith(MOVIE_SUFFIXES))

    def _added(self, key: str, value: str, stored: bool) -> Json:
        if key == "since":
            return {}
        if key == "picture" and caller().is_agent and not (stored or self.with_movies):
            return {key: self._leave_out(Path(value), None)}
        is_past = key in ("picture", "picture_id") and stored and value not in self.pictures
        if key in FILES:
            path = Path(value) if stored else caller().own_path(value, "asset_id")
            return {key: self.add_file(path, is_movie=key == "picture", is_past=is_past)}
        if key in HANDED_OVER:
            return {HANDED_OVER[key]: self._add_asset(value, is_movie=key == "picture_id", is_past=is_past)}
        if key == "take_id":
            value = self._add_named_take(value)
        elif key == "sample_id":
            value = self._add_sample(value)
        elif key == "style":
            value = self.add_style(value)
        elif key == "midi_id":
            value = scores.keep(TempoChange(midi_id=value))
            self.scores[value] = scores.record_of(value)
        elif key == "cut_id":
            self.cuts[value] = cuts.text_of(value)
            self._add_fingerprint(cuts.parsed(self.cuts[value]).movie)
        elif key == "movie":
            self._add_fingerprint(value)
        return {key: value}

    def _add_named_take(self, take_id: str) -> str:
        try:
            take = takes.get(take_id)
        except HitpointError as error:
            if error.code != "not_found":
                raise
            self._warn("take_missing", f"{error.message} The pack lacks it too.")
            return take_id
        self.add_take(take)
        return take.take_id

    def _add_asset(self, asset_id: str, *, is_movie: bool, is_past: bool) -> str:
        try:
            path = handovers.find(asset_id, "document" if is_movie else "cue").path
            return self.add_file(path, is_movie=is_movie, is_past=is_past)
        except HitpointError as error:
            if not is_past:
                self._warn("file_missing", f"{error.message} The pack lacks it.")
            self.absent[place := places.place_of_absent(Path("unknown", "lost file"))] = None
            return place

    def _add_sample(self, sample_id: str) -> str:
        try:
            sample, path = packed_sample(sample_id)
        except HitpointError as error:
            if error.code == "samples_not_shared":
                raise
            self._warn("file_missing", f"{error.message} The pack lacks the sample {unmarked(sample_id)}.")
            return sample_id if MARK in sample_id else sample_id + MISSING
        self._add_member(places.sample_member(sample.sha256), path, sample.sha256)
        self.samples[name := marked(sample_id, sample.model_dump())] = sample
        return name

    def _add_fingerprint(self, digest: str) -> None:
        if digest not in self.fingerprints and (path := stored_file(digest)):
            self.fingerprints.append(digest)
            self.members[places.fingerprint_member(digest)] = path

    def _add_member(self, name: str, path: Path, sha256: str) -> bool:
        is_new = name not in self.members
        self.members[name] = path
        self.digests[name] = sha256
        return is_new

    def _leave_out(self, path: Path, size: int | None) -> str:
        self._warn("movie_left_out", f"The movie {path.name} is left out. To include it, pack with `--with-movies`.")
        self.absent[place := places.place_of_absent(path)] = size
        return place

    def _warn(self, code: str, text: str) -> None:
        if (notice := Notice(code=code, text=text)) not in self.warnings:
            self.warnings.append(notice)


def packed_sample(sample_id: str) -> tuple[PackedSample, Path]:
    """A pack gives away the file itself, so an agent needs the user's samples even for one that a reel plays."""
    file = own_file("sample_id", sample_id)[0]
    if not (sha256 := places.sha256_of(file.path)):
        raise HitpointError("not_found", f"{file.name} cannot be read.")
    sample = PackedSample(name=file.path.name, sha256=sha256, sync_s=file.sync_s, category=file.category or "other")
    return sample, file.path

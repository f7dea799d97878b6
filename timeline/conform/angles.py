"""Cameras that filmed the same moments. On their common clock, a change of angle loses no frame."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from ..cut import Cut
from ..shot import BLACK, Shot
from ..timecode import FrameRate
from .footage import Catalogue, Footage, Kinship
from .strip import Piece


class Angles:
    def __init__(self, old: Cut, new: Cut, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._stated: dict[str, list[tuple[str, Piece]]] = defaultdict(list)
        """By each label of its footage, an angle's clip and the name of its multicam clip."""
        stated = [(name, clip) for cut in (old, new) for name, clips in cut.multicams.items() for clip in clips]
        # Some formats list only the stretch of an angle that is used.
        for name, clip in sorted(stated, key=lambda row: -row[1].length):
            for label in catalogue.of(clip).labels if clip.speed and clip.reel != BLACK else ():
                self._stated[label].append((name, Piece.of(clip, catalogue)))
        self._inferred: dict[Footage, Footage] = {}
        """Leads from a camera to another with the same timecode, and in the end to the one that stands for all."""
        for cut in (old, new):
            for before, after in pairwise(cut.shots):
                if _timecode_runs_on(before, after):
                    one, other = self._first_camera(catalogue.of(before)), self._first_camera(catalogue.of(after))
                    if one is not other and not one.kinship(other):
                        self._inferred[other] = one
        self._synced = {*self._inferred, *self._inferred.values()}

    def has(self, shot: Shot) -> bool:
        return self.is_stated(shot) or self._catalogue.of(shot) in self._synced

    def is_stated(self, shot: Shot) -> bool:
        """A file says that it is an angle. Otherwise only its timecode suggests so."""
        return self._angle_of(shot) is not None

    def on_common_clock(self, shot: Shot) -> Shot:
        if found := self._angle_of(shot):
            name, angle = found
            source_in = angle.start + (shot.source_in - angle.source_in) / angle.speed
            return replace(shot, name=name, reel="", file="", source_in=source_in, speed=shot.speed / angle.speed)
        if (footage := self._catalogue.of(shot)) in self._synced:
            camera = self._first_camera(footage)
            return replace(shot, name=camera.name, reel=camera.reel, file=camera.file)
        return shot

    def _angle_of(self, shot: Shot) -> tuple[str, Shot] | None:
        if not self._stated:
            return None
        footage = self._catalogue.of(shot)
        for name, piece in (row for label in sorted(footage.labels) for row in self._stated.get(label, ())):
            same = footage.kinship(self._catalogue.of(piece.shot)) is Kinship.SAME or _same_file(footage, piece)
            if same and piece.overlaps(Piece.of(shot, self._catalogue)):
                return name, piece.shot
        return None

    def _first_camera(self, footage: Footage) -> Footage:
        while footage in self._inferred:
            footage = self._inferred[footage]
        return footage


def is_time_of_day(frame: Fraction, rate: FrameRate) -> bool:
    """Whether a source frame's timecode looks like a camera's. Renders start on the hour, or just before it."""
    return 10 <= frame // (60 * rate.base) % 60 < 58


def _same_file(footage: Footage, piece: Piece) -> bool:
    return bool(footage.file) and piece.footage is not None and piece.footage.file == footage.file


def _timecode_runs_on(before: Shot, after: Shot) -> bool:
    plain_cut = before.stop == after.start and before.speed == after.speed == 1
    return plain_cut and before.source_in + before.length == after.source_in

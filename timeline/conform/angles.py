"""Cameras that filmed the same moments. On their common clock, a change of angle loses no frame."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from ..shot import BLACK, Shot
from ..timecode import FrameRate
from .footage import Footage, Kinship
from .pairing import Pairing
from .strip import Piece


class Angles:
    def __init__(self, pairing: Pairing) -> None:
        old, new = pairing.old.cut, pairing.new.cut
        self._catalogue = catalogue = pairing.old.catalogue
        self._rate = old.rate
        self._stated: dict[str, list[tuple[str, Piece]]] = defaultdict(list)
        """By each label of its footage, an angle's clip and the name of its multicam clip."""
        stated = [(name, clip) for cut in (old, new) for name, clips in cut.multicams.items() for clip in clips]
        # Some formats list only the stretch of an angle that is used.
        for name, clip in sorted(stated, key=lambda row: -row[1].length):
            for label in catalogue.of(clip).labels if clip.speed and clip.reel != BLACK else ():
                self._stated[label].append((name, Piece.of(clip, catalogue)))
        self._inferred: dict[Footage, Footage] = {}
        """Leads from a camera to another with the same timecode, and in the end to the one that stands for all."""
        switches = [pair for cut in (old, new) for pair in pairwise(cut.shots) if _timecode_runs_on(*pair)]
        for pair in (*switches, *self._swaps(pairing)):
            one, other = (self._first_camera(catalogue.of(shot)) for shot in pair)
            if one is not other and not one.kinship(other):
                self._inferred[other] = one
        self._synced = {*self._inferred, *self._inferred.values()}

    def has(self, shot: Shot) -> bool:
        return self._angle_of(shot) is not None or self._catalogue.of(shot) in self._synced

    def is_certain(self, shot: Shot) -> bool:
        """A file says that it is an angle, or it shares a time of day. Other timecodes can agree by chance."""
        return self._angle_of(shot) is not None or self._is_clocked(shot)

    def _is_clocked(self, shot: Shot) -> bool:
        """Footage that was rendered out of the cut has the cut's own timecode."""
        is_rendered = (shot.source_in - shot.start) % (3600 * self._rate.base) == 0
        return is_time_of_day(shot.source_in, self._rate) and not is_rendered

    def _swaps(self, pairing: Pairing) -> Iterator[tuple[Shot, Shot]]:
        """A shot that is gone, and a new one with its place that starts or ends at the very same time of day."""
        for i, piece in enumerate(pairing.old.pieces):
            if piece.footage and not pairing.in_new[i] and (j := pairing.in_place_of(i)) is not None:
                other = pairing.new.pieces[j]
                if (other.low == piece.low or other.high == piece.high) and self._is_clocked(piece.shot):
                    yield piece.shot, other.shot

    def on_common_clock(self, clips: list[Shot]) -> list[Shot]:
        """The clips with all angles of a take as one footage, in which a mere switch of angle is no cut."""
        joined: list[Shot] = []
        for clip in clips:
            moment = self._as_moment(clip)
            if joined and moment is not clip and _is_a_switch(joined[-1], moment):
                joined[-1] = replace(joined[-1], stop=moment.stop, tail=moment.tail)
            else:
                joined.append(moment)
        return joined

    def share_a_moment(self, one: Shot, other: Shot) -> bool:
        first, second = (Piece.of(self._as_moment(shot), self._catalogue) for shot in (one, other))
        return first.overlaps(second)

    def _as_moment(self, shot: Shot) -> Shot:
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


def _is_a_switch(before: Shot, after: Shot) -> bool:
    one, other = ((shot.name, shot.reel, shot.file, shot.track, shot.passed_over) for shot in (before, after))
    return one == other and _timecode_runs_on(before, after)


def _timecode_runs_on(before: Shot, after: Shot) -> bool:
    plain_cut = before.stop == after.start and before.speed == after.speed == 1
    return plain_cut and before.source_in + before.length == after.source_in

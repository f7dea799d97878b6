"""Follows a frame through every track and camera angle of two cuts, and weighs what they say."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from math import floor

from ...schema.base import Json
from ...schema.cue_sheet import Was
from ..shot import Shot
from .angles import Angles, is_time_of_day
from .follow import Follower
from .footage import Catalogue
from .landing import END, Landing
from .memory import removed_from, restored
from .strip import Piece
from .tracks import Tracks

_BOTTOM = -(10**6)
"""Below every track."""
_ANOTHER_ANGLE = "Its frame of {} is gone. {} has the same timecode, and may be another angle."
_SHORTEST_SEEN_REPEAT = 4
"""In frames. A match of movies parts slow motion into pieces of a frame or two, which show the same old frame."""


class Comparison:
    def __init__(self, old: Tracks, new: Tracks) -> None:
        self.old, self.new = old, new
        self.top = Follower.between(old.top, new.top)
        """The picture that the audience sees, but for overlays."""
        self._up_to = cache(self._follower_up_to)

    @cached_property
    def back(self) -> "Comparison":
        return Comparison(self.new, self.old)

    def follow(self, frame: int, anchor: str | None) -> Landing:
        """Where a cue at this record frame of the old cut goes. `anchor` is `action`, `cut`, `END` or None."""
        landing = self._through_tracks(frame, anchor)
        if (index := self.top.shot_under(frame)) is not None and (piece := self.top.old.pieces[index]).footage:
            if self._angles.has(piece.shot):
                landing = self._through_angles(piece, frame, anchor, landing)
            if landing.verdict == "removed":
                landing = self._among_overlays(piece, frame) or self._at_the_same_time(piece, frame, landing) or landing
        if landing.verdict == "sure" and anchor != END and not self.is_on_cut(frame, anchor):
            landing = self._with_its_title(frame, landing)
        return landing

    def is_repeat(self, j: int) -> bool:
        """Whether new piece `j` is a further use of old footage, whose cues surely go to another use."""
        top = self.top
        piece = top.new.pieces[j]

        def goes_elsewhere(i: int) -> bool:
            old = top.old.pieces[i]
            middle = (max(old.low, piece.low) + min(old.high, piece.high)) // 2
            landing = self.follow(old.record_of(Fraction(middle)), "action")
            return landing.verdict == "sure" and top.new.at(landing.frame) != j

        sources = top.pairing.in_old[j]
        is_shot = top.new.cut.is_list or piece.length >= _SHORTEST_SEEN_REPEAT
        return bool(sources) and is_shot and all(len(top.pairing.in_new[i]) > 1 and goes_elsewhere(i) for i in sources)

    def is_on_cut(self, frame: int, anchor: str | None) -> bool:
        followers = (self.top, self._up_to(_BOTTOM)) if self.old.contested_at(frame) else (self.top,)
        return any(follower.is_on_cut(frame, anchor) for follower in followers)

    def picture_around(self, frame: int) -> range:
        """The frames of the new cut that a landing is in, or beside."""
        return range(self.new.top.start, self.new.top.stop)

    def lost(self, frame: int, *, on_cut: bool) -> Json:
        """The keys of `Was` by which a later conform can find the picture of a cue that is removed."""
        return removed_from(self.top, frame, on_cut=on_cut)

    def restored(self, was: Was) -> Landing | None:
        """Where the new cut has that picture again."""
        return None if was.movie else restored(self.top, was)

    def can_look_for(self, was: Was) -> bool:
        """Whether `restored` would know the picture if it were back. A list cannot be searched for a movie's frame."""
        return not (was.movie and self._new_footage)

    def _follower_up_to(self, track: int) -> Follower:
        old, new = self.old.up_to(track), self.new.up_to(track)
        return self.top if old is self.old.top and new is self.new.top else Follower.between(old, new)

    def _through_tracks(self, frame: int, anchor: str | None) -> Landing:
        top = self.top.follow(frame, anchor)
        if (bottom := self._up_to(_BOTTOM)) is self.top:
            return top
        base = bottom.follow(frame, anchor)
        if not (contested := self.old.contested_at(frame)):
            return self._from_the_open(frame, top, base)
        clip = contested[-1]
        if len(contested) == 1 and _share_of_black(bottom, clip.start, clip.stop) > 0.5:
            # With little under it, it is the picture, unless it behaves like an overlay or keeps their company.
            is_left_behind = top.verdict != "removed" and top.frame == self._unmoved(frame)
            hid_picture = top.verdict == "removed" and not _share_of_black(bottom, frame, frame + 1)
            is_suspect = is_left_behind or hid_picture or clip.track in self._overlay_tracks
            if not (is_suspect and base.verdict == "sure"):
                return top
        if _differ(top, base):
            return self._disputed(frame, clip, top, base)
        for between in contested[:-1]:
            middle = self._up_to(between.track).follow(frame, anchor)
            if middle.verdict == "sure" and _differ(middle, base):
                return self._disputed(frame, between, middle, base)
        return base if base.verdict == "review" else top

    def _unmoved(self, frame: int) -> int:
        return frame - self.old.top.start + self.new.top.start

    @cached_property
    def _overlay_tracks(self) -> set[int]:
        """Of the old cut: those with clips that are passed over, or that lie wholly over other picture."""
        bottom = self._up_to(_BOTTOM)
        over = (clip for clip in self.old.contested if not _share_of_black(bottom, clip.start, clip.stop))
        return {clip.track for clip in (*over, *(clip for clip in self.old.top.clips if clip.passed_over))}

    def _from_the_open(self, frame: int, top: Landing, base: Landing) -> Landing:
        """For a frame with no contested clip over it in the old cut."""
        if base.verdict == "sure" and (over := self.new.contested_at(base.frame)):
            reason = f"Its picture is now hidden under {over[-1].label} on V{over[-1].track}."
            return Landing("review", base.frame, reason)
        if top.verdict == "sure" and base.verdict != "review" and _differ(top, base):
            others = [base.frame] if base.verdict == "sure" else []
            return Landing("review", top.frame, f"The tracks disagree. {top.reason}", others)
        return base

    def _disputed(self, frame: int, clip: Shot, upper: Landing, lower: Landing) -> Landing:
        unmoved = self._unmoved(frame)

        def fate(landing: Landing) -> str:
            if landing.verdict == "removed":
                return "is gone"
            return f"moved by {landing.frame - unmoved:+} frames" if landing.frame != unmoved else "stayed put"

        follows_upper = lower.verdict == "removed" or (upper.verdict == "sure" and upper.frame != unmoved)
        chosen, other = (upper, lower) if follows_upper else (lower, upper)
        reason = (
            f"The tracks disagree: {clip.label} on V{clip.track} {fate(upper)}, and the picture under it {fate(lower)}."
            f" If that track is no part of the edit, set `ignore_tracks` to V{clip.track}."
        )
        return Landing("review", chosen.frame, reason, [other.frame] if other.verdict != "removed" else [])

    @cached_property
    def _angles(self) -> Angles:
        return Angles(self.top.pairing)

    @cached_property
    def _any_angle(self) -> "Comparison":
        return Comparison(*(tracks.changed(self._angles.on_common_clock) for tracks in (self.old, self.new)))

    def _through_angles(self, piece: Piece, frame: int, anchor: str | None, own: Landing) -> Landing:
        """`own` is what the cue's own camera says."""
        if own.verdict == "sure" and self.is_on_cut(frame, anchor):
            return own
        moment = self._any_angle._through_tracks(frame, anchor)
        if moment.verdict == "review":
            return own if own.verdict == "review" else moment
        if moment.verdict == "removed" or (own.verdict == "sure" and own.frame == moment.frame):
            return own
        now = self.top.new.pieces[self.top.new.at(moment.frame) or 0]
        if not self._angles.share_a_moment(piece.shot, now.shot):
            return own  # It only followed a cut, to what is left of the take.
        showing = now.label
        if own.verdict == "sure":
            reason = f"Its frame of {piece.label} has moved, and {showing} shows the same moment in its old place."
            return Landing("review", moment.frame, reason, [own.frame])
        if self._angles.is_certain(piece.shot):
            return Landing("sure", moment.frame, f"It is on the same moment, which {showing} now shows.")
        return Landing("review", moment.frame, _ANOTHER_ANGLE.format(piece.label, showing))

    def _among_overlays(self, piece: Piece, frame: int) -> Landing | None:
        """A title card that now has picture under it is passed over, but it is not gone."""
        position = piece.shot.source_at(frame)
        uses = [Piece.of(clip, self._catalogue) for clip in self._overlays_like(piece.shot)]
        if not (places := [use.record_of(position) for use in uses if use.shows(floor(position))]):
            return None
        place = min(places, key=lambda place: abs(place - self._unmoved(frame)))
        return Landing("review", place, f"{piece.subject} now lies over other picture, or on a track that is ignored.")

    def _at_the_same_time(self, piece: Piece, frame: int, lost: Landing) -> Landing | None:
        """New footage with the very time of day of a frame that is gone may be from another camera."""
        position = piece.shot.source_at(frame)
        if not is_time_of_day(position, self.old.top.rate):
            return None
        if not (others := [other for other in self._new_footage if other.shows(floor(position))]):
            return None
        other = min(others, key=lambda other: abs(other.record_of(position) - lost.frame))
        return Landing("review", other.record_of(position), _ANOTHER_ANGLE.format(piece.label, other.label))

    @cached_property
    def _new_footage(self) -> list[Piece]:
        pieces = zip(self.top.new.pieces, self.top.pairing.in_old, strict=True)
        return [piece for piece, uses in pieces if piece.footage and not uses]

    def _with_its_title(self, frame: int, landing: Landing) -> Landing:
        """A cue on a title's very first frame may be meant for the title."""
        unmoved = self._unmoved(frame)
        for title in self._titles_by_start.get(frame, ()):
            starts = [clip.start for clip in self.new.top.clips if self._are_kin(title, clip)]
            spans_a_cut = self.top.old.at(title.start) != self.top.old.at(title.stop - 1)
            if starts and landing.frame not in starts and not (spans_a_cut and unmoved in starts):
                reason = f"It follows the picture, but was on the first frame of {title.label}, which went elsewhere."
                nearest = min(starts, key=lambda start: abs(start - landing.frame))
                return replace(landing, verdict="review", reason=reason, alternatives=[nearest])
        return landing

    @cached_property
    def _titles_by_start(self) -> dict[int, list[Shot]]:
        """But for those on a track that the user ruled out, or that only go on from a clip before."""
        overlays = [clip for clip in self.old.top.clips if clip.passed_over]
        ends = {(clip.track, clip.stop, clip.label) for clip in self.old.top.clips}
        titles: dict[int, list[Shot]] = {}
        for clip in overlays:
            if clip.track not in self.old.top.ignored and (clip.track, clip.start, clip.label) not in ends:
                titles.setdefault(clip.start, []).append(clip)
        return titles

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.old.top.clips, self.new.top.clips)

    def _overlays_like(self, shot: Shot) -> list[Shot]:
        return [clip for clip in self.new.top.clips if clip.passed_over and self._are_kin(shot, clip)]

    def _are_kin(self, one: Shot, other: Shot) -> bool:
        return self._catalogue.of(one).kinship(self._catalogue.of(other)) is not None


def _differ(one: Landing, other: Landing) -> bool:
    if "removed" in (one.verdict, other.verdict):
        return one.verdict != other.verdict
    return one.frame != other.frame


def _share_of_black(follower: Follower, start: int, stop: int) -> float:
    """Of the old cut's frames `[start, stop)`."""
    shots = follower.old.cut.shots
    near = shots[
        bisect_right(shots, start, key=lambda shot: shot.stop) : bisect_left(shots, stop, key=lambda shot: shot.start)
    ]
    pictured = sum(min(stop, shot.stop) - max(start, shot.start) for shot in near)
    return 1 - pictured / (stop - start)

"""Compares the movies of two cuts: by picture if both have one, and otherwise by guide sound."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

import numpy as np

from ..schema.errors import HitpointError
from ..schema.text import listed, quoted
from ..timeline.conform.by_movie import Findings, MovieComparison
from ..timeline.cut import Cut, Unsure
from ..timeline.timecode import FrameRate
from .fingerprint import GUIDE_RATE, Fingerprint, Guide
from .fingerprint_store import find_fingerprint
from .guide import Heard, heard, match_guides
from .match import Match
from .paging import let_go
from .seen_cuts import cut_of, named, shots_of_runs, split_at
from .slips import slip_notice
from .visual import Film, match_pictures


@dataclass(frozen=True)
class Reel:
    """A movie, and its `cut_of` on the sheet's clock."""

    movie: Fingerprint
    cut: Cut


def compare_movies(old: Sequence[Reel], new: Sequence[Reel]) -> MovieComparison:
    """Each side's reels lie end to end, from the first one's start.

    Raises `HitpointError` if the two sides have nothing to be compared by, or nothing in common.
    """
    by_sound = not all(reel.movie.has_picture for reel in (*old, *new))
    match = _by_sound(old, new) if by_sound else _by_picture(old, new)
    if not match.runs:
        what = "sound" if by_sound else "picture"
        message = f"{_names(old)} and {_names(new)} have no {what} in common."
        raise HitpointError("invalid_request", message, "/new_cut", "Check that both files are of this reel.")
    return _comparison(old, new, match, by_sound=by_sound)


def is_same_cut(one: Fingerprint, other: Fingerprint, rate: FrameRate) -> bool:
    """Whether two files are of one edit, as two exports are."""
    if one.digest == other.digest:
        return True
    if abs(one.frames(rate) - other.frames(rate)) > 1:
        return False
    old, new = ([Reel(movie, cut_of(movie, rate, 0))] for movie in (one, other))
    match = _by_picture(old, new) if one.has_picture and other.has_picture else _by_sound(old, new)
    unmoved = sum(run.stop - run.start for run in match.runs if (run.old_in, run.speed) == (run.start, 1))
    return unmoved >= other.frames(rate) - 2


def _by_picture(old: Sequence[Reel], new: Sequence[Reel]) -> Match:
    has_sound = all(any(len(reel.movie.guide) for reel in side) for side in (old, new))
    fps = old[0].cut.rate.fps
    is_one_speed = len({reel.movie.rate.fps for reel in (*old, *new) if reel.movie.rate} | {fps}) == 1

    def listen() -> list[Heard]:
        sound = heard(_guide(old), _guide(new), fps) if has_sound and is_one_speed else []
        let_go(*(reel.movie.guide for reel in (*old, *new)))
        return sound

    return match_pictures(_film(old), _film(new), listen, fps)


def _by_sound(old: Sequence[Reel], new: Sequence[Reel]) -> Match:
    for side, field in ((old, "/old_cut"), (new, "/new_cut")):
        if mute := [reel for reel in side if not reel.movie.guide.any()]:
            message = f"{_names(mute)} has no sound, and a guide track can only be compared by sound."
            raise HitpointError("invalid_request", message, field, "Give two movies, or two files with guide sound.")
    return match_guides(_guide(old), _guide(new), old[0].cut.rate.fps)


def _comparison(old: Sequence[Reel], new: Sequence[Reel], match: Match, *, by_sound: bool) -> MovieComparison:
    old_cut = _joined(old, "the old shot")
    new_cut = _joined(new, "new")
    what = "new sound" if by_sound else "a new shot"
    new_cut = replace(new_cut, clips=[replace(shot, name=what) for shot in new_cut.clips])
    if by_sound:
        edits = {int(run.old_in) + frames for run in match.runs for frames in (0, run.stop - run.start)}
        old_cut = replace(old_cut, clips=split_at(old_cut.clips, edits))
    new_cut = replace(new_cut, clips=shots_of_runs(match.runs, old_cut.clips, new_cut.clips, extend=not by_sound))
    was = old_cut.start
    now = new_cut.start
    findings = Findings(
        movies=[(was + first, reel.movie.digest) for first, reel in zip(_firsts(old), old, strict=False)],
        unsure=[_on_the_clock(span, was, now) for span in match.unsure],
        changed=[(now + start, now + stop) for start, stop in match.changed],
        late=[(now + run.start, now + run.stop, run.late_s) for run in match.runs if run.late_s],
        by_sound=by_sound,
        notices=slip_notice(match.slips, new_cut) if match.slips else [],
    )

    @cache
    def earlier(digest: str) -> MovieComparison | None:
        if not (movie := find_fingerprint(digest)):
            return None
        reels = [Reel(movie, cut_of(movie, old_cut.rate, was))]
        no_picture = by_sound or not movie.has_picture
        found = match_guides(_guide(reels), _guide(new), old_cut.rate.fps) if no_picture else _by_picture(reels, new)
        return _comparison(reels, new, found, by_sound=no_picture)

    return MovieComparison(old_cut, new_cut, findings, earlier)


def _on_the_clock(span: Unsure, old_start: int, new_start: int) -> Unsure:
    shifts = tuple(new_start - old_start + shift for shift in span.shifts)
    return replace(span, start=old_start + span.start, stop=old_start + span.stop, shifts=shifts)


def _joined(reels: Sequence[Reel], what: str) -> Cut:
    shots = named([reel.cut for reel in reels], what)
    return replace(reels[0].cut, stop=shots[-1].stop, clips=shots)


def _firsts(reels: Sequence[Reel]) -> list[int]:
    """Each reel's first frame when they lie end to end, and then their whole length."""
    return list(accumulate((reel.cut.stop - reel.cut.start for reel in reels), initial=0))


def _film(reels: Sequence[Reel]) -> Film:
    first = reels[0].movie
    luma = np.concatenate([reel.movie.luma for reel in reels]) if len(reels) > 1 else first.luma
    chroma = np.concatenate([reel.movie.chroma for reel in reels]) if len(reels) > 1 else first.chroma
    placed = list(zip(_firsts(reels), (reel.cut for reel in reels), strict=False))
    cuts = [start + shot.start - cut.start for start, cut in placed for shot in cut.clips]
    jumps = [start + jump for start, cut in placed for jump in cut.jumps]
    return Film(luma, chroma, first.aspect, cuts[1:], jumps)


def _guide(reels: Sequence[Reel]) -> Guide:
    if len(reels) == 1:
        return reels[0].movie.guide
    edges = [round(frame * GUIDE_RATE / reels[0].cut.rate.fps) for frame in _firsts(reels)]
    guide = np.zeros(edges[-1], np.int16)
    for reel, start, stop in zip(reels, edges, edges[1:], strict=False):
        sound = reel.movie.guide[: stop - start]
        guide[start : start + len(sound)] = sound
    return guide


def _names(reels: Sequence[Reel]) -> str:
    return listed([quoted(reel.movie.name) for reel in reels], 3)

"""Makes cuts of movies, so that a conform can treat them like lists."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise
from math import floor

from ..timeline.cut import Cut
from ..timeline.shot import Shot
from ..timeline.timecode import FrameRate
from .fingerprint import Fingerprint
from .match import Run
from .paging import let_go
from .transitions import cuts_and_jumps

_LONGEST_LEADER_S = 120


def cut_of(movie: Fingerprint, rate: FrameRate, start: int) -> Cut:
    """The movie's own shots. `rate` is for a guide track, and `start` for a file with no timecode."""
    own_rate = movie.rate or rate
    is_stamped = movie.stamp_s is not None
    if own_rate.base == rate.base and not is_stamped:
        own_rate = own_rate if own_rate.fps != rate.fps else rate
        start = own_rate.frame(rate.label(start).replace(";", ":"))
    start = (movie.start(rate) or 0) if is_stamped else start
    frames = movie.frames(rate)
    cuts, jumps = cuts_and_jumps(movie)
    edges = [0, *cuts, frames]
    let_go(movie.luma)
    shots = [Shot(start + first, start + stop, Fraction(first)) for first, stop in pairwise(edges)]
    to_the_hour = -start % (own_rate.frames_per_day // 24)
    has_leader = is_stamped and to_the_hour <= _LONGEST_LEADER_S * own_rate.base and to_the_hour < frames
    cut = Cut(movie.name, own_rate, start, start + frames, shots, notes=list(movie.notes), jumps=tuple(jumps))
    leader = to_the_hour if has_leader else 0
    return replace(cut, clips=named([cut], "the shot"), movie=movie.digest, is_list=False, leader=leader)


def named(reels: Sequence[Cut], what: str) -> list[Shot]:
    """The shots of the reels, end to end from the first one's start. Each is footage of its own, named by its place."""
    shots = []
    at = reels[0].start
    for number, reel in enumerate(reels, 1):
        for shot in reel.clips:
            name = f"{what} at {reel.rate.label(shot.start)}" + (f" of reel {number}" if len(reels) > 1 else "")
            start = shot.start - reel.start + at
            source_in = Fraction(start - reels[0].start)
            shots.append(Shot(start, start + shot.length, source_in, name=name, reel=name))
        at += reel.stop - reel.start
    return shots


def shots_of_runs(runs: Sequence[Run], old: Sequence[Shot], new: Sequence[Shot], *, extend: bool) -> list[Shot]:
    """The new cut in terms of the old one's footage. `old` and `new` are from `named`.

    With `extend`, new frames that lead into an old shot or go on from it with no cut are that shot's head or tail.
    """
    origin = new[0].start
    found = [shot for run in runs for shot in _parts(run, old, origin)]
    cuts = {shot.start: shot for shot in new}
    starts = list(cuts)
    old_cuts = {shot.source_in + frames for shot in old for frames in (0, shot.length)} if extend else set()
    shots: list[Shot] = []
    for following in [*found, None]:
        first = shots[-1].stop if shots else origin
        stop = following.start if following else new[-1].stop
        edges = [first, *starts[bisect_right(starts, first) : bisect_right(starts, stop - 1)], stop]
        for start, end in pairwise(edges if first < stop else ()):
            own = new[bisect_right(starts, start) - 1]
            last = shots[-1] if shots and start not in cuts and not shots[-1].tail else None
            leads_in = following and start in cuts and end == stop and stop not in cuts
            if last and last.speed == 1 and last.source_at(start) in old_cuts:
                shots[-1] = replace(last, stop=end)
            elif following and leads_in and following.speed == 1 and following.source_in in old_cuts:
                following = replace(following, start=start, source_in=following.source_at(start))
            else:
                shots.append(replace(own, start=start, stop=end, source_in=own.source_at(start)))
        shots += [following] if following else []
    return shots


def split_at(shots: Sequence[Shot], sources: set[int]) -> list[Shot]:
    """For a guide track, which has no shots: a part between each two edits."""
    origin = shots[0].start
    edges = sorted({0, *sources, *(shot.stop - origin for shot in shots)})
    length = shots[-1].stop - origin
    names = ((first, stop, f"sound {first}") for first, stop in pairwise(edges) if first >= 0 and stop <= length)
    return [Shot(origin + first, origin + stop, Fraction(first), name="", reel=name) for first, stop, name in names]


def _parts(run: Run, old: Sequence[Shot], origin: int) -> list[Shot]:
    """One for each old shot that the run plays."""

    def shot_at(step: int) -> int:
        source = floor(run.old_in + step * run.speed) if run.speed != 1 else first + step
        return max(0, bisect_right(old, old[0].start + source, key=lambda shot: shot.start) - 1)

    first = floor(run.old_in)
    parts = []
    step = 0
    for index, steps in groupby(range(run.stop - run.start), shot_at):
        start = origin + run.start + step
        source_in = run.old_in + step * run.speed
        length = len(list(steps))
        step += length
        parts.append(replace(old[index], start=start, stop=start + length, source_in=source_in, speed=run.speed))
    parts[-1] = replace(parts[-1], tail=run.tail)
    return parts

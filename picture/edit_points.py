"""Lists a movie's cuts, dissolves, fades and title cards."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .blanks import Shows, runs, what_shows
from .change import Area, Changes, Curve, measure_changes, picture_area
from .dissolves import find_dissolves
from .fingerprint import Fingerprint, Thumbnails
from .transitions import cuts_among

_LONGEST_FADE_S = 6
_SHORTEST_FADE = 2
_LOOK_AHEAD_S = 0.25
_LEVELLED_OFF = 0.3
_LEAST_FADE_LEVELS = 4
_NEW_TEXT_LEVELS = 24
_NEW_TEXT_POINTS = 6
_NEW_TEXT_RATIO = 3
_NAMES = {
    Shows.BLACK: ("cut_to_black", "fade_out", "cut_from_black", "fade_in"),
    Shows.WHITE: ("cut_to_white", "fade_to_white", "cut_from_white", "fade_from_white"),
}


@dataclass(frozen=True, order=True)
class EditPoint:
    frame: int
    """The first that it changes."""
    kind: str
    frames: int = 0
    """How long a dissolve or a fade takes, or a title card stays."""


@dataclass(frozen=True)
class Edit:
    points: list[EditPoint]
    """In order, and at most one on a frame."""
    cuts: list[int]
    area: Area
    changes: Changes


def read_edit(fingerprint: Fingerprint, fps: float) -> Edit:
    area = picture_area(fingerprint.luma)
    changes = measure_changes(fingerprint, area)
    cuts = cuts_among(changes, fingerprint, area)
    shows = what_shows(fingerprint, area, changes, cuts, fps)
    is_cut = np.zeros(len(shows) + 1, bool)
    is_cut[cuts] = True

    # Where two fall on one frame, the later in this list names it.
    points = [EditPoint(0, "first_shot")] if shows[0] == Shows.PICTURE else []
    points += [EditPoint(cut, "cut") for cut in cuts if shows[cut] in (Shows.PICTURE, Shows.CARD)]
    points += _around_blanks(shows, changes.level, is_cut, fps)
    is_barred = is_cut[:-1] | (shows != Shows.PICTURE)
    for point in points:
        is_barred[point.frame : point.frame + point.frames] = True
    dissolves = find_dissolves(fingerprint, area, is_barred, fps)
    points += [EditPoint(start, "dissolve", stop - start) for start, stop in dissolves]
    points += _cards(shows, fingerprint.luma)
    return Edit(sorted({point.frame: point for point in points}.values()), cuts, area, changes)


def _cards(shows: NDArray[np.int8], luma: Thumbnails) -> list[EditPoint]:
    """One card may follow another that is too like it to count as a cut."""
    cards = []
    for start, stop in runs(shows == Shows.CARD):
        steps = (np.abs(after.astype(np.int16) - before) for before, after in pairwise(luma[start:stop]))
        changed = np.array([0, *(np.count_nonzero(step > _NEW_TEXT_LEVELS) for step in steps), 0])
        is_new = changed[1:-1] > _NEW_TEXT_POINTS + _NEW_TEXT_RATIO * np.maximum(changed[:-2], changed[2:])
        edges = [start, *(start + 1 + np.flatnonzero(is_new)).tolist(), stop]
        cards += [EditPoint(first, "title_card", end - first) for first, end in pairwise(edges)]
    return cards


def _around_blanks(shows: NDArray[np.int8], level: Curve, is_cut: NDArray[np.bool_], fps: float) -> list[EditPoint]:
    """How the picture goes to black or white, and how it comes back. A card is reached as its ground would be."""
    points = []
    count = len(shows)
    for start, stop in runs(shows != Shows.PICTURE):
        if start:
            cut_to, fade_to, _, _ = _NAMES[_ground(level[start])]
            length = _fade_length(level[start::-1], is_cut[start::-1], shows[start::-1], fps)
            points.append(EditPoint(start - length, fade_to, length) if length else EditPoint(start, cut_to))
        if stop < count:
            _, _, cut_from, fade_from = _NAMES[_ground(level[stop - 1])]
            length = _fade_length(level[stop - 1 :], is_cut[stop:], shows[stop - 1 :], fps)
            plain_cut = "cut" if shows[stop - 1] == Shows.CARD else cut_from
            points.append(EditPoint(stop, fade_from if length else plain_cut, length))
    for _, stop in runs(shows == Shows.CARD):
        if stop < count and is_cut[stop] and shows[stop] in _NAMES:
            points.append(EditPoint(stop, _NAMES[Shows(shows[stop])][0]))
    return points


def _ground(level: float) -> Shows:
    return Shows.WHITE if level > 128 else Shows.BLACK


def _fade_length(level: Curve, is_cut: NDArray[np.bool_], shows: NDArray[np.int8], fps: float) -> int:
    """Of the frames that lead away from a blank one, which is the first. 0 if the picture is there at once.

    `is_cut[n]` is between `level[n]` and `level[n + 1]`.
    """
    most = min(len(level) - 1, round(_LONGEST_FADE_S * fps))
    ends = np.flatnonzero(is_cut[1:most] | (shows[2 : most + 1] != Shows.PICTURE))
    last = int(ends[0]) + 1 if len(ends) else most
    away = np.abs(level[: last + 1] - level[0])
    ahead = round(_LOOK_AHEAD_S * fps)
    full = last
    for frame in range(1, last):
        reach = min(frame + min(ahead, frame + 1), last)
        slope = (away[reach] - away[frame]) / (reach - frame)
        if away[frame] >= _LEAST_FADE_LEVELS and slope < _LEVELLED_OFF * away[frame] / frame:
            full = frame
            break
    while full < last and away[full + 1] - away[full] > away[full] / full / 2:
        full += 1
    is_gradual = away[1] < 0.6 * away[full]
    return full - 1 if is_gradual and full > _SHORTEST_FADE else 0

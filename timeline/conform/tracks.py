"""A cut's video tracks: those that the user rules out, those that are passed over, and those in question."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...schema.errors import HitpointError
from ...schema.text import listed, quoted
from ..cut import Cut
from ..layers import Canvas
from ..shot import Shot

_NAMED_CLIPS = 3


@dataclass(frozen=True)
class Tracks:
    top: Cut
    """The cut with its overlays passed over."""
    contested: list[Shot]
    """Those of its clips that lie over other picture, and may be cutaways or overlays. Bottom first."""

    def up_to(self, track: int) -> Cut:
        """The cut without the contested clips above this track."""
        if not (gone := {clip for clip in self.contested if clip.track > track}):
            return self.top
        return with_clips(self.top, [replace(c, passed_over=True) if c in gone else c for c in self.top.clips])

    def contested_at(self, frame: int) -> list[Shot]:
        """Bottom first. There are none where certain picture is on top."""
        here = [clip for clip in self.contested if clip.start <= frame < clip.stop]
        return here if here and self._showing.under(frame, frame + 1)[0].track == here[-1].track else []

    def changed(self, change: Callable[[list[Shot]], list[Shot]]) -> "Tracks":
        return Tracks(replace(self.top, clips=change(self.top.clips)), change(self.contested))

    @cached_property
    def _showing(self) -> Canvas:
        canvas = Canvas()
        canvas.lay_all(clip for clip in self.top.clips if not clip.passed_over)
        return canvas


def with_clips(cut: Cut, clips: list[Shot]) -> Cut:
    """The cut with these clips. One that is passed over does not make it longer."""
    stop = max((clip.stop for clip in clips if not clip.passed_over), default=cut.stop)
    overhangs = any(clip.passed_over and clip.stop == cut.stop > stop for clip in clips)
    return replace(cut, clips=clips, stop=max(stop, cut.sound_stop) if overhangs else cut.stop)


def as_read(cut: Cut) -> Cut:
    """The cut with nothing passed over."""
    if not any(clip.passed_over for clip in cut.clips):
        return cut
    clips = sorted((replace(clip, passed_over=False) for clip in cut.clips), key=lambda clip: clip.track)
    return replace(cut, clips=clips, stop=max(cut.stop, *(clip.stop for clip in clips)))


def ignoring(cuts: Mapping[str, Cut], asked: Iterable[str]) -> list[Cut]:
    """The cuts with the clips of some tracks passed over.

    A track is `V2`, `2` or its own name. With a key of `cuts` in front, like `old:V2`, it is meant in that cut alone.
    Raises `HitpointError` for a track that no cut has, and if a cut would be left with no picture.
    """
    ignored: dict[str, set[int]] = defaultdict(set)
    for index, text in enumerate(asked):
        which, _, track = text.partition(":")
        meant = {which.lower(): track} if which.lower() in cuts else dict.fromkeys(cuts, text)
        found = {key: _tracks_called(cuts[key], name) for key, name in meant.items()}
        if not any(found.values()):
            has = " ".join(f"The {f'{key} cut'.strip()} has picture on {_all_tracks(cuts[key])}." for key in meant)
            raise HitpointError("invalid_request", f"There is no track {quoted(text)}.", f"/ignore_tracks/{index}", has)
        for key, tracks in found.items():
            ignored[key] |= tracks
    return [_without_tracks(cut, ignored[key], f"{key} cut".strip()) for key, cut in cuts.items()]


def passed_over(cut: Cut) -> list[str]:
    """Each track that has clips which are no part of the edit."""
    return by_track(cut, (clip for clip in cut.clips if clip.passed_over))


def by_track(cut: Cut, clips: Iterable[Shot]) -> list[str]:
    """Some clips of a cut, like `V3 (Matte.png)` for each track."""
    labels: dict[int, dict[str, None]] = defaultdict(dict)
    for clip in clips:
        labels[clip.track][clip.label or "an unnamed clip"] = None
    return [f"{_track_label(cut, track)} ({listed(list(labels[track]), _NAMED_CLIPS)})" for track in sorted(labels)]


def _tracks_called(cut: Cut, name: str) -> set[int]:
    wanted = name.strip().casefold()
    if named := {track for track, own in cut.track_names.items() if own.casefold() == wanted}:
        return named
    number = re.fullmatch(r"(?:v|video)? ?(-?\d{1,4})", wanted)
    return {int(number[1])} & {*cut.track_names, *(clip.track for clip in cut.clips)} if number else set()


def _without_tracks(cut: Cut, tracks: set[int], which: str) -> Cut:
    if not tracks:
        return cut
    cut = with_clips(cut, [replace(clip, passed_over=True) if clip.track in tracks else clip for clip in cut.clips])
    if not cut.shots:
        message = f"The {which} has no picture without those tracks."
        raise HitpointError("invalid_request", message, "/ignore_tracks", f"It has {_all_tracks(cut)}. Leave one in.")
    return replace(cut, ignored=frozenset(tracks))


def _all_tracks(cut: Cut) -> str:
    return ", ".join(_track_label(cut, track) for track in sorted({clip.track for clip in cut.clips})) or "no track"


def _track_label(cut: Cut, track: int) -> str:
    name = cut.track_names.get(track, "")
    return f"V{track}" if name.replace("ideo", "").replace(" ", "") in ("", f"V{track}") else f"V{track} {quoted(name)}"

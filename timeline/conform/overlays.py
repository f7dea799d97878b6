"""Tells the edit from what only lies over it: mattes, watermarks, burn-ins, titles and adjustment layers.

No clip is judged by what it is called. What counts is what its file says that it is, what lies under it, and how it
moves between two cuts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..cut import Cut
from ..layers import Canvas, is_flat
from ..shot import BLACK, Shot
from .angles import is_time_of_day
from .footage import Catalogue, FootageSet, Kinship
from .strip import Piece
from .tracks import Tracks, with_clips

_STILL = re.compile(r"\.(png|tiff?|psd|psb|jpe?g|ai|svg|gif|bmp|tga|pdf|eps|heic|webp|pict?|mogrt|prtl|srt)$", re.I)
_FRAME_NUMBERS = re.compile(r"(\.\d{3,}|\[\d+-\d+\]|%\d*d|#+)\.\w+$")
_KIN = (Kinship.SAME, Kinship.VERSION)
_MANY_SHOTS = 8
"""A cutaway may hide a few jump cuts, but hardly more than this."""
_ABOVE_ALL = 10**6
_WHOLE = 0.9
"""The share of a cut from which a clip counts as full length."""


def see_through(*cuts: Cut) -> list[Tracks]:
    """Sort the clips of one cut, or of an old and a new one, into the edit, overlays, and what may be either."""
    if all(is_flat(cut.clips) for cut in cuts):
        return [Tracks(cut, []) for cut in cuts]
    judge = _Judge(cuts)
    sortings = judge.sort()
    if len(cuts) == 2:
        judge.watch_them_move(*sortings)
    if judge.has_learnt:
        sortings = judge.sort()
    return [sorting.tracks() for sorting in sortings]


@dataclass(frozen=True)
class _Run:
    """Clips of the same footage, end to end on one track. Ripple edits cut a matte into such a run."""

    clips: list[Shot]
    under: list[Shot]
    """The picture that shows without it."""
    share: float
    """Of the cut's length."""

    @property
    def first(self) -> Shot:
        return self.clips[0]

    @property
    def length(self) -> int:
        return self.clips[-1].stop - self.first.start

    @property
    def frames_under(self) -> list[tuple[int, Fraction]]:
        return [(part.start - self.first.start, part.source_in) for part in self.under]

    @property
    def cuts_under(self) -> set[int]:
        """Counted from its start."""
        edges = {edge - self.first.start for part in self.under for edge in (part.start, part.stop)}
        return edges - {0, self.length}


@dataclass
class _Sorting:
    cut: Cut
    main_track: int
    shown: Canvas = field(default_factory=Canvas)
    passed_over: list[Shot] = field(default_factory=list)
    picture: list[Shot] = field(default_factory=list)
    upper: list[_Run] = field(default_factory=list)
    """The picture that lies over other picture."""
    presumed: list[_Run] = field(default_factory=list)
    """Movies that are passed over for being long or blended. That holds unless they go their own way."""
    contested: list[Shot] = field(default_factory=list)

    def add_picture(self, run: _Run, *, is_contested: bool) -> None:
        self.picture += run.clips
        self.shown.lay_all(clip for clip in run.clips if clip.reel != BLACK)
        self.upper += [run] if run.under else []
        self.contested += run.clips if is_contested else []

    def pass_over(self, run: _Run, *, is_presumed: bool) -> None:
        self.passed_over += run.clips
        self.presumed += [run] if is_presumed and run.share < _WHOLE else []

    def add_card(self, run: _Run) -> None:
        """A title card is the picture wherever nothing is under it. On an upper track, it may be a caption."""
        self.upper += [run] if run.under else []
        for clip in run.clips:
            alone, over = self.shown.split(clip)
            self.picture += alone
            self.contested += alone if clip.track > self.main_track else []
            self.passed_over += over
            self.shown.lay_all(replace(part, matter="graphic") for part in alone)

    def tracks(self) -> Tracks:
        passed_over = [replace(clip, passed_over=True) for clip in self.passed_over]
        return Tracks(with_clips(self.cut, [*self.picture, *passed_over]), self.contested)


class _Judge:
    def __init__(self, cuts: tuple[Cut, ...]) -> None:
        self._cuts = cuts
        self._catalogue = Catalogue(cuts[0].clips, cuts[-1].clips)
        self._alone = FootageSet(self._catalogue.of(clip) for cut in cuts for clip in self._playing_alone(cut))
        self._laid_over = FootageSet(self._catalogue.of(clip) for cut in cuts for clip in _over_others(cut))
        self._overlays = {clip for cut in cuts for clip in cut.clips if clip.passed_over}
        """Clips that have proved to be overlays. Other uses of their footage over picture are too."""
        self._suspects: set[Shot] = set()
        """Clips that look like picture and move like an overlay, or the other way round."""

    @property
    def has_learnt(self) -> bool:
        return bool(self._overlays or self._suspects)

    def sort(self) -> list[_Sorting]:
        overlays = FootageSet(map(self._catalogue.of, self._overlays))
        return [self._sorted(cut, overlays) for cut in self._cuts]

    def watch_them_move(self, old: _Sorting, new: _Sorting) -> None:
        """A layer that spans cuts, and stays put while they move, is an overlay. So is all that stays on its track."""
        places: dict[tuple[object, ...], list[_Run]] = defaultdict(list)
        for run in (*new.upper, *new.presumed):
            places[run.first.start - new.cut.start, run.first.source_in].append(run)
        staying = [
            (was, now)
            for was in (*old.upper, *old.presumed)
            for now in places[was.first.start - old.cut.start, was.first.source_in]
            if self._are_kin(was.first, now.first)
        ]
        tracks = set()
        for was, now in staying:
            if self._is_filmed(was.first):
                if was.frames_under != now.frames_under:
                    self._suspects.update(was.clips, now.clips)
            elif was.cuts_under != now.cuts_under and (
                self._has_moved(was, old, new) or self._has_moved(now, new, old)
            ):
                tracks.add(was.first.track)
        self._overlays |= {run.first for runs in staying if runs[0].first.track in tracks for run in runs}
        stayed = {run.first for runs in staying for run in runs}
        for here, there in ((old, new), (new, old)):
            others = FootageSet(self._catalogue.of(run.first) for run in (*there.upper, *there.presumed))
            moved = (run for run in here.presumed if run.first not in stayed)
            self._suspects.update(run.first for run in moved if others.has(self._catalogue.of(run.first), _KIN))

    def _sorted(self, cut: Cut, overlays: FootageSet) -> _Sorting:
        sorting = _Sorting(cut, _main_track(cut))
        footage = Canvas()
        footage.lay_all(filter(_may_be_footage, cut.clips))
        length = max((clip.stop for clip in cut.clips), default=0) - min((clip.start for clip in cut.clips), default=0)
        for clips in self._runs(cut):
            start, stop = clips[0].start, clips[-1].stop
            run = _Run(clips, sorting.shown.under(start, stop), (stop - start) / length)
            if run.first.passed_over or self._is_background(run, cut):
                sorting.passed_over += clips
            elif run.first in self._suspects:
                sorting.add_picture(run, is_contested=True)
            elif self._is_known_overlay(run, overlays):
                sorting.passed_over += clips
            elif self._is_graphic(run) and _is_card(run, len(footage.under(start, stop))):
                sorting.add_card(run)
            elif self._is_graphic(run):
                sorting.pass_over(run, is_presumed=bool(run.first.file) and not _is_drawn(run.first))
            elif self._is_too_long_for_a_cutaway(run):
                sorting.pass_over(run, is_presumed=True)
                self._overlays.add(run.first)
            else:
                is_upper = run.first.track > sorting.main_track and self._laid_over.has(self._catalogue.of(run.first))
                sorting.add_picture(run, is_contested=(bool(run.under) or is_upper) and not self._is_filmed(run.first))
        return sorting

    def _is_background(self, run: _Run, cut: Cut) -> bool:
        """A full-length clip that a track of shots all but hides: a colour matte, or a movie of an earlier cut."""
        if run.under or run.share < _WHOLE or len(run.clips) > 1:
            return False
        above: dict[int, list[Shot]] = defaultdict(list)
        for clip in cut.clips:
            if clip.track > run.first.track and (_is_drawn(run.first) or _may_be_footage(clip)):
                above[clip.track].append(clip)
        return any(
            len(set(map(self._catalogue.of, clips))) > 2
            and sum(clip.length for clip in clips) >= 0.8 * run.length
            and (_is_drawn(run.first) or all(clip.matter == run.first.matter for clip in clips))
            for clips in above.values()
        )

    def _runs(self, cut: Cut) -> Iterator[list[Shot]]:
        run: list[Shot] = []
        for clip in cut.clips:
            if run and not self._runs_on(run[-1], clip):
                yield run
                run = []
            run.append(clip)
        if run:
            yield run

    def _runs_on(self, last: Shot, clip: Shot) -> bool:
        abuts = (last.track, last.stop, last.passed_over) == (clip.track, clip.start, clip.passed_over)
        return abuts and self._catalogue.of(last) is self._catalogue.of(clip)

    def _playing_alone(self, cut: Cut) -> Iterator[Shot]:
        """The clips of the main track that lie over no other footage."""
        main_track = _main_track(cut)
        over = set(_over_others(cut))
        return (clip for clip in cut.clips if clip.track == main_track and _may_be_footage(clip) and clip not in over)

    def _is_known_overlay(self, run: _Run, overlays: FootageSet) -> bool:
        """Graphics are often all called the same, so each of those must prove it for itself."""
        if not run.under or not overlays.has(self._catalogue.of(run.first), _KIN) or self._is_filmed(run.first):
            return False
        return not _is_drawn(run.first) or run.first in self._overlays

    def _is_graphic(self, run: _Run) -> bool:
        clip = run.first
        if clip.reel != BLACK and _is_drawn(clip):
            return True
        if not run.under or self._has_camera_timecode(clip):
            return False
        # Where the picture itself is blended or has no media, that says nothing of what lies over it.
        return clip.matter == "blended" and clip.reel != BLACK and any(part.matter == "footage" for part in run.under)

    def _is_too_long_for_a_cutaway(self, run: _Run) -> bool:
        shots = len(run.under)
        covers_one_shot = len(run.clips) == shots == 1 and run.under[0].matter != "graphic"
        if run.share >= _WHOLE and (shots > 1 or (covers_one_shot and not self._is_filmed(run.first))):
            return True
        return not self._is_filmed(run.first) and (shots > _MANY_SHOTS or (shots > 3 and run.share >= 0.5))

    def _is_filmed(self, clip: Shot) -> bool:
        """It comes from a camera, or the same footage is the picture on the main track."""
        if clip.reel == BLACK:
            return False
        return (self._has_camera_timecode(clip) and clip.matter == "footage") or self._alone.has(
            self._catalogue.of(clip), _KIN
        )

    def _has_camera_timecode(self, clip: Shot) -> bool:
        return bool(self._catalogue.of(clip).reel) and is_time_of_day(clip.source_in, self._cuts[0].rate)

    def _has_moved(self, run: _Run, here: _Sorting, there: _Sorting) -> bool:
        """Whether the other cut plays some of the picture under the run, and not at the same time."""
        for part in run.under:
            piece = Piece.of(part, self._catalogue)
            kin = (clip for clip in there.picture if self._are_kin(part, clip))
            uses = [clip for clip in kin if Piece.of(clip, self._catalogue).overlaps(piece)]
            frame = part.start - here.cut.start + there.cut.start
            if uses and all(clip.source_at(frame) != part.source_in for clip in uses):
                return True
        return False

    def _are_kin(self, one: Shot, other: Shot) -> bool:
        return self._catalogue.of(one).kinship(self._catalogue.of(other)) in _KIN


def _is_card(run: _Run, shots_beside: int) -> bool:
    """Whether a graphic is itself the picture. One that lasts through many shots is a matte or a background."""
    mostly_alone = 2 * sum(part.length for part in run.under) < run.length
    is_full_length = bool(run.under) and run.share >= _WHOLE
    return mostly_alone and max(len(run.under), shots_beside) <= 2 and not is_full_length


def _main_track(cut: Cut) -> int:
    """The lowest that has footage."""
    return min((clip.track for clip in cut.clips if _may_be_footage(clip)), default=_ABOVE_ALL)


def _is_drawn(clip: Shot) -> bool:
    file = clip.file or clip.name
    return clip.matter == "graphic" or (bool(_STILL.search(file)) and not _FRAME_NUMBERS.search(file))


def _may_be_footage(clip: Shot) -> bool:
    return not (clip.passed_over or clip.reel == BLACK or _is_drawn(clip))


def _over_others(cut: Cut) -> Iterator[Shot]:
    """The footage that lies over other footage."""
    canvas = Canvas()
    for clip in filter(_may_be_footage, cut.clips):
        if canvas.under(clip.start, clip.stop):
            yield clip
        canvas.lay(clip)

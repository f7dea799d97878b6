"""What a cue remembers of an earlier cut, so that a later cut can give back what one conform could not keep."""

import hashlib
from fractions import Fraction
from math import floor

from ...schema.cue_sheet import Was
from ..shot import Shot
from .follow import Follower
from .landing import Landing
from .overlays import see_through
from .strip import Piece, Strip
from .tracks import as_read


def edit_digest(strip: Strip) -> str:
    """Names the edit, whatever file it came from, and whatever other cut it is compared with."""
    if not strip.cut.is_list:
        return f"cut-{strip.cut.movie[:10]}"
    if (alone := see_through(as_read(strip.cut))[0].top) is not strip.cut:
        strip = Strip(alone, strip.catalogue)
    edit = [(piece.shot.start, piece.shot.stop, piece.low, piece.high) for piece in strip.pieces]
    return "cut-" + hashlib.sha256(repr(edit).encode()).hexdigest()[:10]


def picture_at(strip: Strip, frame: int) -> dict[str, str]:
    """The key of `Was` that names the picture at a record frame, if it has a name."""
    index = strip.at(frame) if strip.cut.is_list else None
    return {"over": label} if index is not None and (label := strip.pieces[index].shot.label) else {}


def shows(strip: Strip, frame: int, label: str) -> bool:
    """Whether the picture at a record frame goes by this name."""
    footage = strip.pieces[index].footage if (index := strip.at(frame)) is not None else None
    return footage is not None and not footage.labels.isdisjoint(strip.catalogue.footage("", "", label).labels)


def removed_from(follower: Follower, frame: int, *, on_cut: bool) -> dict[str, str | int]:
    """The keys of `Was` that name the picture under a cue. For a cue on a cut, that is the whole shot."""
    piece = follower.old.pieces[follower.shot_under(frame) or 0]
    shot = piece.shot
    source = floor(piece.shot.source_at(frame))
    span = {"source_frame": piece.low, "source_last": piece.high, "after_cut": frame - shot.start}
    names = {key: text for key, text in (("clip", shot.name), ("reel", shot.reel), ("file", shot.file)) if text}
    return {**names, **(span if on_cut else {"source_frame": source})}


def restored(follower: Follower, was: Was) -> Landing | None:
    """Where the new cut shows a removed cue's picture, in a use that the old cut did not have."""
    if was.source_frame is None:
        return None
    frames = max(1, (was.source_frame if was.source_last is None else was.source_last) + 1 - was.source_frame)
    shot = Shot(0, frames, Fraction(was.source_frame), name=was.clip, reel=was.reel, file=was.file)
    lost = Piece.of(shot, follower.new.catalogue)
    old = follower.old
    new = follower.new
    pairing = follower.pairing

    def is_it(piece: Piece) -> bool:
        return bool(lost.footage and piece.footage and lost.footage.kinship(piece.footage))

    before = [i for i in old.overlapping(lost) if is_it(old.pieces[i])]
    carried = {pairing.choose(i, max(lost.low, old.pieces[i].low)).piece for i in before}
    found = [new.pieces[j] for j in new.overlapping(lost) if j not in carried and is_it(new.pieces[j])]
    if not found:
        return None
    first, *others = (
        piece.record_of(shot.source_in) if was.after_cut is None else piece.shot.start + was.after_cut
        for piece in found
    )
    if others or before:
        return Landing("review", first, f"{lost.subject} is back, but it plays more than once.", others)
    return Landing("sure", first, f"{lost.subject} is back in the cut, and so is this cue.")

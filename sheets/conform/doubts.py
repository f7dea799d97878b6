"""Doubts about a conform as a whole. Each cue may look certain, and the two files still not be what they seem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...schema.delivery import Notice
from ...timeline.conform.follow import Follower
from ...timeline.conform.footage import Kinship
from ...timeline.conform.landing import Landing
from ...timeline.conform.strip import Strip
from .cut_fit import Fit

_LITTLE = 0.2
_MANY_SHOTS = 3
_CHECK = "Check that both files are of this reel, and that they hold its picture tracks."


@dataclass(frozen=True)
class Doubt:
    notice: Notice
    reason: str
    """In a few words, for each cue."""
    shakes: Callable[[int, Landing], bool] = lambda frame, landing: True
    """Whether the landing of a cue at this old frame is not to be trusted."""
    losses_are_likely: bool = False
    """The best guess for a cue that seems lost is to switch it off, and not to leave it at its time."""
    holds_for_fixed: bool = False


def find_doubts(
    follower: Follower, followed: Sequence[tuple[int, Landing]], edges: Sequence[tuple[int, Landing]], fit: Fit
) -> list[Doubt]:
    """`followed` has the old frame and the landing of each cue that follows the picture, and `edges` likewise."""
    found = [mostly_removed(follower, followed)]
    if not follower.old.cut.is_list:
        found = [_little_shared(follower), *found]
    else:
        found = [_reads_as_one(follower), *found, _nothing_moved(follower, [*followed, *edges])]
    return misfit(fit) + [doubt for doubt in found if doubt]


def misfit(fit: Fit) -> list[Doubt]:
    misfits = (notice for notice in fit.warnings if notice.code == "old_cut_mismatch")
    return [Doubt(next(misfits), fit.doubt, holds_for_fixed=True)] if fit.doubt else []


def _reads_as_one(follower: Follower) -> Doubt | None:
    sides = (("old", follower.old, follower.new), ("new", follower.new, follower.old))
    for which, strip, other in sides:
        others = len(other.cut.shots) if _longest_share(other) < 0.5 else 0
        many = max(len(strip.cut.covered), others)
        if _longest_share(strip) >= 0.9 and many >= _MANY_SHOTS:
            where = f"the other cut has {others}" if others else f"{many} more lie under it"
            text = f"The {which} cut reads as one shot, {_longest_label(strip)}, though {where}."
            return Doubt(
                Notice(code="reads_as_one_shot", text=f"{text} {_CHECK}"), f"The {which} cut reads as one shot."
            )
    kinships = [kinship for uses in follower.pairing.in_new for kinship in uses.values()]
    if len(follower.old.cut.shots) == len(follower.new.cut.shots) == 1 and kinships != [Kinship.SAME]:
        text = "Each cut reads as one shot, under two names. If those are exported movies, their edits cannot be seen."
        return Doubt(Notice(code="reads_as_one_shot", text=f"{text} {_CHECK}"), "Each cut reads as one shot.")
    return _new_export(follower) or _edit_passed_over(follower)


def _new_export(follower: Follower) -> Doubt | None:
    """Behind a leader, a movie of the whole reel is one shot among a few."""
    pieces = follower.old.pieces
    i = max((i for i, piece in enumerate(pieces) if piece.footage), key=lambda i: pieces[i].length)
    versions = (follower.new.pieces[j] for j, kin in follower.pairing.in_new[i].items() if kin is not Kinship.SAME)
    other = next((version for version in versions if version.length != pieces[i].length), None)
    if other is None or _longest_share(follower.old) <= 0.5:
        return None
    text = f"{pieces[i].label} is most of the picture, and {other.label} has another length. It may be an export."
    notice = Notice(code="reads_as_one_shot", text=f"{text} {_CHECK}")
    return Doubt(notice, text, lambda frame, landing: follower.old.at(frame) == i)


def _edit_passed_over(follower: Follower) -> Doubt | None:
    """Stills from end to end over one long shot may be its subtitles, or a storyboard on a background."""
    old, new = (
        [
            (clip.start - cut.start, clip.length, clip.label)
            for clip in cut.clips
            if clip.passed_over and clip.track not in cut.ignored
        ]
        for cut in (follower.old.cut, follower.new.cut)
    )
    cut = follower.old.cut
    covers = sum(length for _, length, _ in old) >= 0.8 * (cut.stop - cut.start)
    if old == new or min(len(old), len(new)) < _MANY_SHOTS or not covers or _longest_share(follower.old) < 0.9:
        return None
    text = (
        f"The old cut reads as one shot, {_longest_label(follower.old)}, under {len(old)} graphics that have changed. "
        "Set `ignore_tracks` to the track that is not the edit."
    )
    return Doubt(Notice(code="reads_as_one_shot", text=text), "The old cut reads as one shot.")


def _little_shared(follower: Follower) -> Doubt | None:
    """Two reels of a film have a logo, some black or the ends of a shot in common."""
    old, new = follower.old, follower.new
    pairs = ((old.pieces[i], new.pieces[j]) for i, uses in enumerate(follower.pairing.in_new) for j in uses)
    shared = sum(min(one.high, other.high) + 1 - max(one.low, other.low) for one, other in pairs)
    if shared >= _LITTLE * min(strip.cut.stop - strip.cut.start for strip in (old, new)):
        return None
    text = f"The two cuts have only {shared} frames in common. Check that both files are of this reel."
    return Doubt(Notice(code="little_shared", text=text), "The two cuts have little in common.")


def mostly_removed(follower: Follower, followed: Sequence[tuple[int, Landing]], what: str = "reel") -> Doubt | None:
    """`what` is what the two cuts are of."""
    lost = [follower.shot_under(frame) for frame, landing in followed if landing.verdict == "removed"]
    removed = len(lost)
    pieces = zip(follower.old.pieces, follower.pairing.in_new, strict=True)
    kept = sum(piece.length for piece, uses in pieces if uses) / sum(shot.length for shot in follower.old.cut.shots)
    is_one_shot_cut = len(set(lost)) == 1 and kept >= 0.5
    if 2 * removed <= len(followed) or is_one_shot_cut:
        return None
    text = f"{removed} of {len(followed)} cues would be removed, and the new cut has {kept:.0%} of the old picture. "
    pieces = zip(follower.new.pieces, follower.pairing.in_old, strict=True)
    known = sum(piece.length for piece, uses in pieces if uses)
    is_cutdown = 2 * known > sum(shot.length for shot in follower.new.cut.shots)
    if is_cutdown:
        text += f"It may be a cutdown, or only a part of the {what}."
    elif follower.old.cut.is_list:
        text += "The two files may call the same footage by other names or timecodes."
    else:
        text += "The rest may have changed too much to be known again."
    check = _CHECK if follower.old.cut.is_list else "Check that both files are of this reel."
    check = check if what == "reel" else "Check that each reel has its own two cuts."
    return Doubt(
        Notice(code="most_cues_removed", text=f"{text} {check}"),
        "Most cues have lost their picture.",
        lambda frame, landing: landing.verdict == "removed",
        losses_are_likely=is_cutdown,
    )


def _nothing_moved(follower: Follower, followed: Sequence[tuple[int, Landing]]) -> Doubt | None:
    old, new = follower.old, follower.new
    longer = (new.cut.stop - new.cut.start) - (old.cut.stop - old.cut.start)
    shifts = {landing.frame - frame for frame, landing in followed if landing.verdict != "removed"}
    if not longer or shifts != {new.cut.start - old.cut.start}:
        return None
    is_mostly_black = 2 * sum(shot.length for shot in old.cut.shots) < old.cut.stop - old.cut.start

    def may_hide_the_change(frame: int, landing: Landing) -> bool:
        """A shot that is most of the picture may be an exported movie, and a track of titles is mostly black."""
        if landing.verdict != "sure" or (i := old.at(frame)) is None or (j := new.at(landing.frame)) is None:
            return False
        was, now = old.pieces[i], new.pieces[j]
        if not was.footage:
            return is_mostly_black
        is_long = 2 * was.length > old.cut.stop - old.cut.start
        return was.length != now.length and (is_long or follower.pairing.in_new[i].get(j) is not Kinship.SAME)

    text = f"The picture is {abs(longer)} frames {'longer' if longer > 0 else 'shorter'}, and no cue moved."
    if any(may_hide_the_change(*cue) for cue in followed):
        text += f" The change may be inside what reads as one shot, or on a track that the files leave out. {_CHECK}"
    else:
        text += " Each cue's shot is found in its old place, so the change lies after them."
    reason = "The picture's length changed and no cue moved, so the change may lie before this one."
    return Doubt(Notice(code="no_cue_moved", text=text), reason, may_hide_the_change)


def _longest_share(strip: Strip) -> float:
    lengths = [shot.length for shot in strip.cut.shots]
    return max(lengths) / sum(lengths)


def _longest_label(strip: Strip) -> str:
    return max(strip.cut.shots, key=lambda shot: shot.length).label or "with no name"

"""What speaks against taking a cut as its reel's new one: it may be old, cut off, or a part."""

from dataclasses import dataclass, replace

from ...schema.reel_steps import Head
from ...schema.text import quoted
from ...schema.watching import NewCut, TurnoverRecord, TurnoverState, Watch
from ...sheets.conform.turnovers import Turnover, stored_turnover
from ...store import watches
from ...store.reels import conform_steps, cuts
from .likeness import Likeness, likeness, overhang, rate_of
from .pairing import are_versions, numbers

_EARLIER_CUTS = 20
_SHORTEST = 0.5
_MOST_LOST_AT_THE_ENDS = 0.25
_CAN_LOSE_ITS_END = (".edl", ".mkv", ".webm")
"""In the other formats, a file that was cut off does not open."""
ACCEPT = "If it is the new cut, accept it in the dashboard, or run `hitpoint watches accept {}`."


class Objection(Exception):
    """Why a cut is not followed."""

    def __init__(self, state: TurnoverState, reason: str, hint: str = ACCEPT, *, awaits_reel: bool = False) -> None:
        self.state: TurnoverState = state
        self.reason = reason
        self.hint = hint
        self.awaits_reel = awaits_reel


@dataclass(frozen=True)
class Judged:
    cut: NewCut
    like: Likeness


def require_newest(watch: Watch, turnover: TurnoverRecord, one: Judged) -> None:
    cut, like = one.cut, one.like
    if like.is_same_edit:
        return
    present = cuts.get(like.reel.cells["cut"]).name
    goes_back = f"so it would take {like.reel.name} back from {quoted(present)}."
    for cut_id in conform_steps.cut_ids(like.reel)[-_EARLIER_CUTS:]:
        earlier = replace(like, old=stored_turnover(cut_id))
        if earlier.is_same_edit:
            raise Objection("held", f"{cut.name} is the edit of {quoted(cuts.get(cut_id).name)}, {goes_back}")
    if old := next((old for old in watch.found for file in cut.files[:1] if file.has_bytes_of(old)), None):
        raise Objection("held", f"{cut.name} is a copy of {old.path}, which was there when the watch began.")
    if are_versions(cut.name, present) and numbers(cut.name) < numbers(present):
        raise Objection("held", f"{cut.name} is an earlier cut by its name, {goes_back}")
    paths = {file.path for file in cut.files}
    stuck = None
    for other in watches.turnovers(watch.watch_id):
        if not paths.isdisjoint(file.path for file in other.files) and other.number <= turnover.number:
            stuck = None if other.conformed else stuck or other
        elif stuck and other.conformed and cut.reel in other.recut_reels:
            raise Objection("held", f"{cut.name} began to arrive before {other.name}, {goes_back}")


def require_whole(one: Judged, new_cuts: list[Turnover]) -> None:
    cut, like = one.cut, one.like
    rate = rate_of(like.reel)
    if damage := damage_of(one):
        raise Objection("held", f"{cut.files[0].path} {damage}.", f"Have it sent again. {ACCEPT}")
    if (frames := overhang(like.new, rate)) is not None:
        if frames not in (0, overhang(like.old, rate)):
            length = f"{abs(frames)} frames {'longer' if frames > 0 else 'shorter'}"
            reason = f"The movie of {cut.name} is {length} than its list. One may be cut off, or be of another cut."
            raise Objection("held", reason)
        return
    if has_lost_its_end(one, new_cuts):
        reason = f"{cut.files[0].path} does not end as the present cut does, and shots are missing. It may be cut off."
        raise Objection("held", reason, f"Have it sent again. {ACCEPT}", awaits_reel=True)


def damage_of(one: Judged) -> str | None:
    """What shows in a list itself."""
    file, listed = one.cut.list_file, one.like.new.listed
    if not (file and listed):
        return None
    if file.ends_blank:
        return "ends in empty bytes, so its copy may not have finished"
    if listed.unread_events:
        return f"has an event in line {listed.unread_events[0]} that cannot be read, so a shot may be missing"
    if file.ends_mid_line and not one.cut.movie:
        return f"ends inside a line after exactly {file.bytes // 1024} KiB, so its copy may not have finished"
    return None


def require_own_shots(watch: Watch, one: Judged, staying: list[Head]) -> None:
    """A cue changes reel only if both reels are conformed together, or if it has lost its shot first."""
    for reel in staying:
        if likeness(watch, reel, one.like.new).known_frames - one.like.known_frames:
            reason = f"{one.cut.name} has taken shots from {reel.name}, whose new cut has not come."
            raise Objection("held", reason, f"It goes on when that does. {ACCEPT}", awaits_reel=True)


def require_like_length(one: Judged, others: list[Likeness]) -> None:
    """A scene, an effects shot or the whole film has the reel's picture too. Trades with `others` do not count."""
    like = one.like
    old, new = like.lengths
    elsewhere = [replace(like, new=other.new) for other in others]
    given = sum(len(place.known_frames) for place in elsewhere)
    taken = sum(len(replace(other, new=like.new).known_frames) for other in others)
    if new < _SHORTEST * (old - given):
        reason = f"{one.cut.name} is {new / old:.0%} as long as {like.reel.name}. It may be a scene or a cutdown."
        raise Objection("held", reason, awaits_reel=True)
    if _SHORTEST * (new - taken) > old:
        reason = f"{one.cut.name} is {new / old:.1f} times as long as {like.reel.name}. It may be several reels."
        raise Objection("held", reason, awaits_reel=True)
    lost = like.frames_lost_at_the_ends(elsewhere)
    if min(lost, old - new) > _MOST_LOST_AT_THE_ENDS * old:
        reason = f"{one.cut.name} lacks {lost / old:.0%} of {like.reel.name} at its start or end. It may be an excerpt."
        raise Objection("held", reason, awaits_reel=True)


def has_lost_its_end(one: Judged, others: list[Turnover]) -> bool:
    """A shot that is in one of the `others` has gone to another reel."""
    like = one.like
    if one.cut.files[0].suffix not in _CAN_LOSE_ITS_END or like.keeps_its_ending:
        return False
    elsewhere = [replace(like, new=other) for other in others if other is not like.new]
    return any(like.is_lost(shot, elsewhere) for shot in like.kept_shots)

"""The whole change between two cuts, as stretches of the old one in their new places."""

from dataclasses import dataclass

from .follow import Follower
from .pairing import continues


@dataclass(slots=True)
class Stretch:
    """The new cut's frames `[start, stop)` were the old cut's, `shift` frames earlier."""

    start: int
    stop: int
    shift: int


def stretches(follower: Follower) -> list[Stretch]:
    """What is new or retimed is left out. Black between two stretches that moved alike goes with them."""
    old = follower.old.pieces
    new = follower.new.pieces
    pairing = follower.pairing
    found = []
    for j, piece in enumerate(new):
        sources = pairing.in_old[j]
        parts = []
        for i in sorted(sources, key=lambda i: not pairing.anchored(i, j)) if len(sources) > 1 else sources:
            was, now = old[i].shot, piece.shot
            if not continues(old[i], piece):
                continue
            if now.speed == 1:
                ahead = piece.low - old[i].low
            else:
                ahead = round((now.source_in - was.source_in) / now.speed) if now.speed else 0
            shift = now.start - was.start - ahead
            start, stop = max(now.start, was.start + shift), min(now.stop, was.stop + shift)
            for part in parts:
                start, stop = (max(start, part.stop), stop) if part.start <= start else (start, min(stop, part.start))
            if start < stop:
                parts.append(Stretch(start, stop, shift))
        for part in sorted(parts, key=lambda part: part.start):
            if found and found[-1].shift == part.shift and _only_black(follower, found[-1].stop, part):
                found[-1].stop = part.stop
            else:
                found.append(part)
    return found


def _only_black(follower: Follower, start: int, following: Stretch) -> bool:
    if start == following.start:
        return True
    sides = ((follower.new, start), (follower.old, start - following.shift))
    pieces = [(strip.pieces[strip.at(frame) or 0], frame) for strip, frame in sides]
    return all(not piece.footage and piece.shot.stop - frame == following.start - start for piece, frame in pieces)

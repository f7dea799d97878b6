"""Follows a frame of black, by the shots beside it. `i` is the black's piece in the old cut."""

from .landing import Landing
from .pairing import Choice, Pairing
from .strip import Piece


def over_black(pairing: Pairing, i: int, frame: int) -> Landing | None:
    """None if the black is gone."""
    gap = pairing.old.pieces[i]
    offset = frame - gap.shot.start
    (before, sure_before) = _gap_beside(pairing, i, -1)
    (after, sure_after) = _gap_beside(pairing, i, 1)
    from_start = before and before.shot.start + min(offset, before.length - 1)
    from_end = after and after.shot.stop - min(gap.length - offset, after.length)
    whole_before, whole_after = (piece is not None and piece.length == gap.length for piece in (before, after))
    if from_start is not None and sure_before and (not offset or (whole_before and (before is after or not after))):
        return Landing("sure", from_start, "It is over the same black.")
    if from_end is not None and sure_after and whole_after and (before is after or not before):
        return Landing("sure", from_end, "It is over the same black.")
    places = [place for place in (from_start, from_end)[:: 1 if 2 * offset <= gap.length else -1] if place is not None]
    if not places:
        return None
    reason = "It is over black that has changed; it keeps its distance from the nearer shot."
    return Landing("review", places[0], reason, sorted(set(places) - {places[0]}))


def end_of_black(pairing: Pairing, i: int) -> Landing | None:
    """Its last frame, however long it now is. None if the black is gone."""
    (before, sure_before) = _gap_beside(pairing, i, -1)
    (after, sure_after) = _gap_beside(pairing, i, 1)
    if before and before is after and sure_before and sure_after:
        return Landing("sure", before.shot.stop - 1, "It follows the cut that ends the black.")
    return over_black(pairing, i, pairing.old.pieces[i].shot.stop - 1)


def _gap_beside(pairing: Pairing, i: int, side: int) -> tuple[Piece | None, bool]:
    """The black that is now next to the neighbour on this side, and whether that is certain."""
    new = pairing.new.pieces
    if 0 <= i + side < len(pairing.old.pieces):
        choice = pairing.edge(i + side, -side)
    else:
        choice = Choice(-1 if side < 0 else len(new))
    j = -1 if choice.piece is None else choice.piece - side
    is_black = 0 <= j < len(new) and not new[j].footage
    return new[j] if is_black else None, not choice.doubt

"""Decides what each cue takes from the session. What changed on both sides is left as the sheet has it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from ...schema.text import folded, quoted
from ...timeline.sessions.played import Extra, Played
from .pieces import Found, Piece
from .sent import Sent, SentClips
from .states import State, delivered_state, played_state

_GAINS_DB = (-60, 12)
_ASPECTS = {"target": "place", "gain_db": "gain", "head": "start", "tail": "end", "enabled": "switch"}
_OVERWRITE = "To take the mixer's, use `overwrite`."
_RENUMBERED = Extra(
    "ambiguous", "It has no `id` and is not where the delivered cue of its number was, so it may be another cue."
)


@dataclass
class Verdict:
    state: State
    """What the cue is to be."""
    extras: list[Extra] = field(default_factory=list)
    copies: list[State] = field(default_factory=list)
    deleted: bool = False
    note: str = ""


@dataclass(frozen=True)
class Judge:
    sent: SentClips
    found: Found
    track: range
    """The samples since midnight on which a HIT may be."""
    edited: Collection[str]
    """Cues that are known to have changed in any way since the delivery."""
    numbered: Collection[str]
    """Cues that have no id of their own. Theirs changes when a cue is added or removed above them."""
    overwrite: bool
    resembling: Mapping[str, Played]

    def verdict(self, cue: str, now: State) -> Verdict:
        sent = [each for each in self.sent.all if each.cue.id == cue]
        if pieces := self.found.pieces.get(cue):
            return self._of_pieces(pieces, sent, now)
        if not sent or not now.enabled:
            return Verdict(now, note="" if sent else "No clip of it was delivered.")
        return self._of_absent(sent, now)

    def _of_pieces(self, pieces: list[Piece], sent: list[Sent], now: State) -> Verdict:
        playing = [piece for piece in pieces if not piece.muted] or pieces
        extras = [extra for piece in playing for extra in piece.extras]
        if any(extra.blocks for extra in extras):
            return Verdict(now, extras)
        newest = min((piece.sent for piece in playing), key=sent.index)
        if any(piece.sent.version != newest.version for piece in playing):
            extras.append(Extra("outdated", "The session also has an earlier clip of it, which is not carried."))
        own = [piece for piece in playing if piece.sent.version == newest.version]
        main, *others = sorted(own, key=lambda piece: (0 not in piece.span, abs(piece.shift), -len(piece.span)))
        if newest.cue.id in self.numbered and now.target not in (newest.hit, newest.hit + main.shift):
            return Verdict(now, [_RENUMBERED])
        theirs = self._possible(main, extras)
        if now.target not in (newest.hit, theirs.target) and not self.overwrite:
            # The move will not be taken, so neither is the cut at the track's edge that would have moved with it.
            theirs = replace(self._possible(replace(main, shift=0), []), target=theirs.target)
        state = self._merged(delivered_state(newest), theirs, now, extras)
        copies = [self._possible(piece, extras) for piece in others if not piece.muted and self._lands(piece, extras)]
        is_old = newest.version != sent[0].version
        return Verdict(state, extras, copies, note="The session has an earlier clip of it." if is_old else "")

    def _lands(self, piece: Piece, extras: list[Extra]) -> bool:
        if not (lands := piece.sent.hit + piece.shift in self.track or not piece.shift):
            extras.append(Extra("outside_track", "A clip of it is moved so that its HIT is outside the track."))
        return lands

    def _possible(self, piece: Piece, extras: list[Extra]) -> State:
        """As it is played, but for what a cue cannot be."""
        was = delivered_state(piece.sent)
        if not self._lands(piece, extras):
            piece = replace(piece, shift=0)
        state, inexact = played_state(piece)
        extras += inexact
        low, high = _GAINS_DB
        if not low <= state.gain_db <= high:
            text = f"Its gain would be {state.gain_db:+.1f} dB, and a cue's is from {low} to +{high}."
            extras.append(Extra("gain_range", text))
            return replace(state, gain_db=was.gain_db)
        return state

    def _merged(self, was: State, theirs: State, now: State, extras: list[Extra]) -> State:
        taken = {}
        for key, word in _ASPECTS.items():
            before, wanted, ours = (getattr(state, key) for state in (was, theirs, now))
            if wanted in (before, ours):
                continue
            if ours == before or self.overwrite:
                taken[key] = wanted
            else:
                text = f"Its {word} has changed both here and in the session, and stays as it is here. {_OVERWRITE}"
                extras.append(Extra("conflict", text))
        return replace(now, **taken)

    def _of_absent(self, sent: list[Sent], now: State) -> Verdict:
        latest = next((each for each in sent if delivered_state(each) == now), sent[0])
        if other := self.resembling.get(latest.cue.id) or self._in_its_place(latest):
            name = quoted(next(iter(other.media.names), "with no name"))
            text = f"Its clip is gone, but the unknown clip {name} may be a rendered copy or another version of it."
            return Verdict(now, [Extra("ambiguous", text)])
        if latest.cue.id in self.numbered and now.target != latest.hit:
            return Verdict(now, [_RENUMBERED])
        holders = {id(each.delivery) for each in sent if each.version == latest.version}
        if not any(all(id(each.delivery) in holders for each in source) for source in self.found.sources):
            text = "Its clip is not in the session, and nothing shows that its delivery was ever taken in."
            return Verdict(now, [Extra("not_in_session", text)])
        if latest.cue.id in self.sent.withdrawn and not self.overwrite:
            text = f"A change list told the mixer to remove it, but the sheet has it again, so it stays. {_OVERWRITE}"
            return Verdict(now, [Extra("conflict", text)])
        if (now != delivered_state(latest) or latest.cue.id in self.edited) and not self.overwrite:
            text = f"The mixer deleted it, but it has changed here since the delivery, so it stays. {_OVERWRITE}"
            return Verdict(now, [Extra("conflict", text)])
        return Verdict(replace(now, enabled=False), deleted=True)

    def _in_its_place(self, sent: Sent) -> Played | None:
        """An unknown clip over its HIT on its own track, or one that does not say what it plays."""
        hit = Fraction(sent.hit, self.sent.sample_rate) - self.found.start
        on_track = self._unknown_by_track.get(folded(sent.cue.track or "") or None, ())
        over_hit = (played for played in on_track if 0 <= hit - played.position <= played.length)
        return next(over_hit, None) or next(iter(self._unknown_by_track.get(None, ())), None)

    @cached_property
    def _unknown_by_track(self) -> dict[str | None, list[Played]]:
        """Under the track's name with and without its channel. Those with no name of their own are under None."""
        tracks: dict[str | None, list[Played]] = {}
        for played in self.found.unknown:
            track = folded(played.track)
            for name in {track, track.rpartition(".")[0]} if played.media.names else {None}:
                tracks.setdefault(name, []).append(played)
        return tracks

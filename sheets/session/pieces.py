"""Finds the delivered clips in a session, and puts each one's channels and halves together again."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from ...dsp.trims import Trim
from ...schema.text import folded
from ...timeline.clock import to_samples
from ...timeline.sessions.played import Extra, Fade, Played, SavedSession
from .sent import Match, Sent, SentClips

_TIE = Fraction(1, 10**10)
"""Seconds. A time half-way between two samples goes to the later one, also when it was rounded down as text."""
_PAN_TOLERANCE = 0.01
_CHANNELS = Extra("channels", "Its channels are edited differently, or some are missing.", blocks=True)
_AMBIGUOUS = Extra("ambiguous", "It could be one of several delivered clips that differ.", blocks=True)
_RENDERED_FADE = Extra("crossfade", "Its fade was exported as a separate file, which hides its edge.", blocks=True)
_RENAMED = Extra(
    "renamed",
    "Its file is a copy that could not be checked. If the copy was cut at its start, the move is wrong.",
)


@dataclass(frozen=True)
class Piece:
    """A delivered clip, or a part of one, as the session plays it. Times are samples."""

    sent: Sent
    shift: int
    head: Trim
    tail: Trim
    """Both from the HIT, and never None."""
    gain: float
    muted: bool
    extras: tuple[Extra, ...] = field(default=(), compare=False)

    @property
    def span(self) -> range:
        return range(self.head.at or 0, self.tail.at or 0)


class _Heard(NamedTuple):
    played: Played
    match: Match


@dataclass(frozen=True)
class Found:
    pieces: dict[str, list[Piece]]
    """By cue id."""
    unknown: list[Played]
    sources: list[list[Sent]]
    """For each clip of ours, all that it may be."""
    start: Fraction
    """The time since midnight that was taken as the session's start."""


def find_pieces(session: SavedSession, sent: SentClips, track_start: Fraction) -> Found:
    matches = [(played, sent.match(played)) for played in session.clips]
    ours = [_Heard(played, match) for played, match in matches if match]
    unknown = [played for played, match in matches if not match and not sent.is_two_pop(played)]
    fades = {
        (played.track, edge)
        for played in unknown
        if any(folded(name).startswith(("fade", "x-fade", "xfade")) for name in played.media.names)
        for edge in (played.position, played.position + played.length)
    }
    start = max((session.start, track_start), key=lambda start: _fit(ours, sent, start))
    channels: dict[Piece, list[tuple[Piece, _Heard]]] = defaultdict(list)
    for heard in ours:
        piece = _piece(heard, sent, start)
        played = heard.played
        if not fades.isdisjoint((played.track, edge) for edge in (played.position, played.position + played.length)):
            piece = replace(piece, extras=(*piece.extras, _RENDERED_FADE))
        channels[piece].append((piece, heard))
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for alike in channels.values():
        whole = _whole_clips(alike)
        pieces[whole[0].sent.cue.id] += whole
    for heard in ours:
        for other in heard.match.sent[1:]:
            if other.cue.id != heard.match.sent[0].cue.id:
                pieces[other.cue.id].append(replace(_piece(heard, sent, start), sent=other))
    joined = {cue: _joined(own) for cue, own in pieces.items()}
    return Found(joined, unknown, [heard.match.sent for heard in ours], start)


def _fit(ours: list[_Heard], sent: SentClips, start: Fraction) -> tuple[bool, bool]:
    """Whether most clips are then inside the track, and whether most are where they were."""
    pieces = [_piece(heard, sent, start) for heard in ours]
    inside = sum(0 <= p.sent.cue.hit_sample + p.shift <= p.sent.delivery.track.duration_samples for p in pieces)
    return 2 * inside > len(pieces), 2 * sum(not piece.shift for piece in pieces) > len(pieces)


def _piece(heard: _Heard, clips: SentClips, start: Fraction) -> Piece:
    played, match = heard
    sent = match.sent[0]
    rate = clips.sample_rate
    extras = list(played.extras)
    media_start = clips.media_start(played.media, sent)
    if isinstance(media_start, Extra):
        extras.append(media_start)
        media_start = Fraction(0)
    at = start + played.position + _TIE
    shift = to_samples(at - played.offset - media_start, rate) - sent.clip.time_reference
    if match.is_copy and shift and played.media.seconds is None and not _is_whole(played, sent, rate):
        extras.append(_RENAMED)
    if len({each.version for each in match.sent}) > 1:
        extras.append(_AMBIGUOUS)
    if played.gain < 0:
        extras.append(Extra("polarity", "Its polarity is inverted."))
    if played.pan is not None and abs(played.pan - _delivered_pan(heard)) > _PAN_TOLERANCE:
        extras.append(Extra("pan", "It is panned."))
    head = _trim(to_samples(at, rate) - sent.hit - shift, played.fade_in, rate)
    tail = _trim(to_samples(at + played.length, rate) - sent.hit - shift, played.fade_out, rate)
    last = to_samples(played.offset + played.length, rate)
    has = sent.clip.duration_samples if played.media.seconds is None else to_samples(played.media.seconds, rate)
    if played.loops and (to_samples(played.offset, rate) < 0 or last > has + 1):
        extras.append(Extra("looped", "It is looped.", blocks=True))
    return Piece(sent, shift, head, tail, abs(played.gain), played.muted or not played.gain, tuple(extras))


def _is_whole(played: Played, sent: Sent, rate: int) -> bool:
    """Whether it reaches the delivered clip's end, which a copy that was cut could not."""
    return abs(to_samples(played.offset + played.length, rate) - sent.clip.duration_samples) <= 1


def _trim(at: int, fade: Fade, rate: int) -> Trim:
    samples = to_samples(fade.seconds, rate)
    return Trim(at, samples, fade.curve) if samples else Trim(at)


def _delivered_pan(heard: _Heard) -> float:
    played, match = heard
    channels = match.sent[0].channels
    if match.channel is None:
        return (played.pan or 0) if played.media.is_mono else 0
    name = channels[match.channel % len(channels)]
    return 0 if name in ("C", "LFE") else 1 if name.startswith("R") else -1


def _whole_clips(alike: list[tuple[Piece, _Heard]]) -> list[Piece]:
    """These are all edited the same way. A clip is whole if it is there with each of its channels."""
    piece = replace(alike[0][0], extras=tuple(dict.fromkeys(extra for each, _ in alike for extra in each.extras)))
    count = len(piece.sent.channels)
    monos = [heard.match.channel for _, heard in alike if heard.match.channel is not None or heard.played.media.is_mono]
    copies, left_over = divmod(len(monos), count)
    known = Counter(channel for channel in monos if channel is not None)
    if left_over or any(uses > copies or channel >= count for channel, uses in known.items()):
        return [replace(piece, extras=(*piece.extras, _CHANNELS))]
    return [piece] * (copies + len(alike) - len(monos))


def _joined(pieces: list[Piece]) -> list[Piece]:
    """A clip that was only split is one piece."""
    joined: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: (piece.shift, piece.span.start)):
        last = joined[-1] if joined else None
        meets = last and last.tail == piece.head == Trim(piece.head.at)
        if last and meets and replace(last, head=piece.head, tail=piece.tail) == piece:
            joined[-1] = replace(last, tail=piece.tail, extras=(*last.extras, *piece.extras))
        else:
            joined.append(piece)
    return joined

"""The clips that were sent to the mixer, and which of them a session's clip plays."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PureWindowsPath
from typing import NamedTuple

from ...schema.delivery import Clip, CueSheetResult, DeliveredCue
from ...schema.layouts import LAYOUT_OF_COUNT
from ...schema.text import file_stem, folded
from ...timeline.clock import to_samples
from ...timeline.sessions.played import Extra, Media, Played

_CHANNEL = "lfe|[lr](?:s|rs|ss|sr)?|c|a\\d{1,2}"
_DAW_SUFFIX = re.compile(
    rf"(?:[._-](?P<channel>{_CHANNEL})|\.(?:dup|new|copy)\.?\d*|[-_ .]\d{{1,3}}| ?\(\d+\)|[-_ ]+copy|\.wav|\.aiff?)$"
)
_MOST_SUFFIXES = 6
_PADDING_S = Fraction(1, 4)
"""An AAF fills a clip up to a length that is whole in both frames and samples."""
_REWRITTEN = Extra("rewritten", "Its file was cut or rendered, and has no timecode that fits the clip.", blocks=True)


@dataclass(frozen=True, eq=False)
class Sent:
    cue: DeliveredCue
    clip: Clip
    delivery: CueSheetResult

    @property
    def version(self) -> tuple[object, ...]:
        """An edit means the same on all clips of one version."""
        return self.cue.id, self.hit, self.clip.time_reference, self.cue.gain_db, self.cue.clip_edit

    @property
    def hit(self) -> int:
        """Samples since midnight."""
        return self.clip.time_reference + self.clip.hit_offset_samples

    @property
    def stem(self) -> str:
        return PureWindowsPath(self.clip.path).stem

    @property
    def channels(self) -> tuple[str, ...]:
        return LAYOUT_OF_COUNT[self.delivery.track.channels].channels


class Match(NamedTuple):
    sent: list[Sent]
    """Every clip that it may be, newest first."""
    is_copy: bool
    """Its file has another name, or lies in another folder."""
    channel: int | None


class SentClips:
    def __init__(self, deliveries: Sequence[CueSheetResult]) -> None:
        """Newest first."""
        self.all = [Sent(cue, cue.clip, delivery) for delivery in deliveries for cue in delivery.cues if cue.clip]
        self.sample_rate = deliveries[0].track.sample_rate
        self.withdrawn = _withdrawn(deliveries)
        self._pops = {_plain(PureWindowsPath(one.two_pop.path).stem) for one in deliveries if one.two_pop}
        self._by: dict[object, list[Sent]] = defaultdict(list)
        self._likes: dict[str, set[str]] = defaultdict(set)
        for sent in self.all:
            clip = sent.clip
            for key in (_plain(sent.stem), ("reel", clip.reel), (clip.time_reference, clip.duration_samples)):
                self._by[key].append(sent)
            cue = sent.cue
            start = re.sub(r"\D", "", clip.start_timecode or "")
            for like in (sent.stem, f"{cue.id} {cue.name}", f"{file_stem(cue.id)} {start}", f"shared {cue.name}"):
                self._likes[_plain(like)].add(cue.id)

    def match(self, played: Played) -> Match | None:
        media = played.media
        forms = [form for name in media.names for form in _without_suffixes(name)]
        name, is_renamed = next(((name, renamed) for name, renamed, _ in forms if name in self._by), ("", True))
        found = self._by.get(("reel", media.reel), [])
        found = [sent for sent in found if sent in self._by.get(name, ())] or found
        is_other_version = bool(re.fullmatch(r"[A-Z0-9]{8}", media.reel)) and not found
        found = found or self._by.get(name) or self._by.get(self._span(media), [])
        if not found or (is_other_version and _is_reel_of(media.reel, found[0])):
            return None
        folders = PureWindowsPath(media.path).parts
        found = [sent for sent in found if PureWindowsPath(sent.delivery.folder).name in folders] or found
        suffixes = [suffix for _, _, suffix in (*forms, *_without_suffixes(played.track) * media.is_mono) if suffix]
        channel = played.channel if played.channel is not None else _channel(suffixes, found[0].channels)
        is_copied = bool(folders) and folders[-2:-1] != PureWindowsPath(found[0].clip.path).parts[-2:-1]
        return Match(found, is_renamed or is_copied, channel)

    def is_two_pop(self, played: Played) -> bool:
        return any(form in self._pops for name in played.media.names for form, _, _ in _without_suffixes(name))

    def resembled(self, played: Played) -> set[str]:
        """The cues that an unknown clip is named after. It may be a rendered copy of theirs."""
        found = set()
        for name in (*played.media.names, *played.labels):
            words = re.sub(r"^shared [0-9a-f]{6}\b", "shared", _plain(name)).split()[:40]
            spans = ((first, stop) for first in range(min(len(words), 3)) for stop in range(first + 2, len(words) + 1))
            found.update(cue for first, stop in spans for cue in self._likes.get(" ".join(words[first:stop]), ()))
        return found

    def media_start(self, media: Media, sent: Sent) -> Fraction | Extra:
        """How far into the delivered clip the session's file begins. A consolidated one begins later."""
        whole = Fraction(sent.clip.duration_samples, self.sample_rate)
        sample = Fraction(1, self.sample_rate)
        if media.seconds is None or abs(media.seconds - whole) <= sample:
            return Fraction(0)
        if media.stamp is not None:
            start = (to_samples(media.stamp, self.sample_rate) - sent.clip.time_reference) * sample
            if -sample <= start < whole and start + media.seconds <= whole + _PADDING_S:
                return start if start > sample else Fraction(0)
        return Fraction(0) if whole < media.seconds <= whole + _PADDING_S else _REWRITTEN

    def _span(self, media: Media) -> tuple[int, int] | None:
        if media.stamp is None or media.seconds is None:
            return None
        return to_samples(media.stamp, self.sample_rate), to_samples(media.seconds, self.sample_rate)


def _withdrawn(deliveries: Sequence[CueSheetResult]) -> set[str]:
    """The cues that a change list told the mixer to remove, and that were not sent again."""
    cues: set[str] = set()
    for delivery in reversed(deliveries):
        cues -= {cue.id for cue in delivery.cues}
        cues.update(delivery.changes.removed if delivery.changes else ())
    return cues


def _is_reel_of(reel: str, sent: Sent) -> bool:
    """A reel begins with its cue's id, and ends in a hash of the clip."""
    return reel[0] == sent.clip.reel[0] and bool(re.fullmatch("[0-9A-F]{4}", reel[4:]))


def _plain(name: str) -> str:
    """Programs replace spaces and signs in names."""
    return " ".join(re.split(r"[\W_]+", folded(name))).strip()


def _without_suffixes(name: str) -> list[tuple[str, bool, str | None]]:
    """Ever shorter forms, with whether more than a channel was taken off, and the channel that was."""

    def forms(name: str) -> Iterator[tuple[str, bool, str | None]]:
        is_renamed = False
        yield _plain(name), False, None
        for _ in range(_MOST_SUFFIXES):
            if not (suffix := _DAW_SUFFIX.search(name)):
                return
            name = name[: suffix.start()]
            is_renamed |= not suffix["channel"]
            yield _plain(name), is_renamed, suffix["channel"]

    return list(forms(folded(name[:300])))


def _channel(suffixes: list[str], channels: tuple[str, ...]) -> int | None:
    names = {name.lower(): index for index, name in enumerate(channels)}
    names |= {f"a{zero}{index + 1}": index for index in range(len(channels)) for zero in ("", "0")}
    return next((names[suffix] for suffix in suffixes if suffix in names), None)

"""Decodes, with FFmpeg, the sound of a movie or of a file that libsndfile does not read."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard, Disposition

from ...dsp.audio import Audio
from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.layouts import Layout
from ...schema.own_file import Flaw
from .container import is_container, open_container, unusable
from .edit_lists import cuts_of
from .edited import edited_sound
from .layouts import Fold, fold_of

Span = tuple[float, float]
"""Half-open, in seconds from a file's start."""
WHOLE: Span = (0, math.inf)

_SOUND_ONLY = (b"RIF", b"riff", b"RF64", b"BW64", b"FORM", b"caff", b"fLaC", b"OggS", b"ID3")
_GAP_S = Fraction(1, 10)
"""A shorter jump in the timestamps is a recorder's jitter, and no silence."""
_SLACK_S = 1
"""How far a header's length may be from the decoded one, in a file that is within the limits."""
_PADDED_FORMATS = {"mov", "caf"}
_UNSIZED_FORMATS = {"wv", "ape", "tta"}
"""Their headers state their samples, and not their bytes."""
_DELAYING_CODECS = {"aac", "ac3", "eac3", "mp2", "mp3", "mp3float", "opus", "libopus", "dca", "wmav1", "wmav2"}


@dataclass(frozen=True, eq=False)
class SoundTrack:
    audio: Audio
    """The span that was asked for, in mono, stereo or a layout. Time starts where a player shows the start."""
    sample_rate: int
    flaws: frozenset[Flaw]
    frames: int
    """Of the whole file."""
    channels: int
    """Of the file, before any fold-down."""
    fold: Fold | None


def frames_of(span_s: Span, sample_rate: int, frames: int) -> tuple[int, int]:
    """The span, within a sound of that many frames."""
    return round(min(span_s[0] * sample_rate, frames)), round(min(span_s[1] * sample_rate, frames))


@dataclass
class _Track:
    """One stream's samples so far that are in `span_s`. `origin_s` is the timestamp of the file's start."""

    stream: AudioStream
    origin_s: Fraction | None
    span_s: Span
    fold: Fold | None
    first_channel: int
    blocks: list[Audio] = field(default_factory=list)
    channels: int = 0
    length: int = 0
    lead: int = 0
    sample_rate: int = 0
    was_primed: bool = False
    is_edited: bool = False
    to_float: av.AudioResampler = field(default_factory=lambda: av.AudioResampler("flt"))

    def add(self, frame: av.AudioFrame, most: int) -> None:
        late = min(self._samples_late(frame), most)
        self.lead = self.lead if self.channels else late
        self.sample_rate = frame.sample_rate
        self.channels = frame.layout.nb_channels
        start, stop = frames_of(self.span_s, self.sample_rate, most)
        at = self.length + late
        if late or not self.blocks:
            silent = max(0, min(stop, at) - max(start, self.length))
            self.blocks.append(np.zeros((silent, self.fold.channels if self.fold else self.channels), np.float32))
        if start < at + frame.samples and at < stop:
            for part in self.to_float.resample(frame):
                audio = np.asarray(part.to_ndarray(), np.float32).reshape(-1, self.channels)
                audio = audio[max(0, start - at) : stop - at]
                self.blocks.append(self.fold.apply(audio, self.first_channel) if self.fold else audio)
        self.length = at + frame.samples

    def _samples_late(self, frame: av.AudioFrame) -> int:
        if frame.pts is None or not (tick_s := frame.time_base):
            return 0
        if self.origin_s is None or (not self.channels and frame.pts * tick_s < self.origin_s):
            self.origin_s = frame.pts * tick_s
        late_s = frame.pts * tick_s - self.origin_s - Fraction(self.length, frame.sample_rate)
        return round(late_s * frame.sample_rate) if late_s > (_GAP_S if self.channels else tick_s) else 0


def may_hold_picture(head: bytes) -> bool:
    """Whether a file that starts with these bytes is MOV, MP4, M4A, MXF, MKV or WebM."""
    return is_container(head) and not head.startswith(_SOUND_ONLY)


def read_sound_track(path: Path, hint: str, span_s: Span = WHOLE, layout: Layout | None = None) -> SoundTrack:
    """What is too long is refused with the `hint` before it is all decoded."""
    with open_container(path) as container:
        streams = _chosen(container, path, hint)
        has_others = len(streams) < len(container.streams.audio)
        speakers = [channel.name for stream in streams for channel in stream.layout.channels]
        # Mono tracks that do not say where they belong are each called the centre.
        fold = fold_of(speakers if len(set(speakers)) == len(speakers) else [""] * len(speakers), path.name)
        fold = fold.into(layout) if fold else None
        origin_s = _picture_start_s(container)
        tracks = {stream.index: _Track(stream, origin_s, span_s, fold, at) for at, stream in enumerate(streams)}
        for stream in container.streams:
            stream.discard = Discard.default if stream.index in tracks else Discard.all
            if stream.index in tracks and (edits := cuts_of(path, stream)):
                track = tracks[stream.index]
                track.is_edited = track.was_primed = True
                _add(edited_sound(path, stream.index, edits), track, path, hint)
        for packet in container.demux(streams):
            if packet.is_corrupt:
                raise unusable(path, "is cut short or damaged: a part of its sound is missing")
            _decode(packet, tracks[packet.stream.index], path, hint)
        first = tracks[streams[0].index]
        if not all(track.length for track in tracks.values()):
            raise unusable(path, "is empty or cut short")
        if len({track.sample_rate for track in tracks.values()}) > 1:
            raise unusable(path, "has two sound tracks at different sample rates", hint)
        lengths = [_length(track, container, path) for track in tracks.values()]
        starts_late = first.stream.codec_context.name in _DELAYING_CODECS and not first.was_primed
    start, stop = frames_of(span_s, first.sample_rate, max(lengths))
    channels = fold.channels if fold else min(2, sum(track.channels for track in tracks.values()))
    audio = np.zeros((stop - start, channels), np.float32)
    for track, length in zip(tracks.values(), lengths, strict=True):
        _lay(track, audio[: max(0, length - start)])
    found: dict[Flaw, bool] = {"encoder_delay": starts_late, "other_tracks": has_others}
    flaws = frozenset[Flaw](flaw for flaw, is_there in found.items() if is_there)
    return SoundTrack(audio, first.sample_rate, flaws, max(lengths), len(speakers), fold)


def stated_speakers(path: Path) -> list[str]:
    """FFmpeg's name for each channel; none if it cannot open the file."""
    try:
        with open_container(path) as container:
            streams = [stream for stream in container.streams.audio[:1] if stream.codec_context]
            return [channel.name for stream in streams for channel in stream.layout.channels]
    except HitpointError:
        return []


def tags(path: Path) -> dict[str, str] | None:
    """The file's named texts, such as its title. None if FFmpeg cannot open it."""
    try:
        with open_container(path) as container:
            return dict(container.metadata)
    except HitpointError:
        return None


def _chosen(container: InputContainer, path: Path, hint: str) -> Sequence[AudioStream]:
    """The track that a player plays. Where all are mono, as in MXF, they are the channels of one sound."""
    if not container.streams.audio:
        raise unusable(path, "has no sound", "Export it with its sound.")
    if not (streams := [stream for stream in container.streams.audio if stream.codec_context]):
        raise unusable(path, "has its sound in a codec that Hitpoint cannot read", hint)
    if any(stream.channels != 1 for stream in streams):
        streams = [next((stream for stream in streams if stream.disposition & Disposition.default), streams[0])]
    if (rate := streams[0].sample_rate) > limits.AUDIO_FILE_RATES[1]:
        raise unusable(path, f"has a sample rate of {rate} Hz", hint)
    stated_s = _stated_s(streams[0]) or Fraction(container.duration or 0, av.time_base)
    # A bare stream has no header, and FFmpeg guesses its length from its first frames.
    if stated_s > limits.AUDIO_FILE_SECONDS[1] + _SLACK_S and container.format.name != "aac":
        raise unusable(path, f"is {float(stated_s):.3f} s long", hint)
    return streams


def _decode(packet: av.Packet, track: _Track, path: Path, hint: str) -> None:
    if not track.is_edited:
        track.was_primed |= not track.length and (packet.is_discard or packet.has_sidedata("skip_samples"))
        _add(track.stream.decode(packet), track, path, hint)


def _add(frames: Iterable[av.AudioFrame], track: _Track, path: Path, hint: str) -> None:
    for frame in frames:
        most = round((limits.AUDIO_FILE_SECONDS[1] + _SLACK_S) * frame.sample_rate)
        channels = frame.layout.nb_channels
        is_as_stated = channels == track.stream.channels if track.fold else channels <= 2
        is_as_before = not track.channels or (frame.sample_rate, channels) == (track.sample_rate, track.channels)
        if not (is_as_stated and is_as_before):
            raise unusable(path, "changes its sample rate or its channels midway", hint)
        track.add(frame, most)
        if track.length > most:
            raise unusable(path, f"is over {limits.AUDIO_FILE_SECONDS[1]:g} s long", hint)


def _length(track: _Track, container: InputContainer, path: Path) -> int:
    """Without the padding of its last packet, where the file says how long it is."""
    if track.is_edited or not (stated_s := _stated_s(track.stream)):
        return track.length
    stated = track.lead + round(stated_s * track.sample_rate)
    kind = container.format.name.partition(",")[0]
    if kind in _UNSIZED_FORMATS and track.length < stated:
        raise unusable(path, "is cut short: it holds less audio than its header declares")
    return min(track.length, stated) if kind in _PADDED_FORMATS else track.length


def _lay(track: _Track, audio: Audio) -> None:
    """Adds as much of the track as there is room for."""
    first = 0 if track.fold else track.first_channel
    at = 0
    for block in track.blocks:
        room = audio[at : at + len(block), first : first + block.shape[1]]
        room += block[: len(room)]
        at += len(block)


def _stated_s(stream: AudioStream) -> Fraction | None:
    return stream.duration * stream.time_base if stream.duration and stream.time_base else None


def _picture_start_s(container: InputContainer) -> Fraction | None:
    for video in container.streams.video:
        if not video.disposition & Disposition.attached_pic and video.start_time is not None and video.time_base:
            return video.start_time * video.time_base
    return None

"""Decodes, with FFmpeg, the sound of a movie or of a file that libsndfile does not read."""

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
from ...schema.own_file import Flaw
from .container import is_container, open_container, unusable
from .edit_lists import cuts_of
from .edited import edited_sound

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
    """Its first sample is at the start of the file as a player shows it."""
    sample_rate: int
    flaws: frozenset[Flaw]


@dataclass
class _Track:
    """One stream's samples so far. `origin_s` is the timestamp of the file's start."""

    stream: AudioStream
    origin_s: Fraction | None
    blocks: list[Audio] = field(default_factory=list)
    length: int = 0
    lead: int = 0
    sample_rate: int = 0
    was_primed: bool = False
    is_edited: bool = False
    to_float: av.AudioResampler = field(default_factory=lambda: av.AudioResampler("fltp"))

    def add(self, frame: av.AudioFrame, most: int) -> None:
        late = min(self._samples_late(frame), most)
        self.lead = self.lead if self.blocks else late
        self.sample_rate = frame.sample_rate
        self.blocks.append(np.zeros((late, frame.layout.nb_channels), np.float32))
        self.blocks += [np.asarray(part.to_ndarray(), np.float32).T for part in self.to_float.resample(frame)]
        self.length += late + frame.samples

    def _samples_late(self, frame: av.AudioFrame) -> int:
        if frame.pts is None or not (tick_s := frame.time_base):
            return 0
        if self.origin_s is None or (not self.blocks and frame.pts * tick_s < self.origin_s):
            self.origin_s = frame.pts * tick_s
        late_s = frame.pts * tick_s - self.origin_s - Fraction(self.length, frame.sample_rate)
        return round(late_s * frame.sample_rate) if late_s > (_GAP_S if self.blocks else tick_s) else 0


def may_hold_picture(head: bytes) -> bool:
    """Whether a file that starts with these bytes is MOV, MP4, M4A, MXF, MKV or WebM."""
    return is_container(head) and not head.startswith(_SOUND_ONLY)


def read_sound_track(path: Path, hint: str) -> SoundTrack:
    """What is too long, or has too many channels, is refused with the `hint` before it is all decoded."""
    with open_container(path) as container:
        streams = _chosen(container, path, hint)
        tracks = {stream.index: _Track(stream, _picture_start_s(container)) for stream in streams}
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
        channels = [_whole(track, container, path) for track in tracks.values()]
        starts_late = first.stream.codec_context.name in _DELAYING_CODECS and not first.was_primed
    length = max(map(len, channels))
    audio = np.hstack([np.pad(part, ((0, length - len(part)), (0, 0))) for part in channels])
    return SoundTrack(
        np.ascontiguousarray(audio), first.sample_rate, frozenset({"encoder_delay"} if starts_late else ())
    )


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
    if (channels := sum(stream.channels for stream in streams)) > 2:
        raise unusable(path, f"has {channels} channels", hint)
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
        if track.blocks and (frame.sample_rate, frame.layout.nb_channels) != (
            track.sample_rate,
            track.blocks[0].shape[1],
        ):
            raise unusable(path, "changes its sample rate or its channels midway", hint)
        track.add(frame, most)
        if track.length > most:
            raise unusable(path, f"is over {limits.AUDIO_FILE_SECONDS[1]:g} s long", hint)


def _whole(track: _Track, container: InputContainer, path: Path) -> Audio:
    """Without the padding of its last packet, where the file says how long it is."""
    audio = np.concatenate(track.blocks)
    if track.is_edited or not (stated_s := _stated_s(track.stream)):
        return audio
    stated = track.lead + round(stated_s * track.sample_rate)
    kind = container.format.name.partition(",")[0]
    if kind in _UNSIZED_FORMATS and len(audio) < stated:
        raise unusable(path, "is cut short: it holds less audio than its header declares")
    return audio[:stated] if kind in _PADDED_FORMATS else audio


def _stated_s(stream: AudioStream) -> Fraction | None:
    return stream.duration * stream.time_base if stream.duration and stream.time_base else None


def _picture_start_s(container: InputContainer) -> Fraction | None:
    for video in container.streams.video:
        if not video.disposition & Disposition.attached_pic and video.start_time is not None and video.time_base:
            return video.start_time * video.time_base
    return None

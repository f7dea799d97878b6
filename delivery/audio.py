"""Writes an arrangement's audio: the track, and a clip or a full-length stem for each cue."""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from ..dsp.levels import Span
from ..dsp.mix import Mixer, blocks, in_order
from ..schema.delivery import AudioFile, Clip
from ..schema.levels import Levels
from ..schema.text import file_stem
from ..store.outputs.folder import DeliveryFolder, Slot
from ..store.passages import Block, EncodedPassages
from ..store.progress import report
from .arrangement import Arrangement, Placed
from .bwf import Stamp, reel_name
from .encoder import Encoder
from .levels import Progress
from .provenance import Signer, cue_origins

F = TypeVar("F", bound=AudioFile)
WRITING_TRACK = "Writing the track"
_REPORT_EVERY = 8


@dataclass(frozen=True)
class Written(Generic[F]):
    slot: Slot
    file: F


@dataclass(frozen=True)
class DeliveredAudio:
    arrangement: Arrangement
    levels: Levels
    track: Written[AudioFile]
    clips: dict[str, Written[Clip]]
    """By cue id: those that were written."""
    full_length: bool


class AudioWriter:
    def __init__(self, arrangement: Arrangement, levels: Levels, folder: DeliveryFolder, *, cue_points: bool) -> None:
        self._arrangement = arrangement
        self._clock = arrangement.clock
        self._levels = levels
        self._folder = folder
        self._cue_points = cue_points
        output = arrangement.output
        self._encoder = Encoder(
            output.format, arrangement.clock.sample_rate, output.channel_count, output.bits, output.dithered
        )
        self._signer = Signer()
        self._passages = EncodedPassages(astuple(self._encoder), __name__)
        self._reels: set[str] = set()

    def write(self, stems: str, leave_out: Collection[str] = ()) -> DeliveredAudio:
        """`stems` is as in the sheet, and the cues in `leave_out` get none.

        The last WAV files may still be in the folder's spool when it returns.
        """
        cues = [cue for cue in self._arrangement.cues if stems != "none" and cue.id not in leave_out]
        if stems == "clips":
            return DeliveredAudio(self._arrangement, self._levels, *self._track_and_clips(cues), full_length=False)
        track = self._track(partial(report, WRITING_TRACK))
        written = {cue.id: self._stem(cue, done) for done, cue in enumerate(cues)}
        return DeliveredAudio(self._arrangement, self._levels, track, written, full_length=True)

    def _track(self, progress: Progress) -> Written[AudioFile]:
        arrangement = self._arrangement
        slot = self._folder.claim(arrangement.label, self._encoder.suffix, signed=True)
        points = [(cue.hit_sample, cue.label) for cue in arrangement.cues] if self._cue_points else []
        reel = reel_name("MIX", json.dumps([self._clock.stamp, arrangement.content]), self._reels)
        stamp = Stamp(self._clock.stamp, self._clock.rate, arrangement.label, arrangement.label, reel, points)
        stream = self._stream(arrangement.cues, progress)
        return Written(slot, AudioFile(**self._write(slot, stream, 0, arrangement.length, stamp, arrangement.cues)))

    def _track_and_clips(self, cues: list[Placed]) -> tuple[Written[AudioFile], dict[str, Written[Clip]]]:
        """One file is written by one core, so half of the clips are written beside the track."""
        groups = self._clips(cues)
        total = len(cues)
        clips: dict[int, Written[Clip]] = {}

        def keep_up(done: int, passages: int) -> None:
            report(WRITING_TRACK, done, passages)
            while 2 * len(clips) * passages < total * done:
                clips.update(next(groups))

        with closing(groups):
            written = self._track(keep_up)
            for group in groups:
                clips.update(group)
                report("Writing clips", len(clips), total)
        return written, {cue.id: clips[index] for index, cue in enumerate(cues)}

    def _stem(self, cue: Placed, done: int) -> Written[Clip]:
        stream = self._stream([cue], lambda *_: report("Writing stems", done, len(self._arrangement.cues)))
        slot = self._claim(cue, 0, "Stems")
        return self._write_clip(cue, slot, stream, 0, self._arrangement.length, self._stamp(cue, 0))

    def _clips(self, cues: list[Placed]) -> Generator[dict[int, Written[Clip]], None, None]:
        """By their cues' indices, a few at a time. Cues that place the same samples share one encoding of them."""
        slots = [self._claim(cue, cue.at.first_frame, "Clips") for cue in cues]
        stamps = [self._stamp(cue, cue.at.clip_start) for cue in cues]
        alike: dict[Any, list[int]] = defaultdict(list)
        for index, cue in enumerate(cues):
            alike[cue.content].append(index)

        def write(group: list[int]) -> dict[int, Written[Clip]]:
            first = cues[group[0]]
            mixer = self._arrangement.mixer([first], self._levels.gain_db)
            sound = list(self._encoded(mixer, blocks(first.at.start, first.at.stop, self._clock.sample_rate)))
            silence = self._encoder.silence
            written = {}
            for index in group:
                cue = cues[index]
                at = cue.at
                padded = [silence(at.start - at.clip_start), *sound, silence(at.clip_stop - at.stop)]
                written[index] = self._write_clip(cue, slots[index], padded, at.clip_start, at.clip_stop, stamps[index])
            return written

        each = map if self._encoder.format == "WAV" else in_order  # The spool has its own threads.
        yield from each(write, alike.values())

    def _stream(self, cues: list[Placed], progress: Progress) -> Iterator[Block]:
        mixer = self._arrangement.mixer(cues, self._levels.gain_db)
        spans = mixer.passages(self._arrangement.length, self._clock.sample_rate)
        for done, block in enumerate(self._encoded(mixer, spans), 1):
            yield block
            if done % _REPORT_EVERY == 1:
                progress(done, len(spans))

    def _encoded(self, mixer: Mixer, spans: Iterable[Span]) -> Iterator[Block]:
        """A passage's bytes, and so its dither, depend on what sounds in it and not on where it lies."""

        def known(span: Span) -> Block | None:
            frames, *sounding = content = mixer.describe(*span)
            return self._passages.get(content) if sounding else self._encoder.silence(frames)

        def encode(span: Span) -> Block:
            audio = mixer.mix(*span)
            content = mixer.describe(*span)
            return self._passages.put(content, self._encoder.encode(audio, zlib.crc32(repr(content).encode())))

        return in_order(encode, spans, known)

    def _claim(self, cue: Placed, frame: int, inside: str) -> Slot:
        start = (self._clock.label(frame) or "").replace(":", "").replace(";", "")
        stem = f"{file_stem(cue.id, size=64)} {start} {cue.name}"
        return self._folder.claim(stem, self._encoder.suffix, inside=inside, signed=True)

    def _stamp(self, cue: Placed, start: int) -> Stamp:
        time_reference = self._clock.stamp + start
        hit = cue.hit_sample - start
        reel = reel_name(cue.id, repr((cue.content, self._levels.gain_db, time_reference, hit)), self._reels)
        points = [(hit, cue.label)] if self._cue_points else []
        return Stamp(time_reference, self._clock.rate, self._arrangement.label, cue.label, reel, points)

    def _write_clip(
        self, cue: Placed, slot: Slot, data: Iterable[Block], start: int, stop: int, stamp: Stamp
    ) -> Written[Clip]:
        file = self._write(slot, data, start, stop, stamp, [cue])
        return Written(slot, Clip(**file, start_sample=start, hit_offset_samples=cue.hit_sample - start))

    def _write(
        self, slot: Slot, data: Iterable[Block], start: int, stop: int, stamp: Stamp, cues: list[Placed]
    ) -> dict[str, Any]:
        """Write a file and its signed record, and describe them."""
        digest = self._encoder.write(slot.staged, data, stop - start, stamp, self._folder.spool.write)
        about = {
            "digest": digest["digest"],
            "duration_samples": stop - start,
            "start_timecode": self._clock.label(self._clock.frames_around(start, stop)[0]),
            "time_reference": stamp.time_reference,
            "reel": stamp.reel,
        }
        claim = {
            "sheet": self._arrangement.label,
            "file": {"name": slot.final.name, "sample_rate": self._clock.sample_rate, **about, **digest},
            "gain_db": self._levels.gain_db,
            "cues": [
                {
                    "id": c.id,
                    "name": c.name,
                    "hit_sample": c.hit_sample - start,
                    "gain_db": c.gain_db,
                    **cue_origins(c),
                }
                for c in cues
            ],
        }
        self._signer.write(slot, claim)
        return {"path": str(slot.final), "provenance": str(slot.provenance.final), **about}

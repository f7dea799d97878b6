"""Writes an arrangement's audio: the track and its like, and a clip or a full-length stem for each cue."""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..dsp.mix import blocks, in_order
from ..schema.delivery import AudioFile, Clip
from ..schema.levels import Levels
from ..schema.text import file_stem
from ..store.outputs.folder import DeliveryFolder, Slot
from ..store.passages import Block
from ..store.progress import report
from .arrangement import Arrangement, Placed
from .bwf import Stamp
from .encoder import Encoder
from .mixes import Mix, MixWriter, OtherMixes
from .provenance import Signer
from .signed_audio import SignedAudio, Written
from .stamps import Stamps
from .streams import Streams
from .two_pop import TWO_POP

WRITING_TRACK = "Writing the track"


@dataclass(frozen=True)
class DeliveredAudio:
    arrangement: Arrangement
    levels: Levels
    track: Written[AudioFile]
    clips: dict[str, Written[Clip]]
    """By cue id: those that were written."""
    full_length: bool
    mixes: OtherMixes = field(default_factory=OtherMixes)
    pop: Written[Clip] | None = None
    """The 2-pop's clip, in a delivery of clips."""


class AudioWriter:
    def __init__(self, arrangement: Arrangement, levels: Levels, folder: DeliveryFolder, *, cue_points: bool) -> None:
        self._arrangement = arrangement
        self._clock = arrangement.clock
        self._levels = levels
        self._folder = folder
        output = arrangement.output
        self._encoder = Encoder(
            output.format, arrangement.clock.sample_rate, output.channel_count, output.bits, output.dithered
        )
        self._files = SignedAudio(arrangement, folder, Signer(), self._encoder, levels.gain_db)
        self._streams = Streams(self._encoder)
        self._stamps = Stamps(arrangement, levels.gain_db, cue_points=cue_points)
        self._mixes = MixWriter(self._files, self._streams, self._stamps)

    def write(self, stems: str, leave_out: Collection[str] = (), *, pop_clip: bool = True) -> DeliveredAudio:
        """`stems` is as in the sheet, and the cues in `leave_out` get none. Nor does the 2-pop, without `pop_clip`.

        The last WAV files may still be in the folder's spool when it returns.
        """
        cues = [cue for cue in self._arrangement.cues if stems != "none" and cue.id not in leave_out]
        full_length = stems != "clips"
        stamps = self._stamps.of_clips(full_length=full_length)
        if full_length:
            track = self._mixes.track(partial(report, WRITING_TRACK))
            clips = {cue.id: self._stem(cue, stamps[cue.id], done) for done, cue in enumerate(cues)}
        else:
            track, clips = self._track_and_clips(cues, stamps)
        others = self._mixes.others(track)
        pop = self._pop() if pop_clip and not full_length else None
        return DeliveredAudio(self._arrangement, self._levels, track.whole, clips, full_length, others, pop)

    def _track_and_clips(self, cues: list[Placed], stamps: dict[str, Stamp]) -> tuple[Mix, dict[str, Written[Clip]]]:
        """One file is written by one core, so half of the clips are written beside the track."""
        batches = self._clips(cues, stamps)
        total = len(cues)
        clips: dict[str, Written[Clip]] = {}

        def keep_up(done: int, passages: int) -> None:
            report(WRITING_TRACK, done, passages)
            while 2 * len(clips) * passages < total * done:
                clips.update(next(batches))

        with closing(batches):
            track = self._mixes.track(keep_up)
            for batch in batches:
                clips.update(batch)
                report("Writing clips", len(clips), total)
        return track, {cue.id: clips[cue.id] for cue in cues}

    def _stem(self, cue: Placed, stamp: Stamp, done: int) -> Written[Clip]:
        stream = self._mixes.stream([cue], lambda *_: report("Writing stems", done, len(self._arrangement.cues)))
        return self._write_clip(cue, self._claim(cue, 0, "Stems"), stream, 0, self._arrangement.length, stamp)

    def _clips(self, cues: list[Placed], stamps: dict[str, Stamp]) -> Generator[dict[str, Written[Clip]], None, None]:
        """By cue id, a few at a time. Cues that place the same samples share one encoding of them."""
        slots = {cue.id: self._claim(cue, cue.at.first_frame, "Clips") for cue in cues}
        alike: dict[Any, list[Placed]] = defaultdict(list)
        for cue in cues:
            alike[cue.content].append(cue)

        def write(batch: list[Placed]) -> dict[str, Written[Clip]]:
            first = batch[0]
            mixer = self._arrangement.mixer([first], self._levels.gain_db)
            sound = list(self._streams.encoded(mixer, blocks(first.at.start, first.at.stop, self._clock.sample_rate)))
            silence = self._encoder.silence
            written = {}
            for cue in batch:
                at = cue.at
                data = [silence(at.start - at.clip_start), *sound, silence(at.clip_stop - at.stop)]
                written[cue.id] = self._write_clip(
                    cue, slots[cue.id], data, at.clip_start, at.clip_stop, stamps[cue.id]
                )
            return written

        each = map if self._encoder.format == "WAV" else in_order  # The spool has its own threads.
        yield from each(write, alike.values())

    def _pop(self) -> Written[Clip] | None:
        if not (pop := self._arrangement.pop):
            return None
        at = pop.at
        slot = self._folder.claim(TWO_POP, self._encoder.suffix, inside="Clips", signed=True)
        data = self._streams.encoded(self._arrangement.mixer([], pop=True), pop.clip_spans)
        files = replace(self._files, gain_db=0.0)
        file = files.write(slot, data, (at.clip_start, at.clip_stop), self._stamps.of_pop(pop), [])
        return Written(
            slot, Clip(**dict(file), start_sample=at.clip_start, hit_offset_samples=at.start - at.clip_start)
        )

    def _claim(self, cue: Placed, frame: int, inside: str) -> Slot:
        start = (self._clock.label(frame) or "").replace(":", "").replace(";", "")
        stem = f"{file_stem(cue.id, size=64)} {start} {cue.name}"
        return self._folder.claim(stem, self._encoder.suffix, inside=inside, signed=True)

    def _write_clip(
        self, cue: Placed, slot: Slot, data: Iterable[Block], start: int, stop: int, stamp: Stamp
    ) -> Written[Clip]:
        file = self._files.write(slot, data, (start, stop), stamp, [cue])
        return Written(slot, Clip(**dict(file), start_sample=start, hit_offset_samples=cue.hit_sample - start))

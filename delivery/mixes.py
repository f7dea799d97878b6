"""Writes the files that are as long as the track: the track, its group stems, its fold-down and their mono files."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..dsp.mix import Mixer, in_order
from ..schema.delivery import AudioFile, FoldDown
from ..schema.output import STEREO
from ..schema.text import file_stem
from ..store.outputs.folder import Slot
from ..store.passages import Block
from ..store.progress import report
from .arrangement import Placed
from .bwf import Stamp
from .folding import folded_mixer, measure_fold_down
from .levels import Progress
from .signed_audio import SignedAudio, Written
from .stamps import Stamps
from .streams import Streams

_REPORT_EVERY = 8
_PRO_TOOLS_NAMES = {"Lrs": "Lsr", "Rrs": "Rsr"}


@dataclass(frozen=True)
class Mix:
    whole: Written[AudioFile]
    mono: dict[str, str]
    """With `split_mono`, the path of each channel's file."""


@dataclass(frozen=True)
class OtherMixes:
    """What stands beside the track."""

    track_mono: dict[str, str] = field(default_factory=dict)
    group_stems: dict[str, Mix] = field(default_factory=dict)
    fold_down: FoldDown | None = None

    @property
    def files(self) -> dict[str, Any]:
        """Their paths, by their keys in the result."""
        files = {
            "group_stems": {group: stem.whole.file.path for group, stem in self.group_stems.items()},
            "fold_down": self.fold_down and self.fold_down.path,
            "split_mono": self.track_mono,
            "split_group_stems": {group: stem.mono for group, stem in self.group_stems.items() if stem.mono},
        }
        return {key: paths for key, paths in files.items() if paths}


class MixWriter:
    def __init__(self, files: SignedAudio, streams: Streams, stamps: Stamps) -> None:
        self._files = files
        self._streams = streams
        self._stamps = stamps
        self._arrangement = files.arrangement
        self._output = files.arrangement.output
        self._span = (0, files.arrangement.length)

    def track(self, progress: Progress) -> Mix:
        cues = self._arrangement.cues
        label = self._arrangement.label
        return self._mix(label, "", self._stamps.of_mix("MIX", label, cues), cues, progress)

    def others(self, track: Mix) -> OtherMixes:
        groups = self._arrangement.groups if self._output.group_stems else {}
        stems = {group: self._group_stem(group, done, len(groups)) for done, group in enumerate(groups)}
        return OtherMixes(track.mono, stems, self._fold_down() if self._output.channel_count > STEREO else None)

    def stream(self, cues: list[Placed], progress: Progress) -> Iterator[Block]:
        """Those cues alone, and any 2-pop, for the length of the track."""
        return self._stream(self._streams, self._arrangement.mixer(cues, self._files.gain_db, pop=True), progress)

    def _group_stem(self, group: str, done: int, total: int) -> Mix:
        cues = self._arrangement.groups[group]
        stamp = self._stamps.of_mix(group, f"{self._arrangement.label} {group}", cues)
        return self._mix(self._named(group), "Stems", stamp, cues, lambda *_: report("Writing stems", done, total))

    def _fold_down(self) -> FoldDown:
        arrangement = self._arrangement
        progress = partial(report, "Writing the fold-down")
        levels = measure_fold_down(arrangement, self._files.gain_db, progress)
        gain_db = round(self._files.gain_db + levels.gain_db, 6)
        files = replace(self._files, encoder=replace(self._files.encoder, channels=STEREO), gain_db=gain_db)
        slot = files.folder.claim(self._named("fold-down"), files.encoder.suffix, signed=True)
        stamp = self._stamps.of_mix("LORO", f"{arrangement.label} fold-down", arrangement.cues)
        pop = [arrangement.pop.in_stereo.voice] if arrangement.pop else []
        mixer = Mixer([*folded_mixer(arrangement, gain_db).voices, *pop], STEREO)
        data = self._stream(Streams(files.encoder), mixer, progress)
        return FoldDown(**dict(files.write(slot, data, self._span, stamp, arrangement.cues)), **dict(levels))

    def _mix(self, name: str, inside: str, stamp: Stamp, cues: list[Placed], progress: Progress) -> Mix:
        suffix = self._files.encoder.suffix
        channels = self._output.layout.channels if self._output.split_mono else ()
        suffixes = [suffix, *(f".{_PRO_TOOLS_NAMES.get(channel, channel)}{suffix}" for channel in channels)]
        slot, *mono_slots = self._files.folder.claim_set(name, suffixes, inside=inside, signed=True)
        whole = Written(slot, self._files.write(slot, self.stream(cues, progress), self._span, stamp, cues))
        mono = [self._mono(index, slot, stamp, cues) for index, slot in enumerate(mono_slots)]
        return Mix(whole, dict(zip(channels, mono, strict=True)))

    def _mono(self, index: int, slot: Slot, stamp: Stamp, cues: list[Placed]) -> str:
        """It is cut from the interleaved file's blocks, so that even its dither is the same."""
        encoder = self._files.encoder
        channels = self._output.layout.channels
        interleaved = self.stream(cues, lambda *_: report("Writing mono files", index, len(channels)))
        data = in_order(partial(encoder.one_channel, index), interleaved)
        files = replace(self._files, encoder=encoder.mono)
        return files.write(slot, data, self._span, replace(stamp, channel=(index, channels[index])), cues).path

    def _stream(self, streams: Streams, mixer: Mixer, progress: Progress) -> Iterator[Block]:
        spans = mixer.passages(self._arrangement.length, self._arrangement.clock.sample_rate)
        for done, block in enumerate(streams.encoded(mixer, spans), 1):
            yield block
            if done % _REPORT_EVERY == 1:
                progress(done, len(spans))

    def _named(self, what: str) -> str:
        """A long name of the sheet leaves room for what tells its files apart."""
        return f"{file_stem(self._arrangement.label, size=80)} {what}"

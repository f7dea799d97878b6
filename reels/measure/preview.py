"""Writes a passage as one stamped file."""

from collections.abc import Iterator
from pathlib import Path

from ...delivery.bwf import Stamp
from ...delivery.encoder import Encoder
from ...dsp.audio import SAMPLE_BYTES
from ...dsp.mix import blocks, in_order
from ...schema.caller import caller
from ...schema.measuring import Preview, PreviewFile
from ...schema.settings import Settings
from ...store.outputs.folder import choose_folder, open_delivery
from ...store.passages import Block
from ...store.progress import report
from ...store.room import require_room
from .passage import Passage

WRITING = "Writing the preview"


def write_preview(passage: Passage, out: Path | str | None, settings: Settings | None) -> Preview:
    """In floating point: the gain that fits the whole track under its ceiling is not known from a part of it."""
    clock = passage.arrangement.clock
    frames = passage.stop - passage.start
    size = frames * passage.track.channels * SAMPLE_BYTES
    name = f"{passage.selection.reel.name} preview"
    exports = (settings or caller().settings).exports
    path = choose_folder(name, exports=exports, destination=None, out=Path(out) if out else None)
    require_room(path, size)
    encoder = Encoder("WAV", clock.sample_rate, passage.track.channels, 32, False)
    spans = blocks(0, frames, clock.sample_rate)
    track = passage.track

    def stream() -> Iterator[Block]:
        for done, audio in enumerate(in_order(lambda span: track.mix(*span), spans), 1):
            yield encoder.encode(audio, 0)
            report(WRITING, done, len(spans))

    cues = [cue for cue in passage.arrangement.cues if passage.start <= cue.hit_sample < passage.stop]
    points = [(cue.hit_sample - passage.start, cue.label) for cue in cues]
    stamp = Stamp(clock.stamp + passage.start, clock.rate, passage.arrangement.label, name, cues=points)
    with open_delivery(path) as folder:
        slot = folder.claim(name, ".wav")
        encoder.write(slot.staged, stream(), frames, stamp)
    file = PreviewFile(
        path=str(slot.final),
        time_reference=stamp.time_reference,
        duration_samples=frames,
        sample_rate=clock.sample_rate,
    )
    return Preview(**dict(passage.heard), file=file)

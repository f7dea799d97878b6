"""A Standard MIDI File for a composer: a marker at each HIT, over the sheet's tempo map."""

from pathlib import Path

from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.midi_markers import write_markers
from ..session import Session


def write(session: Session, folder: DeliveryFolder) -> Path:
    markers = [(hit.sample, one_line(hit.label)) for hit in session.hits]
    content = write_markers(one_line(session.name), session.clock, session.length, markers, session.music)
    slot = folder.claim(f"{session.name} markers", ".mid")
    slot.staged.write_bytes(content)
    return slot.final

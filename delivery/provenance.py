"""Signs the audio files of a delivery."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pydantic_core import to_json

from ..schema.provenance import sign
from ..schema.take import Take
from ..sounds.placeable import UserFile
from ..store.outputs.folder import Slot
from ..store.signing import signing_key
from .arrangement import SoundCue


class Signer:
    def __init__(self) -> None:
        self._key = signing_key()
        self._heading = {"generator": f"Hitpoint {version('hitpoint')}", "created": f"{datetime.now(UTC):%FT%TZ}"}

    def write(self, slot: Slot, claim: dict[str, Any]) -> None:
        record = sign(self._heading | claim, self._key)
        slot.provenance.write_json(to_json(record, indent=1).decode())


def cue_origins(cue: SoundCue) -> dict[str, Any]:
    layers = [
        {"source": origin(source), "gain_db": at.gain_db, "offset_samples": at.offset} for source, at in cue.layers
    ]
    return {"source": origin(cue.source)} | ({"layers": layers} if layers else {})


def origin(source: Take | UserFile) -> dict[str, Any]:
    """Where a sound came from. A file is named without its folder: provenance records travel."""
    if isinstance(source, UserFile):
        return {"kind": "file", "name": source.own.name, "sha256": source.sha256}
    made = {"kind": source.source, "take_id": source.take_id, "seed": source.seed, "sound": source.sound}
    return made | source.made_from

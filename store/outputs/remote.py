"""A delivery that another machine writes into the shared folder, under the paths that it will have on this one."""

import errno
import json
from pathlib import Path

from pydantic_core import to_json

from ...schema.provenance import SUFFIX, sign
from ..copying import copy_file
from ..progress import stop_if_asked
from ..signing import signing_key
from .folder import DeliveryFolder

Listing = dict[str, list[str]]
"""The names that a delivery's folder holds already, by subfolder."""
Files = list[tuple[Path, Path]]
"""Each file's path in the delivery, and where it was written."""


class RemoteFolder(DeliveryFolder):
    """It never looks at `path`, which is the other machine's, and is never published."""

    def __init__(self, path: Path, staging: Path, listing: Listing) -> None:
        super().__init__(path, staging, staging)
        self.staging = staging
        self._listing = listing

    def _names_in(self, inside: str) -> list[str]:
        return self._listing.get(inside, [])

    @property
    def files(self) -> Files:
        return [(slot.final.relative_to(self.path), slot.staged) for slot in self._slots]


def listing_of(path: Path) -> Listing:
    entries = list(path.glob("*"))
    inner = {entry.name: [file.name for file in entry.glob("*")] for entry in entries if entry.is_dir()}
    return {"": [entry.name for entry in entries], **inner}


def adopt(files: Files, folder: DeliveryFolder) -> None:
    """Moves the files into the folder, and signs their records with this home's key in place of the writer's."""
    key = signing_key()
    for name, written in files:
        stop_if_asked()
        slot = folder.claim_exactly(name)
        if name.name.endswith(SUFFIX):
            record = json.loads(written.read_bytes())
            del record["signer"], record["signature"]
            slot.write_json(to_json(sign(record, key), indent=1).decode())
            continue
        try:
            written.rename(slot.staged)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            with slot.staged.open("xb") as file:
                copy_file(written, file)

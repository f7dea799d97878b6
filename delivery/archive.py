"""A delivery as one zip, which is made as it is sent."""

import io
import zipfile
from collections.abc import Iterator

from ..schema.errors import HitpointError
from ..schema.text import file_stem, listed
from .delivered import Delivered

_BLOCK_BYTES = 2**20
_NAMED = 3


class _Outlet(io.RawIOBase):
    """It cannot seek, so `zipfile` puts each file's checksum after the file."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def write(self, data: bytes) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        self._held.append(data)
        return len(data)

    def drain(self) -> bytes:
        held, self._held = self._held, []
        return b"".join(held)


def zip_stem(delivery: Delivered) -> str:
    """The zip's name, and that of the one folder in it."""
    return file_stem(delivery.record.name)


def zip_chunks(delivery: Delivered, *, what_is_left: bool = False) -> Iterator[bytes]:
    """It is refused at once if a file is missing or changed, unless `what_is_left` is enough."""
    delivery.require_present()
    present = {name: delivery.has(name) for name in delivery.written}
    if not what_is_left and (lost := [name for name, is_there in present.items() if not is_there]):
        message = f"The delivery is no longer whole. Moved, deleted or changed: {listed(lost, _NAMED)}."
        raise HitpointError("not_found", message, hint="Put its files back, or render again.")
    return _chunks(delivery, [name for name, is_there in present.items() if is_there])


def _chunks(delivery: Delivered, names: list[str]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_STORED) as archive:
        for name in names:
            path = delivery.file(name)
            entry = zipfile.ZipInfo.from_file(path, f"{zip_stem(delivery)}/{name}", strict_timestamps=False)
            with path.open("rb") as source, archive.open(entry, "w") as target:
                while block := source.read(_BLOCK_BYTES):
                    target.write(block)
                    yield outlet.drain()
            delivery.file(name)  # If it changed while it was read, the download fails.
    yield outlet.drain()

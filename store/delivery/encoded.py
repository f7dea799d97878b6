"""Encoded passages, kept so that a re-run copies what it would otherwise mix and encode again.

Each is a file that ends in a checksum of its name and its bytes. One that does not match is made again.
"""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from ...schema.home import Home
from .. import cache

Block = bytes | memoryview
_SUM_BYTES = 16


class EncodedPassages:
    def __init__(self, encoding: Any) -> None:
        self._encoding, self._folder = encoding, Home.current().cache / "pcm"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, content: Any, make: Callable[[], bytes]) -> Block:
        name = cache.key("pcm", [self._encoding, content])
        path = f"{self._folder}{os.sep}{name}"
        if (block := _checked(path, name)) is not None:
            with suppress(OSError):
                os.utime(path)
            return block
        block = make()
        # A passage that cannot be kept costs only time.
        try:
            with open(path, "wb") as file:  # noqa: PTH123 (a hot path)
                file.write(block)
                file.write(_sum(block, name))
        except OSError:
            with suppress(OSError):
                Path(path).unlink()
        return block


def is_intact(path: Path) -> bool:
    return _checked(str(path), path.name) is not None


def _checked(path: str, name: str) -> memoryview | None:
    try:
        with open(path, "rb", 0) as file:  # noqa: PTH123
            content = memoryview(file.read())
    except OSError:
        return None
    block = content[:-_SUM_BYTES]
    return block if content[-_SUM_BYTES:] == _sum(block, name) else None


def _sum(block: Block, name: str) -> bytes:
    return xxhash.xxh3_128_digest(block, zlib.crc32(os.fsencode(name)))

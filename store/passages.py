"""Encoded passages, kept so that a re-run copies what it would otherwise mix, encode and hash again.

Each is a file of the bytes, their SHA-256, and a quick checksum of both and of the file's name. One that does not match
its checksum is made again.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from ..schema.home import Home
from . import cache

_HASH_BYTES = 32
_SUM_BYTES = 16


class Block(NamedTuple):
    data: bytes | memoryview
    sha256: bytes
    silent: bool = False


def hashed(data: bytes | memoryview) -> Block:
    return Block(data, hashlib.sha256(data).digest())


def block_sample_bytes(file_format: str, bits: int) -> int:
    """A WAV file's blocks are its own bytes. Those of other formats are 32-bit integers, for libsndfile."""
    return bits // 8 if file_format == "WAV" else 4


class EncodedPassages:
    def __init__(self, encoding: Any, module: str) -> None:
        """`module` is the `__name__` of the one that mixes and encodes them."""
        self._module = module
        self._encoding = encoding
        self._folder = Home.current().cached_passages
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, content: Any) -> Block | None:
        path = self._path(content)
        if block := read_passage(path):
            with suppress(OSError):
                os.utime(path)
        return block

    def put(self, content: Any, block: Block) -> Block:
        """A passage that cannot be kept costs only time."""
        path = self._path(content)
        try:
            with path.open("wb") as file:
                file.writelines([block.data, block.sha256 + _sum(block, path.name)])
        except OSError:
            with suppress(OSError):
                path.unlink()
        return block

    def _path(self, content: Any) -> Path:
        return self._folder / cache.key("pcm", [self._encoding, content], self._module)


def read_passage(path: Path) -> Block | None:
    """None if it is missing or damaged."""
    try:
        with path.open("rb", 0) as file:
            content = file.read()
    except OSError:
        return None
    end = -_HASH_BYTES - _SUM_BYTES
    block = Block(memoryview(content)[:end], content[end:-_SUM_BYTES])
    return block if content[-_SUM_BYTES:] == _sum(block, path.name) else None


def _sum(block: Block, name: str) -> bytes:
    return xxhash.xxh3_128_digest(block.data, zlib.crc32(os.fsencode(name) + block.sha256))

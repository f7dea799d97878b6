"""Reads the text frames of an ID3v2 tag, versions 2.2 to 2.4."""

from collections.abc import Iterator

_HEAD_BYTES = 10
_UNSYNCHRONISED = 0x80
_EXTENDED_HEADER = 0x40
_FOOTER = 0x10
_ENCODINGS = ("cp1252", "utf-16", "utf-16-be", "utf-8")
_SHORT_NAMES = {"TT1": "TIT1", "TT2": "TIT2", "TT3": "TIT3", "TCO": "TCON", "COM": "COMM", "TXX": "TXXX"}


def tag_bytes(head: bytes) -> int:
    """The size of the tag that starts with these ten bytes; 0 if none does."""
    if len(head) < _HEAD_BYTES or head[:3] != b"ID3":
        return 0
    return _HEAD_BYTES + _seven_bit(head[6:10]) + (_HEAD_BYTES if head[3] == 4 and head[5] & _FOOTER else 0)


def text_frames(tag: bytes) -> Iterator[tuple[str, str, str]]:
    """Each frame's name as in version 2.4, the label that a comment or a user's own field has, and its text."""
    for name, body in _frames(tag):
        if not (name.startswith("T") or name == "COMM") or not body or body[0] >= len(_ENCODINGS):
            continue
        language_bytes = 3 if name == "COMM" else 0
        parts = body[1 + language_bytes :].decode(_ENCODINGS[body[0]], "replace").split("\0")
        label = parts.pop(0) if name in ("COMM", "TXXX") else ""
        yield name, label, " ".join(parts)


def _frames(tag: bytes) -> Iterator[tuple[str, bytes]]:
    if not (size := tag_bytes(tag)):
        return
    version = tag[3]
    flags = tag[5]
    data = tag[_HEAD_BYTES:size]
    if flags & _UNSYNCHRONISED and version < 4:
        data = _resynchronised(data)
    at = 0
    if flags & _EXTENDED_HEADER:
        at = _seven_bit(data[:4]) if version == 4 else 4 + int.from_bytes(data[:4])
    width = 3 if version == 2 else 4
    head_bytes = 6 if version == 2 else 10
    while len(head := data[at : at + head_bytes]) == head_bytes and head[:width].isalnum():
        name = head[:width].decode()
        size = _seven_bit(head[4:8]) if version == 4 else int.from_bytes(head[width : 2 * width])
        body = data[at + head_bytes : at + head_bytes + size]
        at += head_bytes + size
        yield _SHORT_NAMES.get(name, name), body if version == 2 else _plain(body, version, head[9])


def _plain(body: bytes, version: int, flags: int) -> bytes:
    """A frame without what its flags put in front. One that is compressed or encrypted gives nothing."""
    if version == 3:
        return b"" if flags & 0xC0 else body[bool(flags & 0x20) :]
    if flags & 0x0C:
        return b""
    body = _resynchronised(body) if flags & 0x02 else body
    return body[bool(flags & 0x40) + 4 * (flags & 0x01) :]


def _resynchronised(data: bytes) -> bytes:
    return data.replace(b"\xff\0", b"\xff")


def _seven_bit(digits: bytes) -> int:
    return sum((digit & 0x7F) << 7 * place for place, digit in enumerate(reversed(digits)))

"""The description and keywords that a sound file carries in its headers."""

import html
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

import soundfile

MOST_CHARACTERS = 2000
_MOST_CHUNKS = 256
_MOST_CHUNK_BYTES = 1 << 16
_INFO_FIELDS = (b"INAM", b"ISBJ", b"IKEY", b"ICMT", b"IGNR")
_IXML_FIELD = re.compile(
    r"<(catid|category|subcategory|fxname|description|keywords|note)>(?:<!\[CDATA\[)?([^<]*)", re.IGNORECASE
)
_RECORDER_SETTING = re.compile(r"^[a-z]([A-Z][A-Z0-9_]*)=(.*)", re.MULTILINE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]")


def embedded_text(path: Path) -> str:
    """Each field once, joined by "; ", a Universal Category System id first. A damaged file gives what can be read."""
    fields: list[str] = []
    with suppress(OSError, soundfile.SoundFileError):
        if not path.is_file():  # Opening a pipe would wait for ever.
            return ""
        with path.open("rb") as file:
            head = file.read(12)
            if head[:4] in (b"RIFF", b"RF64", b"BW64") and head[8:] == b"WAVE":
                fields = _wave_fields(file)
            else:
                # As bytes, a name that is not valid UTF-8 opens too.
                with soundfile.SoundFile(cast(str, path if os.name == "nt" else os.fsencode(path))) as sound:
                    fields = [sound.title, sound.comment, sound.genre]
    tidy = (" ".join(_UNPRINTABLE.sub(" ", field).split()) for field in fields)
    return "; ".join(dict.fromkeys(filter(None, tidy)))[:MOST_CHARACTERS]


def _wave_fields(file: BinaryIO) -> list[str]:
    ids, fields = [], []
    for name, body in _chunks(file):
        if name == b"bext":
            # Field recorders fill the description with lines like sTAKE=01, of which only the note describes.
            fields.append(_RECORDER_SETTING.sub(lambda line: line[2] if line[1] == "NOTE" else "", _text(body[:256])))
        elif name == b"iXML":
            # Read by pattern: the XML is often cut short or ill-formed, and no entity is ever expanded.
            for tag, text in _IXML_FIELD.findall(_text(body)):
                (ids if tag.lower() == "catid" else fields).append(html.unescape(text.removesuffix("]]>")[:4000]))
        elif body[:4] == b"INFO":
            fields += _info_fields(body)
    return ids + fields


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The chunks that can hold text, ahead of the audio or behind it."""
    long_size = 0
    for _ in range(_MOST_CHUNKS):
        head = file.read(8)
        if len(head) < 8:
            return
        name, size, start = head[:4], int.from_bytes(head[4:], "little"), file.tell()
        if name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:14], "little")
        elif name == b"data" and size == 0xFFFFFFFF:
            size = long_size or size
        elif name in (b"bext", b"iXML", b"LIST"):
            yield name, file.read(min(size, _MOST_CHUNK_BYTES))
        file.seek(start + size)
        # Some writers leave out the pad byte after an odd size.
        if size % 2 and file.read(1) != b"\0":
            file.seek(start + size)


def _info_fields(body: bytes) -> Iterator[str]:
    at = 4
    while at + 8 <= len(body):
        end = at + 8 + int.from_bytes(body[at + 4 : at + 8], "little")
        if body[at : at + 4] in _INFO_FIELDS:
            yield _text(body[at + 8 : end])
        at = end + (end % 2 and body[end : end + 1] == b"\0")


def _text(raw: bytes) -> str:
    raw = raw.partition(b"\0")[0]
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        cut_short = error.reason == "unexpected end of data" and not raw[: error.start].isascii()
        return raw[: error.start].decode() if cut_short else raw.decode("cp1252", "replace")

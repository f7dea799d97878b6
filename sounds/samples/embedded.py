"""The description and keywords that a sound file carries in its headers."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ...store.formats import id3, vorbis_comments
from ...store.formats.chunks import chunks
from ...store.formats.container import HEAD_BYTES
from ...store.formats.sound_track import may_hold_picture, tags

MOST_CHARACTERS = 2000
_MOST_TEXT_BYTES = 1 << 16
_MOST_ID3_BYTES = 1 << 24
"""A cover picture may come ahead of the text."""
_ID3V1_BYTES = 128
_DESCRIBING = {"catid", "category", "subcategory", "categoryfull", "fxname", "title", "subtitle", "genre"}
_DESCRIBING |= {"description", "comment", "comments", "keywords", "tags", "subject", "note", "notes"}
"""The named fields that say what a sound is, and not who made it or how."""
_ID3_NAMES = {"TIT1": "category", "TIT2": "title", "TIT3": "description", "TCON": "genre"}
_STEINBERG_NAMES = {
    "MediaComment": "comment",
    "MediaCategoryPost": "category",
    "MusicalCategory": "category",
    "MusicalInstrument": "subcategory",
    "SmfSongName": "title",
}
_INFO_FIELDS = (b"INAM", b"ISBJ", b"IKEY", b"ICMT", b"IGNR")
_IXML_FIELD = re.compile(
    r"<(catid|category|subcategory|fxname|description|keywords|note)>(?:<!\[CDATA\[)?([^<]*)", re.IGNORECASE
)
_STEINBERG_FIELD = re.compile(r"<NAME>([^<]*)</NAME>\s*(?:<TYPE>[^<]*</TYPE>\s*)?<VALUE>(?:<!\[CDATA\[)?([^<]*)")
_RECORDER_SETTING = re.compile(r"^[a-z]([A-Z][A-Z0-9_]*)=(.*)", re.MULTILINE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff\ufffe]")

_Field = tuple[str, str]
"""A name and its text."""


def embedded_text(path: Path) -> str:
    """Each field once, joined by "; ", a Universal Category System id first. A damaged file gives what can be read."""
    fields: list[_Field] = []
    with suppress(OSError):
        if not path.is_file():  # Opening a pipe would wait for ever.
            return ""
        with path.open("rb") as file:
            fields += _chunk_fields(file)
            fields += vorbis_comments.comments(file)
            fields += _mp3_fields(file)
            file.seek(0)
            if may_hold_picture(file.read(HEAD_BYTES)):
                fields += (tags(path) or {}).items()
    named = [(re.sub(r"[\W_]", "", name).lower(), text) for name, text in fields]
    texts = (text for name, text in sorted(named, key=lambda field: field[0] != "catid") if name in _DESCRIBING)
    tidy = (" ".join(_UNPRINTABLE.sub(" ", text).split()) for text in texts)
    return "; ".join(dict.fromkeys(filter(None, tidy)))[:MOST_CHARACTERS]


def _chunk_fields(file: BinaryIO) -> Iterator[_Field]:
    """From the chunks that can hold text, ahead of the audio or behind it."""
    for chunk in chunks(file):
        size = min(chunk.size, _MOST_TEXT_BYTES)
        match chunk.name:
            case b"bext":
                # Field recorders fill the description with lines like sTAKE=01, of which only the note describes.
                text = _text(file.read(min(size, 256)))
                yield "description", _RECORDER_SETTING.sub(lambda line: line[2] if line[1] == "NOTE" else "", text)
            case b"iXML":
                yield from _ixml_fields(_text(file.read(size)))
            case b"LIST":
                yield from _info_fields(file.read(size))
            case b"id3 " | b"ID3 ":
                yield from _id3_fields(file.read(min(chunk.size, _MOST_ID3_BYTES)))
            case b"NAME" | b"ANNO":  # AIFF
                yield "description", _text(file.read(size))
            case b"info":  # CAF: a count, then names and texts in turn.
                parts = [_text(part) for part in file.read(size)[4:].split(b"\0")]
                yield from zip(parts[::2], parts[1::2], strict=False)


def _ixml_fields(xml: str) -> Iterator[_Field]:
    """Read by pattern: the XML is often cut short or ill-formed, and no entity is ever expanded."""
    steinberg = [(_STEINBERG_NAMES.get(name, name), text) for name, text in _STEINBERG_FIELD.findall(xml)]
    for name, text in _IXML_FIELD.findall(xml) + steinberg:
        yield name, html.unescape(text.removesuffix("]]>")[:4000])


def _info_fields(body: bytes) -> Iterator[_Field]:
    at = 4
    while body[:4] == b"INFO" and at + 8 <= len(body):
        end = at + 8 + int.from_bytes(body[at + 4 : at + 8], "little")
        if body[at : at + 4] in _INFO_FIELDS:
            yield "description", _text(body[at + 8 : end])
        at = end + (end % 2 and body[end : end + 1] == b"\0")


def _id3_fields(tag: bytes) -> Iterator[_Field]:
    for frame, label, text in id3.text_frames(tag):
        # iTunes keeps its own figures in comments.
        comment = frame == "COMM" and not label.startswith("iTun")
        yield "comment" if comment else _ID3_NAMES.get(frame, label), text


def _mp3_fields(file: BinaryIO) -> Iterator[_Field]:
    """From an ID3v2 tag at the start, or else from the title and comment of an ID3v1 tag at the end."""
    file.seek(0)
    head = file.read(10)
    if size := id3.tag_bytes(head):
        yield from _id3_fields(head + file.read(min(size, _MOST_ID3_BYTES)))
    elif head[:1] == b"\xff":
        file.seek(max(0, file.seek(0, 2) - _ID3V1_BYTES))
        if (tag := file.read()).startswith(b"TAG"):
            yield "title", _text(tag[3:33])
            yield "comment", _text(tag[97:127])


def _text(raw: bytes) -> str:
    raw = raw.partition(b"\0")[0]
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        cut_short = error.reason == "unexpected end of data" and not raw[: error.start].isascii()
        return raw[: error.start].decode() if cut_short else raw.decode("cp1252", "replace")

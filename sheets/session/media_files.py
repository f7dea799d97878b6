"""Looks into the audio files that a Reaper project names, for their length, their stamp and their reel."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import soundfile

from ...store.formats.chunks import chunks
from ...timeline.sessions.played import Media, SavedSession

_TIME_REFERENCE = slice(338, 346)
"""In a `bext` chunk."""
_MOST_IXML_BYTES = 1 << 16


def with_media(session: SavedSession, folder: Path) -> SavedSession:
    """Only files under the project's own `folder` are opened."""

    @cache
    def described(media: Media) -> Media:
        path = folder / media.path.replace("\\", "/")
        with suppress(OSError, ValueError, soundfile.SoundFileError):
            if media.path and path.is_relative_to(folder) and path.is_file():
                return _described(replace(media, path=str(path)), path)
        return media

    return replace(session, clips=[replace(clip, media=described(clip.media)) for clip in session.clips])


def _described(media: Media, path: Path) -> Media:
    info = soundfile.info(path)
    media = replace(media, seconds=Fraction(info.frames, info.samplerate), is_mono=info.channels == 1)
    with path.open("rb") as file:
        for chunk in chunks(file):
            if chunk.name == b"bext":
                samples = int.from_bytes(file.read(_TIME_REFERENCE.stop)[_TIME_REFERENCE], "little")
                media = replace(media, stamp=Fraction(samples, info.samplerate))
            elif chunk.name == b"iXML":
                tape = re.search(rb"<TAPE>(\w+)</TAPE>", file.read(min(chunk.size, _MOST_IXML_BYTES)))
                media = replace(media, reel=tape[1].decode() if tape else "")
    return media

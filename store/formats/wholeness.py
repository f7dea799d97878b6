"""Tells whether a sound file holds all of its audio. libsndfile reads what is left of most formats with no error."""

import re
from collections import deque
from typing import BinaryIO

import soundfile

from ...schema.own_file import Flaw
from . import mpeg, ogg
from .chunks import chunks

_ENDS_EARLY = "is cut short: it holds less audio than its header declares"
_ENDS_MIDWAY = "is cut short: it ends in the middle of its audio"
_AUDIO_CHUNKS = (b"data", b"SSND", b"BODY")
_UNKNOWN_SIZE = 0x7F000000
"""Programs that write to a pipe declare a size of this or more. Only the 64-bit formats can mean it."""
_UNKNOWN_LONG_SIZE = 1 << 48
_SLACK_BYTES = 64
_SLACK_SAMPLES = 2 * 1152
"""Encoders differ on whether an MP3's header counts the frame that it is in, and the last one."""
_DECLARED_FRAMES = {
    "AVR": r"Frames +: (\d+)",
    "MPC2K": r"Frames +: (\d+)",
    "MAT4": r"(?s).*Cols +: (\d+)",
    "MAT5": r"(?s).*Cols +: (\d+)",
    "WVE": r"Data length (\d+)",
}
"""For the rare formats, where libsndfile's log has the length that the header declares."""
_AU_SIZES = re.compile(r"Data Size +: (\d+) \(should be (\d+)\)")
_NIST_FRAMES = re.compile(rb"sample_count -i (\d{1,18})")


def broken_container(file: BinaryIO) -> str | None:
    """What is missing, by the file's chunks or pages. It needs no decoder, which may refuse such a file unread."""
    end = file.seek(0, 2)
    file.seek(0)
    unknown = _UNKNOWN_SIZE if file.read(4) in (b"RIFF", b"RIFX", b"FORM") else _UNKNOWN_LONG_SIZE
    if audio := next((chunk for chunk in chunks(file) if chunk.name in _AUDIO_CHUNKS), None):
        found = end - audio.start
        declared = audio.size < unknown and audio.size != 0xFFFFFFFF
        return _holds(found, audio.size) if declared and found + _SLACK_BYTES < audio.size else None
    page = _last_page(file)
    return _ENDS_MIDWAY if page and not page.whole else None


def broken_stream(file: BinaryIO, sound: soundfile.SoundFile) -> str | None:
    """What is missing from a file whose container is whole, or that has none. `sound` is left at its start."""
    match sound.format:
        case "MP3":
            return _broken_mpeg(mpeg.read_stream(file), sound)
        case "FLAC":
            return None if _reaches_its_end(sound) else _ENDS_EARLY
        case "VOC":
            return _ENDS_MIDWAY if "truncated" in sound.extra_info else None
        case "AU":
            sizes = _AU_SIZES.search(sound.extra_info)
            short = sizes and int(sizes[2]) + _SLACK_BYTES < int(sizes[1]) < _UNKNOWN_SIZE
            return _holds(int(sizes[2]), int(sizes[1])) if sizes and short else None
        case "NIST":
            file.seek(0)
            declared = _NIST_FRAMES.search(file.read(1024))
        case other:
            declared = re.search(_DECLARED_FRAMES[other], sound.extra_info) if other in _DECLARED_FRAMES else None
    return _holds(sound.frames, int(declared[1])) if declared and sound.frames < int(declared[1]) else None


def flaws(file: BinaryIO, sound_format: str) -> frozenset[Flaw]:
    """What may be wrong with a file that can be used."""
    if sound_format == "MP3" and not ((stream := mpeg.read_stream(file)) and stream.gapless):
        # Editors and stream recorders leave a part of a last frame too.
        ends_mid_frame = stream and stream.ends_mid_frame and not stream.declared_samples
        return frozenset({"encoder_delay", "no_end_mark"} if ends_mid_frame else {"encoder_delay"})
    if (page := _last_page(file)) and not page.last:
        return frozenset({"no_end_mark"})
    return frozenset()


def _broken_mpeg(stream: mpeg.Stream | None, sound: soundfile.SoundFile) -> str | None:
    if stream is None:
        return None
    if declared := stream.declared_samples:
        if stream.samples + _SLACK_SAMPLES >= declared:
            return None
        if stream.read_to_end:
            return _holds(stream.samples, declared)
        # What stopped the count may be a closing tag, or junk with more frames behind it.
        return None if _reaches_its_end(sound) else _ENDS_EARLY
    # With no header the decoder guesses the length from the first frame's bit rate, and stops there.
    if sound.frames + _SLACK_SAMPLES < stream.samples:
        share = sound.frames / stream.samples
        return f"has a variable bit rate and no header with its length, so only {share:.0%} of it can be read"
    return None


def _reaches_its_end(sound: soundfile.SoundFile) -> bool:
    try:
        sound.seek(sound.frames - 1)
        reached = len(sound.read(1)) == 1
        sound.seek(0)
    except soundfile.LibsndfileError:
        return False
    return reached


def _last_page(file: BinaryIO) -> ogg.Page | None:
    return next(iter(deque(ogg.pages(file), maxlen=1)), None)


def _holds(found: int, declared: int) -> str:
    return f"is cut short: it holds {min(found / declared, 0.99):.0%} of the audio that its header declares"

"""Opens a user's file with FFmpeg, so that nothing but that file is read, and names what is wrong with it."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import av.error
from av.container import InputContainer

from ...schema.errors import HitpointError, did_you_mean
from .endings import cut_short

MOVIE_FORMATS = ("mov", "matroska", "mxf", "wav", "w64", "aiff", "caf", "flac", "mp3", "ogg")
"""FFmpeg's names. `mov` is also MP4 and M4A, and `matroska` is also WebM. None of them opens a second file."""
SOUND_FORMATS = (*MOVIE_FORMATS, "aac", "ac3", "eac3", "dts", "amr", "ape", "asf", "dsf", "iff", "tta", "wv")
EXPORT_AGAIN = "Export it, or copy it, again."
_USE = "Use a MOV, MP4, MXF, MKV or WebM movie, or a WAV, AIFF, FLAC, M4A, CAF or MP3 file."
_IMAGE_MAGIC = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"SDPX", b"XPDS", b"v/1\x01", b"8BPS")
_MOV_ATOMS = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_MAGIC = (b"\x1a\x45\xdf\xa3", b"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02", b"caff\0\x01", b"fLaC", b"OggS\0")
_ID3_MAGIC = (b"ID3\x02", b"ID3\x03", b"ID3\x04")
_SOUND_FORMS = (b"WAVE", b"AIFF", b"AIFC")
_WAVE_64_MAGIC = b"riff\x2e\x91\xcf\x11"
HEAD_BYTES = 16
_WRITING_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@contextmanager
def open_container(path: Path, formats: tuple[str, ...] = SOUND_FORMATS, **options: str) -> Iterator[InputContainer]:
    """A file that is missing, cut short or in another format is refused. What FFmpeg raises in the block is damage."""
    head = _head_of_whole(path)
    options |= {"format_whitelist": ",".join(formats), "protocol_whitelist": "file"}
    try:
        container = av.open(f"file:{path.absolute()}", container_options=options, metadata_errors="replace")
    except av.error.FFmpegError as error:
        raise _unopened(path, head) from error
    with container:
        try:
            yield container
        except av.error.FFmpegError as error:
            if error.errno in _WRITING_FAULTS:
                raise
            raise unusable(path, f"is damaged ({error.strerror})") from error


def format_of(container: InputContainer) -> str:
    """Its name in `SOUND_FORMATS`."""
    return container.format.name.partition(",")[0]


def is_container(head: bytes) -> bool:
    """Whether a file that starts with these `HEAD_BYTES` is in one of the `MOVIE_FORMATS`. A bare MP3 has no mark."""
    is_mov = head[4:8] in _MOV_ATOMS and (head[0] == 0 or head[4:8] == b"mdat")
    is_chunked = head[:4] in (b"RIFF", b"RIFX", b"RF64", b"BW64", b"FORM") and head[8:12] in _SOUND_FORMS
    return is_mov or is_chunked or head.startswith((*_MAGIC, *_ID3_MAGIC, _WAVE_64_MAGIC))


def is_image(head: bytes) -> bool:
    return head.startswith(_IMAGE_MAGIC) or (head[:4], head[8:12]) == (b"RIFF", b"WEBP")


def unusable(path: Path, problem: str, hint: str = EXPORT_AGAIN) -> HitpointError:
    return HitpointError("unsupported_audio", f"{path} {problem}.", hint=hint)


def still_image(path: Path) -> HitpointError:
    return unusable(path, "is a still image, not a movie", _USE)


def unreadable(
    path: Path, error: OSError | ValueError, hint: str = "Check the path, and that its drive is connected."
) -> HitpointError:
    """A file with a like name beside it is the better hint."""
    if isinstance(error, FileNotFoundError) and path.parent.is_dir():
        near = did_you_mean(path.name, (other.name for other in path.parent.glob("*.*")))
        hint = near if near.endswith("?") else hint
    reason = error.strerror if isinstance(error, OSError) else error
    return HitpointError("not_found", f"Cannot read {path}: {reason}.", hint=hint)


def _head_of_whole(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise unusable(path, "is not a file", _USE)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            problem = cut_short(file, file.seek(0, os.SEEK_END)) if is_container(head) else None
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    if problem or not head:
        raise unusable(path, problem or "is empty")
    return head


def _unopened(path: Path, head: bytes) -> HitpointError:
    if is_image(head):
        return still_image(path)
    if is_container(head):
        return unusable(path, "is damaged or cut short: its header or its index cannot be read")
    return unusable(path, "is not a movie or a sound file in a format that Hitpoint reads", _USE)

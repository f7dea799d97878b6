"""Checks delivered files against their provenance records."""

from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.provenance import SUFFIX, read_key, signer_of, verify
from .service import Json

_AUDIO = {".wav", ".aiff", ".flac", ".mp3"}
_MOVIES = {".mov", ".mp4", ".webm", ".mkv"}


def verify_paths(paths: list[Path], signer: str | None) -> list[Json]:
    """One verdict for each audio file. Anyone can sign a record, so the signer must be this home or `signer`."""
    key = Home.current().signing_key
    trusted = signer.strip().lower() if signer else signer_of(read_key(key)) if key.exists() else None
    return [_verdict(audio, trusted) for path in paths for audio in _audio_files(path)]


def _audio_files(path: Path) -> list[Path]:
    """In a folder, both audio without a record and a record without audio are found. So is a movie with a record."""
    if not path.is_dir():
        return [path.with_name(path.name.removesuffix(SUFFIX))]
    files = [file for file in path.rglob("*") if file.suffix.lower() in _AUDIO or file.name.endswith(SUFFIX)]
    named = {file.with_name(file.name.removesuffix(SUFFIX)) for file in files}
    found = sorted(file for file in named if file.suffix.lower() in _AUDIO | _MOVIES and not file.name.startswith("."))
    if not found:
        raise HitpointError("not_found", f"There is no audio in {path}.", hint="Name a delivery's folder.")
    return found


def _verdict(audio: Path, trusted: str | None) -> Json:
    try:
        signer = verify(audio)["signer"]
        if signer != trusted:
            hint = f"If the sender's `hitpoint verify` shows the same key, pass `--signer {signer}`."
            raise HitpointError("unverified", f"{audio.name} is intact, but its signer is not known here.", hint=hint)
    except HitpointError as error:
        return {"path": str(audio), "ok": False, "signer": None, "error": error.to_json()}
    return {"path": str(audio), "ok": True, "signer": signer, "error": None}

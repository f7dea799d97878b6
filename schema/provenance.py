"""The signed record beside each audio file. Checking one needs no service and no home."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from .errors import HitpointError
from .file_digest import read_digest

PROVENANCE_FORMAT = 1
SUFFIX = ".provenance.json"
_LARGEST_RECORD = 16_000_000


def read_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = load_pem_private_key(path.read_bytes(), password=None)
    except ValueError:
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        hint = "Restore it from a backup, or remove it to sign with a new key."
        raise HitpointError("unverified", f"{path} is not a signing key.", hint=hint)
    return key


@lru_cache(1)
def signer_of(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def sign(claim: dict[str, Any], key: Ed25519PrivateKey) -> dict[str, Any]:
    record = {"format_version": PROVENANCE_FORMAT, **claim, "signer": signer_of(key)}
    return {**record, "signature": key.sign(_canonical(record)).hex()}


def verify(audio: Path) -> dict[str, Any]:
    """The record beside `audio`, if its signature holds and it describes these very bytes."""
    beside = audio.with_name(audio.name + SUFFIX)
    try:
        with beside.open("rb") as file:
            record = json.loads(file.read(_LARGEST_RECORD))
        if record["format_version"] > PROVENANCE_FORMAT:
            raise _unverified(f"{beside.name} was written by a later Hitpoint.", "Update Hitpoint.")
        signature = bytes.fromhex(record.pop("signature"))
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(record["signer"])).verify(signature, _canonical(record))
        intact = read_digest(audio, record["file"]["parts"]).items() <= record["file"].items()
    except OSError as error:
        message = f"Cannot read {error.filename}: {error.strerror}."
        raise _unverified(message, f"A file and its {SUFFIX} must be side by side.") from error
    except InvalidSignature as error:
        raise _unverified(f"{beside.name} was changed after it was signed.", "Ask for the delivery again.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise _unverified(f"{beside.name} is not a provenance record.", "Ask for the delivery again.") from error
    if not intact:
        raise _unverified(f"{audio.name} is not the file that was signed.", "Editing its audio or tags changes it.")
    return record


def _canonical(record: dict[str, Any]) -> bytes:
    return json.dumps(record, sort_keys=True, separators=(",", ":")).encode()


def _unverified(message: str, hint: str) -> HitpointError:
    return HitpointError("unverified", message, hint=hint)

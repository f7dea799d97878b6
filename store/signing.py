"""The home's signing key, made on first use."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from filelock import FileLock

from ..schema.home import Home
from ..schema.provenance import read_key
from .atomic import replacing


def signing_key() -> Ed25519PrivateKey:
    home = Home.current()
    with FileLock(home.service / "signing.lock"):
        if not home.signing_key.exists():
            with replacing(home.signing_key) as file:
                file.write(
                    Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
                )
    return read_key(home.signing_key)

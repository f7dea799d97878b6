"""What a client and the service agree on before the first call."""

import hmac

CONNECTION_FORMAT = 1
HOST = "127.0.0.1"
USER_API = "/api/user/v1"


def proof(token: str, nonce: str, instance: str) -> str:
    """Shows that whoever holds the port knows the token, before the client sends it."""
    return hmac.new(token.encode(), f"hitpoint-user-v1\0{nonce}\0{instance}".encode(), "sha256").hexdigest()

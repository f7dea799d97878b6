"""What a client and the service agree on before the first call."""

import hmac

CONNECTION_FORMAT = 1
HOST = "127.0.0.1"
USER_API = "/api/user/v1"
AGENT_API = "/api/agent/v1"
CLIENT_HEADER = "Hitpoint-Client"
"""An HTTP caller's own name, for the record of who did what."""

_PROOF_LABELS = {USER_API: "hitpoint-user-v1", AGENT_API: "impact-studio-agent-v1"}


def proof(api: str, token: str, nonce: str, instance: str) -> str:
    """Shows that whoever holds the port knows the token, before the client sends it."""
    return hmac.new(token.encode(), f"{_PROOF_LABELS[api]}\0{nonce}\0{instance}".encode(), "sha256").hexdigest()

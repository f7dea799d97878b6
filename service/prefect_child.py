"""The Prefect server's process. It prints its port, and ends when its standard input does: with its parent.

At each byte of that input, it gives memory back.
"""

import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from ..schema.connection import HOST
from .memory import give_back

_GRACE_S = 10


def _bind(preferred: int) -> socket.socket:
    """The last port if it is free, because a browser remembers the UI's password by address."""
    listener = socket.socket()
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((HOST, preferred))
    except OSError:
        listener.bind((HOST, 0))
    listener.listen()
    return listener


def _retrying_soon(app: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """A busy SQLite gives 503, after which Prefect's client sleeps two seconds unless it is told otherwise."""

    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        async def send_with_hint(message: Any) -> None:
            if message.get("status") == 503:
                message["headers"] = [*message["headers"], (b"retry-after", b"0.2")]
            await send(message)

        await app(scope, receive, send_with_hint)

    return wrapped


def main() -> None:
    if os.name == "posix":
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # Under `serve` it logs to a terminal, from the background.
        os.nice(10)  # Storing task runs can wait until the job has had the cores.
    listener = _bind(int(sys.argv[1]))
    port = listener.getsockname()[1]
    print(port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.environ["PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS"] = f"http://{HOST}:{port}"

    import uvicorn
    from prefect.server.api.server import create_app

    # Connections stay open for longer than Prefect's client keeps them, so that it never meets one that is closing.
    app = _retrying_soon(create_app(final=True))
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, timeout_keep_alive=120)
    server = uvicorn.Server(config)

    def follow_parent() -> None:
        while os.read(sys.stdin.fileno(), 1):
            give_back()
        server.should_exit = True
        threading.Event().wait(_GRACE_S)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    gc.freeze()  # Or a full collection holds up a job for as long as its round trips take.
    gc.set_threshold(20_000)
    server.run([listener])
    os._exit(0)


if __name__ == "__main__":
    main()

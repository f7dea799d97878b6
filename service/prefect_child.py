"""The Prefect server's process. It prints its port, and ends when its standard input does: with its parent."""

import asyncio
import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Any

from ..schema.connection import HOST

_GRACE_S = 10
_PATIENCE_S = 20
_RETRY_S = 0.03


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


def _patient(app: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """A busy SQLite gives 503, as when two flows start together. A client would sleep for seconds, and soon give up."""

    async def is_answered(scope: Any, body: list[Any], receive: Any, send: Any, *, is_last: bool) -> bool:
        unread = iter(body)
        is_busy = False

        async def replay() -> Any:
            return next(unread, None) or await receive()

        async def send_unless_busy(message: Any) -> None:
            nonlocal is_busy
            is_busy = is_busy or (message.get("status") == 503 and not is_last)
            if not is_busy:
                await send(message)

        try:
            await app(dict(scope), replay, send_unless_busy)
        except Exception:
            if not is_busy:  # Starlette raises an error again once it has answered it.
                raise
        return not is_busy

    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        body = [await receive()]
        while body[-1].get("more_body"):
            body.append(await receive())
        deadline = time.monotonic() + _PATIENCE_S
        while not await is_answered(scope, body, receive, send, is_last=time.monotonic() > deadline):
            await asyncio.sleep(_RETRY_S)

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
    app = _patient(create_app(final=True))
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, timeout_keep_alive=120)
    server = uvicorn.Server(config)

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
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

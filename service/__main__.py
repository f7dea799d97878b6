"""Starts the service: `python -m hitpoint.service [--stay] [--log]`.

With `--stay` it never exits for being idle. With `--log` it opens the home's log itself, for a starter that cannot.
"""

import json
import logging
import math
import os
import sys

from filelock import FileLock, Timeout

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.settings import load_settings
from ..store.database import transaction
from .prefect_server import PrefectServer


def main() -> int:
    home = Home.current()
    home.create()
    home.mark_served()
    home.connection.unlink(missing_ok=True)  # It is a dead service's, or that of the home which this one is a copy of.
    with transaction():  # A store that cannot be used is refused before anything is started or pruned.
        pass
    os.environ["HITPOINT_HOME"] = str(home.root)
    os.chdir(home.service)  # Prefect reads settings files from the working folder.
    log = logging.getLogger("hitpoint")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    idle_s = math.inf if "--stay" in sys.argv else 60 * load_settings().idle_minutes
    prefect = PrefectServer(home)
    try:
        from .. import flows as _  # noqa: F401 (imported while the Prefect server starts)
        from ..dsp.blas import one_blas_thread
        from ..dsp.warm_up import warm_up
        from .server import serve

        one_blas_thread()
        warm_up()
        serve(home, prefect, idle_s)
    finally:
        prefect.stop()
    return 0


def _write_to_log() -> None:
    with Home.current().log.open("ab") as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    sys.stdout = sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)


if __name__ == "__main__":
    if "--log" in sys.argv:
        _write_to_log()
    try:
        # The lock is never released: it goes with the process, so a free lock means that the service is gone.
        lock = FileLock(Home.current().service_lock)
        lock.acquire(timeout=2)
        status = main()
    except Timeout:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except HitpointError as error:
        print(json.dumps({"error": error.to_json()}), file=sys.stderr)
        status = 1
    sys.stderr.flush()
    os._exit(status)

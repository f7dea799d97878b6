"""The `hitpoint` command of a source tree, on one home."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from support import Cli

HERE = Path(__file__).parent


class Command(Cli):
    """Use it in a `with`, which stops its service. The service inherits `variables`, and so runs the same code."""

    def __init__(self, source, home, **variables):
        super().__init__(home, **variables)
        self.entry_point = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["project"]["scripts"][
            "hitpoint"
        ]
        launcher = f"import pkgutil, sys; sys.exit(pkgutil.resolve_name({self.entry_point!r})())"
        self.command = [sys.executable, "-P", "-c", launcher]

    def __enter__(self):
        loop = [sys.executable, "-P", HERE / "call_loop.py", self.entry_point]
        self._loop = subprocess.Popen(loop, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        return self

    def __exit__(self, *error):
        self.run("stop")
        self._loop.communicate(timeout=60)

    def call(self, tool, arguments=None):
        print(json.dumps([tool, arguments or {}]), file=self._loop.stdin, flush=True)
        status, printed = json.loads(self._loop.stdout.readline())
        assert status == 0, f"{tool}: {printed}"
        return json.loads(printed)

    def result(self, tool, arguments):
        """Of a job, which must complete."""
        return self.call(tool, arguments)["result"]

    def surface(self, classes=None):
        """What `surface.py` finds. Given `classes`, it looks for those import paths."""
        asked = json.dumps({"entry_point": self.entry_point, "command": self.command, "classes": classes})
        script = [sys.executable, "-P", HERE / "surface.py"]
        done = subprocess.run(script, input=asked, env=self.env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

"""Ways to break a job, and what must hold afterwards. As a program, it runs jobs in processes of their own."""

import builtins
import io
import json
import os
import signal
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from hitpoint.store.integrity import damaged_takes, remove_damaged_cache_files
from hitpoint.store.outputs.folder import sweep_abandoned
from hitpoint.store.progress import MONITOR, Monitor
from hitpoint.store.working import is_anyone_working

_WRITES = os.O_WRONLY | os.O_RDWR
_ON_A_PATH = ("mkdir", "rename", "replace", "link")
_ON_A_DESCRIPTOR = ("write", "pwrite", "writev", "fsync", "ftruncate", "copy_file_range", "sendfile")


@contextmanager
def at_each_stage(act):
    token = MONITOR.set(Monitor(on_progress=lambda progress: act(progress.stage)))
    try:
        yield
    finally:
        MONITOR.reset(token)


@contextmanager
def before_each_write(root, act):
    """Calls `act(name)`, which may raise `OSError`, before anything under `root` is made, written or renamed."""
    real_open, real_os_open, real_connect, files = io.open, os.open, sqlite3.connect, set()
    armed = True  # Connections are kept open, and outlive the block.

    def is_ours(what):
        return _inode(what) in files if isinstance(what, int) else os.fsdecode(what).startswith(str(root))

    def guarded(name, real):
        def call(what, *more, **options):
            target = more[0] if name == "copy_file_range" else what
            if is_ours(target) and not (name == "mkdir" and os.path.lexists(what)):
                act(name)
            return real(what, *more, **options)

        return call

    def os_open(path, flags, *more, **options):
        if not (flags & _WRITES and is_ours(path)):
            return real_os_open(path, flags, *more, **options)
        act("open")
        files.add(_inode(descriptor := real_os_open(path, flags, *more, **options)))
        return descriptor

    class Raw(io.FileIO):
        def write(self, data):
            act("write")
            return super().write(data)

    def open_file(path, mode="r", buffering=-1, *more, **options):
        if "b" not in mode or not set(mode) & set("wxa+") or not is_ours(path):
            return real_open(path, mode, buffering, *more, **options)
        raw = Raw(path, mode, opener=lambda path, flags: os_open(path, flags, 0o666))
        return raw if buffering == 0 else (io.BufferedRandom if "+" in mode else io.BufferedWriter)(raw)

    class Connection(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith(("INSERT", "UPDATE", "DELETE")) and " Settings " not in statement and armed:
                try:
                    act("sql")
                except OSError:
                    raise sqlite3.OperationalError("database or disk is full") from None
            return super().execute(statement, *values)

    with pytest.MonkeyPatch.context() as patch:
        for name in (name for name in _ON_A_PATH + _ON_A_DESCRIPTOR if hasattr(os, name)):
            patch.setattr(os, name, guarded(name, getattr(os, name)))
        patch.setattr(os, "open", os_open)
        patch.setattr(io, "open", open_file)
        patch.setattr(builtins, "open", open_file)
        patch.setattr(sqlite3, "connect", lambda *given, **options: real_connect(*given, factory=Connection, **options))
        try:
            yield
        finally:
            armed = False


def _inode(descriptor):
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino


def visible(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(str(name) for name in names if not any(part.startswith(".") for part in name.parts))


def whole_store_s_takes(home):
    """Fails unless the store is whole, and what a dead job left can be swept away."""
    assert not damaged_takes(read=True)[1]
    assert not remove_damaged_cache_files(lambda *_: None)[1]
    sweep_abandoned()
    assert not list(home.parent.rglob(".hitpoint-partial-*"))
    assert not is_anyone_working()
    with closing(sqlite3.connect(home / "hitpoint.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [take_id for (take_id,) in db.execute("SELECT take_id FROM takes")]


def _run(render, home, sheet, out=None, dies_at=None):
    """`dies_at` is a stage, or the number of files that have reached `out`."""
    os.environ["HITPOINT_HOME"] = home

    def die_if_due(stage):
        if stage == dies_at or (isinstance(dies_at, int) and len(visible(Path(out))) == dies_at):
            os.kill(os.getpid(), signal.SIGKILL)

    with at_each_stage(die_if_due), before_each_write(out or "/nowhere", die_if_due):
        os.write(1, f"{render(sheet, out).track.path}\n".encode())


if __name__ == "__main__":
    from hitpoint.flows import render_cue_sheet

    # Forked after the imports, which take longer than the jobs. The jobs of one group run at the same time.
    for group in json.load(sys.stdin):
        children = []
        for job in group:
            if not (pid := os.fork()):
                _run(render_cue_sheet, **job)
                os._exit(0)
            children.append(pid)
        for pid in children:
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)

import errno
import random
import sys
import threading
from contextlib import closing

import pytest

from faults import before_each_write
from hitpoint.store.outputs import spool as spooling
from hitpoint.store.outputs.spool import Spool, write_now
from hitpoint.store.passages import Block

MB = 2**20


def sound(size, seed=0):
    return Block(random.Random(seed).randbytes(size), b"")


def quiet(size):
    return Block(bytes(size), b"", silent=True)


@pytest.fixture
def spool():
    with closing(Spool()) as spool:
        yield spool


@pytest.mark.parametrize("seed", range(5))
def test_each_file_is_whole_when_the_spool_has_finished(tmp_path, spool, monkeypatch, seed):
    for name, size in {"_BATCH_BYTES": 3000, "_HELD_BYTES": 20_000, "_SHORTEST_HOLE": 500, "_CALL_BYTES": 700}.items():
        monkeypatch.setattr(spooling, name, size)
    rng, wanted = random.Random(seed), {}

    def blocks(path, others):
        """Other files are written in the middle of this one, as clips are beside the track."""
        wanted[path] = b""
        for number in range(rng.randrange(40 if others else 6)):
            size = rng.choice([0, 1, 499, 500, 2999, 8000])
            yield (block := quiet(size) if rng.random() < 0.5 else sound(size, number))
            wanted[path] += block.data
            if others:
                spool.write(other := tmp_path / f"{path.name} {number}", blocks(other, others=False))

    for name in "abc":
        spool.write(tmp_path / name, blocks(tmp_path / name, others=True))
    spool.finish()
    assert {path: path.read_bytes() for path in wanted} == wanted


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems may fill a hole.")
def test_long_silence_takes_no_room(tmp_path):
    write_now(path := tmp_path / "track", [sound(100), quiet(8 * MB), sound(100), quiet(8 * MB)])
    assert path.read_bytes() == 2 * (sound(100).data + bytes(8 * MB))
    assert path.stat().st_blocks * 512 < MB


def test_a_failed_write_is_raised_and_nothing_is_overwritten(tmp_path, spool):
    (path := tmp_path / "taken").write_text("mine")
    with pytest.raises(FileExistsError):
        spool.write(path, [sound(5 * MB), sound(5 * MB)])
        spool.finish()
    spool.close()
    assert path.read_text() == "mine"


def test_a_file_that_could_not_be_written_fails_the_finish(tmp_path, spool):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with before_each_write(tmp_path, full), pytest.raises(OSError, match="No space"):
        spool.write(tmp_path / "clip", [sound(10)])
        spool.finish()


@pytest.mark.parametrize(("shared", "accepted"), [(False, 4), (True, 20)])
def test_a_slow_disk_holds_back_only_what_needs_more_memory(tmp_path, spool, shared, accepted):
    disk, reached, done, one = threading.Event(), threading.Event(), [], sound(4 * MB)

    def prepare():
        for number in range(20):
            spool.write(tmp_path / str(number), [one if shared else Block(bytes(4 * MB), b"")])
            done.append(number)
            if len(done) == accepted:
                reached.set()

    with before_each_write(tmp_path, lambda _: disk.wait()):
        (thread := threading.Thread(target=prepare)).start()
        reached.wait(30)
        thread.join(0.2)
        held = len(done)
        disk.set()
        thread.join()
        spool.finish()
    assert (held, len(list(tmp_path.glob("[0-9]*")))) == (accepted, 20)

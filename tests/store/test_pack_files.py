import hashlib
import json
import os
import random
import stat
import tracemalloc
import zipfile

import pytest

from faults import at_each_stage
from hitpoint.schema import limits
from hitpoint.schema.errors import HitpointError
from hitpoint.store.packs.reading import kind_of, open_pack
from hitpoint.store.packs.writing import writing_pack
from hitpoint.store.progress import MONITOR, JobStopped

SOUND = random.Random(1).randbytes(3000)
ODD = ["files/Tür zu.wav", "files/Tur zu.wav", "files/tur zu.wav", "files/爆発?.wav", "files/._a", "files/Thumbs.db"]
ODD += [os.fsdecode(b"files/caf\xe9.wav"), "files/pack.json"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "sound").write_bytes(SOUND)
    with writing_pack(tmp_path / "new" / "Reel é.zip", "reel", {"name": "Rëel"}) as pack:
        pack.add_json("reel.json", {"cues": [1, 2]})
        for name in ODD:
            pack.add_file(name, tmp_path / "sound")
    return tmp_path / "new" / "Reel é.zip"


def read_all(path):
    with open_pack(path) as pack:
        files = {name: pack.open(name).read() for name in pack.names}
        assert all(pack.digest(name) == hashlib.sha256(data).hexdigest() for name, data in files.items())
        return pack.kind, pack.about, pack.read_json("reel.json"), {name: files[name] for name in pack.names[1:]}


WHOLE = ("reel", {"name": "Rëel"}, {"cues": [1, 2]}, dict.fromkeys(ODD, SOUND))


def zipped_again(path, change, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path) as old:
        files = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(other := path.with_name("other.zip"), "w", method) as new:
        for name, data in change(files):
            new.writestr(name, data)
    return other


def test_a_pack_gives_back_what_was_put_in(path, tmp_path):
    assert read_all(path) == WHOLE
    assert kind_of(path) == "reel"
    assert list(path.parent.iterdir()) == [path]
    with open_pack(path) as pack:
        pack.copy_to(ODD[0], copy := tmp_path / "a" / "b.wav")
        with pytest.raises(HitpointError, match="exists already"):
            pack.copy_to("reel.json", copy)
    assert [file.read_bytes() for file in copy.parent.iterdir()] == [SOUND]


@pytest.mark.parametrize("top", ["Reel é/", "./", "a\\b\\"])
def test_a_pack_that_was_unzipped_and_zipped_again_opens_as_it_did(path, top):
    def as_a_file_manager_does(files):
        yield from ((name, "") for name in (top, f"{top}files/", "__MACOSX/"))
        yield from ((name, "x") for name in (f"{top}.DS_Store", f"{top}files/Thumbs.db", "__MACOSX/x/._pack.json"))
        yield from ((top + name, data) for name, data in reversed(files.items()))

    assert read_all(zipped_again(path, as_a_file_manager_does)) == WHOLE


def listing(change):
    def changed(files):
        contents = json.loads(files["pack.json"])
        change(contents)
        return (files | {"pack.json": json.dumps(contents)}).items()

    return changed


def named(name):
    return listing(lambda contents: contents["members"][1].update(name=name))


def adding(name):
    return lambda files: [*files.items(), (name, "x")]


LINK = zipfile.ZipInfo("link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *((adding(name), "leads out") for name in ("../x", "/x", "a/../../x", "..\\x", "C:x")),
        *((named(name), "leads out") for name in ("../x", "/x", "..\\x", "C:/x", "a/.. /x", "")),
        (adding("reel.json"), "twice"),
        (named("reel.json"), "twice"),
        (named("files"), "twice"),
        (adding("extra.txt"), "was not packed"),
        (adding(LINK), "is a link"),
        (lambda files: list(files.items())[1:], "lacks"),
        (lambda files: list(files.items())[:2], "not a pack"),
        (lambda files: (files | {"files/Tur zu.wav": SOUND[::-1]}).items(), "not what was packed"),
        (lambda files: (files | {"pack.json": "[" * 100_000}).items(), "not JSON"),
        (lambda files: (files | {"pack.json": "[]"}).items(), "not a list of a pack's files"),
        (listing(lambda contents: contents.update(format_version=2, members=None)), "has format 2"),
    ],
)
def test_a_wrong_pack_is_refused_with_its_cause(path, change, cause):
    with pytest.raises(HitpointError, match=f"invalid_pack.*{cause}"):
        read_all(zipped_again(path, change))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("flag_bits", 1, "encrypted"),
        ("compress_type", zipfile.ZIP_BZIP2, "another method"),
        ("file_size", 5 * 10**9, "200 times its size"),
        ("file_size", 3 * 10**12, "up to 2,000 GB"),
    ],
)
def test_a_zip_is_refused_by_what_its_directory_says(path, field, value, cause):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more", "x")
        setattr(archive.getinfo("more"), field, value)
    with pytest.raises(HitpointError, match=cause):
        read_all(path)


def test_a_changed_or_missing_byte_never_gives_other_contents(path):
    whole, chance, refused = path.read_bytes(), random.Random(2), 0
    for _ in range(150):
        at = chance.choice([chance.randrange(len(whole)), len(whole) - chance.randrange(1, 1500)])
        rest = chance.choice([b"", *[bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]] * 4])
        path.write_bytes(whole[:at] + rest)
        try:
            assert read_all(path) == WHOLE
        except HitpointError as error:
            refused += error.code == "invalid_pack"
    assert refused > 100


def test_nothing_is_overwritten_and_a_failure_or_a_stop_leaves_nothing(path, tmp_path, monkeypatch):
    def write(target, source):
        with writing_pack(target, "reel", {}) as pack:
            pack.add_file("a", source)

    other = path.with_name("other.zip")
    with pytest.raises(HitpointError, match="exists already"):
        write(path, tmp_path / "sound")
    with pytest.raises(HitpointError, match=r"Cannot read .*gone"):
        write(other, tmp_path / "gone")
    with pytest.raises(JobStopped), at_each_stage(lambda _: MONITOR.get().stop.set()):
        write(other, tmp_path / "sound")
    assert read_all(path) == WHOLE
    monkeypatch.setattr(limits, "PACK_BYTES", len(SOUND) - 1)
    with pytest.raises(HitpointError, match="holds up to"):
        write(other, tmp_path / "sound")
    assert list(path.parent.iterdir()) == [path]


def test_a_file_is_never_in_memory_as_a_whole(tmp_path):
    with (tmp_path / "movie").open("wb") as file:
        file.truncate(24_000_000)
    tracemalloc.start()
    try:
        with writing_pack(tmp_path / "a.zip", "reel", {}) as pack:
            pack.add_file("movie", tmp_path / "movie")
        with open_pack(tmp_path / "a.zip") as pack:
            pack.copy_to("movie", tmp_path / "copy")
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()
    assert (tmp_path / "copy").stat().st_size == 24_000_000

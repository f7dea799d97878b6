"""Two homes in one process, and packs that are tampered with."""

import hashlib
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from hitpoint.reels.packs.ordering import check_pack
from hitpoint.reels.packs.packing import write_pack
from hitpoint.reels.packs.unpacking import check_unpack, opened, place_files, plan_unpacking, record_unpacked

_USERS_ROW = r"""INSERT INTO "(?!sample_words|state" VALUES\('home')"""


class Homes:
    """Calling it moves this process into a home, and gives a folder for that user's files."""

    def __init__(self, root, monkeypatch):
        self._root, self._monkeypatch = root, monkeypatch

    def __call__(self, name):
        self.home = self._root / name / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self._monkeypatch.setenv("HITPOINT_HOME", str(self.home))
        (work := self._root / name / "Mes sons é").mkdir(exist_ok=True)
        return work

    def lose(self, name):
        shutil.rmtree(self._root / name)

    def state(self):
        """All that the user has, but for the cache."""
        rows = []
        if (self.home / "hitpoint.db").exists():
            with closing(sqlite3.connect(self.home / "hitpoint.db")) as db:
                rows = [line for line in db.iterdump() if re.match(_USERS_ROW, line)]
        files = [path for path in self.home.parent.rglob("*") if path.is_file() and path.name != "hitpoint.db"]
        kept = [path for path in files if {"cache", "service"}.isdisjoint(path.relative_to(self._root).parts)]
        return rows, {path: path.stat().st_mtime_ns for path in kept}


def pack(out, **request):
    """With no flow run, so the sounds must have been made."""
    return write_pack(check_pack(request, out))


def unpack(path, out, **request):
    order = check_unpack({"path": str(path), **request}, out)
    with opened(order) as packed:
        place_files(planned := plan_unpacking(order, packed))
        return record_unpacked(planned)


def tampered(source, target, change):
    """`change` edits the project, and the other members by name. The pack's list is then made to fit."""
    with zipfile.ZipFile(source) as archive:
        listed = json.loads(archive.read("pack.json"))
        members = {member["name"]: archive.read(member["stored_as"]) for member in listed["members"]}
    project = json.loads(members["project.json"])
    change(project, members)
    members["project.json"] = json.dumps(project).encode()
    listed["members"] = []
    with zipfile.ZipFile(target, "w") as archive:
        for number, (name, content) in enumerate(members.items()):
            archive.writestr(str(number), content)
            about = {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            listed["members"].append({"name": name, "stored_as": str(number), **about})
        archive.writestr("pack.json", json.dumps(listed))
    return Path(target)

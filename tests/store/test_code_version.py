import ast
import importlib.util
import shutil
from pathlib import Path

import pytest

from hitpoint import flows
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.schema.sources import SOURCES
from hitpoint.store import code_version as versions
from hitpoint.tasks.kinds import _OUTCOMES
from support import ROOT

TASKS = sorted({outcome.__module__ for outcome in _OUTCOMES.values()})
RENDER = next(outcome.__module__ for name, outcome in _OUTCOMES.items() if name == "render-sound")


def forget():
    for remembered in (versions.code_version, versions._needed_by, versions._digest):
        remembered.cache_clear()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for package in ROOT.glob("*/__init__.py"):
        shutil.copytree(package.parent, root / package.parent.name, ignore=shutil.ignore_patterns("__pycache__"))
    return root


@pytest.fixture
def emptied_by(source, monkeypatch):
    """The cached tasks' modules whose version changes when a copy of the source has these files edited."""

    def emptied(*patterns):
        forget()
        before = {module: versions.code_version(module) for module in TASKS}
        for pattern in patterns:
            files = list(source.rglob(pattern))
            assert files
            for path in files:
                path.write_bytes(path.read_bytes() + b"# edited\n")
        forget()
        return {module for module in TASKS if versions.code_version(module) != before[module]}

    monkeypatch.setattr(versions, "_ROOT", source)
    yield emptied
    forget()


@pytest.mark.parametrize("pattern", ["schema/finish.py", "rooms.toml", "reverb.py"])
def test_what_a_render_reads_is_in_its_key(emptied_by, pattern):
    assert RENDER in emptied_by(pattern)


@pytest.mark.parametrize("row", [*SOURCES.values(), *KINDS.values()], ids=lambda row: row.implementation)
def test_code_that_only_a_table_names_is_in_the_key_of_what_runs_it(row):
    file = Path(importlib.import_module(row.implementation.partition(":")[0]).__file__)
    for module in ("tasks.build", "tasks.generate", "sounds.worker"):
        assert file in versions.files_of(f"hitpoint.{module}")
    assert file not in versions.files_of("hitpoint.schema.sound")


def test_a_marker_parser_or_a_client_is_in_no_task_s_key(emptied_by):
    assert flows.import_cues
    assert len(TASKS) >= 7
    assert emptied_by("spotting/*.py", "cuts/*.py", "clients/*.py") == set()


@pytest.mark.slow
def test_the_quick_reading_of_imports_agrees_with_python_s_parser():
    def file_of(name):
        place = ROOT.joinpath(*name.split(".")[1:])
        return {file.resolve() for file in (place / "__init__.py", place.with_suffix(".py")) if file.is_file()}

    files = {path.resolve() for module in TASKS for path in versions.files_of(module)}
    for path in (path for path in files if path.suffix == ".py"):
        package = ".".join(("hitpoint", *path.parent.relative_to(ROOT.resolve()).parts))
        found = {needed.resolve() for needed in versions._needed_by(path)}
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    assert (file_of(f"{module}.{alias.name}") or file_of(module)) <= found, path

"""The Makefile's choice of Python, and the guard on tests of real files."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from support import ROOT

SKIPPING = {
    "marked": "@pytest.mark.skipif(True, reason='../shared/data/typo is absent')\ndef test(): pass",
    "other_words": "REAL_CUTS = None\ndef test(): pytest.skip('no files')",
    "whole_file": "pytest.skip('../shared is absent', allow_module_level=True)",
    "no_files_found": "@pytest.mark.parametrize('path', [])\ndef test(path): pass",
    "unrelated": "@pytest.mark.skip(reason='Windows only')\ndef test(): pass",
}


def make(folder, pythons, *arguments):
    """Runs `make` where the only programs are `pythons`, each of which says that it is Python 3.<minor>."""
    for name, minor in pythons.items():
        code = f"import sys; sys.version_info = (3, {minor}, 0); sys.executable = '{name}'; exec(sys.argv[2])"
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S -c "{code}" "$@"\n')
        (folder / name).chmod(0o755)
    command = [shutil.which("make"), "-s", "-f", ROOT / "Makefile", *arguments]
    return subprocess.run(command, cwd=folder, env={"PATH": str(folder)}, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("pythons", "arguments", "picked"),
    [
        ({"python3": 12, "python3.13": 13}, [], "python3"),
        ({"python3": 14, "python3.11": 11, "python3.12": 12}, [], "python3.12"),
        ({"python3": 12, "mine": 11}, ["PYTHON=mine"], "mine"),
    ],
)
def test_make_picks_a_python_that_works(tmp_path, pythons, arguments, picked):
    assert make(tmp_path, pythons, "which-python", *arguments).stdout == f"{picked}\n"


@pytest.mark.parametrize("arguments", [["setup"], ["setup", "PYTHON=python3"], ["test-ai"]])
def test_make_says_which_python_to_install(tmp_path, arguments):
    (tmp_path / "pyproject.toml").touch()
    done = make(tmp_path, {"python3": 14}, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Install Python 3.13" in done.stderr


@pytest.mark.parametrize("minor", [10, 11, 13, 14])
def test_make_and_the_package_agree_on_the_versions(tmp_path, minor):
    allowed = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    assert (make(tmp_path, {"python3": minor}, "which-python").returncode == 0) == (f"3.{minor}" in allowed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("required", "present", "options", "fails"),
    [("1", True, [], True), ("1", True, ["-n", "1"], True), ("1", False, [], False), ("", True, [], False)],
)
def test_a_skipped_test_on_real_files_fails_when_they_are_required(tmp_path, required, present, options, fails):
    project = tmp_path / "project"
    project.mkdir()
    (project / "pytest.ini").touch()
    if present:
        (tmp_path / "shared").mkdir()
    for name, source in SKIPPING.items():
        (project / f"test_{name}.py").write_text(f"import pytest\n{source}\n")
    command = [sys.executable, "-m", "pytest", "-p", "real_files", "--continue-on-collection-errors", *options]
    variables = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "REQUIRE_REAL_FILES": required}
    done = subprocess.run(command, cwd=project, env=variables, capture_output=True, text=True)
    failed = set(re.findall(r"^(?:FAILED|ERROR) test_(\w+)\.py", done.stdout, re.MULTILINE))
    assert failed == (SKIPPING.keys() - {"unrelated"} if fails else set())
    assert done.returncode == fails

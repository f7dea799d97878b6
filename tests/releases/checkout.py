"""A released commit's code, taken from git's history and run with today's interpreter and libraries."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from releases.command import Command
from support import ROOT


def git(*arguments):
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, text=True)


def require(commit):
    """Skips where the commit cannot be had. With REQUIRE_HISTORY, a complete history that lacks it is a failure."""
    if not (ROOT / ".git").exists():
        pytest.skip("This is not a git clone, so the released code cannot be had.")
    if (found := git("cat-file", "-e", f"{commit}^{{commit}}")).returncode:
        if git("rev-parse", "--is-shallow-repository").stdout.strip() == "true":
            pytest.skip(f"This shallow clone lacks {commit[:7]}: run `git fetch --unshallow`.")
        stop = pytest.fail if os.environ.get("REQUIRE_HISTORY") else pytest.skip
        stop(f"The released commit {commit[:7]} is not in this clone's history. {found.stderr}")


class Checkout:
    def __init__(self, commit, folder):
        require(commit)
        self.folder = folder
        self.source = folder / "hitpoint"
        git("archive", "--output", folder / "source.zip", commit).check_returncode()
        with zipfile.ZipFile(folder / "source.zip") as archive:
            archive.extractall(self.source)
        (self.source / "__init__.py").touch()  # A namespace package would take in today's folders too.
        shutil.copy(Path(__file__).with_name("only_this_release.py"), folder / "sitecustomize.py")

    def command(self, home):
        return Command(self.source, home, PYTHONPATH=str(self.folder))

    def loaded_modules(self):
        return set((self.folder / "loaded.txt").read_text().split())

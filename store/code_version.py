"""The version of the code that a module runs: its own source, and that of all that it imports from Hitpoint."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_LIBRARIES = ("av", "numba", "numpy", "scipy", "soundfile", "pyloudnorm", "python-stretch")
_PACKAGE = "__init__.py"
_IMPORT = re.compile(r"^[ \t]*from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
"""Hitpoint imports itself only by relative imports, which this finds many times faster than a parser would."""
_BY_PATH = re.compile(r'"hitpoint\.([\w.]+):\w+"')
"""How a table names code that it may not import. That code counts for the files that load it with `resolve_name`."""


@cache
def code_version(module: str) -> str:
    """A digest of the module's files and of the audio and movie libraries' versions. `module` is a `__name__`."""
    return hashlib.sha256(_libraries() + b"".join(sorted(map(_digest, files_of(module))))).hexdigest()


def files_of(module: str) -> set[Path]:
    """The module, all that it imports however indirectly, and the TOML files of the packages among them."""
    found: set[Path] = set()
    waiting = _files_on_the_way(_ROOT, module.split(".")[1:])
    if not waiting:
        raise ValueError(f"{module} is not a module of Hitpoint's.")
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _needed_by(path)
    return found


@cache
def _needed_by(path: Path) -> list[Path]:
    if path.suffix != ".py":
        return []
    needed = list(path.parent.rglob("*.toml")) if path.name == _PACKAGE else []
    code = re.sub(r"#.*", "", path.read_text("utf-8"))
    for dots, module, names in _IMPORT.findall(code):
        folder = path.parents[len(dots) - 1]
        parts = module.split(".") if module else []
        needed += _files_on_the_way(folder, parts)
        if (package := folder.joinpath(*parts)).is_dir():
            needed += [file for name in re.findall(r"\w+", names) for file in _files_on_the_way(package, [name])]
    if "import resolve_name\n" in code:
        named = [module for table in needed for module in _BY_PATH.findall(table.read_text("utf-8"))]
        needed += [file for module in named for file in _files_on_the_way(_ROOT, module.split("."))]
    return needed


def _files_on_the_way(folder: Path, parts: list[str]) -> list[Path]:
    """What Python runs to import a dotted name from the folder."""
    steps = (folder.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1))
    return [file for step in steps for file in _file_of(step)]


@cache
def _file_of(name: Path) -> list[Path]:
    return [file for file in (name / _PACKAGE, name.with_suffix(".py")) if file.is_file()]


@cache
def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.relative_to(_ROOT).as_posix().encode() + b"\0" + path.read_bytes()).digest()


@cache
def _libraries() -> bytes:
    return " ".join(map(version, _LIBRARIES)).encode()

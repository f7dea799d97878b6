import ast
import subprocess
import sys
import tomllib

import pytest

from support import ROOT

ROWS = [
    {"clients"},
    {"service"},
    {"flows"},
    {"tasks"},
    {"reels"},
    {"sheets", "delivery"},
    {"sounds"},
    {"store"},
    {"dsp", "timeline"},
    {"schema", "configs"},
]
FOLDERS = sorted(set().union(*ROWS))
FOREIGN = {
    "clients": {"prefect", "numpy", "scipy"},
    "service": {"numpy", "scipy", "soundfile"},
    **{folder: {"prefect", "prefect_dask"} for folder in ("reels", "sheets", "delivery", "sounds")},
    "store": {"prefect", "matplotlib", "torch", "aaf2"},
    "dsp": {"prefect", "soundfile", "pathlib", "io"},
    "timeline": {"prefect", "numpy", "scipy", "soundfile"},
    "schema": {"prefect", "numpy"},
}


def imports(folder):
    ours, others = set(), set()
    for path in (ROOT / folder).rglob("*.py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if getattr(node, "module", None) else [alias.name for alias in node.names]
                level = getattr(node, "level", 0)
                {0: others, depth: ours}.get(level, set()).update(name.partition(".")[0] for name in names)
    return ours - {folder}, others


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_rows_below_its_own(folder):
    row = next(number for number, names in enumerate(ROWS) if folder in names)
    allowed = ROWS[-1] if folder == "clients" else set().union(*ROWS[row + 1 :])
    ours, others = imports(folder)
    assert ours <= allowed
    assert bool(ours) == bool(allowed)
    assert not others & (FOREIGN.get(folder, set()) | {"hitpoint"})


def test_the_command_line_loads_nothing_heavy():
    code = "import sys, hitpoint.clients.cli as cli; cli.build_parser(); "
    code += "print(*{'prefect', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {path.parent.relative_to(ROOT) for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")}
    assert set(listed) - {"hitpoint.docs"} == {".".join(("hitpoint", *path.parts)) for path in found}

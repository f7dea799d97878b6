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
    {"sounds", "picture"},
    {"store"},
    {"dsp", "timeline"},
    {"schema", "configs"},
]
FOLDERS = sorted(set().union(*ROWS))
FOREIGN = {
    "clients": {"prefect", "numpy", "scipy"},
    "service": {"numpy", "scipy", "soundfile"},
    **{folder: {"prefect", "prefect_dask"} for folder in ("reels", "sheets", "delivery", "sounds", "picture")},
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


def functions(path):
    return [node for node in ast.parse(path.read_text("utf-8")).body if isinstance(node, ast.FunctionDef)]


def is_decorated(function, *names):
    return any(ast.unparse(decorator).partition("(")[0] in names for decorator in function.decorator_list)


def modules(folder, *but):
    return pytest.mark.parametrize(
        "path", [path for path in sorted((ROOT / folder).rglob("*.py")) if path.stem not in but], ids=lambda p: p.name
    )


@modules("flows", "__init__", "job")
def test_flows_holds_only_flows_and_their_private_helpers(path):
    public = [function for function in functions(path) if not function.name.startswith("_")]
    assert public
    assert [function.name for function in public if not is_decorated(function, "job_flow")] == []


@modules("tasks", "__init__", "kinds")
def test_every_module_of_tasks_has_a_task(path):
    calls = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
    assert {ast.unparse(call.func) for call in calls} & {"step", "cached", "task"}


def test_every_public_function_has_a_docstring():
    from hitpoint import flows

    public = {name: getattr(flows, name) for name in flows.__all__}
    assert len(public) > 50
    assert [name for name, function in public.items() if not getattr(function, "fn", function).__doc__] == []

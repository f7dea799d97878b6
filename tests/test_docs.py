import json
import re
import shlex
import shutil
import subprocess
import sys
import time

import pytest

import reference_pages
from hitpoint.schema.finish import SoundCard
from hitpoint.schema.tools import TOOLS
from support import ROOT

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]
WORKED_EXAMPLES = sorted(page.name for page in (DOCS / "guide").glob("*.md") if page.name != "glossary.md")
BLOCK = re.compile(r"^```(\w*) ?([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def test_the_generated_pages_are_fresh():
    stale = [path.name for path, text in reference_pages.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `make docs`."


def test_a_default_is_shown_as_it_is_typed():
    shown = [reference_pages.default({"default": value}) for value in (10.0, 0.6, True, "open-1.0")]
    assert shown == ["`10`", "`0.6`", "`true`", "`open-1.0`"]


def test_every_error_code_has_a_cause():
    assert reference_pages.raised_codes() == reference_pages.CAUSES.keys(), "Mend CAUSES in tests/reference_pages.py."


def test_the_reference_names_every_tool_argument_and_measure():
    text = "".join(page.read_text("utf-8") for page in DOCS.glob("reference/*.md"))
    models = [SoundCard, *(tool.request for tool in TOOLS.values())]
    assert {*TOOLS, *(key for model in models for key in model.model_fields)} <= set(re.findall(r"`(\w+)`", text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {ROOT / name for name in re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text("utf-8"))}
    assert set(DOCS.rglob("*.md")) <= linked


def shows(shown, printed):
    """Whether `printed` is what a page shows. `...` stands for any text, and the widths of columns do not count."""
    pattern = ""
    for line in filter(None, map(str.split, shown.splitlines())):
        parts = map(re.escape, " ".join(line).split("..."))
        pattern += r"(.*\n)*" if line == ["..."] else ".*".join(parts) + "\n"
    lines = "".join(" ".join(line.split()) + "\n" for line in printed.splitlines() if line.strip())
    return re.fullmatch(pattern, lines) is not None


def holds(shown, answer):
    """Whether an answer has all that a page shows of it."""
    if isinstance(shown, dict):
        return all(key in answer and holds(value, answer[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(answer) and all(map(holds, shown, answer))
    return shown == answer


def test_a_page_that_shows_something_else_is_noticed():
    assert shows("C1  ...  ok\n...", "C1 Door ok\n\nC2 Title review\n")
    assert not shows("C1  ...  ok\n...", "C1 Door review\nC2 Title ok\n")
    assert not shows("C1  ...  ok", "C1 Door ok\nWarning\n")
    assert holds({"cues": [{"id": "A"}]}, {"cues": [{"id": "A", "gain_db": 0}], "version": 1})
    assert not holds({"cues": [{"id": "A"}]}, {"cues": [{"id": "B"}]})


def run(command, cli, folder):
    program, *arguments = shlex.split(command)
    if program == "hitpoint":
        return cli.run(*arguments, cwd=folder)
    program = sys.executable if program == "python" else program
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)


def missing(names, folder):
    """A watch writes its files a while after the command."""
    deadline = time.monotonic() + 90
    while (absent := [name for name in names if not (folder / name).is_file()]) and time.monotonic() < deadline:
        time.sleep(0.2)
    return absent


@pytest.mark.slow
@pytest.mark.parametrize("page", WORKED_EXAMPLES)
def test_a_guide_page_does_what_it_shows(page, cli, agent, tmp_path):
    """A block is a file to save, commands with their output, files that now exist, or a tool's call or answer."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    listed = {tool.name for tool in agent.do("list_tools").tools}
    blocks = BLOCK.findall((DOCS / "guide" / page).read_text("utf-8"))
    assert any(kind == "console" for kind, _, _ in blocks)
    answer = {}
    for kind, name, text in blocks:
        match kind, name:
            case "yaml", _:
                (tmp_path / name).write_text(text, "utf-8")
            case "console", "":
                assert text.startswith("$ ")
                for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                    command, _, shown = step.partition("\n")
                    done = run(command, cli, tmp_path)
                    assert done.returncode == 0, done.stdout + done.stderr
                    assert shows(shown, done.stdout), f"{command}\n{done.stdout}"
            case "files", "":
                assert missing(text.splitlines(), tmp_path) == []
            case "json", "answer":
                assert holds(json.loads(text), answer), answer
            case "json", _ if name in listed:
                answer = agent.call(name, json.loads(text))
            case "json", _:
                answer = agent.call("run_tool", {"name": name, "arguments": json.loads(text)})
            case _:
                pytest.fail(f"Nothing runs the block `{kind} {name}`.")

"""What `make demo` does."""

import json
import subprocess
import sys

import pytest
from flash_and_click import packets, timecode

from hitpoint.flows import plan_conform
from hitpoint.schema.sheet_file import read_sheet
from support import ROOT

EXAMPLES = ROOT / "examples"
SHEET = EXAMPLES / "trailer.yaml"


@pytest.mark.slow
def test_the_demos_movies_put_the_cues_where_its_edls_do(cli, tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_movies.py", tmp_path], check=True)
    cuts = ["--old", tmp_path / "cut1.mov", "--new", tmp_path / "cut2.mov"]
    done = cli.run("conform", SHEET, *cuts, "--render", "--movie", "--out", tmp_path / "conformed", "--json")
    assert done.returncode == 0, done.stdout
    job = json.loads(done.stdout)
    seen = {cue["id"]: cue for cue in job["result"]["cues"]}
    edls = {"old_cut": str(EXAMPLES / "trailer-cut1.edl"), "new_cut": str(EXAMPLES / "trailer-cut2.edl")}
    listed = plan_conform({"sheet": read_sheet(SHEET).data, **edls}).cues
    kept = {cue.id: cue.new_timecode for cue in listed if cue.status != "removed"}
    assert {cue: seen[cue]["new_timecode"] for cue in kept} == kept
    # New footage stands where the crate's shot was, and pictures alone cannot tell that from another take of it.
    assert seen.keys() - kept.keys() == {"B3"}
    assert seen["B3"]["status"] in ("removed", "review")
    assert {cue for cue in kept if seen[cue]["status"] == "review"} == {"B2", "C6"}
    movie = job["render"]["result"]["files"]["movie"]
    assert (packets(movie), timecode(movie)) == (packets(tmp_path / "cut2.mov"), {"01:00:00:00"})
    assert "picture: ../cut2.mov" in (tmp_path / "conformed" / "trailer.cut2.yaml").read_text()

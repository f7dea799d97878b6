"""Fills a home as an editor and an agent would, and reads it back, by the command line and HTTP alone."""

import shutil
from pathlib import Path
from types import SimpleNamespace

from agents import Http
from support import burst, save, sheet_of


def edit(reel, cue, **patch):
    return {"reel": reel, "ops": [{"type": "cue.set", "cue": cue, "patch": patch}]}


def fill(cli, examples, folder):
    """Returns the ids and files that later calls need. A test that changes a reel has one of its own."""
    made = SimpleNamespace(examples=shutil.copytree(examples, folder / "examples"))
    _add_samples(cli, made, folder / "library")
    _make_takes(cli, made, folder)
    _keep_trailers(cli, made)
    _keep_scenes(cli, made, folder)
    made.deliveries = {reel: cli.result("render_cue_sheet", {"reel": reel}) for reel in ("Trailer", "Scene")}
    return made


def read_back(cli):
    """All that the tools tell of what is stored, by kind."""
    takes = cli.call("list_takes", {"scope": "all", "limit": 200})["takes"]
    jobs = cli.call("list_jobs", {"limit": 200})["jobs"]
    reels = {row["reel"]: cli.call("get_reel", {"reel": row["reel"]}) for row in cli.call("list_reels")["reels"]}

    def of_each_reel(tool, **arguments):
        return {reel: cli.call(tool, {"reel": reel, **arguments}) for reel in reels}

    return {
        "takes": [cli.call("get_take", {"take_id": row["take_id"]}) for row in takes],
        "open take": cli.call("get_take", {"take_id": "open"})["take_id"],
        "samples": cli.call("list_takes", {"scope": "samples"})["samples"],
        "found samples": cli.call("list_takes", {"scope": "samples", "search": "cellar"})["samples"],
        "reels": reels,
        "first versions": of_each_reel("get_reel", version=1),
        "cuts": [cli.call("get_cut", {"cut_id": reel["cut"]["cut_id"]}) for reel in reels.values() if reel["cut"]],
        "history": of_each_reel("get_history", limit=200),
        "authors": of_each_reel("provenance_report"),
        "notes": of_each_reel("get_notes", include_past=True),
        "proposals": cli.call("list_proposals")["proposals"],
        "jobs": [cli.call("get_job", {"job_id": row["job_id"]}) for row in jobs],
    }


def _add_samples(cli, made, library):
    library.mkdir()
    for seed, name in enumerate(("Tür slam.wav", "Metal impact.wav", "Glass crack.wav")):
        save(library / name, burst(seed=seed))
    cli.result("add_samples", {"path": str(library)})
    ids = sorted((row["name"], row["sample_id"]) for row in cli.call("list_takes", {"scope": "samples"})["samples"])
    made.samples = [sample_id for _, sample_id in ids]
    cli.call("set_sample", {"sample_id": made.samples[0], "tags": ["cellar"], "favorite": True, "sync_s": 0.125})
    cli.call("set_sample", {"sample_id": made.samples[1], "category": "body"})


def _make_takes(cli, made, folder):
    asked = {"direction": "a steel door slams", "length_s": 1, "seed": 7, "name": "Tür"}
    generated = cli.result("generate_impact", asked)["variations"][0]["take_id"]
    bigger = cli.result("adjust_take", {"take_id": generated, "moves": ["bigger"], "note": "More"})["take"]["take_id"]
    with Http(cli) as agent:
        darker = agent.finished(f"/takes/{bigger}/adjust", {"moves": ["darker"]})["result"]["take"]["take_id"]
    rebuilt = cli.result("reconstruct_from_audio", {"audio_path": save(folder / "reference.wav", burst()), "seed": 1})
    built = cli.result("generate_impact", asked | {"source": "samples", "variations": 1})["variations"][0]["take_id"]
    made.takes = [generated, darker, rebuilt["faithful"]["take_id"], rebuilt["variations"][0]["take_id"], built]
    made.exports = {take: cli.result("export_take", {"take_id": take, "stems": True}) for take in made.takes}
    cli.call("mark_take", {"take_id": bigger})
    cli.call("open_take", {"take_id": darker})


def _keep_trailers(cli, made):
    old_cut, new_cut = (made.examples / f"trailer-cut{number}.edl" for number in (1, 2))
    for reel in ("Trailer", "To conform"):
        cli.run("reel", "create", reel, made.examples / "trailer.yaml", "--cut", old_cut).check_returncode()
        made.conform = cli.result("conform_cue_sheet", {"reel": reel, "new_cut": str(new_cut)})


def _keep_scenes(cli, made, folder):
    handed_over = Path(save(folder / "handed.wav", burst(seed=9))).read_bytes()
    with Http(cli) as agent:
        asset = agent.post("/audio?purpose=cue&name=handed.wav", content=handed_over).json()["asset_id"]
        sources = [
            {"direction": "a wooden knock", "length_s": 1, "finish": {"reverb": 0.3}},
            {"audio_path": save(folder / "own.wav", burst(seed=8, rate=44100), 44100)},
            {"asset_id": asset},
            *({"sample_id": sample} for sample in made.samples[:2]),
            *({"take_id": take} for take in made.takes),
        ]
        cues = [{"id": f"S{n}", "at_frame": 24 + 9 * n, **source} for n, source in enumerate(sources)]
        for reel in ("Scene", "To resume"):
            cli.call("create_reel", {"reel": reel, "sheet": sheet_of(*cues, markers=["edl", "wav_cues"])})
            cli.call("save_checkpoint", {"reel": reel, "name": "Spotted"})
            agent.post("/reel/ops", json=edit(reel, "S1", gain_db=-3) | {"reason": "Too loud"}).raise_for_status()
            cli.call("apply_ops", edit(reel, "S2", gain_db=-5))
            for tool in ("undo", "redo", "undo"):
                cli.call(tool, {"reel": reel})
            options = [
                {"label": label, "patch": {"finish": {"drive": drive}}} for label, drive in (("a", 0.2), ("b", 0.9))
            ]
            offer = {"reel": reel, "cue": "S0", "variations": options}
            made.proposal = agent.finished("/proposals", offer)["result"]["proposal_id"]
            if reel == "Scene":
                cli.call("pick_variation", {"proposal_id": made.proposal, "pick": "B"})
        agent.post("/reel/memories", json={"reel": "Scene", "text": "The door is oak"}).raise_for_status()
    made.plan = cli.call("apply_ops", edit("To resume", "S3", gain_db=-7) | {"dry_run": True})["plan"]
    goal = {"words": "Make the doors hit harder", "clauses": ["every onset ok"], "decision": "Drive", "reason": "Grit"}
    cli.call("set_goal", {"reel": "Scene", **goal})
    cli.call("set_memory", {"reel": "Scene", "text": "No whooshes under dialogue", "kind": "constraint"})

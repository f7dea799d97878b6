"""A small home with some of everything that a home keeps, and what a user can find in one."""

import hashlib
from pathlib import Path
from types import SimpleNamespace

from support import burst, read, save, sheet_of

KNOCK = {"id": "K", "at_seconds": 1, "direction": "a wooden knock", "length_s": 1}
STYLES = "# My styles\n"
_TRANSIENT = ("cache", "prefect", "service")


def fill(service):
    """All of its files are in the home, so nothing can be found at their first place once the home has left."""
    root = service.home.root
    service.cli.configure(cache_gb=7)
    service.home.styles.write_text(STYLES)
    (library := root / "Geräusche").mkdir()
    own = save(library / "Tür slam.wav", burst(seed=1))
    service.result("add_samples", {"path": str(library)})
    (sample,) = service.call("list_takes", {"scope": "samples"})["samples"]
    with Path(save(root.parent / "handed.wav", burst(seed=2))).open("rb") as file:
        asset_id = service.client.hand_over(file, Path(file.name).stat().st_size, "handed.wav", "cue")
    sources = [{"audio_path": own}, {"asset_id": asset_id}, {"sample_id": sample["sample_id"]}]
    cues = [{"id": f"S{n}", "at_seconds": 2 + n, **source} for n, source in enumerate(sources)]
    service.call("create_reel", {"reel": "Rëel", "sheet": sheet_of(KNOCK, *cues)})
    other = save(library / "other.wav", burst(seed=3))
    service.call(
        "apply_ops", {"reel": "Rëel", "ops": [{"type": "cue.set", "cue": "S0", "patch": {"audio_path": other}}]}
    )
    service.call("set_memory", {"reel": "Rëel", "text": "No whooshes"})
    render = service.run("render_cue_sheet", {"reel": "Rëel"})
    take_id = render["result"]["cues"][0]["source"]["take_id"]
    export = service.run("export_take", {"take_id": take_id})
    return SimpleNamespace(render=render, export=export, samples=read(render["result"]["track"]["path"]))


def holdings(service):
    """What the tools tell, with the home's own path taken out."""
    found = {
        "takes": service.call("list_takes", {"scope": "all"}),
        "samples": service.call("list_takes", {"scope": "samples", "search": "slam"}),
        "reels": [
            service.call(tool, {"reel": row["reel"]})
            for row in service.call("list_reels")["reels"]
            for tool in ("get_reel", "get_history", "get_notes")
        ],
        "deliveries": service.call("list_deliveries"),
    }
    return repr(found).replace(str(service.home.root), "HOME")


def files_of(root):
    """Digests by name, but for the database and what the service keeps for itself."""
    files = {path.relative_to(root): path for path in root.rglob("*") if path.is_file()}
    kept = {name: path for name, path in files.items() if name.parts[0] not in (*_TRANSIENT, "hitpoint.db")}
    return {name.as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for name, path in kept.items()}

"""Finds the user's own file that a cue names."""

from dataclasses import replace
from pathlib import Path

from ..schema.caller import caller
from ..schema.own_file import OwnFile
from ..schema.samples import Picked
from ..store import handovers, user_files
from .samples import search


def sample_file(sample: Picked) -> OwnFile:
    alias = None if caller().sees_samples else sample.sample_id
    return OwnFile(sample.path, caller().is_agent, sample.sync_s, alias, category=sample.category)


def own_file(key: str, value: str, *, stored: bool = False) -> tuple[OwnFile, float]:
    """The file and its length. What is `stored` in a reel was checked against its author when it went in."""
    if key == "sample_id":
        if not stored:
            caller().require_samples(None)
        file = sample_file(search.get(value))
    elif key == "asset_id":
        file = handovers.find(value, "cue")
    else:
        file = OwnFile(Path(value) if stored else caller().own_path(value, "asset_id"))
    with file.discreetly():
        about = user_files.header(file.path)
    channels = {"fold_down": about.fold_down, "speakers": about.speakers, "guessed_order": about.guessed_order}
    return replace(file, flaws=about.flaws, **channels), about.seconds

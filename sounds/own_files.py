"""Finds the user's own file that a cue names."""

import hashlib
from dataclasses import replace
from pathlib import Path

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.packed import MARK, PackedSample, unmarked
from ..schema.samples import Picked
from ..schema.text import quoted
from ..store import handovers, packed, user_files
from .samples import search


def sample_file(sample: Picked) -> OwnFile:
    alias = None if caller().sees_samples else sample.sample_id
    return OwnFile(sample.path, caller().is_agent, sample.sync_s, alias, category=sample.category)


def own_file(key: str, value: str, *, stored: bool = False) -> tuple[OwnFile, float]:
    """The file and its length. What is `stored` in a reel was checked against its author when it went in."""
    if key == "sample_id" and MARK in value:
        file = _packed_sample(value, stored=stored)
    elif key == "sample_id":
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


def asset_of(sample: PackedSample) -> str:
    """A sample from a pack is kept like a file that was handed over, under this id."""
    return hashlib.sha256(f"{sample.sha256} {sample.name}".encode()).hexdigest()


def _packed_sample(sample_id: str, *, stored: bool) -> OwnFile:
    if not (found := packed.find("sample", sample_id)):
        hint = "Run `hitpoint unpack` on a pack that has it."
        raise HitpointError("not_found", f"There is no sample {quoted(sample_id)} in this home.", hint=hint)
    if not stored and not packed.is_agents("sample", sample_id):
        caller().require_samples(None)
    sample = PackedSample.model_validate(found)
    alias = None if caller().sees_samples else unmarked(sample_id)
    path = handovers.find(asset_of(sample), "cue").path
    return OwnFile(path, caller().is_agent, sample.sync_s, alias, category=sample.category)

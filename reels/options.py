"""Checks the alternatives for a cue, and writes them as files that differ in sound and not in level."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ..delivery.bwf import Stamp
from ..delivery.encoder import Encoder
from ..dsp.audio import db_to_gain
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.cue_sheet import EDGES
from ..schema.errors import Fault, HitpointError
from ..schema.finish import CEILING_DBTP
from ..schema.proposals import ORIGINAL, Option, Proposal, Propose
from ..schema.reel_steps import Head
from ..schema.reels import EditPlan
from ..schema.sheet_file import anchor_paths
from ..schema.take import Take
from ..schema.validation import validate
from ..sheets.plan import Plan
from ..sheets.rendered import CueSound
from ..sheets.requests import checked_plan
from ..store.outputs.folder import choose_folder, open_delivery
from ..store.reels import proposal_rows, reels
from ..store.room import require_room
from .cells import sheet_of
from .edits import try_edit, with_take_ids
from .measure.levels import SoundLevel, cue_level, gain_for, highest_common, in_group
from .measure.selection import Ruler
from .ops import find_cue
from .patches import patched


@dataclass(frozen=True)
class PlannedOptions:
    reel: Head
    cue: str
    reason: str | None
    options: list[Option]
    plans: list[Plan]
    """For each option, a plan of that cue alone."""
    folder: Path


def setting(reel: str, cue: str, patch: Json, **about: str | int | None) -> EditPlan:
    ops = [{"type": "cue.set", "cue": cue, "patch": patch}]
    return validate(EditPlan, {"reel": reel, "ops": ops, "heard": [cue], **about})


def check_proposal(request: Propose | Json) -> PlannedOptions:
    asked = validate(Propose, request)
    reel = reels.head(asked.reel)
    cue = find_cue(sheet_of(reel.cells)["cues"], asked.cue)["id"]
    options = [Option(key=ORIGINAL, label="As it is")]
    plans = [_alone(reel, cue)]
    faults: list[Fault] = []
    for index, variation in enumerate(asked.variations):
        patch = dict(variation.patch)
        where = f"/variations/{index}/patch"
        if caller().is_agent and (path := _first_path(patch)):
            # Even the path that the cue has now: the pick is applied as the user.
            caller().own_path("", "asset_id", where + path)
        anchor_paths(patch, Path.cwd())
        try:
            if not (trial := try_edit(reel, setting(reel.name, cue, patch))).changes:
                raise HitpointError("invalid_request", "It changes nothing.", hint="The original is always offered.")
            plans.append(_alone(trial.reel, cue))
        except HitpointError as error:
            inside = (fault.field.partition("/patch")[2] if fault.field else "" for fault in error.faults)
            faults += [replace(fault, field=where + key) for fault, key in zip(error.faults, inside, strict=True)]
            continue
        patch = with_take_ids(patch)  # "open" will not always be this take.
        options.append(Option.model_validate({"key": "ABCD"[index], "label": variation.label, "patch": patch}))
    if faults:
        raise HitpointError.of(faults)
    folder = choose_folder(f"{reel.name} {cue} options", exports=caller().settings.exports, destination=None, out=None)
    require_room(folder, sum(round(6 * plan.clock.sample_rate * plan.cues[0].seconds) for plan in plans))
    return PlannedOptions(reel, cue, asked.reason, options, plans, folder)


def write_options(offer: PlannedOptions, cues: list[CueSound], levels: list[SoundLevel]) -> Proposal:
    """At the loudness of the cue in the reel, or as near to it as every option can come."""
    levels = list(map(in_group, cues, levels))
    bounds = (highest_common(levels, CEILING_DBTP), cue_level(cues[0], levels[0]).hit_loudness_lufs)
    target = min((bound for bound in bounds if bound is not None), default=0)
    options = []
    with open_delivery(offer.folder) as folder:
        for option, one, level in zip(offer.options, cues, levels, strict=True):
            gain_db = gain_for(level, target, CEILING_DBTP) or 0
            rate = one.order.sample_rate
            source = one.order.source
            audio = one.sound.store.load(one.sound.digest) * db_to_gain(gain_db + one.cue.group.gain_db)
            encoder = Encoder("WAV", rate, audio.shape[1], 24, False)
            slot = folder.claim(f"{option.key} {option.label}", ".wav")
            encoder.write(slot.staged, [encoder.encode(audio, 0)], len(audio), Stamp(0, note=option.label))
            made = {
                "take_id": source.take_id if isinstance(source, Take) else None,
                "path": str(slot.final),
                "hit_s": round(level.hit_sample / rate, 6),
                "hit_loudness_lufs": cue_level(one, level, gain_db).hit_loudness_lufs,
            }
            options.append(option.model_copy(update=made))
    proposal = Proposal(
        proposal_id=proposal_rows.new_id(),
        reel=offer.reel.name,
        cue=offer.cue,
        version=offer.reel.version,
        author=caller().name,
        reason=offer.reason,
        created=datetime.now(UTC),
        options=options,
    )
    proposal_rows.save(proposal)
    return proposal


def _first_path(patch: Json) -> str | None:
    """The pointer to a path in it."""
    layers = patch["layers"] if isinstance(patch.get("layers"), list) else []
    sources = {"": patch} | {f"/layers/{n}": layer for n, layer in enumerate(layers) if isinstance(layer, dict)}
    return next((f"{at}/audio_path" for at, source in sources.items() if source.get("audio_path") is not None), None)


def _alone(reel: Head, cue: str) -> Plan:
    """A cue that is switched off can be heard too, wherever it lies. A span or a pattern is heard in its place."""
    sheet = Ruler(reel).only((), 0, 0)
    heard: Json = {"enabled": True}
    is_shaped = not find_cue(sheet["cues"], cue).keys().isdisjoint((*EDGES, "repeat"))
    heard |= {} if is_shaped else {"at_samples": 0, "offset_ms": 0}
    sheet["cues"] = [patched(one, heard) if one["id"] == cue else one for one in sheet["cues"]]
    return checked_plan(sheet | {"on_cue_error": "stop"}, caller().settings, reel)

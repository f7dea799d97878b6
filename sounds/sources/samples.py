"""The user's samples as a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...dsp.assemble import Part, assemble
from ...dsp.audio import Audio, as_stereo
from ...dsp.fades import cut_tail
from ...dsp.landing import as_layers, cut_to, fitted, land
from ...dsp.resample import resample
from ...dsp.sample_measures import measure_sample
from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import Faults, HitpointError
from ...schema.samples import Picked, SampleMeasures
from ...schema.sound import Layer, SoundFields, Variation
from ...schema.sound_kinds import DEFAULT_KIND, KINDS
from ...schema.take import Take
from ...store import user_files
from ..design import Design, Made
from ..lengths import UNFITTED, lengths_of
from ..own_files import sample_file
from ..samples import search
from ..samples.of_a_kind import fitting, how_to_add
from ..samples.picking import Picks, Wishes, is_full_hit, pick_pair, pick_pair_of_kind
from ..words.directions import kind_of
from .recorded import asks_for_a_length, shortfall, shortfall_notices, tuning_notices
from .source import Source

_DEBRIS_EXTRA_S = 1.0
_BETWEEN_HITS_FADE_S = 0.02


@dataclass(frozen=True)
class Material:
    """The samples of one take."""

    picks: Picks

    @property
    def content(self) -> Any:
        """The files as they are now, which may not be as they were measured."""
        return {name: [pick.sample_id, pick.category, pick.sync_s, _version(pick)] for name, pick in self.picks.items()}


class Samples(Source):
    def make(self, design: Design) -> Made:
        picks: Picks = design.material.picks
        if design.recipe.kind != DEFAULT_KIND:
            return _of_a_kind(design)
        parts: dict[Layer, Part] = {name: _part(name, pick, design) for name, pick in picks.items()}
        if not any(part.audio.any() for name, part in parts.items() if name != "whoosh"):
            raise _silent()
        sound = assemble(parts, design.sample_rate, full_hit="body" in picks and is_full_hit(picks["body"]))
        used = {name: picks[name].model_dump(include={"sample_id", "name"}) for name in sound.layers}
        return Made(sound, Wishes.of(design.sound).finish, {"samples": used})

    def check(self, sound: SoundFields, field: str, faults: Faults) -> None:
        if faults:
            return
        if (kind := kind_of(sound)) != DEFAULT_KIND:
            if not any(fitting(kind)):
                faults.add(field, f"There are no samples to make a {kind} from.", how_to_add(kind))
        elif not search.can_make_a_hit():
            hint = "The user adds a folder of samples with `hitpoint samples add FOLDER`."
            faults.add(field, "There are no samples to build a hit from.", hint)

    def gather(self, sound: SoundFields, seed_of_a: int) -> dict[Variation, Material]:
        """The build goes on record, so that the next few lean to other samples."""
        if (kind := kind_of(sound)) == DEFAULT_KIND:
            a, b = pick_pair(sound, seed_of_a)
        else:
            a, b = pick_pair_of_kind(sound, kind, lengths_of(sound).whole_s, seed_of_a)
        search.record_build(seed_of_a, [pick.sample_id for pick in (*a.values(), *b.values())])
        return {"A": Material(a), "B": Material(b)}

    def notices(self, sound: SoundFields, material: Material | None = None) -> list[Notice]:
        text = "The library has no `body` or `full` sample to pick, so the sound has no Body."
        no_body = material and "body" not in material.picks and kind_of(sound) == DEFAULT_KIND
        return ([Notice(code="no_body", text=text)] if no_body else []) + tuning_notices(sound)

    def take_notices(self, takes: Sequence[Take]) -> list[Notice]:
        return shortfall_notices(takes)

    def made_from(self, take: Take) -> dict[str, Any]:
        return take.made_from if caller().sees_samples else {}

    def layer_details(self, take: Take, layer: Layer) -> dict[str, Any]:
        return self.made_from(take).get("samples", {}).get(layer, {})


def _of_a_kind(design: Design) -> Made:
    """With no length asked for, the sample keeps its own, up to the longest that its kind may be."""
    kind = design.recipe.kind
    row = KINDS[kind]
    rate = design.sample_rate
    ((layer, pick),) = design.material.picks.items()
    is_one_of_many = row.sync in ("attack", "peak") or pick.category in ("body", "full")
    audio, measures, sync_s = _read(pick, rate, by_hits=is_one_of_many)
    if is_one_of_many and measures.hits > 1:
        audio = cut_tail(audio, rate, hit=0, max_tail_s=measures.end_s, fade_out_s=_BETWEEN_HITS_FADE_S)
    if not audio.any():
        raise _silent()
    sound = land(audio, rate, kind, None if sync_s is None else min(round(sync_s * rate), len(audio) - 1))
    if asks_for_a_length(design):
        sound = fitted(sound, rate, kind, lead_s=design.lengths.lead_s, tail_s=design.lengths.tail_s)
    longest = round(row.length_s[1] * rate)
    sound = sound if design.fit != UNFITTED else cut_to(sound, rate, longest, longest)
    made_from = {"samples": {layer: pick.model_dump(include={"sample_id", "name"})}} | shortfall(sound, design)
    # A room would move the peak or the top that it has just been landed by.
    return Made(as_layers(sound, kind), {"reverb": 0.0} | Wishes.of(design.sound).finish, made_from)


def _silent() -> HitpointError:
    return HitpointError("unsupported_audio", "The samples that were picked are silent.", hint="Exclude them.")


def _read(pick: Picked, rate: int, *, by_hits: bool) -> tuple[Audio, SampleMeasures, float | None]:
    """The audio at that rate, its measures, and the user's sync point in it."""
    with sample_file(pick).discreetly():
        original, own_rate = user_files.decode(pick.path)
    current = _version(pick) == pick.version and not pick.measures.outdated
    measures = pick.measures if current else measure_sample(original, own_rate)
    sync_s = pick.sync_s
    while by_hits and sync_s is not None and measures.hits > 1 and 0 < measures.end_s <= sync_s:
        # The user's sync point is on a later hit, so that one plays.
        original = original[round(measures.end_s * own_rate) :]
        sync_s = sync_s - measures.end_s
        measures = measure_sample(original, own_rate)
    return as_stereo(resample(original, own_rate, rate)), measures, sync_s


def _part(layer: Layer, pick: Picked, design: Design) -> Part:
    rate = design.sample_rate
    audio, measures, sync_s = _read(pick, rate, by_hits=True)
    if sync_s is not None:
        point_s = sync_s
    elif layer == "whoosh":
        point_s = measures.full_s
    else:
        point_s = measures.hit_s if measures.clear_attack or layer == "body" else measures.start_s
    point = min(round(point_s * rate), len(audio) - 1)
    # Pieces that fall one after another are one debris sound, and not several hits.
    if measures.hits > 1 and measures.end_s > point_s and layer != "debris":
        audio = cut_tail(audio, rate, hit=point, max_tail_s=measures.end_s - point_s, fade_out_s=_BETWEEN_HITS_FADE_S)
    if layer == "debris":
        audio = cut_tail(audio, rate, hit=point, max_tail_s=design.sound.length_s + _DEBRIS_EXTRA_S, fade_out_s=None)
    return Part(audio, point)


def _version(pick: Picked) -> tuple[int, int] | None:
    try:
        status = pick.path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns

"""The user's samples as a source."""

from dataclasses import dataclass
from typing import Any

from ...dsp.assemble import Part, assemble
from ...dsp.audio import as_stereo
from ...dsp.fades import cut_tail
from ...dsp.resample import resample
from ...dsp.sample_measures import measure_sample
from ...schema.caller import caller
from ...schema.delivery import Notice
from ...schema.errors import Faults, HitpointError
from ...schema.samples import Picked
from ...schema.sound import Layer, SoundFields, Variation
from ...schema.take import Take
from ...store import user_files
from ..design import Design, Made
from ..own_files import sample_file
from ..samples import search
from ..samples.picking import Picks, Wishes, is_full_hit, pick_pair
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
        parts: dict[Layer, Part] = {name: _part(name, pick, design) for name, pick in picks.items()}
        if not any(part.audio.any() for name, part in parts.items() if name != "whoosh"):
            raise HitpointError("unsupported_audio", "The samples that were picked are silent.", hint="Exclude them.")
        sound = assemble(parts, design.sample_rate, full_hit="body" in picks and is_full_hit(picks["body"]))
        used = {name: picks[name].model_dump(include={"sample_id", "name"}) for name in sound.layers}
        return Made(sound, Wishes.of(design.sound).finish, {"samples": used})

    def check(self, sound: SoundFields, field: str, faults: Faults) -> None:
        if not faults and not search.can_make_a_hit():
            hint = "The user adds a folder of samples with `hitpoint samples add FOLDER`."
            faults.add(field, "There are no samples to build a hit from.", hint)

    def gather(self, sound: SoundFields, seed_of_a: int) -> dict[Variation, Material]:
        """The build goes on record, so that the next few lean to other samples."""
        a, b = pick_pair(sound, seed_of_a)
        search.record_build(seed_of_a, [pick.sample_id for pick in (*a.values(), *b.values())])
        return {"A": Material(a), "B": Material(b)}

    def notices(self, sound: SoundFields, material: Material | None = None) -> list[Notice]:
        text = "The library has no `body` or `full` sample to pick, so the sound has no Body."
        return [Notice(code="no_body", text=text)] if material and "body" not in material.picks else []

    def made_from(self, take: Take) -> dict[str, Any]:
        return take.made_from if caller().sees_samples else {}

    def layer_details(self, take: Take, layer: Layer) -> dict[str, Any]:
        return self.made_from(take).get("samples", {}).get(layer, {})


def _part(layer: Layer, pick: Picked, design: Design) -> Part:
    with sample_file(pick).discreetly():
        original, own_rate = user_files.decode(pick.path)
    current = _version(pick) == pick.version and not pick.measures.outdated
    measures = pick.measures if current else measure_sample(original, own_rate)
    sync_s = pick.sync_s
    rate = design.sample_rate
    while sync_s is not None and measures.hits > 1 and 0 < measures.end_s <= sync_s:
        # The user's sync point is on a later hit, so that one plays.
        original = original[round(measures.end_s * own_rate) :]
        sync_s = sync_s - measures.end_s
        measures = measure_sample(original, own_rate)
    if sync_s is not None:
        point_s = sync_s
    elif layer == "whoosh":
        point_s = measures.full_s
    else:
        point_s = measures.hit_s if measures.clear_attack or layer == "body" else measures.start_s
    audio = as_stereo(resample(original, own_rate, rate))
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

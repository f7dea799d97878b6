"""What a plan will cost in time and disk space."""

import math
from collections.abc import Sequence

from ..picture.mux import review_copy
from ..picture.mux.reference import Reference
from ..schema.delivery import Estimate
from ..schema.handoffs import Embedding
from ..schema.landing import is_suck_in
from ..schema.layouts import Layout
from ..schema.output import STEREO
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sounds.lengths import lengths_of
from ..sounds.shaped import Shape
from ..sounds.sources import source_named
from ..sounds.take_audio import FLOAT_FRAME_BYTES, SLACK_S, new_take_bytes
from ..store.passages import block_sample_bytes
from .embedded import embedded_bytes
from .new_sound import NewSound
from .outputs import longest_track, padding_samples
from .panning import has_speakers, is_panned
from .parts import Part
from .plan import CuePlan, Plan

# Seconds of work on two cores; the range allows for machines half as fast and twice as fast.
_FIXED_S = 0.5
_PER_NEW_SOUND_S = 0.2
_PER_NEW_SECOND_S = 0.05
_PER_STROKE_SECOND_S = {"plain": 0.0001, "varied": 0.002}
_PER_PANNED_SECOND_S = 0.001  # For each channel.
_PER_GB_S = {"WAV": 3.5, "AIFF": 5.0, "FLAC": 12.0}
_COPY_PER_GB_S = 5.0
_COPY_PER_S = {"PCM": 0.01, "lossy": 0.05}
_REVIEW_PER_S = 0.5
_MOVIE_HEADER_BYTES = 100_000
_INDEX_BYTES_PER_FRAME = 100


def delivery_bytes(plan: Plan) -> int:
    """At most this much is written. FLAC needs next to nothing for silence."""
    output = plan.sheet.output
    is_flac = output.format == "FLAC"
    frames = 2 * _sounding_frames(plan) if is_flac else _written_frames(plan)
    frames += _frames_beside_track(plan, silence=not is_flac, mono=output.split_mono)
    movies = _movie_bytes(plan.reference) if plan.reference else 0
    return frames * output.frame_bytes + sum(size for _, _, size in _embedded(plan)) + movies


def take_bytes(plan: Plan) -> int:
    """At most this much is added to the store: the layers and the mix of each take that is still to be made."""
    seconds = map(_layers_s, _to_make(plan))
    return sum(new_take_bytes(length_s, plan.clock.sample_rate) for length_s in seconds)


def sound_cache_bytes(plan: Plan) -> int:
    """At most this much is cached for the sounds that are not a take's own mix, if the cache has none of them."""
    parts = (part for cue in plan.cues for part in cue.parts if not _is_take_mix(part, plan))
    layout = plan.sheet.output.layout
    altered = {_sound_key(part): _frames(part, plan) * _pairs([part], layout) for part in parts}
    mixed = (cue for cue in plan.cues if cue.shape != Shape())
    shaped = {_cue_key(cue): _frames(cue, plan) * _pairs(cue.parts, layout) for cue in mixed}
    panned = _panned_frames(plan) * len(layout.channels) // STEREO
    trimmed = _trimmed_frames(plan) * len(layout.channels) // STEREO
    return FLOAT_FRAME_BYTES * (sum(altered.values()) + sum(shaped.values()) + panned + trimmed)


def cache_bytes(plan: Plan) -> int:
    """At most this much is cached for a delivery: its sounds, and the encoded passages of its audio files."""
    output = plan.sheet.output
    track = longest_track(plan.sheet, plan.clock, plan.length)
    distinct = {
        (_cue_key(cue), cue.gain_db, cue.cue.pan, cue.cue.lfe_db): min(track, _frames(cue, plan)) for cue in plan.cues
    }
    stems = {"clips": sum(distinct.values()), "full_length": sum(distinct.values()), "none": 0}
    frames = min(track, _sounding_frames(plan)) + stems[plan.sheet.stems]
    frames += _frames_beside_track(plan, silence=False, mono=False)
    return sound_cache_bytes(plan) + frames * output.channel_count * block_sample_bytes(output.format, output.bits)


def estimate(plan: Plan) -> Estimate:
    output = plan.sheet.output
    frames = _written_frames(plan) + _frames_beside_track(plan, silence=output.format != "WAV", mono=output.split_mono)
    seconds = _FIXED_S + _PER_GB_S[output.format] * frames * output.frame_bytes / 1e9
    seconds += sum(max(_PER_NEW_SOUND_S, _PER_NEW_SECOND_S * _layers_s(new)) for new in _to_make(plan))
    seconds += sum(map(_pattern_seconds, plan.cues))
    seconds += _PER_PANNED_SECOND_S * plan.sheet.output.channel_count * _panned_frames(plan) / plan.clock.sample_rate
    for _, cost, size in _embedded(plan):
        seconds += cost.seconds_per_gb * size / 1e9 + cost.seconds_per_cue * len(plan.cues)
    seconds += _movie_seconds(plan.reference) if plan.reference else 0
    low = round(seconds / 2, 1)
    high = round(seconds * 2, 1)
    new = [new.sound for new in _to_make(plan)]
    for name in {sound.source for sound in new}:
        least, most = source_named(name).extra_seconds([sound for sound in new if sound.source == name])
        low += least
        high += most
    return Estimate(low=round(low, 1), high=round(high, 1))


def _movie_bytes(reference: Reference) -> int:
    seconds = math.ceil(reference.movie.seconds)
    rate = reference.clock.sample_rate
    index = _MOVIE_HEADER_BYTES + _INDEX_BYTES_PER_FRAME * reference.frames
    size = 0
    if container := reference.container:
        size += index + reference.file_bytes + seconds * container.sound_bytes_per_s(rate)
    if reference.review_copy:
        size += index + (seconds + review_copy.BUFFER_S) * review_copy.MOST_BIT_RATE // 8
        size += seconds * review_copy.REVIEW.sound_bytes_per_s(rate)
    return size


def _movie_seconds(reference: Reference) -> float:
    length_s = float(reference.movie.seconds)
    seconds = _REVIEW_PER_S * length_s if reference.review_copy else 0
    if container := reference.container:
        seconds += _COPY_PER_GB_S * reference.file_bytes / 1e9
        seconds += _COPY_PER_S["lossy" if container.sound_bit_rate else "PCM"] * length_s
    return seconds


def _pairs(parts: Sequence[Part], layout: Layout) -> int:
    """Of channels, in the sound that is made of these parts."""
    return len(layout.channels) // STEREO if any(has_speakers(part) for part in parts) else 1


def _trimmed_frames(plan: Plan) -> int:
    cues = plan.cues if plan.sheet.output.trim_tails else []
    return sum({(_cue_key(cue), cue.cue.pan, cue.cue.lfe_db): _frames(cue, plan) for cue in cues}.values())


def _panned_frames(plan: Plan) -> int:
    """Of the distinct sounds that are panned or spread, with the layers that are spread to join a surround file."""
    frames = {}
    for cue in (cue for cue in plan.cues if is_panned(cue, plan.sheet.output.layout)):
        frames[_cue_key(cue), cue.cue.pan, cue.cue.lfe_db] = _frames(cue, plan)
        if len(cue.parts) > 1 and any(has_speakers(part) for part in cue.parts):
            frames |= {_sound_key(part): _frames(part, plan) for part in cue.parts}
    return sum(frames.values())


def _pattern_seconds(cue: CuePlan) -> float:
    played_s = (len(cue.shape.strokes) - 1) * max(part.seconds for part in cue.parts)
    return played_s * _PER_STROKE_SECOND_S["varied" if cue.shape.vary else "plain"]


def _to_make(plan: Plan) -> list[NewSound]:
    return [new for identity, new in plan.described.items() if identity not in plan.known]


def _layers_s(new: NewSound) -> float:
    return max(source_named(new.sound.source).longest_s(new.sound), lengths_of(new.sound, new.fit).whole_s)


def _sound_key(part: Part) -> tuple[object, ...]:
    source = part.source
    cue = part.cue
    what = source.identity if isinstance(source, NewSound) else source.take_id if isinstance(source, Take) else source
    return what, cue.model_dump_json(include={"finish", "sync", "sync_at_s", "edit", "kind", "length_s"})


def _cue_key(cue: CuePlan) -> tuple[object, ...]:
    return *map(_sound_key, cue.parts), cue.shape


def _is_take_mix(part: Part, plan: Plan) -> bool:
    take = plan.known.get(part.source.identity) if isinstance(part.source, NewSound) else part.source
    if isinstance(take, OwnFile) or part.cue.finish.given or part.cue.edit or is_suck_in(part.cue):
        return False
    return take is None or take.sample_rate == plan.clock.sample_rate


def _frames(sound: CuePlan | Part, plan: Plan) -> int:
    return round((sound.seconds + SLACK_S) * plan.clock.sample_rate)


def _embedded(plan: Plan) -> list[tuple[str, Embedding, int]]:
    return embedded_bytes(plan.sheet, plan.clock, plan.length, plan.cues)


def _frames_beside_track(plan: Plan, *, silence: bool, mono: bool) -> int:
    """The group stems and the fold-down, with or without their silence and the mono files, in frames of the track."""
    output = plan.sheet.output
    length = longest_track(plan.sheet, plan.clock, plan.length)
    groups = len({cue.group.name for cue in plan.cues}) if output.group_stems else 0
    track, stems = (files * length if silence else min(files * length, _sounding_frames(plan)) for files in (1, groups))
    fold_down = math.ceil(track * STEREO / output.channel_count) if output.channel_count > STEREO else 0
    return stems + fold_down + (track + stems if mono else 0)


def _sounding_frames(plan: Plan) -> int:
    return round(sum(cue.seconds + SLACK_S for cue in plan.cues) * plan.clock.sample_rate)


def _written_frames(plan: Plan) -> int:
    track = longest_track(plan.sheet, plan.clock, plan.length)
    clips = _sounding_frames(plan) + padding_samples(plan.sheet, plan.clock, track, len(plan.cues))
    stems = {"clips": clips, "full_length": track * len(plan.cues), "none": 0}
    return track + stems[plan.sheet.stems]

"""Reads the written audio back, and checks that each cue's sound is where the cue asked for it."""

from functools import lru_cache, partial

from ..dsp.audio import db_to_gain
from ..dsp.pcm import step
from ..dsp.placement_check import ExpectedSound, PlacementCheck
from ..store.outputs.spool import Spool
from ..store.progress import stop_if_asked
from .audio import DeliveredAudio
from .encoder import reading_back


def placed_right(audio: DeliveredAudio, spool: Spool) -> list[bool]:
    arrangement = audio.arrangement
    track = audio.track
    readers = {cue.sound.digest: lru_cache(8)(cue.reader) for cue in arrangement.cues}
    expected = [
        ExpectedSound(
            readers[cue.sound.digest],
            cue.sound.frames,
            cue.sound.sync_sample,
            cue.sound.loudest_sample,
            cue.target,
            db_to_gain(cue.gain_db + audio.levels.gain_db),
        )
        for cue in arrangement.cues
    ]
    # The edges of the track are left out where sounds were cut and faded there.
    first = arrangement.clock.head + (arrangement.declick if any(cue.at.lead_cut for cue in arrangement.cues) else 0)
    last = arrangement.length - (arrangement.declick if any(cue.at.tail_cut for cue in arrangement.cues) else 0)
    bits = arrangement.output.bits
    check_of = partial(PlacementCheck, span=(first, last), step=None if bits == 32 else step(bits))
    check = check_of(expected)
    spool.finish(stop_if_asked)
    with reading_back(track.slot.staged) as read:
        right = [check.in_track(index, arrangement.without_pop(read)) for index in range(len(expected))]
    for group, stem in audio.mixes.group_stems.items():
        stop_if_asked()
        members = [index for index, cue in enumerate(arrangement.cues) if cue.group == group]
        stem_check = check_of([expected[index] for index in members])
        with reading_back(stem.whole.slot.staged) as read:
            for number, index in enumerate(members):
                right[index] &= stem_check.in_track(number, arrangement.without_pop(read))
    for index, cue in enumerate(arrangement.cues):
        if not (clip := audio.clips.get(cue.id)):
            continue
        stop_if_asked()
        with reading_back(clip.slot.staged) as read:
            sound = arrangement.without_pop(read) if audio.full_length else read
            right[index] &= check.in_clip(index, sound, clip.file.time_reference - track.file.time_reference)
    return right

"""Checks a sheet's `output` and `markers` against what each format needs, and can hold."""

import math

from ..schema import limits
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.handoffs import HANDOFFS
from ..schema.output import STEREO
from ..store.outputs.checks import check_bit_depth
from ..timeline.clock import Clock
from ..timeline.midi_markers import SLOWEST_BPM
from ..timeline.placement import handle_frames
from ..timeline.positions import Positions


def check_outputs(sheet: CueSheet, positions: Positions, faults: Faults) -> None:
    output = sheet.output
    check_bit_depth(output, faults)
    if output.format == "AIFF" and output.channel_count > STEREO:
        message = f"AIFF has no agreed order for the channels of {output.channels}."
        faults.add("/output/format", message, "Set `output.format` to WAV or FLAC.")
    if sheet.picture and sheet.picture_id:
        faults.add("/picture", "Give one of `picture` and `picture_id`.", "Name one movie.")
    for index, name in enumerate(sheet.markers):
        handoff = HANDOFFS[name]
        field = f"/markers/{index}"
        if handoff.needs_fps:
            positions.require_fps(f"`{name}`")
        if handoff.needs_wav and output.format != "WAV":
            faults.add(field, f"`{name}` needs WAV files.", "Set `output.format: WAV`, or drop it.")
        if handoff.needs_clips and sheet.stems != "clips":
            faults.add(field, f"`{name}` needs clips to point to.", "Set `stems: clips`, or drop it.")
        if name == "midi" and any(section.bpm < SLOWEST_BPM for section in positions.sections):
            faults.add(field, f"`midi` holds no tempo under {SLOWEST_BPM} bpm.", "Change the tempo, or drop it.")
        if output.bit_depth not in handoff.bit_depths:
            hint = f"Set `output.bit_depth: {handoff.bit_depths[-1]}`, or drop it."
            faults.add(field, f"`{name}` holds {' or '.join(handoff.bit_depths)} bits.", hint)
    limit = limits.TRACK_BYTES.get(output.format)
    size = longest_track(sheet, positions.clock, positions.length or 0) * output.frame_bytes
    if limit and size > limit:
        message = f"The track would be {size / 1e9:.2f} GB; the limit for {output.format} is {limit / 1e9:g} GB."
        hint = "Set `output.format` to WAV or FLAC, or split the reel."
        faults.add("/output/format", f"{message} WAV and FLAC have no such limit.", hint)


def padding_samples(sheet: CueSheet, clock: Clock, track: int, cues: int) -> int:
    """At most what handles and a 2-pop add to the clips of a track that is this long."""
    output = sheet.output
    frame = clock.sample_rate / clock.fps
    handles = min(track, math.ceil(2 * handle_frames(clock, output.handles_frames) * frame))
    return cues * handles + (handles + math.ceil(frame) if output.two_pop else 0)


def edl_notices(sheet: CueSheet) -> list[Notice]:
    if "edl" not in sheet.markers or sheet.output.channel_count == STEREO:
        return []
    text = (
        f"An EDL cannot name all the channels of a {sheet.output.channels} clip, so a conform by channel gets only "
        "L and R. Conform whole files, or use the AAF."
    )
    return [Notice(code="edl_channels", text=text)]


def longest_track(sheet: CueSheet, clock: Clock, length: int) -> int:
    """The track's samples if its tails ring on for as long as they may."""
    return length + (limits.TAIL_EXTEND_SECONDS * clock.sample_rate if sheet.timeline.tail == "extend" else 0)

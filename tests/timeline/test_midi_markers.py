"""The MIDI file of markers, as mido plays it and as a sheet's `tempo` reads it."""

import io
import random
from fractions import Fraction

import mido
import pytest

from hitpoint.flows import plan_cue_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.tempo import TempoChange
from hitpoint.timeline.clock import Clock
from hitpoint.timeline.midi_markers import write_markers
from hitpoint.timeline.tempo import TempoMap
from hitpoint.timeline.timecode import RATES
from support import sheet_of

CHANGES = [
    {"bpm": 97, "meter": "7/8"},
    {"bar": 3, "beat": 2.5, "bpm": 133.3},
    {"bar": 5, "meter": "3/4"},
    {"bar": 9, "bpm": 61, "meter": "4/4"},
]
MAP = TempoMap([TempoChange(**change) for change in CHANGES])


def opened(content):
    return mido.MidiFile(file=io.BytesIO(content), charset="utf-8")


def marker_seconds(file):
    now = 0
    return {event.text: now for event in file if (now := now + event.time) >= 0 and event.type == "marker"}


def ticks_off_the_bar_line(file):
    ticks = {}
    into_bar = 0
    bar = 3840
    for event in file.tracks[0]:
        into_bar = (into_bar + event.time) % bar
        if event.type == "time_signature":
            assert into_bar == 0
            bar = 3840 * event.numerator // event.denominator
        elif event.type == "marker":
            ticks[event.text] = min(into_bar, bar - into_bar)
    return ticks


@pytest.mark.parametrize("bar_one_s", ["0", "1/48000", "1/24", "1.3", "47.11", "-0.01", "-4.4", "-8", "-100", "9000"])
def test_markers_keep_their_time_and_their_bar_lines_wherever_bar_one_is(bar_one_s):
    start = Fraction(bar_one_s)
    length = 4 * 3600 * 48000
    rng = random.Random(1)
    hits = [(sample, f"hit {sample}") for sample in (0, length - 1, *(rng.randrange(length) for _ in range(20)))]
    bars = [(round(48000 * (start + MAP.seconds(str(bar)))), f"bar {bar}") for bar in range(1, 60)]
    markers = sorted(marker for marker in hits + bars if marker[0] >= 0)
    file = opened(write_markers("Reel", Clock(48000), length, markers, MAP.sections(start)))
    half_tick_s = 60 / 61 / 960 / 2
    assert marker_seconds(file) == pytest.approx({text: at / 48000 for at, text in markers}, abs=1.001 * half_tick_s)
    # A file's quarter note is up to half a microsecond off the sheet's, which adds up.
    drift_s = 0.5e-6 * max(at for at, _ in bars) / 48000 * 133.3 / 60
    off = [ticks for text, ticks in ticks_off_the_bar_line(file).items() if text.startswith("bar")]
    assert max(off) <= round(drift_s / (60 / 133.3 / 960))


@pytest.mark.parametrize(
    ("fps", "start", "data"),
    [
        ("23.976", "01:00:00:00", [0x01, 0, 0, 0, 0]),
        ("25", "09:59:58:24", [0x29, 59, 58, 24, 0]),
        ("29.97df", "00:59:00;02", [0x40, 59, 0, 2, 0]),
        ("29.97", "23:00:00:29", [0x77, 0, 0, 29, 0]),
        ("50", "10:00:00:49", [0x2A, 0, 0, 24, 50]),
        ("59.94df", "01:01:00;04", [0x41, 1, 0, 2, 0]),
    ],
)
def test_the_offset_is_the_start_timecode(fps, start, data):
    clock = Clock(48000, RATES[fps], RATES[fps].frame(start))
    assert bytes([0, 0xFF, 0x54, 5, *data]) in write_markers("Reel", clock, 48000, [], [])


def test_a_delivery_has_the_hits_and_gives_its_tempo_map_back(render, hit_file):
    cues = [{"id": f"B{bar}", "name": "Tür\n爆発", "at_bar": f"{bar}|2", "audio_path": hit_file} for bar in (10, 2, 6)]
    timeline = {"duration_seconds": 24, "tempo": CHANGES}
    result = render(sheet_of(*cues, timeline=timeline, markers=["midi"], stems="none"))
    expected = {f"{cue.id} Tür 爆発": cue.hit_seconds for cue in result.cues}
    assert marker_seconds(mido.MidiFile(result.files.midi, charset="utf-8")) == pytest.approx(expected, abs=1e-4)
    again = plan_cue_sheet(sheet_of(*cues, timeline=timeline | {"tempo": result.files.midi}))
    assert [cue.target_sample for cue in again.cues] == pytest.approx([cue.hit_sample for cue in result.cues], abs=1)


def test_a_tempo_that_midi_cannot_hold_is_refused(hit_file):
    with pytest.raises(HitpointError) as refusal:
        plan_cue_sheet(sheet_of({"at_seconds": 1, "audio_path": hit_file}, timeline={"tempo": 2}, markers=["midi"]))
    assert refusal.value.field == "/markers/0"

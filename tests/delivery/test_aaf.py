"""The AAF writer, as pyaaf2, olefile and OpenTimelineIO's adapter see its files."""

import io
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import aaf2
import numpy as np
import olefile
import opentimelineio as otio
import pytest
import soundfile

from aaf_rules import check_container, check_protocol, kind
from hitpoint.delivery.handoffs.aaf import embedded, linked
from hitpoint.delivery.handoffs.aaf.container import CompoundFile
from hitpoint.delivery.session import Hit, Region, Session, SessionTrack
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.importing import Import
from hitpoint.schema.output import Output
from hitpoint.sheets.describing import describe_plan
from hitpoint.sheets.importing import import_sheet
from hitpoint.store.outputs.folder import Slot, open_delivery
from hitpoint.timeline.clock import Clock, to_samples
from hitpoint.timeline.timecode import RATES
from support import SHARED, burst, read, save, sheet_of

REAL = [*sorted((SHARED / "data/editorial/aaf").glob("*.aaf")), *sorted((SHARED / "cases/real-aaf").glob("*.aaf"))]
SEQUENCES = [path for path in REAL if not re.search("resolve|DFTC|marker-over-audio", path.name)]
"""Media Composer's. The others come from Resolve and Premiere, or hold no sequence."""
AVID = SHARED / "data/editorial/aaf/otio__multitrack.aaf"


def clock_at(fps="24", rate=48000):
    return Clock(rate, RATES[fps], RATES[fps].frame("00:59:58:00"))


def region(folder, clock, cue, frame, *, seed=0, frames=3, channels=2, bits=24, late=0):
    """A clip of noise. Those of one seed and length hold the same samples."""
    samples = range(clock.frame_start(frame), clock.frame_start(frame + frames))
    path = folder / f"{cue} {frame} Tür #1.wav"
    noise = np.random.default_rng(seed).uniform(-1, 1, (len(samples), channels))
    soundfile.write(path, noise, clock.sample_rate, f"PCM_{bits}")
    hit = Hit(cue, f"{cue} Tür", to_samples((frame + 1) / clock.fps, clock.sample_rate) + late)
    spans = samples, range(frame, frame + frames)
    return Region(Slot(path, path), f"{cue}{frame}S{seed}", *spans, hit, f"{seed} {len(samples)}")


def session_with(clock, *rows, **output):
    tracks = [SessionTrack(f"Hits {n}", "Hits", row, (n, 128, 255)) for n, row in enumerate(rows, 1)]
    hits = sorted((each.hit for row in rows for each in row), key=lambda hit: hit.sample)
    return Session("Reel", clock, to_samples(101 / clock.fps, clock.sample_rate), Output(**output), tracks, hits)


def written(session, folder, writer=embedded):
    with open_delivery(folder) as delivery:
        return writer.write(session, delivery)


def mono_of(file_mob, aaf):
    descriptor = file_mob.descriptor
    if kind(descriptor) == "WAVEDescriptor":
        path = aaf.parent / unquote(descriptor["Locator"].value[-1]["URLString"].value)
        assert path.read_bytes().startswith(bytes(descriptor["Summary"].value))
        mono, rate = soundfile.read(path)
    else:
        rate, subtype = int(descriptor["SampleRate"].value), f"PCM_{descriptor['QuantizationBits'].value}"
        data = io.BytesIO(file_mob.essence.open().read())
        mono, _ = soundfile.read(data, samplerate=rate, channels=1, format="RAW", subtype=subtype, endian="LITTLE")
    assert (mono.shape, rate) == ((descriptor["Length"].value,), descriptor["SampleRate"].value)
    return mono, rate


def played(aaf):
    """For each slot's name, each clip's name, first sample and samples."""
    slots = {}
    with aaf2.open(str(aaf)) as file:
        for slot in next(file.content.toplevel()).slots:
            if slot.media_kind == "Sound":
                slots[slot.name] = []
                for _, at, part in slot.segment.segments[0].positions():
                    if kind(part) == "SourceClip":
                        mono, rate = mono_of(part.slot.segment.mob, aaf)
                        unit = rate / Fraction(slot.edit_rate)
                        assert (part.start, part.length * unit) == (0, len(mono))
                        slots[slot.name].append((part.mob.name, at * unit, mono))
    return slots


def assert_plays(aaf, session):
    slots = played(aaf)
    channels = session.output.layout.channels
    assert list(slots) == [f"{track.name}.{name}" for track in session.tracks for name in channels]
    for track in session.tracks:
        for channel, name in enumerate(channels):
            for each, (clip, start, mono) in zip(track.regions, slots[f"{track.name}.{name}"], strict=True):
                own = read(each.slot.final)[:, channel]
                assert (clip, start) == (each.slot.final.stem, each.samples.start)
                assert np.array_equal(mono, np.pad(own, (0, len(mono) - len(own))))


def edit_rates(aaf):
    with aaf2.open(str(aaf)) as file:
        _, sound, *_, markers = next(file.content.toplevel()).slots
        return sound.edit_rate, markers["EditRate"].value


@pytest.mark.parametrize(
    ("writer", "layout", "bits", "pans"),
    [
        pytest.param(embedded, "stereo", 24, [0, 1], marks=pytest.mark.slow),
        pytest.param(linked, "stereo", 16, [0, 1], marks=pytest.mark.slow),
        pytest.param(embedded, "5.1", 16, [0, 1, 0.5, 0.5, 0, 1], marks=pytest.mark.slow),
        pytest.param(linked, "7.1", 24, [0, 1, 0.5, 0.5, 0, 1, 0, 1], marks=pytest.mark.slow),
    ],
)
def test_it_plays_each_clips_samples_and_stores_each_sound_once(tmp_path, writer, layout, bits, pans):
    clock, form = clock_at(), {"channels": len(pans), "bits": bits}
    first = [region(tmp_path, clock, cue, frame, **form) for cue, frame in (("A", 0), ("B", 3), ("C", 98))]
    second = [region(tmp_path, clock, "D", 1, seed=1, frames=40, **form), region(tmp_path, clock, "E", 50, **form)]
    session = session_with(clock, first, second, [], channels=layout, bit_depth=str(bits))
    name = written(session, tmp_path / "first", writer).name
    aaf = (tmp_path / "first").rename(tmp_path / "moved") / name

    assert_plays(aaf, session)
    check_container(aaf)
    check_protocol(aaf)
    with aaf2.open(str(aaf)) as file:
        assert len(file.content.essencedata) + len(list(aaf.parent.glob("Media/*"))) == 2 * len(pans)
        _, *sound, markers = next(file.content.toplevel()).slots
        assert [float(each.value) for slot in sound for each in slot.segment.parameters] == 3 * pans
        assert [slot["PhysicalTrackNumber"].value for slot in sound] == list(range(1, 3 * len(pans) + 1))
        colour = {tag.name: tag.value >> 8 for tag in sound[-1]["TimelineMobAttributeList"].value}
        assert colour == {"_COLOR_R": 3, "_COLOR_G": 128, "_COLOR_B": 255}
        assert [each["CommentMarkerUser"].value for each in markers.segment.components] == [f"{c} Tür" for c in "ADBEC"]
        reels = {mob.name: mob.comments["Reel"] for mob in file.content.mastermobs()}
        assert reels == {each.slot.final.stem: each.reel for each in session.regions}
        assert [mob.name for mob in file.content.sourcemobs() if kind(mob.descriptor) == "TapeDescriptor"] == ["D1S1"]
    clips = otio.adapters.read_from_file(str(aaf)).find_clips()
    assert {(clip.name, clip.source_range.start_time.to_frames(24)) for clip in clips} == {
        (each.slot.final.stem, clock.start_frame + each.frames.start) for each in session.regions
    }


def test_a_linked_aaf_names_its_media_by_their_full_path_too(tmp_path):
    aaf = written(session_with(clock_at(), [region(tmp_path, clock_at(), "A", 0)]), tmp_path / "a b%", linked)
    with aaf2.open(str(aaf)) as file:
        found = [mob.descriptor["Locator"].value for mob in file.content.sourcemobs() if "Locator" in mob.descriptor]
        urls = [urlparse(locators[0]["URLString"].value) for locators in found]
    assert {Path(url2pathname(url.path)) for url in urls} == set(aaf.parent.glob("Media/*.wav")) != set()


@pytest.mark.parametrize(
    ("fps", "frame", "late", "in_frames"),
    [
        ("24", 7, 0, (True, True)),
        ("24", 7, 1, (True, False)),
        ("29.97df", 10, 0, (True, False)),
        ("29.97df", 11, 0, (False, False)),
    ],
)
def test_it_counts_in_frames_wherever_that_moves_nothing(tmp_path, fps, frame, late, in_frames):
    clock = clock_at(fps)
    session = session_with(
        clock, [region(tmp_path, clock, "A", 5), region(tmp_path, clock, "B", 15 + frame, late=late)]
    )
    aaf = written(session, tmp_path / "out")
    assert edit_rates(aaf) == tuple(clock.fps if each else 48000 for each in in_frames)
    assert_plays(aaf, session)


def test_a_mob_keeps_its_id_until_its_clip_changes(tmp_path):
    def ids(name, *clips):
        (tmp_path / name).mkdir()
        row = [region(tmp_path / name, clock_at(), cue, frame, seed=seed) for cue, frame, seed in clips]
        row = [replace(each, reel=each.hit.cue) for each in row]  # So that only the samples tell of a change
        with aaf2.open(str(written(session_with(clock_at(), row), tmp_path / name / "out"))) as file:
            return {mob.name[0]: mob.mob_id for mob in [*file.content.mastermobs(), *file.content.toplevel()]}

    old = ids("old", ("A", 0, 0), ("B", 10, 0), ("C", 20, 1), ("D", 30, 2))
    new = ids("new", ("B", 10, 0), ("C", 20, 3), ("D", 31, 2))
    assert [name for name in new if new[name] == old[name]] == ["B"]
    assert ids("again", ("B", 10, 0), ("C", 20, 3), ("D", 31, 2)) == new


@pytest.mark.parametrize("writer", [embedded, linked])
def test_a_session_with_no_clips_is_a_whole_file(tmp_path, writer):
    aaf = written(session_with(clock_at()), tmp_path / "out", writer)
    check_protocol(aaf)
    assert otio.adapters.read_from_file(str(aaf)).global_start_time.to_timecode() == "00:59:58:00"


@pytest.mark.slow
def test_another_library_can_edit_and_save_it(tmp_path):
    session = session_with(clock_at(), [region(tmp_path, clock_at(), f"C{n}", 4 * n, seed=n % 9) for n in range(20)])
    aaf = written(session, tmp_path / "out")
    with aaf2.open(str(aaf), "rw") as file:
        gone = next(mob for mob in file.content.mastermobs() if mob.name.startswith("C0 "))
        for slot in list(next(file.content.toplevel()).slots)[1:3]:
            slot.segment.segments[0].components[0] = file.create.Filler("sound", 3)
        file.content.mobs.pop(gone.mob_id)
        file.content.mobs.append(file.create.MasterMob("New"))
    del session.tracks[0].regions[0]
    assert_plays(aaf, session)


@pytest.mark.parametrize("size", [0, 1, 64, 4095, 4096, 4097, pytest.param(460_000_000, marks=pytest.mark.slow)])
def test_a_stream_of_any_size_comes_back(tmp_path, size):
    """The largest needs more sectors of the allocation table than the header can list."""
    end = b"the end"[:size]
    with (tmp_path / "file").open("wb") as file:
        container = CompoundFile(file)
        streams = {"before": container.stream(b"1"), "it": container.reserve(size), "after": container.stream(b"2")}
        container.fill(streams["it"], size - len(end), end)
        container.finish(container.storage(b"", streams), b"")
    with olefile.OleFileIO(str(tmp_path / "file"), raise_defects=olefile.DEFECT_POTENTIAL) as file:
        stream = file.openstream("it")
        stream.seek(size - len(end))
        assert (stream.read(), file.openstream("before").read(), file.openstream("after").read()) == (end, b"1", b"2")


def test_the_container_stops_before_the_bytes_that_windows_locks():
    with pytest.raises(OSError, match="aaf_linked"):
        CompoundFile(io.BytesIO()).reserve(2**31 - 4096)


@pytest.mark.slow
@pytest.mark.parametrize("path", SEQUENCES, ids=lambda path: path.name)
def test_real_files_keep_the_rules_that_ours_are_held_to(path):
    check_protocol(path)


@pytest.mark.slow
@pytest.mark.skipif(not REAL, reason="../shared/data/editorial is absent")
def test_each_property_is_stored_as_media_composer_stores_it(tmp_path):
    def forms(path):
        with aaf2.open(str(path)) as file:
            parts = [part for mob in file.content.mobs for part, _ in mob.walk_references()]
            pan = file.dictionary.lookup_operationdef("Audio Pan").auid
            fields = [(kind(part), field) for part in parts for field in part.properties()]
            found = {(name, f.name.lower()): (f.format, getattr(f, "key_pid", None)) for name, f in fields}
            return found, (file.cfb.class_id, file.cfb.root.class_id, file.cfb.sector_size, pan)

    session = session_with(clock_at(), [region(tmp_path, clock_at(), "A", 3)])
    (ours, our_file), (avids, avids_file) = forms(written(session, tmp_path / "out")), forms(AVID)
    for path in REAL:
        if "time-warp" in path.name or "marker-over" in path.name:
            avids |= forms(path)[0]
    assert our_file == avids_file
    assert {key: avids.get(key) for key in ours} == ours


@pytest.mark.parametrize(
    ("fps", "rate"),
    [
        ("29.97df", 48000),
        *(pytest.param(fps, rate, marks=pytest.mark.slow) for fps in RATES for rate in (44100, 48000, 192000)),
    ],
)
def test_importing_it_gives_back_its_start_its_end_and_each_hit(tmp_path, fps, rate):
    clock = clock_at(fps, rate)
    lates = [0, 0, 0, 0, 0, 1, -1, 333]
    row = [region(tmp_path, clock, f"C{n}", 11 * n, frames=2, late=late) for n, late in enumerate(lates)]
    for name, clips in {"all": row, "first": row[:1]}.items():
        session = replace(session_with(clock, row), tracks=session_with(clock, clips).tracks)
        sheet = import_sheet(written(session, tmp_path / name), Import()).sheet
        timeline = [sheet["timeline"][key] for key in ("fps", "start_timecode", "end_timecode", "sample_rate")]
        assert timeline == [fps, clock.label(0), clock.label(101), rate]
        places = [(cue["at_timecode"], "offset_ms" in cue) for cue in sheet["cues"]]
        assert places == [(clock.label(11 * n + 1), bool(late)) for n, late in enumerate(lates)]
        assert [cue.target for cue in check_sheet(sheet)[0].cues] == [hit.sample for hit in session.hits]


def allowed_bytes(sheet):
    with_it, without = (describe_plan(check_sheet(each)[0]).estimate_bytes for each in (sheet, sheet | {"markers": []}))
    return with_it - without


def test_the_limit_counts_a_shared_sound_once_and_a_linked_aaf_has_none(tmp_path):
    sound = save(tmp_path / "long.wav", burst(seconds=20))
    cues = [{"at_seconds": 30 + n, "audio_path": sound} for n in range(400)]
    sheet = sheet_of(*cues, timeline={"duration_seconds": 500}, markers=["aaf"])
    assert allowed_bytes(sheet) < 30e6
    sheet["cues"] = [cue | {"gain_db": -n / 100} for n, cue in enumerate(cues)]
    with pytest.raises(HitpointError, match=r"2\.\d\d GB") as refusal:
        check_sheet(sheet)
    assert "`aaf_linked`" in refusal.value.hint
    assert allowed_bytes(sheet | {"markers": ["aaf_linked"]}) > 400 * 20 * 48000 * 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fps", "output"),
    [
        ("24", {}),
        ("29.97df", {"handles_frames": 2, "two_pop": True, "format": "FLAC"}),
        ("25", {"channels": "5.1", "split_mono": True, "trim_tails": True, "bit_depth": "16"}),
    ],
)
def test_a_delivery_holds_its_clips_in_both_forms_within_the_estimate(render, hit_file, fps, output):
    cues = [{"at_frame": 31 + 7 * n, "audio_path": hit_file, "gain_db": -(n % 2)} for n in range(12)]
    cues += [{"at_frame": 1, "audio_path": hit_file}, {"at_samples": 100_001, "audio_path": hit_file}]
    sheet = sheet_of(*cues, timeline={"fps": fps}, output=output, markers=["aaf", "aaf_linked"])
    result = render(sheet)
    assert ("aaf_counts_samples" in [notice.code for notice in result.warnings]) == (fps == "29.97df")
    aafs = Path(result.files.aaf), Path(result.files.aaf_linked)
    for aaf in aafs:
        check_protocol(aaf)
        slots = played(aaf)
        for cue in result.cues:
            rows = [row for name, row in slots.items() if name.rpartition(".")[0] == cue.track]
            own = [clip for row in rows for clip in row if clip[0] == Path(cue.clip.path).stem]
            assert {start for _, start, _ in own} == {cue.clip.start_sample}
            assert np.array_equal(np.column_stack([mono for *_, mono in own]), read(cue.clip.path))
        imported = check_sheet(import_sheet(aaf, Import()).sheet)[0]
        assert [cue.target for cue in imported.cues] == sorted(cue.hit_sample for cue in result.cues)
    size = sum(path.stat().st_size for path in [*aafs, *Path(result.folder).glob("Media/*")])
    assert size <= allowed_bytes(sheet)

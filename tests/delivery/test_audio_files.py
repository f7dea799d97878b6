"""Group stems, the fold-down, mono files and long files, from whole renders."""

import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from flash_and_click import FLASH, click_after_flash_ms, flash_movie, sound, streams
from wavinfo import WavInfoReader

from hitpoint.clients.delivery_view import print_delivery
from hitpoint.clients.verify_verb import verify_paths
from hitpoint.delivery.encoder import Encoder
from hitpoint.delivery.mixes import MixWriter
from hitpoint.dsp.mix import Mixer
from hitpoint.flows import plan_cue_sheet
from movies import ffmpeg
from support import RATE, burst, read, save, sheet_of, stamp, true_peak_db

slow = pytest.mark.slow
SUFFIXES = {
    "stereo": ["L", "R"],
    "5.1": ["L", "R", "C", "LFE", "Ls", "Rs"],
    "7.1": ["L", "R", "C", "LFE", "Lsr", "Rsr", "Lss", "Rss"],
}
HALF_POWER = 0.5**0.5


@pytest.fixture
def sheet(tmp_path):
    """Three cues that overlap, in two groups."""
    files = [save(tmp_path / f"{seed}.wav", burst(seed=seed)) for seed in range(3)]

    def sheet(groups=("Hits", "Doors", "Hits"), gain_db=0, fields=(), **output):
        cues = [
            {"id": f"C{n}", "at_seconds": 1 + n / 5, "audio_path": files[n], "group": group, "gain_db": gain_db}
            for n, group in enumerate(groups)
        ]
        return sheet_of(*cues, output=output, **dict(fields))

    return sheet


def folded(audio):
    """Lo/Ro of ITU-R BS.775, from the WAV order."""
    surrounds = audio[:, 4:].reshape(len(audio), -1, 2).sum(1)
    return audio[:, :2] + HALF_POWER * (audio[:, 2:3] + surrounds)


def verified(result):
    verdicts = verify_paths([Path(result.folder)], None)
    assert all(verdict["ok"] for verdict in verdicts)
    return {verdict["path"] for verdict in verdicts}


@pytest.mark.parametrize(
    ("layout", "depth"),
    [
        pytest.param(layout, depth, marks=() if (layout, depth) == ("stereo", "24") else slow)
        for layout in SUFFIXES
        for depth in ("16", "24", "32f")
    ],
)
def test_stems_sum_to_the_track_and_mono_files_are_their_channels(render, sheet, layout, depth):
    result = render(sheet(channels=layout, bit_depth=depth, group_stems=True, split_mono=True))
    files = result.files
    stems = {group: read(path) for group, path in files.group_stems.items()}
    error = {"16": 3 * 1.5 * 2**-15, "24": 3 * 0.5 * 2**-23 + 2**-24, "32f": 2**-23}[depth]
    np.testing.assert_allclose(sum(stems.values()), read(result.track.path), rtol=0, atol=error)
    firsts = {group: np.abs(audio).max(1).nonzero()[0][0] for group, audio in stems.items()}
    assert firsts == pytest.approx({"Hits": RATE, "Doors": 1.2 * RATE}, abs=RATE / 10)

    sets = {result.track.path: files.split_mono}
    sets |= {path: files.split_group_stems[group] for group, path in files.group_stems.items()}
    for whole, mono in sets.items():
        assert [*mono.values()] == [whole.replace(".wav", f".{suffix}.wav") for suffix in SUFFIXES[layout]]
        assert np.array_equal(np.hstack([read(path) for path in mono.values()]), read(whole))
        assert {stamp(path) for path in (whole, *mono.values())} == {3600 * RATE}
        names = [track.name for path in mono.values() for track in WavInfoReader(path).ixml.track_list]
        assert names == [*mono]

    listed = {*sets, *(path for mono in sets.values() for path in mono.values()), files.fold_down} - {None}
    assert verified(result) == listed | {cue.clip.path for cue in result.cues}
    assert {cue.placement_check for cue in result.cues} == {"ok"}
    assert (files.fold_down is None) == (layout == "stereo")


@slow
@pytest.mark.parametrize(("kind", "layout"), [("FLAC", "7.1"), ("AIFF", "stereo")])
def test_other_formats_have_stems_and_mono_files_too(render, sheet, kind, layout):
    result = render(sheet(format=kind, channels=layout, group_stems=True, split_mono=True))
    track = read(result.track.path)
    np.testing.assert_allclose(sum(map(read, result.files.group_stems.values())), track, rtol=0, atol=2**-22)
    assert np.array_equal(np.hstack([read(path) for path in result.files.split_mono.values()]), track)
    assert len(verified(result)) == 3 + 3 * (1 + track.shape[1]) + (layout != "stereo")


@slow
@pytest.mark.parametrize("layout", ["stereo", "5.1"])
def test_a_stem_does_not_clip_where_groups_cancel_in_the_track(render, tmp_path, layout):
    files = {"Up": save(tmp_path / "up.wav", burst(level=0.9)), "Down": save(tmp_path / "down.wav", -burst(level=0.9))}
    cues = [{"at_seconds": 1, "audio_path": files[group], "group": group, "sync": "start"} for group in [*files] * 3]
    result = render(sheet_of(*cues, output={"channels": layout, "group_stems": True}))
    start = result.cues[0].clip.start_sample
    clip = read(result.cues[0].clip.path)
    stem = read(result.files.group_stems["Up"])[start : start + len(clip)]
    assert np.abs(read(result.track.path)).max() < 1e-6 < 0.8 < np.abs(stem).max()
    np.testing.assert_allclose(stem, 3 * clip, rtol=0, atol=2**-21)


@slow
def test_the_placement_check_catches_a_stem_that_lacks_a_cue(render, sheet, monkeypatch):
    honest = MixWriter.stream

    def lacking(writer, cues, progress):
        return honest(writer, [] if [cue.group for cue in cues] == ["Doors"] else cues, progress)

    monkeypatch.setattr(MixWriter, "stream", lacking)
    assert [cue.placement_check for cue in render(sheet(group_stems=True)).cues] == ["ok", "failed", "ok"]


@slow
def test_any_name_of_a_group_gives_a_file_of_its_own_in_the_stems_folder(render, sheet):
    groups = ("../a/b", "..:a:b", "..?a?b.L")
    result = render(sheet(groups, group_stems=True, split_mono=True, fields={"name": "é" * 80}))
    paths = [*result.files.group_stems.values()]
    paths += [path for mono in result.files.split_group_stems.values() for path in mono.values()]
    assert sorted(result.files.group_stems) == sorted(groups)
    assert sorted(map(Path, paths)) == sorted(Path(result.folder, "Stems").glob("*.wav"))
    assert len(paths) == 9
    assert all("_a_b" in path for path in paths)
    for group, path in result.files.group_stems.items():
        assert WavInfoReader(path).ixml.raw_xml.findtext("NOTE").endswith(group)


@slow
def test_mono_files_take_their_track_s_number_in_a_used_folder(render, sheet, tmp_path):
    render(sheet(), tmp_path / "out")
    result = render(sheet(split_mono=True), tmp_path / "out")
    names = [Path(path).name for path in (result.track.path, *result.files.split_mono.values())]
    assert names == ["Reel 2.wav", "Reel 2.L.wav", "Reel 2.R.wav"]


@slow
@pytest.mark.parametrize("layout", ["5.1", "7.1"])
def test_a_quiet_track_s_fold_down_is_its_lo_ro(render, sheet, layout):
    result = render(sheet(channels=layout))
    assert (result.fold_down.gain_db, result.fold_down.path) == (0, result.files.fold_down)
    assert stamp(result.files.fold_down) == stamp(result.track.path)
    np.testing.assert_allclose(read(result.files.fold_down), folded(read(result.track.path)), rtol=0, atol=2**-21)


@slow
@pytest.mark.parametrize(("normalize", "depth", "ceiling_db"), [("ceiling", "16", -1), ("none", "32f", -6)])
def test_a_fold_down_is_turned_down_to_the_ceiling_and_says_so(render, sheet, capsys, normalize, depth, ceiling_db):
    result = render(sheet(gain_db=12, channels="5.1", normalize=normalize, bit_depth=depth, ceiling_db=ceiling_db))
    about = result.fold_down
    audio = read(about.path)
    assert about.gain_db < -0.5
    np.testing.assert_allclose(audio, folded(read(result.track.path)) * 10 ** (about.gain_db / 20), rtol=0, atol=2e-4)
    assert ceiling_db - 0.03 < about.true_peak_dbtp <= ceiling_db
    assert true_peak_db(audio) == pytest.approx(ceiling_db, abs=0.2)
    print_delivery(result.model_dump(mode="json"))
    printed = capsys.readouterr().out
    assert f"turned down {-about.gain_db:.2f} dB" in printed
    assert " WAV in 5.1\n" in printed


@slow
def test_a_re_run_mixes_and_encodes_nothing(render, sheet, monkeypatch):
    asked = sheet(channels="5.1", group_stems=True, split_mono=True, bit_depth="16")
    first = render(asked)
    monkeypatch.setattr(Mixer, "mix", None)
    monkeypatch.setattr(Encoder, "encode", None)
    assert np.array_equal(read(render(asked).files.fold_down), read(first.files.fold_down))


@slow
def test_the_movies_of_a_surround_sheet_have_its_fold_down(render, tmp_path):
    click = save(tmp_path / "click.wav", np.pad(np.full((1, 2), 0.5), ((0, 999), (0, 0))))
    cue = {"at_seconds": FLASH / 24, "audio_path": click, "sync": "start"}
    picture = str(flash_movie(tmp_path / "cut.mov"))
    result = render(sheet_of(cue, picture=picture, markers=["movie", "review_movie"], output={"channels": "7.1"}))
    for path in (result.files.movie, result.files.review_movie):
        assert streams(path)["audio"]["channels"] == 2
        assert abs(click_after_flash_ms(path)) < 0.05
    heard = sound(result.files.movie)
    np.testing.assert_allclose(heard, read(result.files.fold_down)[: len(heard)], rtol=0, atol=2**-20)


@slow
@pytest.mark.parametrize(("stems", "depth"), [("clips", "16"), ("full_length", "24")])
def test_a_clip_s_bytes_depend_on_nothing_but_the_clip(render, hit_file, stems, depth):
    """The cues are alike in all but the start of their ids, so their reels could collide."""
    cues = [{"id": f"{side} door", "at_seconds": 1, "audio_path": hit_file, "gain_db": -9} for side in "abc"]
    fields = {"stems": stems, "markers": ["wav_cues"], "output": {"bit_depth": depth}}
    first = render(sheet_of(*cues, **fields))
    time.sleep(1)
    second = render(sheet_of(cues[2], cues[0] | {"id": "new", "at_seconds": 3}, cues[1], name="Cut 2", **fields))
    clips = [
        {cue.id: (Path(cue.clip.path).name, Path(cue.clip.path).read_bytes()) for cue in result.cues}
        for result in (first, second)
    ]
    assert [clips[0][cue] == clips[1][cue] for cue in ("b door", "c door")] == [True, True]
    assert len({cue.clip.reel for cue in first.cues}) == 3


@slow
@pytest.mark.parametrize("kind", ["WAV", "FLAC"])
def test_a_dry_run_counts_stems_mono_files_and_the_fold_down(render, sheet, home, kind):
    asked = sheet(format=kind, channels="7.1", group_stems=True, split_mono=True)
    plan = plan_cue_sheet(asked)
    written = sum(Path(path).stat().st_size for path in verified(render(asked)))
    assert written <= plan.estimate_bytes <= (1.2 * written if kind == "WAV" else np.inf)
    cached = sum(path.stat().st_size for path in home.rglob("*") if path.name.startswith("pcm."))
    assert 0 < cached <= plan.estimate_home_bytes


@slow
def test_a_track_past_4_gib_is_rf64_and_is_read_to_its_end(render, hit_file):
    seconds = 5100
    cues = [{"at_seconds": at, "audio_path": hit_file} for at in (1, seconds - 1)]
    output = {"channels": "5.1", "group_stems": True}
    result = render(sheet_of(*cues, timeline={"duration_seconds": seconds}, output=output, markers=["wav_cues"]))
    assert [cue.placement_check for cue in result.cues] == ["ok", "ok"]
    for path in (result.track.path, *result.files.group_stems.values()):
        stat = Path(path).stat()
        assert stat.st_size > 2**32 > 100 * 512 * getattr(stat, "st_blocks", 0)
        info = soundfile.info(path)
        assert (info.format, info.frames) == ("RF64", seconds * RATE)
        first = soundfile.read(path, 2 * RATE)[0]
        assert np.abs(first).max() > 0.1
        assert np.array_equal(soundfile.read(path, start=-2 * RATE)[0], first)

        end = Path(result.folder).with_name(f"end of {Path(path).name}")
        ffmpeg("-ss", str(seconds - 2), "-i", path, "-c:a", "pcm_s24le", str(end))
        assert np.array_equal(read(end), first)
        assert streams(path)["audio"]["channel_layout"] == "5.1"

        wav = WavInfoReader(path)
        assert (wav.data.frame_count, wav.bext.time_reference) == (seconds * RATE, 3600 * RATE)
        assert [at for _, at in wav.cues.each_cue()] == [RATE, (seconds - 1) * RATE]
    assert soundfile.info(result.files.fold_down).format == "WAV"
    assert verify_paths([Path(result.track.path)], None)[0]["ok"]

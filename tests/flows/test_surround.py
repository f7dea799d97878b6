"""Pans and surround layouts, through whole jobs."""

import io
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hitpoint.delivery import listening
from hitpoint.reels.rendering import check_sheet
from hitpoint.sheets.estimate import cache_bytes, delivery_bytes
from support import LEAD, RATE, burst, read, save, sheet_of
from surround_sounds import LFE, C, L, R, level_db, lo_ro

pytestmark = pytest.mark.slow
FLOAT = {"bit_depth": "32f", "normalize": "none"}
REEL = {"reel": "R"}


@pytest.fixture
def surround_file(tmp_path):
    """It sounds in the right surround alone."""
    soundfile.write(path := tmp_path / "six.wav", burst(seed=2)[:, :1] * np.eye(6)[5], RATE, "FLOAT", format="WAVEX")
    return str(path)


def size(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.suffix in (".wav", ".npy"))


@pytest.mark.parametrize(("layout", "channels"), [("5.1", 6), ("7.1", 8)])
def test_every_sort_of_cue_is_placed_and_checked(flows, home, hit_file, surround_file, layout, channels):
    cues = [
        {"at_seconds": 1, "audio_path": hit_file, "pan": "left"},
        {"at_seconds": 2, "audio_path": surround_file},
        {"at_seconds": 3, "audio_path": surround_file, "layers": [{"audio_path": hit_file}]},
        {"at_seconds": 4, "kind": "tick", "repeat": {"every_seconds": 0.2, "times": 3}, "ends": {"at_seconds": 4.5}},
        {"at_seconds": 5, "kind": "hit", "length_s": 1, "starts": {"at_seconds": 4.75}},
    ]
    sheet = sheet_of(*cues, timeline={"duration_seconds": 8}, output=FLOAT | {"channels": layout})
    plan = check_sheet(sheet)[0]
    result = flows.render_cue_sheet(sheet)
    assert [(cue.placement_check, cue.onset_check.status) for cue in result.cues] == [("ok", "ok")] * 5
    assert size(result.folder) <= delivery_bytes(plan)
    assert size(home / "cache") <= cache_bytes(plan)
    track = read(result.track.path)
    strikes = [abs(track[at * RATE :][:2400]).max(0) > 1e-3 for at in (1, 2, 3)]
    right_surround = channels - 1
    assert [np.flatnonzero(sounds).tolist() for sounds in strikes] == [
        [L, LFE],
        [right_surround],
        [L, R, C, LFE, right_surround],
    ]
    assert not track[round(4.5 * RATE) : round(4.75 * RATE)].any()
    assert read(result.files.fold_down) == pytest.approx(lo_ro(track), abs=1e-6)


def test_a_cue_s_own_pan_wins_over_the_default(flows, hit_file):
    cues = [{"at_seconds": 1, "audio_path": hit_file}, {"at_seconds": 3, "audio_path": hit_file, "pan": 0}]
    track = read(flows.render_cue_sheet(sheet_of(*cues, defaults={"pan": "right"}, output=FLOAT)).track.path)
    assert not track[: 2 * RATE, L].any()
    assert level_db(track[: 2 * RATE]) == pytest.approx(level_db(burst()), abs=0.01)
    assert np.array_equal(track[3 * RATE - LEAD :][: len(burst())], read(hit_file))


@pytest.mark.parametrize("layout", ["stereo", "7.1"])
def test_a_reel_is_measured_previewed_and_offered_with_its_pan(flows, hit_file, layout):
    cue = {"id": "A", "at_seconds": 1, "audio_path": hit_file}
    flows.create_reel(REEL | {"sheet": sheet_of(cue, output=FLOAT | {"channels": layout})})
    flows.apply_ops(REEL | {"ops": [{"type": "cue.set", "cue": "A", "patch": {"pan": -1}}]})
    track = flows.render_cue_sheet(REEL).track
    preview = read(flows.render_preview(REEL).file.path)
    assert np.array_equal(preview, read(track.path))
    assert not preview[:, R].any()
    assert flows.render_and_measure(REEL).measures.loudness_lufs == pytest.approx(track.loudness_lufs, abs=0.02)
    compared = flows.compare_to_reference(REEL | {"audio_path": hit_file})
    assert compared.measures.loudness_lufs == pytest.approx(track.loudness_lufs, abs=0.02)

    variations = [{"label": "Right", "patch": {"pan": "right"}}, {"label": "Middle", "patch": {"pan": 0}}]
    options = flows.propose_variations(REEL | {"cue": "A", "variations": variations}).options
    for option, sounding in zip(options, ([True, False], [False, True], [True, True]), strict=True):
        sound = listening.option_sound(option.path)
        heard = sound if layout == "stereo" else io.BytesIO(b"".join(sound.chunks(0, sound.size)))
        assert read(heard).any(0).tolist() == sounding


def test_the_fold_down_of_a_5_1_track_is_near_the_stereo_track(flows, tmp_path):
    long = save(tmp_path / "long.wav", burst(seconds=3))
    cues = [
        {"at_seconds": 1, "kind": "hit"},
        {"at_seconds": 2, "audio_path": long},
        {"at_seconds": 4, "kind": "whoosh"},
    ]
    stereo, wide = (
        flows.render_cue_sheet(sheet_of(*cues, output=FLOAT | {"channels": to})) for to in ("stereo", "5.1")
    )
    assert wide.track.loudness_lufs == pytest.approx(stereo.track.loudness_lufs, abs=1)
    assert wide.fold_down.loudness_lufs == pytest.approx(stereo.track.loudness_lufs, abs=1)

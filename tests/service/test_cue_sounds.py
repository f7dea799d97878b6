"""The service's side of hearing a reel with no render."""

import numpy as np
import pytest

from hitpoint.delivery.audio_blocks import audio_block
from hitpoint.dsp.resample import resample
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.live_sounds import BLOCK_FRAMES
from hitpoint.sounds.placeable import cached_sound
from support import burst, endless_sheet, save, sheet_of


def cues_of(user, reel):
    return {cue["id"]: cue for cue in user.call("get_cue_sounds", reel=reel)["cues"]}


@pytest.mark.parametrize("rates", [(48_000, 48_000), (44_100, 48_000), (96_000, 48_000), (192_000, 44_100)])
def test_blocks_join_to_the_whole_sound_at_another_rate(rates):
    audio = burst(rate=rates[0], seconds=3)
    asked = cached_sound(audio, 0).model_dump(include={"digest", "checksum", "frames"})
    asked |= {"sample_rate": rates[0], "to_rate": rates[1]}
    wanted = resample(audio, *rates)
    count = -(-len(wanted) // BLOCK_FRAMES)
    blocks = [np.frombuffer(audio_block(asked | {"block": n}), "<f4").reshape(2, -1).T for n in range(count)]
    assert abs(np.concatenate(blocks) - wanted).max() < 1e-6
    for wrong, field in (({"block": count}, "/block"), ({"digest": "../x"}, "/digest"), ({"checksum": "0"}, None)):
        with pytest.raises(HitpointError) as refused:
            audio_block(asked | {"block": 0} | wrong)
        assert refused.value.field == field


def test_an_empty_reel_has_a_length(user):
    user.call("create_reel", reel="No sounds", sheet=sheet_of())
    read = user.call("get_cue_sounds", reel="No sounds")
    assert (read["cues"], read["length_seconds"]) == ([], 6)


@pytest.mark.slow
def test_reading_makes_nothing_and_finds_what_a_render_made(user, hit_file):
    cues = [
        {"id": "A", "at_seconds": 2, "direction": "a dry tick for reading"},
        {"id": "B", "at_seconds": 5.9, "audio_path": hit_file, "pan": 0.5, "group": "Doors"},
    ]
    sheet = sheet_of(*cues, timeline={"tail": "extend"}, output={"two_pop": True})
    user.call("create_reel", reel="Read sounds", sheet=sheet)
    takes = user.call("list_takes")["total"]
    assert not cues_of(user, "Read sounds")["A"]["ready"]
    assert user.call("list_takes")["total"] == takes

    assert user.finished("render_cue_sheet", reel="Read sounds")["state"] == "complete"
    read = user.call("get_cue_sounds", reel="Read sounds")
    first, second = read["cues"]
    assert first["ready"]
    assert [second[key] for key in ("group", "start_seconds", "hit_seconds", "stop_seconds")] == [
        "Doors",
        5.8,
        5.9,
        6.4,
    ]
    assert read["length_seconds"] == pytest.approx(154 / 24)
    audio = second["audio"]
    query = {key: audio[key] for key in ("checksum", "frames", "sample_rate")} | {"to_rate": 48_000}
    block = user.get(f"/audio/{audio['digest']}/0", params=query)
    assert (len(block.content), "immutable" in block.headers["cache-control"]) == (8 * audio["frames"], True)


def test_cues_whose_file_is_gone_keep_their_place_and_say_why(user, tmp_path):
    path = save(tmp_path / "gone.wav", burst())
    cues = [
        {"id": "A", "at_seconds": 1, "audio_path": path},
        {"id": "B", "at_frame": 48, "same_as": "A", "group": "Doors"},
    ]
    user.call("create_reel", reel="All gone", sheet=sheet_of(*cues))
    (tmp_path / "gone.wav").unlink()
    found = cues_of(user, "All gone")
    assert [cue["hit_seconds"] for cue in found.values()] == [1, 2]
    assert [cue["group"] for cue in found.values()] == ["Effects", "Doors"]
    assert all("gone.wav" in cue["error"]["message"] for cue in found.values())


@pytest.mark.slow
def test_sounds_are_made_once_beside_a_long_job_and_in_no_list(user, hit_file):
    cues = [{"id": name, "at_seconds": 1, "direction": f"a knock aside {name}"} for name in "ABC"]
    user.call("create_reel", reel="Aside", sheet=sheet_of(*cues))
    long = user.call("render_cue_sheet", **endless_sheet(audio_path=hit_file))
    try:
        first, second = (user.call("make_cue_sounds", reel="Aside", cues=["C", "gone", "A"]) for _ in range(2))
        assert first["job_id"] == second["job_id"]
        assert user.call("wait_for_job", job_id=first["job_id"])["result"]["made"] == ["C", "A"]
        assert [cue["ready"] for cue in cues_of(user, "Aside").values()] == [True, False, True]
        assert [(job["job_id"], job["state"]) for job in user.call("list_jobs", limit=1)["jobs"]] == [
            (long["job_id"], "running")
        ]
    finally:
        user.call("cancel_job", job_id=long["job_id"])

"""Files with more than two channels, in a surround sheet."""

import numpy as np
import pytest
import soundfile

from movies import ffmpeg
from support import LEAD, RATE, burst
from surround_sounds import HALF, LFE, C, level_db, played

HZ = np.array([300, 500, 700, 60, 1100, 1300, 1500, 1700])


def tones(path, channels, mask=None, rate=RATE):
    audio = 0.1 * np.sin(2 * np.pi * np.arange(rate)[:, None] * HZ[:channels] / rate)
    soundfile.write(path, audio, rate, format="WAV" if mask is None else "WAVEX")
    if mask is not None:
        data = bytearray(path.read_bytes())
        data[40:44] = mask.to_bytes(4, "little")
        path.write_bytes(data)
    return path


def routes(layout, path, hz=HZ, **cue):
    """For each channel of the layout, the channels of the file that it has, and their gains."""
    audio, _, warnings = played(layout, audio_path=str(path), sync="start", **cue)
    middle = audio[RATE // 4 : 3 * RATE // 4]
    gains = 20 * abs(middle.T @ np.exp(2j * np.pi * np.arange(len(middle))[:, None] * hz / RATE)) / len(middle)
    return [{index: round(gain, 1) for index, gain in enumerate(row.tolist()) if gain > 0.1} for row in gains], warnings


def whole(*sources):
    return [{} if source is None else dict.fromkeys(np.atleast_1d(source).tolist(), 1) for source in sources]


@pytest.mark.parametrize(
    ("layout", "channels", "mask", "expected", "warnings"),
    [
        ("5.1", 6, 0x3F, whole(0, 1, 2, 3, 4, 5), []),
        ("5.1", 6, 0x60F, whole(0, 1, 2, 3, 4, 5), []),
        ("5.1", 6, None, whole(0, 1, 2, 3, 4, 5), ["channels_guessed"]),
        ("5.1", 4, 0x33, whole(0, 1, None, None, 2, 3), []),
        ("5.1", 3, 0xB, whole(0, 1, None, 2, None, None), []),
        ("5.1", 4, 0x107, [*whole(0, 1, 2, None), {3: round(HALF, 1)}, {3: round(HALF, 1)}], ["folded_down"]),
        ("5.1", 8, 0x63F, whole(0, 1, 2, 3, (4, 6), (5, 7)), ["folded_down"]),
        ("7.1", 8, 0x63F, whole(*range(8)), []),
        ("7.1", 6, 0x3F, whole(0, 1, 2, 3, None, None, 4, 5), []),
        ("7.1", 6, 0x60F, whole(0, 1, 2, 3, None, None, 4, 5), []),
    ],
)
def test_channels_are_placed_by_their_mask(tmp_path, layout, channels, mask, expected, warnings):
    assert routes(layout, tones(tmp_path / "a.wav", channels, mask)) == (expected, warnings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "made",
    [
        "a.flac",
        "-q:a 8 a.ogg",
        "a.opus",
        "-b:a 640k a.m4a",
        "-c:a alac a.caf",
        "-lavfi channelsplit=channel_layout=5.1 -c:a pcm_s24le a.mov",
        "-lavfi asplit=6[0s][1s][2s][3s][4s][5s];"
        + ";".join(f"[{number}s]pan=mono|c0=c{number}" for number in range(6))
        + " -c:a alac a.mov",
    ],
    ids=lambda made: made[-12:],
)
def test_each_format_s_own_order_is_followed(tmp_path, made):
    *options, name = made.split()
    ffmpeg("-i", tones(tmp_path / "source.wav", 6, 0x3F), *options, tmp_path / name)
    assert [list(sources) for sources in routes("5.1", tmp_path / name)[0]] == [[channel] for channel in range(6)]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["stereo", "5.1"])
def test_tracks_that_are_not_played_are_warned_of(tmp_path, layout):
    """FFmpeg's ALAC encoder makes stereo tracks of the left and the right, beside four mono ones."""
    split = ("-lavfi", "channelsplit=channel_layout=5.1", "-c:a", "alac")
    ffmpeg("-i", tones(tmp_path / "source.wav", 6, 0x3F), *split, tmp_path / "a.mov")
    assert played(layout, audio_path=str(tmp_path / "a.mov")).warnings == ["other_tracks"]


def test_a_file_keeps_its_channels_through_resampling_and_an_edit(tmp_path):
    path = tones(tmp_path / "a.wav", 6, 0x3F, rate=44_100)
    assert routes("5.1", path)[0] == whole(*range(6))
    edit = {"semitones": -12, "stretch": 2, "reverse": True}
    assert routes("5.1", path, HZ / 2, edit=edit)[0] == whole(*range(6))


def test_its_own_lfe_follows_the_send_and_no_pan(tmp_path):
    path = tones(tmp_path / "a.wav", 6, 0x3F)
    assert routes("5.1", path, lfe_db=-6)[0][LFE] == {3: 0.5}
    assert routes("5.1", path, pan="left")[0] == whole((0, 1, 2), None, None, 3, (4, 5), None)


def test_ambisonics_is_folded_down_and_then_spread(tmp_path):
    audio, _, warnings = played("5.1", audio_path=str(tones(tmp_path / "Hall_AmbiX.wav", 4)))
    assert (audio.shape[1], warnings) == (6, ["folded_down"])


@pytest.mark.slow  # The filters are compiled for each number of channels.
@pytest.mark.parametrize(
    "edit", [{}, {"edit": {"stretch": 1.5}}, {"finish": {"reverb": 0.4, "drive": 0.3, "ember": 1}}]
)
@pytest.mark.parametrize("channel", [C, LFE, 5])
def test_the_hit_is_found_where_a_stereo_sheet_finds_it(tmp_path, channel, edit):
    soundfile.write(tmp_path / "a.wav", burst()[:, :1] * np.eye(6)[channel], RATE, "FLOAT", format="WAVEX")
    cue = {"audio_path": str(tmp_path / "a.wav"), **edit}
    stereo, (audio, sync, _) = played(**cue), played("5.1", **cue)
    assert (sync, len(audio)) == (stereo.sync, len(stereo.audio))
    assert abs(sync - LEAD * edit.get("edit", {}).get("stretch", 1)) < 10
    assert level_db(audio[:, channel]) > level_db(audio) - 2
    assert level_db(audio[:, :2]) < level_db(audio) - 100

import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
import soundfile

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.handover import Handover
from hitpoint.store import user_files
from support import RATE, burst, sheet_of

HALF = 0.5**0.5
FIVE_ONE = [[1, 0, HALF, 0.5, HALF, 0], [0, 1, HALF, 0.5, 0, HALF]]


def tones(path, channels, **options):
    """Each channel has a frequency of its own. The fourth is low enough for an LFE."""
    hz = [60 if index == 3 else 300 + 200 * index for index in range(channels)]
    soundfile.write(path, 0.1 * np.sin(2 * np.pi * np.arange(RATE)[:, None] * hz / RATE), RATE, **options)
    return hz


def gains(path, hz):
    """Of each channel, with its sign, in the left and in the right."""
    audio, _ = user_files.decode(path, span_s=(0.5, 0.9))
    return 20 * audio.T @ np.sin(2 * np.pi * np.arange(len(audio))[:, None] * hz / RATE) / len(audio)


@pytest.mark.parametrize(
    ("name", "expected", "told"),
    [
        ("plain.wav", FIVE_ONE, "by a guess, as it states no layout: L R C LFE Ls Rs."),
        ("quad.wav", [[1, 0, HALF, 0], [0, 1, 0, HALF]], "put AmbiX or FuMa in its name"),
        ("Hall_AmbiX.wav", [[0.5, 0.5, 0, 0], [0.5, -0.5, 0, 0]], "as AmbiX"),
        ("hall.amb", [[HALF, 0, 0.5, 0], [HALF, 0, -0.5, 0]], "as FuMa"),
        ("sphere.wav", [[0.5, 0.5, *[0] * 7], [0.5, -0.5, *[0] * 7]], "no layout: AmbiX"),
        ("mics.wav", [[0.2**0.5, 0] * 5, [0, 0.2**0.5] * 5], "odd channels left"),
    ],
)
def test_channels_are_folded_down_and_the_plan_says_how(tmp_path, name, expected, told):
    hz = tones(path := tmp_path / name, len(expected[0]), format="WAV")
    assert gains(path, hz) == pytest.approx(np.array(expected), abs=0.01)
    (notice,) = check_sheet(sheet_of({"at_seconds": 1, "audio_path": str(path)}))[0].cues[0].notices
    assert notice.code == "folded_down"
    assert told in notice.text


def test_a_channel_mask_counts_for_more_than_the_usual_order(tmp_path):
    hz = tones(path := tmp_path / "two-one.wav", 3, format="WAVEX")
    data = bytearray(path.read_bytes())
    data[40:44] = (0b1011).to_bytes(4, "little")
    path.write_bytes(data)
    assert gains(path, hz) == pytest.approx(np.array([[1, 0, 0.5], [0, 1, 0.5]]), abs=0.01)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize(
    "made",
    ["a.flac", "a.opus", "a.m4a", "-c:a alac a.caf", "-lavfi channelsplit=channel_layout=5.1 -c:a pcm_s24le a.mov"],
)
def test_each_format_s_own_order_of_channels_is_followed(tmp_path, made):
    hz = tones(tmp_path / "source.wav", 6)
    subprocess.run(f"ffmpeg -v error -channel_layout 5.1 -i source.wav {made}".split(), cwd=tmp_path, check=True)
    path = tmp_path / made.split()[-1]
    assert gains(path, hz) == pytest.approx(np.array(FIVE_ONE), abs=0.06)
    assert np.array_equal(user_files.decode(path, span_s=(0.3, 0.7))[0], user_files.decode(path)[0][14_400:33_600])


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3"])
def test_a_span_has_the_samples_of_the_whole(tmp_path, name):
    soundfile.write(path := tmp_path / name, burst(), RATE)
    assert np.array_equal(user_files.decode(path, span_s=(0.25, 0.5))[0], user_files.decode(path)[0][12_000:24_000])


def test_a_second_of_ten_minutes_in_eight_channels_takes_little_memory(tmp_path):
    with soundfile.SoundFile(path := tmp_path / "long.wav", "w", RATE, 8, "PCM_16") as file:
        file.write(np.zeros((1, 8)))
    head = bytearray(path.read_bytes()[:44])
    size = 600 * RATE * 16
    head[4:8], head[40:44] = (size + 36).to_bytes(4, "little"), size.to_bytes(4, "little")
    with path.open("wb") as sparse:
        sparse.write(head)
        sparse.seek(44 + size - 16)
        sparse.write(np.int16([16384, *[0] * 7]).tobytes())
    tracemalloc.start()
    audio, _ = user_files.decode(path, span_s=(599, 600))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (user_files.seconds(path), audio.shape, audio[-1].tolist()) == (600, (RATE, 2), [0.5, 0])
    assert peak < 10e6


def test_an_agent_may_hand_over_a_long_sound_but_no_larger_list():
    Handover(name="long.wav").require_size(4 * 10**9)
    with pytest.raises(HitpointError, match="over 4,000 MB"):
        Handover(name="long.wav").require_size(4 * 10**9 + 1)
    with pytest.raises(HitpointError, match="over 100 MB"):
        Handover(name="cut.edl", purpose="document").require_size(10**8 + 1)

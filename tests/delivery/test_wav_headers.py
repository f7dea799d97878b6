"""Surround headers and RF64, as FFmpeg, wavinfo and libsndfile read them."""

import struct

import numpy as np
import pytest
import soundfile
from flash_and_click import decoded, streams
from wavinfo import WavInfoReader

from hitpoint.delivery.bwf import Stamp, wav_ends
from hitpoint.delivery.encoder import Encoder

RATE = 48_000
SPEAKERS = {
    "5.1": {"L": "FL", "R": "FR", "C": "FC", "LFE": "LFE", "Ls": "BL", "Rs": "BR"},
    "7.1": {"L": "FL", "R": "FR", "C": "FC", "LFE": "LFE", "Lrs": "BL", "Rrs": "BR", "Lss": "SL", "Rss": "SR"},
}
"""FFmpeg's names for ours."""


def write_levels(tmp_path, kind, channels, bits):
    """Channel 1 is at 1/16, channel 2 at 2/16, and so on."""
    encoder = Encoder(kind, RATE, channels, bits, dither=False)
    audio = np.tile(np.arange(1, channels + 1, dtype="f4") / 16, (4801, 1))
    path = tmp_path / f"levels{encoder.suffix}"
    encoder.write(path, [encoder.encode(audio, 0)], len(audio), Stamp(172_800_000, cues=[(5, "HIT")]))
    return path, audio


def at_speakers(path, speakers):
    """FFmpeg picks each by its name."""
    routes = "|".join(f"c{index}={speaker}" for index, speaker in enumerate(speakers))
    data = decoded(path, "a", "-af", f"pan={len(speakers)}c|{routes}", "-f", "f32le")
    return np.frombuffer(data, "<f4").reshape(-1, len(speakers))


@pytest.mark.parametrize(
    ("layout", "bits"),
    [
        ("5.1", 24),
        ("7.1", 32),
        *(pytest.param(*row, marks=pytest.mark.slow) for row in [("5.1", 16), ("5.1", 32), ("7.1", 16), ("7.1", 24)]),
    ],
)
def test_three_readers_find_each_channel_of_a_surround_wav_where_it_belongs(tmp_path, layout, bits):
    speakers = SPEAKERS[layout]
    path, audio = write_levels(tmp_path, "WAV", len(speakers), bits)
    assert streams(path)["audio"]["channel_layout"] == layout
    assert np.array_equal(at_speakers(path, [*speakers.values()][::-1]), audio[:, ::-1])

    info = soundfile.info(path)
    assert (info.format, info.subtype) == ("WAVEX", "FLOAT" if bits == 32 else f"PCM_{bits}")
    assert np.array_equal(soundfile.read(path)[0], audio)

    wav = WavInfoReader(str(path))
    tracks = [(int(track.channel_index), int(track.interleave_index), track.name) for track in wav.ixml.track_list]
    assert tracks == [(number, number, name) for number, name in enumerate(speakers, 1)]
    assert (wav.fmt.audio_format, wav.data.frame_count, wav.bext.time_reference) == (0xFFFE, 4801, 172_800_000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "speakers"), [("5.1(side)", "FL FR FC LFE SL SR"), ("7.1", "FL FR FC LFE BL BR SL SR")]
)
def test_flac_has_the_same_order(tmp_path, layout, speakers):
    path, audio = write_levels(tmp_path, "FLAC", len(speakers.split()), 24)
    assert streams(path)["audio"]["channel_layout"] == layout
    assert np.array_equal(at_speakers(path, speakers.split()[::-1]), audio[:, ::-1])


@pytest.mark.parametrize(("bits", "kind", "size"), [(16, 1, 16), (24, 1, 16), (32, 3, 18)])
def test_a_stereo_header_is_plain(tmp_path, bits, kind, size):
    data = write_levels(tmp_path, "WAV", 2, bits)[0].read_bytes()
    assert struct.unpack_from("<4s4x8sIH", data) == (b"RIFF", b"WAVEfmt ", size, kind)
    assert b"TRACK_LIST" not in data


@pytest.mark.parametrize(("channels", "bits"), [(1, 24), (2, 16), (6, 24), (8, 32)])
def test_a_file_becomes_rf64_at_the_first_frame_that_riff_cannot_count(tmp_path, channels, bits):
    frame_bytes = channels * bits // 8
    stamp = Stamp(7, cues=[(5, "HIT")])
    shape = {"sample_rate": RATE, "channels": channels, "bits": bits}
    most = (2**32 + 6 - sum(map(len, wav_ends(stamp, frames=0, **shape)))) // frame_bytes
    for frames, form in ((most, b"RIFF"), (most + 1, b"RF64")):
        head, tail = wav_ends(stamp, frames=frames, **shape)
        data_bytes = frames * frame_bytes
        size = len(head) + data_bytes + len(tail) - 8
        assert head[:4] == form
        if form == b"RIFF":
            assert (head[4:8], head[-8:]) == (struct.pack("<I", size), struct.pack("<4sI", b"data", data_bytes))
        else:
            assert struct.unpack_from("<i8sIQQQI", head, 4) == (-1, b"WAVEds64", 28, size, data_bytes, frames, 0)
            assert head[-8:] == b"data\xff\xff\xff\xff"

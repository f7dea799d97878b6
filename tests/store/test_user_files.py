import struct

import numpy as np
import pytest
import soundfile

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.sheets.describing import describe_plan
from hitpoint.store import user_files
from support import LEAD, RATE, REAL_SOUNDS, burst, needs_real_sounds, save, sheet_of

FORMATS = ["WAV", "WAVEX", "RF64", "W64", "AIFF", "CAF", "FLAC", "OGG", "MP3"]
RARE_FORMATS = ["AU", "AVR", "SVX", "NIST", "VOC", "MAT4", "MAT5", "MPC2K", "WVE"]
MP3_FRAME_BYTES = 960
"""At 320 kbit/s and 48 kHz."""


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


def mp3(path, *, header):
    soundfile.write(path, burst(), RATE, bitrate_mode="CONSTANT", compression_level=0)
    path.write_bytes(path.read_bytes()[0 if header else MP3_FRAME_BYTES :])
    return path


def warnings(path, **cue):
    plan, _ = check_sheet(sheet_of({"at_seconds": 1, "audio_path": str(path), **cue}))
    return [warning.code for warning in describe_plan(plan).warnings]


@pytest.mark.parametrize("share", [0.5, 0.8])
@pytest.mark.parametrize(("kind", "subtype"), [*((kind, None) for kind in FORMATS + RARE_FORMATS), ("OGG", "OPUS")])
def test_a_file_whose_copy_was_interrupted_is_refused(tmp_path, kind, subtype, share):
    path = tmp_path / "hit.snd"
    soundfile.write(path, burst()[:, 0], RATE, subtype, format=kind)
    assert (len(user_files.decode(path)[0]), user_files.flaws(path)) == (28800, frozenset())
    with pytest.raises(HitpointError, match="cut short"):
        user_files.seconds(cut(path, share))


def test_a_wav_is_known_to_be_cut_short_behind_a_long_header(tmp_path):
    path = tmp_path / "hit.wav"
    save(path, burst(), subtype="PCM_16")
    whole = path.read_bytes()
    path.write_bytes(whole[:36] + b"JUNK\2\0\0\0\0\0" * 200 + whole[36:])
    with pytest.raises(HitpointError, match="holds 49%"):
        user_files.seconds(cut(path, 0.5))


def test_an_mp3_with_no_header_that_ends_inside_a_frame_warns(tmp_path):
    path = mp3(tmp_path / "hit.mp3", header=False)
    assert warnings(path) == []
    path.write_bytes(path.read_bytes()[: 12 * MP3_FRAME_BYTES - 50])
    assert warnings(path) == ["no_end_mark"]


def test_an_mp3_is_known_to_be_cut_short_with_a_tag_behind(tmp_path):
    path = mp3(tmp_path / "hit.mp3", header=True)
    path.write_bytes(path.read_bytes()[: 12 * MP3_FRAME_BYTES - 50] + b"TAG".ljust(128, b"\0"))
    with pytest.raises(HitpointError, match="cut short"):
        user_files.seconds(path)


def test_an_mp3_that_the_decoder_would_stop_reading_early_is_refused(tmp_path):
    path = tmp_path / "hit.mp3"
    soundfile.write(path, np.pad(burst(lead=0), ((0, RATE), (0, 0))), RATE, bitrate_mode="VARIABLE")
    whole = path.read_bytes()
    path.write_bytes(whole[whole.index(whole[:2], 200) :])
    assert soundfile.info(path).frames < RATE
    with pytest.raises(HitpointError, match="variable bit rate"):
        user_files.seconds(path)


@pytest.mark.parametrize(("header", "late", "expected"), [(True, 0, []), (False, 1105, ["encoder_delay"])])
def test_an_mp3_that_starts_late_warns_if_its_start_is_put_on_the_cue(tmp_path, header, late, expected):
    path = mp3(tmp_path / "hit.mp3", header=header)
    assert abs(user_files.decode(path)[0][:, 0]).argmax() == LEAD + late
    assert warnings(path, sync="start") == warnings(path, sync_at_s=0) == expected
    assert warnings(path) == []


def test_an_ogg_file_that_stops_after_a_whole_page_warns(tmp_path):
    path = tmp_path / "hit.ogg"
    save(path, burst(seconds=3), subtype="VORBIS")
    assert warnings(path) == []
    path.write_bytes(path.read_bytes().rpartition(b"OggS")[0])
    assert warnings(path) == ["no_end_mark"]


def test_a_wav_that_was_written_to_a_pipe_has_no_size_and_is_whole(tmp_path):
    path = tmp_path / "piped.wav"
    save(path, burst(), subtype="PCM_16")
    whole = path.read_bytes()
    path.write_bytes(whole[:40] + struct.pack("<I", 0xFFFFFFFF) + whole[44:])
    assert user_files.seconds(path) == 0.6


def test_bw64_is_read(tmp_path):
    path = tmp_path / "hit.wav"
    soundfile.write(path, burst(), RATE, "FLOAT", format="RF64")
    whole = path.read_bytes()
    # Where RF64 has a count of frames, BW64 has zeros.
    path.write_bytes(b"BW64" + whole[4:36] + bytes(8) + whole[44:])
    assert np.array_equal(user_files.decode(path)[0], burst())
    with pytest.raises(HitpointError, match="cut short"):
        user_files.seconds(cut(path, 0.5))


def test_a_codec_that_cannot_seek_is_read(tmp_path):
    save(tmp_path / "hit.wav", burst()[:, 0], subtype="GSM610")
    assert len(user_files.decode(tmp_path / "hit.wav")[0]) == 28800


@pytest.mark.slow
@needs_real_sounds
def test_no_real_sound_is_taken_to_be_cut_short_until_it_is(tmp_path):
    paths = [path for path in REAL_SOUNDS.rglob("*.*") if path.suffix != ".tsv"]
    assert len(paths) > 200
    for path in paths:
        assert "no_end_mark" not in user_files.flaws(path)
        half = tmp_path / path.name
        half.write_bytes(path.read_bytes())
        with pytest.raises(HitpointError, match="cut short"):
            user_files.seconds(cut(half, 0.5))

import struct

import av
import numpy as np
import pytest
from scipy.signal import correlate

from hitpoint.schema.errors import HitpointError
from hitpoint.sounds.samples.embedded import embedded_text
from hitpoint.store import user_files
from movies import ffmpeg
from support import LEAD, RATE, burst, read, save, sheet_of

PICTURE = ("-f", "lavfi", "-i", "testsrc=s=64x36:r=25:d=0.6")
LOSSLESS = {
    "alac.m4a": ("-c:a", "alac"),
    "pcm.mov": ("-c:a", "pcm_s24be"),
    "pcm.mxf": ("-c:v", "mpeg2video", "-c:a", "pcm_s24le"),
    "flac.mkv": ("-c:a", "flac"),
    "flac.caf": ("-c:a", "flac"),
    "wavpack.wv": (),
}
LOSSY = {
    "aac.m4a": ("-c:a", "aac"),
    "aac.mp4": ("-c:a", "aac"),
    "ac3.mp4": ("-c:a", "ac3"),
    "opus.webm": ("-c:a", "libopus"),
    "ima4.caf": ("-c:a", "adpcm_ima_qt"),
}


@pytest.fixture
def made(tmp_path):
    def made(name, *options, audio=None, before=()):
        source = save(tmp_path / "source.wav", burst() if audio is None else audio, subtype="PCM_24")
        picture = PICTURE if name.endswith((".mov", ".mp4", ".mxf", ".mkv", ".webm")) else ()
        ffmpeg(*picture, *before, "-i", source, *options, tmp_path / name)
        return tmp_path / name

    return made


def lag(audio):
    """How many samples later than in `burst` the sound comes."""
    return correlate(audio[:, 0], burst()[:, 0]).argmax() - len(burst()) + 1


def aac_packets(path):
    with av.open(str(path)) as file:
        return [bytes(packet) for packet in file.demux() if packet.size], file.streams[0].codec_context.extradata


def write_aac_caf(path, packets, config, priming, frames):
    """As Apple's CAF specification lays it out. FFmpeg 5 cannot write it."""

    def chunk(name, body):
        return name + struct.pack(">q", len(body)) + body

    def descriptor(tag, body):
        return bytes([tag, 0x80, 0x80, 0x80, len(body)]) + body

    cookie = descriptor(3, bytes(3) + descriptor(4, b"\x40\x15" + bytes(11) + descriptor(5, config)))
    sizes = b"".join(bytes([0x80 | len(packet) >> 7, len(packet) & 0x7F]) for packet in packets)
    table = struct.pack(">qqii", len(packets), frames, priming, 1024 * len(packets) - priming - frames)
    description = struct.pack(">d4s5I", RATE, b"aac ", 0, 0, 1024, 2, 0)
    parts = {b"desc": description, b"kuki": cookie, b"pakt": table + sizes, b"data": bytes(4) + b"".join(packets)}
    path.write_bytes(b"caff\0\1\0\0" + b"".join(chunk(*part) for part in parts.items()))
    return path


@pytest.mark.slow
@pytest.mark.parametrize("name", [*LOSSLESS, *LOSSY])
def test_a_file_gives_ffmpeg_s_samples_with_the_hit_in_place_and_is_refused_when_cut_short(made, tmp_path, name):
    path = made(name, *(LOSSLESS | LOSSY)[name])
    audio, rate = user_files.decode(path)
    theirs = np.frombuffer(ffmpeg("-i", path, "-f", "f32le", "-"), np.float32).reshape(-1, 2)
    assert (rate, lag(audio), user_files.flaws(path)) == (RATE, 0, frozenset())
    assert user_files.seconds(path) == len(audio) / RATE
    if name in LOSSLESS:
        assert np.array_equal(audio, read(tmp_path / "source.wav"))
    else:
        assert np.abs(audio - theirs[: len(audio)]).max() < 0.01
        assert 0 <= len(audio) - len(burst()) < 100
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    with pytest.raises(HitpointError, match="cut short"):
        user_files.seconds(path)


@pytest.mark.parametrize("priming", [1024, 2112])
def test_aac_in_caf_loses_the_priming_and_the_padding_that_its_table_states(made, tmp_path, priming):
    m4a = made("aac.m4a", audio=burst(lead=LEAD + priming - 1024))
    caf = write_aac_caf(tmp_path / "aac.caf", *aac_packets(m4a), priming, len(burst()))
    audio, _ = user_files.decode(caf)
    assert (lag(audio), len(audio), user_files.flaws(caf)) == (0, len(burst()), frozenset())


@pytest.mark.slow
def test_an_edit_list_that_trims_or_delays_the_sound_is_honoured(made, tmp_path):
    ffmpeg("-ss", 0.05, "-i", made("whole.m4a"), "-c", "copy", tmp_path / "trimmed.m4a")
    assert lag(user_files.decode(tmp_path / "trimmed.m4a")[0]) == -2400
    for name in ("late.mov", "late.mkv"):
        assert lag(user_files.decode(made(name, "-c:a", "pcm_s16le", before=("-itsoffset", 0.25)))[0]) == 12_000


@pytest.mark.slow
def test_aac_that_does_not_state_its_priming_is_known_to_start_late(made):
    for path in (made("bare.aac"), made("bare.mp4", "-use_editlist", 0)):
        assert (lag(user_files.decode(path)[0]), user_files.flaws(path)) == (1024, {"encoder_delay"})


@pytest.mark.slow
def test_two_mono_tracks_are_left_and_right(made, tmp_path):
    split = ("-filter_complex", "[1]channelsplit[l][r]", "-map", "0", "-map", "[l]", "-map", "[r]")
    path = made("split.mxf", *split, "-c:a", "pcm_s24le")
    assert np.array_equal(user_files.decode(path)[0], read(tmp_path / "source.wav"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("mute.mov", ("-an",), "has no sound"),
        ("long.m4a", ("-af", "apad=whole_dur=610", "-ar", 8000, "-c:a", "alac"), "is 610.000 s long"),
        ("long.aac", ("-af", "apad=whole_dur=610", "-ar", 8000, "-ac", 1), "is over 600 s long"),
    ],
)
def test_what_cannot_be_a_cue_s_sound_is_named(made, name, options, problem):
    with pytest.raises(HitpointError, match=problem) as refused:
        user_files.seconds(made(name, *options))
    assert refused.value.code == "unsupported_audio"


def test_a_movie_is_not_refused_for_its_size_and_its_title_is_read(made):
    path = made("%03d big.mov", "-metadata", "title=Iron gate")
    with path.open("ab") as file:
        file.write(struct.pack(">I4s", 200_000_000, b"free"))
        file.truncate(file.tell() - 8 + 200_000_000)
    assert (user_files.seconds(path), embedded_text(path)) == (0.6, "Iron gate")


@pytest.mark.slow
def test_cues_the_library_and_a_rebuild_take_these_files(made, flows, tmp_path):
    paths = [made("a.m4a", "-c:a", "alac"), made("b.mov", "-c:a", "pcm_s24le"), made("c.mp4", "-b:a", "320k")]
    cues = [{"at_seconds": 1 + index, "audio_path": str(path)} for index, path in enumerate(paths)]
    track = read(flows.render_cue_sheet(sheet_of(*cues)).track.path)
    assert [lag(track[second * RATE - LEAD :][: len(burst())]) for second in (1, 2, 3)] == [0, 0, 0]
    (tmp_path / "source.wav").unlink()
    (tmp_path / "library").mkdir()
    for path in paths:
        path.rename(tmp_path / "library" / path.name)
    scan = flows.add_samples({"path": str(tmp_path / "library")})
    assert (scan.measured, scan.skipped) == (3, [])
    assert [sample.hit_s for sample in flows.list_takes({"scope": "samples"}).samples] == [LEAD / RATE] * 3
    rebuilt = flows.reconstruct_from_audio({"audio_path": str(tmp_path / "library" / "b.mov"), "variations": 0})
    assert rebuilt.faithful.hit.sample == LEAD


@pytest.mark.slow
def test_a_rescan_picks_up_a_file_that_an_earlier_scan_could_not_read(made, flows, tmp_path, monkeypatch):
    def unread(path):
        raise HitpointError("unsupported_audio", f"{path} is MPEG-4 audio, which Hitpoint cannot read.")

    (tmp_path / "library").mkdir()
    made("library/door.m4a")
    with monkeypatch.context() as earlier:
        earlier.setattr(user_files, "sound_track", unread)
        assert len(flows.add_samples({"path": str(tmp_path / "library")}).skipped) == 1
    scan = flows.rescan_samples({})
    assert (scan.measured, scan.skipped) == (1, [])

import struct

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.store import user_files
from support import burst, save


@pytest.mark.parametrize(("suffix", "subtype"), [("wav", "PCM_24"), ("aiff", "PCM_16"), ("ogg", "VORBIS")])
def test_a_file_whose_copy_was_interrupted_is_refused(tmp_path, suffix, subtype):
    path = tmp_path / f"hit.{suffix}"
    save(path, burst(), subtype=subtype)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(HitpointError, match="cut short"):
        user_files.seconds(path)


def test_a_wav_that_was_written_to_a_pipe_has_no_size_and_is_whole(tmp_path):
    path = tmp_path / "piped.wav"
    save(path, burst(), subtype="PCM_16")
    whole = path.read_bytes()
    path.write_bytes(whole[:40] + struct.pack("<I", 0xFFFFFFFF) + whole[44:])
    assert user_files.seconds(path) == 0.6

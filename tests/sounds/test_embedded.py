import random

import numpy as np
import pytest
import soundfile
from wavinfo import WavInfoReader

from hitpoint.sounds.samples.embedded import embedded_text
from support import SHARED

REAL = SHARED / "data" / "editorial" / "wav"


def chunk(name, body, pad=b"\0"):
    return name + len(body).to_bytes(4, "little") + body + pad * (len(body) % 2)


def wave(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def described(pad=b"\0"):
    return wave(
        chunk(b"bext", "Métal door".encode("cp1252").ljust(256, b"\0") + b"Maker".ljust(346, b"\0")),
        chunk(b"data", bytes(101), pad),
        chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"Editor\0", pad) + chunk(b"IKEY", "удар, slam\0".encode(), pad)),
        chunk(b"iXML", b"<BWFXML><NOTE>big &amp; dry</NOTE><USER><CATID>METLImpt</CATID></USER></BWFXML>"),
        chunk(b"id3 ", id3(3, (b"TPE1", b"\0Maker"), (b"COMM", b"\0eng\0big & dry")), pad),
    )


def tagged(path, comment="long tail"):
    with soundfile.SoundFile(path, "w", 44100, 1) as sound:
        sound.title, sound.comment = "Big slam", comment
        sound.write(np.zeros(4000))
    return path


@pytest.mark.parametrize("pad", [b"\0", b""])
def test_a_wave_gives_its_id_first_and_not_who_made_it(tmp_path, pad):
    (tmp_path / "a.wav").write_bytes(described(pad))
    assert embedded_text(tmp_path / "a.wav") == "METLImpt; Métal door; удар, slam; big & dry"


@pytest.mark.parametrize("suffix", ["wav", "rf64", "flac", "ogg", "aiff", "mp3", "caf"])
def test_tags(tmp_path, suffix):
    assert embedded_text(tagged(tmp_path / f"a.{suffix}")) == "Big slam; long tail"


def id3(version, *frames):
    def seven_bit(size):
        return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))

    def head(name, size):
        return name + {2: size.to_bytes(3), 3: size.to_bytes(4) + bytes(2), 4: seven_bit(size) + bytes(2)}[version]

    body = b"".join(head(name, len(text)) + text for name, text in frames) + bytes(20)
    return b"ID3" + bytes([version, 0, 0]) + seven_bit(len(body)) + body


@pytest.mark.parametrize(
    ("version", "names"),
    [(2, b"PIC TT2 TP1 COM TXX"), (3, b"APIC TIT2 TPE1 COMM TXXX"), (4, b"APIC TIT2 TPE1 COMM TXXX")],
)
@pytest.mark.parametrize("holder", [b"id3 ", b"ID3 "])
def test_an_id3_tag_in_a_wave(tmp_path, holder, version, names):
    picture, title, artist, comment, own = names.split()
    tag = id3(
        version,
        (picture, b"\1" * 100_000),
        (title, b"\0T\xfcr"),
        (artist, b"\0Maker"),
        (comment, b"\1eng" + "\0".encode("utf-16") + "удар".encode("utf-16")),
        (comment, b"\0engiTunNORM\0 00000A2C"),
        (own, b"\3CatID\0DOORWood"),
        (own, b"\3Microphone\0MKH 416"),
    )
    (tmp_path / "a.wav").write_bytes(wave(chunk(b"data", bytes(100)), chunk(holder, tag)))
    assert embedded_text(tmp_path / "a.wav") == "DOORWood; Tür; удар"


@pytest.mark.parametrize("order", ["<NAME>{}</NAME>\n<TYPE>string</TYPE>", "<TYPE>string</TYPE><NAME>{}</NAME>"])
def test_the_attributes_that_nuendo_writes(tmp_path, order):
    values = {"MediaArtist": "Maker", "MediaComment": "anvil &amp; hammer", "MediaCategoryPost": "Metal"}
    attributes = "".join(f"<ATTR>{order.format(name)}<VALUE>{text}</VALUE></ATTR>" for name, text in values.items())
    xml = f"<BWFXML><STEINBERG><ATTR_LIST>{attributes}</ATTR_LIST></STEINBERG></BWFXML>"
    (tmp_path / "a.wav").write_bytes(wave(chunk(b"iXML", xml.encode())))
    assert embedded_text(tmp_path / "a.wav") == "anvil & hammer; Metal"


def test_the_comments_of_a_flac_file(tmp_path):
    fields = [b"", b"DESCRIPTION=Big slam", b"ARTIST=Maker", "Keywords=Tür".encode(), b"KEYWORDS=oak"]
    vendor, *comments = (len(field).to_bytes(4, "little") + field for field in fields)
    block = vendor + len(comments).to_bytes(4, "little") + b"".join(comments)
    (tmp_path / "a.flac").write_bytes(b"fLaC\0\0\0\x22" + bytes(34) + b"\x84" + len(block).to_bytes(3) + block)
    assert embedded_text(tmp_path / "a.flac") == "Big slam; Tür; oak"


def test_long_text_is_cut_and_what_is_no_file_has_none(tmp_path):
    assert len(embedded_text(tagged(tmp_path / "a.flac", "word " * 900))) == 2000
    assert embedded_text(tmp_path / "absent.wav") == embedded_text(tmp_path) == ""


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "aiff", "mp3"])
def test_a_damaged_file_gives_what_can_be_read(tmp_path, suffix):
    path, rng, texts = tmp_path / f"a.{suffix}", random.Random(0), set()
    whole = described() if suffix == "wav" else tagged(path).read_bytes()
    for _ in range(200):
        data = bytearray(whole)
        for _ in range(rng.randrange(6)):
            data[rng.randrange(min(len(data), 1000))] = rng.choice([0, 255, rng.randrange(256)])
        path.write_bytes(data[: rng.choice([None, rng.randrange(len(data))])])
        texts.add(embedded_text(path))
    assert len(texts) > 1
    assert not any("\0" in text for text in texts)


@pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/editorial/wav is absent")
def test_real_files_read_as_wavinfo_reads_them():
    grinder, nuendo, recorder = (next(REAL.glob(name)) for name in ("*camera*", "*Test_Project*", "*Sr001*"))
    info = WavInfoReader(str(grinder)).info
    assert embedded_text(grinder) == "; ".join([info.comment, info.keywords, info.title])
    assert embedded_text(nuendo) == WavInfoReader(str(nuendo)).bext.description
    assert f"NOTE={embedded_text(recorder)}\r\n" in WavInfoReader(str(recorder)).bext.description

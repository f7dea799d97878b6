import datetime
import io
import random
import re
import zipfile

import openpyxl
import pytest

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.importing import Import
from hitpoint.schema.settings import load_settings
from hitpoint.sheets.importing import import_sheet
from support import SHARED

REAL = SHARED / "data" / "editorial" / "markers"
needs_real_lists = pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/editorial is absent")

CLEAN = "Timecode,Name,Gain\n01:00:02:00,Tür slam,-1.5\n01:00:04:12,glass smash,0\n"
AVID_XML = """<?xml version="1.0"?><!DOCTYPE Avid:StreamItems {}>
<Avid:StreamItems xmlns:Avid="urn:avid"><Avid:XMLFileData><AvClass><List>
<ListElem><AvProp name="OMFI:ATTB:Name">_ATN_CRM_TC</AvProp><AvProp name="OMFI:ATTB:StringAttribute">48</AvProp>
</ListElem><ListElem><AvProp name="OMFI:ATTB:Name">_ATN_CRM_COM</AvProp>
<AvProp name="OMFI:ATTB:StringAttribute">{}</AvProp></ListElem><ListElem/>
</List></AvClass></Avid:XMLFileData></Avid:StreamItems>"""
PRO_TOOLS = (
    "SESSION NAME:\tReel\nSAMPLE RATE:\t96000.000000\nSESSION START TIMECODE:\t01:00:00;00\n"
    "TIMECODE FORMAT:\t29.97 Drop Frame\n\nM A R K E R S  L I S T I N G\n"
    "#\tLOCATION\tTIME REFERENCE\tUNITS\tNAME        \tCOMMENTS\n"
    "7\t01:00:01;29\t192001\tSamples\tdoor\tslam   \theavy\n \t \t \t \t \toak\n"
)
LISTS = {
    "resolve": (
        "#,Source In,Source Out,Record In,Record Out,Name,FPS,Notes\n"
        "1,09:00:00:00,09:00:00:01,01:00:02:00,01:00:02:01,door,50,heavy\n",
        {"at_timecode": "01:00:02:00", "direction": "door. heavy"},
    ),
    "premiere": (
        "Nom\tDescription\tEntrée\tSortie\tDurée\tType\t\r\n"
        '"door" slam\theavy\t01:00:02:00\t01:00:03:00\t00:00:01:00\tCommentaire\t\r\n'.encode("utf-16"),
        {"at_timecode": "01:00:02:00", "direction": '"door" slam. heavy'},
    ),
    "premiere in frames": (
        "Marker Name\tDescription\tIn\tOut\tDuration\tMarker Type\ndoor\theavy\t48\t48\t0\tComment\n",
        {"at_frame": 48, "direction": "door. heavy"},
    ),
    "avid": ("ed\t01:00:02:00\tV1\tred\tdoor\t1\n", {"at_timecode": "01:00:02:00", "direction": "door"}),
    "avid xml": (AVID_XML.format('SYSTEM "none.dtd"', "door"), {"at_frame": 48, "direction": "door"}),
    "reaper": ("#,Name,Start,End,Length\nR2,door,1:02.500,1:03.000,0:00.500\n", {"id": "R2", "at_seconds": 62.5}),
    "audition": (
        "Name\tStart\tDuration\tTime Format\tType\tDescription\ndoor\t88200\t0\t44100 Hz\tCue\theavy\n",
        {"at_samples": 88200, "direction": "door. heavy"},
    ),
    "audacity saved again": ('"2,5";"3,0";"door"\n', {"at_seconds": 2.5, "name": "door"}),
    "avid with a total": ("ed,48,V1,red,door,1\nTotal,48,,,,1\n", {"at_frame": 48, "name": "door"}),
    "audacity": ("2,500000\t3,000000\tStart\n\\\t100.0\t900.0\n", {"at_seconds": 2.5, "name": "Start"}),
    "pro tools": (
        PRO_TOOLS,
        {"id": "M7", "at_samples": 192001, "name": "door slam", "direction": "door slam. heavy oak"},
    ),
}


@pytest.fixture
def load(tmp_path):
    def load(content, **request):
        (tmp_path / "list.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return import_sheet(tmp_path / "list.txt", Import(**request))

    return load


def workbook(*rows, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["A cover page"])
    sheet = book.create_sheet("Hits")
    for row in rows:
        sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    book.save(file)
    return file.getvalue()


def repacked(content, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet2.xml") else old.read(name))
    return file.getvalue()


def targets(imported):
    plan, _ = check_sheet(imported.sheet, settings=load_settings().model_copy(update={"min_free_gb": 0}))
    return [cue.target for cue in plan.cues]


@pytest.mark.parametrize("program", LISTS)
def test_each_programs_list(load, program):
    content, expected = LISTS[program]
    imported = load(content, fps=None if program == "pro tools" else 24)
    (cue,) = imported.sheet["cues"]
    assert expected.items() <= cue.items()
    assert imported.sheet["timeline"].get("sample_rate") == {"audition": 44100, "pro tools": 96000}.get(program)


SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "title and empty rows": "Time; and again,,\n\nAt,,\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "other headings": CLEAN.replace("Timecode,Name,Gain", "tc IN , MARKER NAME,Gain (dB)"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "one-digit hours": CLEAN.replace("01:00", "1:00"),
    "xlsx": workbook(
        ["Reel 1"],
        [],
        ["Timecode", "Name", "Gain"],
        [1000200, "Tür slam", -1.5],
        ["01:00:04:12", "glass smash", 0],
        formats=[("A4", r"00\:00\:00\:00")],
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(load, way):
    assert load(SAVED[way], fps=24).sheet == load(CLEAN, fps=24).sheet


def test_semicolons_in_drop_frame_timecode(load):
    assert load(CLEAN.replace(":", ";"), fps="29.97df").sheet == load(CLEAN, fps="29.97df").sheet


def test_time_cells_of_a_workbook(load):
    imported = load(workbook(["Time"], [datetime.time(0, 1, 2, 500_000)], [datetime.timedelta(seconds=70)]))
    assert [cue["at_seconds"] for cue in imported.sheet["cues"]] == [62.5, 70]
    assert "Only the worksheet 'Hits' was read, not 'Sheet'." in imported.notes


def test_what_is_left_out_is_said(load):
    imported = load("TC,Name\n01:00:02:00,T\xfcr\n,boom later\nREEL 2,\n".encode("latin-1"), fps=24)
    assert len(imported.sheet["cues"]) == 1
    assert re.search("Row 3 .*boom later.*Row 4 .*REEL 2.*not UTF-8.*Windows-1252", " ".join(imported.notes))


BOOK = workbook(["Seconds", "Name"], [1, "door"])
ENTITY = b'<!DOCTYPE worksheet [<!ENTITY e "2">]>'
REFUSED = {
    "Row 2: It has more cells": "Time;Name\n01;00;02;00;door\n",
    "Row 3: A quote is not closed": 'Seconds,Name\n1,a\n2,"b\n3,c\n',
    "Row 2: '01:00:02' is not a timecode": "TC,Name\n01:00:02,door\n",
    "Row 2: '5.1.00' is not a time": "#,Name,Start\nM1,door,5.1.00\n",
    "Row 2: '1:75' is not a time": "Time,Name\n1:75,door\n",
    "Row 2: '01:30:00 (hours": workbook(["Time", "Name"], [datetime.time(1, 30), "a"], formats=[("A2", "h:mm")]),
    "may be seconds, frames or samples": "#,Name,Start\nM1,door,4800\n",
    "Line 2: 'soon'": LISTS["avid"][0] + "ed\tsoon\tV1\tred\tdoor\t1\n",
    "Line 3: '-1.0'": LISTS["audacity"][0] + "-1.0\t2.0\tearly\n",
    "Line 10: '8 01:00' is not a whole marker": PRO_TOOLS + "8\t01:00",
    "entities": AVID_XML.format('[<!ENTITY e "door">]', "&e;"),
    "not an XLSX": repacked(BOOK, lambda xml: ENTITY + xml.replace(b"<v>1<", b"<v>&e;<")),
    "unpacks to over 10 MB": repacked(BOOK, lambda xml: xml + b" " * 10**7),
    "20,000 rows": repacked(BOOK, lambda xml: xml.replace(b'<row r="2"', b'<row r="999999999999"')),
    "more than 20,000": "Seconds\n" + "1\n" * 20_001,
    "over 4 MB": "Seconds\n" + "1" * 4_000_000,
    "not text": bytes(range(256)),
    "no known cut or marker list": "",
}


@pytest.mark.parametrize("words", REFUSED)
def test_refusals(load, words):
    with pytest.raises(HitpointError, match=re.escape(words)):
        load(REFUSED[words], fps=None if words.startswith("Line 10") else 24)


@pytest.mark.slow
def test_damaged_files_are_read_or_refused(load, tmp_path):
    rng, read = random.Random(5), 0
    samples = [CLEAN, BOOK, *(content for content, _ in LISTS.values())]
    for turn in range(550):
        sample = samples[turn % len(samples)]
        content = bytearray(sample.encode() if isinstance(sample, str) else sample)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 3)] = rng.choices(b'\t\n",;:.-09a<\xff', k=rng.randint(0, 3))
        try:
            imported = load(bytes(content), fps=None if sample is PRO_TOOLS else 24)
        except HitpointError as error:
            assert error.code == "invalid_request"
            assert tmp_path.name not in str(error.to_json())
        else:
            read += 1
            assert len(targets(imported)) == len(imported.sheet["cues"])
    assert 100 < read < 500


@needs_real_lists
@pytest.mark.parametrize("path", sorted(REAL.glob("protools*")), ids=lambda path: path.stem[10:])
def test_pro_tools_markers_land_on_its_own_sample_numbers(path):
    rows = re.findall(r"^(\d+) *\t[^\t]*\t([^\t]*)\t(Samples|Ticks)", path.read_text("latin-1"), re.MULTILINE)
    imported = import_sheet(path, Import())
    landed = dict(zip([cue["id"] for cue in imported.sheet["cues"]], targets(imported), strict=True))
    left_out = sum("was left out" in note for note in imported.notes)
    assert left_out == path.stem.count("BarsBeats") + path.stem.count("FeetFrames")
    assert len(landed) + left_out == len(rows)
    assert {f"M{n}": int(at) for n, at, units in rows if units == "Samples"}.items() <= landed.items()
    if "ShowSubframes" in path.stem or "TimeFormats_Samples" in path.stem:
        assert abs(landed["M2"] - 5_562_368) <= 20 * ("ShowSubframes" in path.stem)


@needs_real_lists
def test_real_avid_audition_and_resolve_lists():
    avid, audition, resolve = (next(REAL.glob(f"{program}*")) for program in ("avid", "audition", "resolve"))
    frames = [int(line.split()[1]) for line in avid.read_text().splitlines()]
    assert targets(import_sheet(avid, Import(fps=24))) == [2000 * frame for frame in frames]
    times = re.findall(r"^[^\t]*\t(?:(\d+):)?(\d+):(\d+)\.(\d+)", audition.read_text("utf-8"), re.MULTILINE)
    expected = [48 * (((int(h or 0) * 60 + int(m)) * 60 + int(s)) * 1000 + int(ms)) for h, m, s, ms in times]
    assert targets(import_sheet(audition, Import())) == expected
    assert len(targets(import_sheet(resolve, Import(fps=60)))) == resolve.read_text().count("|M:")

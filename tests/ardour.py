"""Ardour 7 with no window, as an independent reader of stamps and an independent mixer."""

import os
import shutil
import subprocess
from itertools import count, pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

_MOST_EXPORTS = 5
_OPEN = """
AudioEngine:set_backend("None (Dummy)", "", "")
local session = load_session([[{session}]], "Mix")
"""
_SAVE = """
session:save_state("", false, false, false, false, false)
close_session()
"""
_ADD_TRACKS = """
session:new_audio_track({channels}, {channels}, nil, {count}, "File", -1, ARDOUR.TrackMode.Normal, true)
"""
_SPOT = """
for route in session:get_routes():iter() do
    route:panner_shell():set_bypassed(true)
end
for route in session:get_tracks():iter() do
    -- Ardour connects a new track on another thread, which a script can outrun.
    route:output():disconnect_all(nil)
    for channel = 0, route:n_outputs():n_audio() - 1 do
        route:output():audio(channel):connect(session:master_out():input():audio(channel):name())
    end
    for region in route:to_track():playlist():region_list():iter() do
        local audio = region:to_audioregion()
        region:set_position(region:source(0):natural_position())
        if not {fades} then
            audio:set_fade_in_active(false)
            audio:set_fade_out_active(false)
        end
    end
end
"""


def require_ardour():
    if not shutil.which("ardour7-lua"):
        (pytest.fail if os.environ.get("REQUIRE_ARDOUR") else pytest.skip)("Ardour 7 is not installed")


def bounce(folder, files, track, *, fades):
    """The sum of `files` over the span of a delivery's `track`. Ardour alone reads where each file belongs.

    With `fades`, each region keeps the fades that Ardour gives a new one.
    """
    folder.mkdir()
    rate = track.sample_rate
    _run(folder, "ardour7-new_session", "-s", rate, "-m", track.channels, folder / "Mix")
    _script(folder, _ADD_TRACKS.format(channels=track.channels, count=len(files)))
    _import(folder / "Mix" / "Mix.ardour", files, track)
    _script(folder, _SPOT.format(fades=str(fades).lower()))
    # Now and then the exporter writes garbage at the start of each block, so an export counts once it is repeated.
    for earlier, later in pairwise(_export(folder, rate, f"bounce {number}.wav") for number in range(_MOST_EXPORTS)):
        if np.array_equal(earlier, later):
            return later
    pytest.fail("No two of Ardour's exports in a row were the same.")


def _export(folder, rate, name):
    # On a busy machine the exporter may abort as it cleans up, with the file complete. Tests compare every sample.
    _run(folder, "ardour7-export", "-b", "float", "-s", rate, "-o", name, folder / "Mix", "Mix", may_crash=True)
    return soundfile.read(folder / name, always_2d=True)[0]


def _import(path, files, track):
    """Ardour's scripts can import only through its editor window, so the regions are written here, all at midnight."""
    document = ElementTree.parse(path)
    session = document.getroot()
    ids = map(str, count(int(session.attrib["id-counter"]) + 1))
    per_second = int(session.find("TempoMap").attrib["superclocks-per-second"])

    def time(samples):
        return f"a{samples * per_second // track.sample_rate}"

    for file, playlist in zip(files, session.iterfind("Playlists/Playlist"), strict=True):
        info = soundfile.info(file)
        region = ElementTree.SubElement(playlist, "Region", id=next(ids), name=Path(file).stem, type="audio")
        region.attrib |= {"channels": str(info.channels), "start": time(0), "length": f"{time(info.frames)}@{time(0)}"}
        for channel in map(str, range(info.channels)):
            source = {"id": next(ids), "type": "audio", "name": str(file), "origin": str(file), "channel": channel}
            ElementTree.SubElement(session.find("Sources"), "Source", source, flags="")
            region.attrib |= dict.fromkeys([f"source-{channel}", f"master-source-{channel}"], source["id"])
    span = {"start": time(track.time_reference), "end": time(track.time_reference + track.duration_samples)}
    locations = session.find("Locations")
    locations.clear()
    ElementTree.SubElement(locations, "Location", span, id=next(ids), name="session", flags="IsSessionRange")
    session.attrib |= {"id-counter": next(ids), "session-range-is-free": "0"}
    document.write(path, "UTF-8")


def _script(folder, lua):
    (folder / "script.lua").write_text(_OPEN.format(session=folder / "Mix") + lua + _SAVE)
    _run(folder, "ardour7-lua", "script.lua")


def _run(folder, *command, may_crash=False):
    """Its settings are kept in `folder`, so the user's own neither count nor change."""
    variables = os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(folder))
    done = subprocess.run([*map(str, command)], cwd=folder, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 or (may_crash and done.returncode < 0), done.stdout + done.stderr

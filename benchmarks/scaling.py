"""How a render grows with its track and its cues, and what 100 new sounds cost. Whole commands, service warm."""

import json
import shutil
import sys
import time
from pathlib import Path

import psutil
from standard_reel import hitpoint, make_reel, scratch_home

MOST_GROWTH, MOST_NEW_SOUNDS_S = 11, 40


def rendered_s(sheet: Path) -> float:
    """With an empty cache."""
    shutil.rmtree(sheet.parent / "home" / "cache", ignore_errors=True)
    started = time.perf_counter()
    hitpoint("render", sheet, "--out", sheet.parent / "out")
    seconds = time.perf_counter() - started
    shutil.rmtree(sheet.parent / "out")
    return seconds


def main() -> int:
    with scratch_home() as folder:
        times, sheet = {}, folder / "cut1.json"
        for minutes, cues in ((18, 50), (18, 50), (180, 50), (18, 500)):
            make_reel(folder, minutes=minutes, cues=cues, sounds=cues // 5)
            times[minutes, cues] = rendered_s(sheet)
        styles, data = [style["id"] for style in hitpoint("styles")["styles"]], json.loads(sheet.read_text())
        for index, cue in enumerate(data["cues"]):
            del cue["audio_path"]
            cue |= {"style": styles[index % len(styles)]} if index < 100 else {"same_as": f"C{index % 100 + 1:03}"}
        sheet.write_text(json.dumps(data))
        service = psutil.Process(hitpoint("status")["service"]["pid"])
        cpu, new_s = sum(service.cpu_times()[:2]), rendered_s(sheet)
        cores = (sum(service.cpu_times()[:2]) - cpu) / new_s
    longer, fuller = times[180, 50] / times[18, 50], times[18, 500] / times[18, 50]
    print(f"50 cues in 18 minutes: {times[18, 50]:.1f} s; ten times the length {longer:.1f}x, the cues {fuller:.1f}x")
    print(f"500 cues with 100 new sounds: {new_s:.1f} s, on {cores:.1f} cores")
    return max(longer, fuller) > MOST_GROWTH or new_s > MOST_NEW_SOUNDS_S


if __name__ == "__main__":
    sys.exit(main())

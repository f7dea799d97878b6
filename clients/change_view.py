"""Prints what a conform did, for one reel or for a show."""

from .service import Json
from .terminal import print_fields, print_table, print_warnings, say, shortened

_ORDER = ("review", "removed", "moved")
_MOST_LISTED = 25


def print_show_changes(result: Json) -> None:
    for reel in result["reels"]:
        say(reel["name"], "")
        if reel["new_cut"]:
            print_changes(reel | {"folder": None})
        else:
            print_warnings(reel["warnings"])
        for cue in reel["left"]:
            renamed = f", as {cue['id']}" if cue["id"] != cue["old_id"] else ""
            say(f"{cue['old_id']} went to {cue['to_reel']}{renamed}.")
        print()
    print_fields(
        {
            "All cues": _counts(result),
            "Changed reel": str(result["changed_reel"]),
            "New show file": result.get("show_file"),
            "Reports and change EDLs": result.get("folder"),
        }
    )
    print_warnings(result["warnings"])


def print_changes(result: Json) -> None:
    if doubt := result.get("doubt"):
        say(f"Check this first. {doubt}", "")
    changed = sorted(
        (cue for cue in result["cues"] if cue["status"] in _ORDER), key=lambda c: _ORDER.index(c["status"])
    )
    listed = changed[: max(_MOST_LISTED, result["counts"]["review"] + result["counts"]["removed"])]
    if listed:
        print_table(["Cue", "Name", "Was", "Now", "Frames", "Status", "Why"], map(_cells, listed), right=["Frames"])
        print(f"... and {len(changed) - len(listed)} more that moved.\n" * (len(changed) > len(listed)))
    shots = [_shot_at(shot) for shot in result["new_shots"]]
    files = result.get("files", {})
    print_fields(
        {
            "Cues": _counts(result),
            "Picture": "{start_timecode} to {end_timecode}, {shots} shots".format(**result["new_cut"]),
            "New, with no cue": ", ".join(shots[:5]) + (f" and {len(shots) - 5} more" if shots[5:] else "") or None,
            "Frames to review": "\n".join(files.get("review_frames", ())) or None,
            "Reel": result["version"] and f"{result['reel']}, version {result['version']}",
            "To apply it": result["plan"] and f"hitpoint reel apply {result['plan']['plan_id']}",
            "New sheet": files.get("sheet"),
            "Report and change EDL": result.get("folder"),
        }
    )
    print_warnings([warning for warning in result["warnings"] if warning["text"] != doubt])


def _shot_at(shot: Json) -> str:
    """A movie's shots are named after their timecodes already."""
    place = f" at {shot['timecode']}"
    return shortened(shot["name"].removesuffix(place), 30) + place


def _cells(cue: Json) -> list[str]:
    shift = "" if cue["shift_frames"] is None else f"{cue['shift_frames']:+}"
    has_others = cue["alternatives"] and not cue.get("alternative_reels")
    reason = cue["reason"] + (f" Or: {', '.join(cue['alternatives'])}." if has_others else "")
    for key in ("starts", "ends"):
        if cue.get(f"new_{key}") not in (None, cue.get(f"old_{key}")):
            reason += f" It {key} at {cue[f'new_{key}']}, not {cue[f'old_{key}']}."
    names = [shortened(cue["id"], 16), shortened(cue["name"], 24)]
    return [*names, cue["old_timecode"], cue["new_timecode"] or "", shift, cue["status"], reason]


def _counts(result: Json) -> str:
    return ", ".join(f"{count} {status}" for status, count in result["counts"].items() if count) or "none"

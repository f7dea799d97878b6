"""Prints a delivery, or the plan for one."""

from pathlib import Path

from ..schema.layouts import LAYOUT_OF_COUNT
from ..schema.text import listed
from .levels_view import level_fields
from .service import Json
from .terminal import print_fields, print_table, print_warnings, shortened

_STATUSES = ("added", "moved", "changed", "removed", "skipped", "unchanged")


def print_delivery(result: Json) -> None:
    track = result["track"]
    files = [path for path in result["files"].values() if isinstance(path, str)]
    rows = [[*_cue_cells(cue, "hit"), shortened(cue.get("track") or "", 16), _checks(cue)] for cue in result["cues"]]
    print_table(["Cue", "Name", "HIT", "Sample", "Sound", "Track", "Checks"], rows, right=["Sample"])
    if rest := len(result["other_cue_sources"]):
        print(f"... and {rest} more in the report. Cues that need a look are listed first.")
    print()
    print_fields(
        {
            "Track": _format(track),
            **level_fields(result),
            "Sounds": f"{result['generated']} new, for {_cues(result)}",
            **_change_fields(result.get("changes")),
            "Files": ", ".join(Path(path).name for path in (track["path"], *files)),
            **_other_mixes(result),
            "Folder": result["folder"],
        }
    )
    print_warnings(result["warnings"])


def print_plan(plan: Json) -> None:
    rows = [[*_cue_cells(cue, "target"), shortened(cue["group"], 16)] for cue in plan["cues"]]
    print_table(["Cue", "Name", "HIT", "Sample", "Sound", "Group"], rows, right=["Sample"])
    print()
    low, high = plan["estimate_s"]["low"], plan["estimate_s"]["high"]
    print_fields(
        {
            "Track": _format(plan["track"]),
            "Sounds": f"{plan['new_sounds']} to make, for {_cues(plan)}",
            "Since": plan.get("since"),
            "Estimate": f"{low:g} to {high:g} s, up to {plan['estimate_bytes'] / 1e6:,.0f} MB",
            "In the home": f"up to {plan.get('estimate_home_bytes', 0) / 1e6:,.0f} MB more, for takes and the cache",
        }
    )
    skipped = [{"cue": cue["id"], "text": f"Would be skipped. {cue['message']}"} for cue in plan["failed"]]
    print_warnings(plan["warnings"] + skipped)
    print("Dry run: nothing was made or written.")


def _other_mixes(result: Json) -> dict[str, str]:
    files = result["files"]
    fields = {}
    if fold_down := result.get("fold_down"):
        gain_db = fold_down["gain_db"]
        fields["Fold-down"] = f"turned down {-gain_db:.2f} dB to fit the ceiling" if gain_db else "at the track's gain"
    if lists := files.get("track_edls"):
        fields["EDLs"] = f"one for each of {len(lists)} tracks"
    if stems := files.get("group_stems"):
        fields["Stems"] = ", ".join(Path(path).name for path in stems.values())
    if mono := files.get("split_mono"):
        fields["Mono files"] = f"{', '.join(mono)}, for the track{' and each stem' if stems else ''}"
    return fields


def change_counts(changes: Json) -> str:
    return ", ".join(f"{len(changes[status])} {status}" for status in _STATUSES if changes[status]) or "no cue"


def _change_fields(changes: Json | None) -> Json:
    if not changes:
        return {}
    gain = "the gain is kept" if changes["gain_kept"] else "the gain is NOT kept"
    fields = {"Since": changes["since"], "Changes": f"{change_counts(changes)}; {gain}"}
    return fields | {status.title(): listed(changes[status], 10) for status in _STATUSES[:-1] if changes[status]}


def _cue_cells(cue: Json, point: str) -> list[str]:
    source = cue["source"]
    sound = Path(source["path"] or "own file").name if source["type"] == "upload" else source["take_id"] or "new"
    time = cue[f"{point}_timecode"] or f"{cue[f'{point}_seconds']:.3f} s"
    return [
        shortened(cue["id"], 16),
        shortened(cue["name"], 28),
        time,
        f"{cue[f'{point}_sample']:,}",
        shortened(sound, 28),
    ]


def _checks(cue: Json) -> str:
    onset = cue["onset_check"]
    if cue["placement_check"] != "ok":
        return "PLACEMENT FAILED"
    if cue.get("review"):
        return "review: picture change"
    if onset["status"] != "review":
        return "ok"
    offset = onset["measured_offset_ms"]
    if "cuts off" in (onset.get("reason") or ""):
        return "review: cut off by its span"
    if point := onset.get("point"):
        return "review: silent" if offset is None else f"review: {point} at {offset:+.0f} ms"
    if onset.get("reason") and "To choose the point" not in onset["reason"]:
        return "review: may not be the main attack"
    return "review: no clear attack" if offset is None else f"review: attack at {offset:+.1f} ms"


def _format(track: Json) -> str:
    span = f"{track['duration_seconds']:g} s"
    if track["fps"]:
        span = f"{track['start_timecode']} to {track['end_timecode']} at {track['fps']} fps"
    if pop := track.get("two_pop_timecode"):
        span += f", 2-pop at {pop}"
    depth = "32-bit float" if track["bit_depth"] == "32f" else f"{track['bit_depth']}-bit"
    layout = LAYOUT_OF_COUNT[track["channels"]].name
    surround = "" if layout == "stereo" else f" in {layout}"
    return f"{span}, {track['sample_rate'] / 1000:g} kHz {depth} {track['format']}{surround}"


def _cues(outcome: Json) -> str:
    disabled = f" ({len(outcome['disabled'])} more disabled)" if outcome["disabled"] else ""
    return f"{outcome['cue_count']} cue{'' if outcome['cue_count'] == 1 else 's'}{disabled}"

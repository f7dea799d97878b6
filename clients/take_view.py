"""Prints takes, styles, readings and adjustments."""

from pathlib import Path

from ..schema.sound_kinds import sync_name
from .service import Json
from .terminal import print_fields, print_table, print_warnings, say, shortened

_CARD = {
    "Level": "{loudness_lufs} LUFS, {loudest} {hit_loudness_lufs} LUFS, true peak {true_peak_dbtp} dBTP",
    "Limiter": "{limiter_db} dB, turned down {turned_down_db} dB, whoosh trimmed {whoosh_trim_db} dB",
    "Hit": "step {hit_step_db} dB, punch {punch_db} dB, attack {attack_ms} ms, crest {hit_crest_db} dB",
    "Shape": "{point} {sync_offset_ms} ms from its sync point",
    "Rise": "{rise_db} dB",
    "Tone": "{brightness_hz} Hz; air {air_db}, boom {boom_db}, low end {low_end_db}, sub {sub_db} dB",
    "Width": "correlation {correlation}, mono bass loss {mono_bass_loss_db} dB",
    "Time": "{point} at {hit_s} s, tail {tail_s} s, {duration_s} s in all",
}
_NEEDS = {"Hit": "punch_db", "Shape": "sync_offset_ms", "Rise": "rise_db"}
"""A line of the card is left out for a kind that lacks its measure."""


def print_generated(result: Json) -> None:
    print_sounds(result["variations"])
    print_fields({"Read as": result["label"], "Seed": result["seed"], "Folder": result["folder"]})
    print_warnings(result["warnings"])


def print_rebuilt(result: Json) -> None:
    print_sounds([sound for sound in (result["faithful"], *result["variations"]) if sound])
    print_fields({"Seed": result["seed"] if result["variations"] else None, "Folder": result["folder"]})
    print_warnings(result["warnings"])


def print_exported(result: Json) -> None:
    print_sounds([result])
    file = result["file"]
    depth = f"{file['bitrate']} kbit/s" if file["bitrate"] else f"{file['bit_depth']}-bit"
    turned_down = f", turned down {-file['gain_db']:g} dB" if file["gain_db"] else ""
    print_fields(
        {
            "Format": f"{file['sample_rate'] / 1000:g} kHz {depth} {file['format']}",
            "Level": f"true peak {_value(file['true_peak_dbtp'])} dBTP{turned_down}",
            "Folder": result["folder"],
        }
    )
    print_warnings(result["warnings"])


def print_reading(reading: Json) -> None:
    finish = ", ".join(f"{control} {_value(value)}" for control, value in reading["finish"].items())
    print_fields(
        {
            "Read as": f"{reading['label']} ({reading['family']})",
            "Kind": f"{reading['kind']}, {_value(reading['length_s'])} s",
            "Tuning": _tuning(reading),
            **{layer.capitalize(): text for layer, text in reading["layers"].items()},
            "Finish": finish or None,
            "Unknown": ", ".join(reading["unknown_words"]) or None,
        }
    )
    if reading["understood"]:
        print()
        print_table(["Words", "Role", "Effect"], [[w["words"], w["role"], w["effect"]] for w in reading["understood"]])
    _print_notes(reading["notes"])


def print_catalogue(catalogue: Json) -> None:
    print_table(["Style", "Kind", "Sound"], [[one["id"], one["kind"], one["direction"]] for one in catalogue["styles"]])
    print()
    print_table(["Word for `adjust`", "Effect"], catalogue["moves"].items())


def print_moves(result: Json) -> None:
    say(f"Would save: {result['plan']['name']}")
    _print_changes(result["plan"])
    print("Dry run: nothing was rendered or saved.")


def print_adjusted(result: Json) -> None:
    take = result["take"]
    safety = result["safety"]
    say(f"{take['take_id']}  {take['name']}  (version {take['version']}, from {take['parent']})")
    _print_changes(result)
    checks = {check["word"]: f"{'ok' if check['ok'] else 'MISSED'}: {check['note']}" for check in result["checks"]}
    clear = "clear" if safety["hit_clear"] else "NOT CLEAR"
    mono = "safe" if safety["mono_safe"] else "NOT SAFE"
    point = sync_name(result["after"]["kind"]).lower()
    print_fields(
        checks | {"Safety": f"{point} {clear}, mono {mono}, true peak {_value(safety['true_peak_dbtp'])} dBTP"}
    )
    print_warnings(result["warnings"])
    if readings := result["readings"]:
        print("\nPeople mean different things by that word, so there are two takes:\n")
        print_table(["Key", "Reading", "Take"], [[r["key"], r["label"], r["take"]["take_id"]] for r in readings])
        print(f"\nPick yours, and it is remembered: hitpoint reel pick {result['proposal_id']} KEY")


def print_takes(found: Json) -> None:
    rows = [
        [
            take["take_id"],
            "*" * take["favorite"],
            shortened(take["name"], 46),
            _kind(take),
            f"{take['duration_s']:.2f} s",
        ]
        for take in found["takes"]
    ]
    if not rows:
        print("No takes match." + ("" if found["total"] else " `hitpoint generate` makes some."))
        return
    print_table(["Take", "", "Name", "Kind", "Length"], rows, right=["Length"])
    if (shown := found["offset"] + len(rows)) < found["total"]:
        print(f"... and {found['total'] - shown} more: add --offset {shown}.")


def print_take(take: Json) -> None:
    metrics = take["metrics"]
    point = sync_name(take["kind"])
    card = {name: _value(value) for name, value in metrics.items()}
    card |= {"point": point, "loudest": "loudest" if point == "start" else point.lower()}
    lines = {name: line for name, line in _CARD.items() if name not in _NEEDS or metrics[_NEEDS[name]] is not None}
    lineage = take["lineage"]
    print_fields(
        {
            "Take": f"{take['take_id']}  {take['name']}",
            "Kind": take["kind"],
            "Tuning": _tuning(take),
            "Made from": ", ".join(filter(None, (take["direction"], take["style"], f"seed {take['seed']}"))),
            "Version": f"{take['version']}, from {take['parent']}" if take["parent"] else None,
            "Children": ", ".join(lineage["children"]) or None,
            "Layers": ", ".join(name for name, layer in take["layers"].items() if layer["sounding"]) or "none sound",
            "Rate": f"{take['sample_rate']} Hz; the {point} is sample {take['hit']['sample']:,}",
            **{name: line.format_map(card) for name, line in lines.items()},
        }
    )
    print()
    rows = [
        [name, _value(control["value"]), _span(control["range"]), _span(control["safe"] or [])]
        for name, control in take["controls"].items()
    ]
    print_table(["Control", "Value", "Range", "Safe"], rows)


def print_sounds(sounds: list[Json]) -> None:
    rows = [
        [
            sound["take_id"],
            Path(sound["file"]["path"]).name + (f" + {len(sound['stems'])} stems" if sound["stems"] else ""),
            f"{sound['hit']['seconds']:g} s",
            f"{sound['duration_s']:.2f} s",
        ]
        for sound in sounds
    ]
    print_table(["Take", "File", "HIT", "Length"], rows)
    print()


def _kind(take: Json) -> str:
    return " ".join(filter(None, (take["kind"], take["pitch"])))


def _tuning(sound: Json) -> str | None:
    return f"{sound['pitch']}, {sound['pitch_hz']:g} Hz" if sound["pitch"] else None


def _print_changes(plan: Json) -> None:
    print()
    rows = [[c["control"], _value(c["from"]), _value(c["to"]), ", ".join(c["by"])] for c in plan["changes"]]
    print_table(["Control", "From", "To", "By"], rows)
    print()
    _print_notes([*plan["notes"], *(f"{idle['word']} moved nothing. {idle['reason']}" for idle in plan["no_change"])])


def _print_notes(notes: list[str]) -> None:
    say(*(f"Note: {note}" for note in notes))


def _span(values: list[object]) -> str:
    is_range = len(values) == 2 and not isinstance(values[0], bool)
    return (" to " if is_range else " ").join(map(_value, values))


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else str(value)

"""Writes the pages of docs/reference that follow from declarations. `make docs` runs it."""

import argparse
import ast
import re
from pathlib import Path

from hitpoint import configs, flows
from hitpoint.clients import cli
from hitpoint.schema.cue_layer import CueLayer
from hitpoint.schema.cue_sheet import Cue, CueDefaults, CueSheet, Timeline
from hitpoint.schema.edge import Edge
from hitpoint.schema.edit import Edit
from hitpoint.schema.finish import Finish
from hitpoint.schema.flat_schema import flat_schema
from hitpoint.schema.jobs import JobRequest
from hitpoint.schema.output import Output, SoundOutput
from hitpoint.schema.repeat import Repeat
from hitpoint.schema.settings import Settings
from hitpoint.schema.show import Show
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.tempo import TempoChange
from hitpoint.schema.tools import TOOLS
from hitpoint.service.http.wire import OTHER_REFUSAL, STATUSES
from hitpoint.sounds.styles import builtin_presets

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- `make docs` writes this page from the declarations. Edit those, not this. -->"
KEY_HEADINGS = ("Key", "Values", "Default", "Meaning")
FEWEST_SHARED = 3
NO_REAL_LIMIT = 10**4
"""A maximum from here up only guards against nonsense, and is not shown."""

CAUSES = {
    "agent_access_disabled": "The setting `agent_access` is off.",
    "ai_off": "The setting `ai_enabled` is off.",
    "already_exists": "A reel, checkpoint or file has that name, the reel has a watch, or a restore found other work.",
    "ambiguous": "Several cues have that name.",
    "app_not_running": "The service is not running, or did not start.",
    "app_starting": "The service is slow to start, or is finishing its jobs before an upgrade.",
    "app_updated": "The service's connection file has a later format than this client reads.",
    "busy": "The queue is full, a job is using the cache, a movie is still being copied, or a service runs already.",
    "cluster_unavailable": "The Dask cluster or its shared folder cannot be used.",
    "connection_failed": "The service did not answer.",
    "damaged_audio": "An audio file in the home is missing or damaged.",
    "engine_failed": "The neural model ran out of memory, or gave only silence.",
    "engine_not_ready": "The `ai` extra or the model is missing, or the model cannot be loaded.",
    "exports_unavailable": "The delivery's folder cannot be written.",
    "feature_unavailable": "There is no such model, or an extra or the search model is not installed.",
    "forbidden": "A web page called the API.",
    "idempotency_conflict": "That key was used with other arguments.",
    "insufficient_storage": "The delivery, or its takes and cached audio, would not fit on their disks.",
    "internal_error": "A fault in Hitpoint. The traceback is in `service/service.log` in the home.",
    "interrupted": "The service ended in the middle of the job.",
    "invalid_destination": "The `destination` or the output folder cannot be used.",
    "invalid_pack": "A pack or a backup is damaged, too large, of another kind, or from a later version.",
    "invalid_request": "An argument is wrong.",
    "invalid_settings": "A setting, or a style of your own, is wrong.",
    "not_found": "There is no such file, take, reel or job.",
    "not_running": "The job has already ended.",
    "nothing_open": "No take is open.",
    "nothing_to_change": "The adjustment would move nothing.",
    "private_audio": "An agent named a file of Hitpoint's own.",
    "quota_exceeded": "Agents have used up `handover_gb_per_day` or `movie_gb_per_day`.",
    "rate_limited": "There were more than `requests_per_second`.",
    "samples_not_shared": "The setting `share_samples` is off.",
    "stale_version": "The reel has changed since it was read.",
    "store_unavailable": "A file in the home cannot be used, or is from a later version.",
    "takes_not_shared": "The setting `share_takes` is off.",
    "turnover_failed": "A cut in a watched folder could not be read, conformed or delivered. Its report says why.",
    "unsafe_files": "Other users can change the connection file.",
    "unsupported_audio": "A file is not audio, is damaged, or is outside the limits.",
    "unverified": "A provenance check failed, or a token is wrong.",
    "wait_timed_out": "`--timeout` passed. The job goes on.",
}
"""The source declares a code only by raising it. A test holds these keys to the codes that it raises."""

DESCRIBED_ELSEWHERE = {
    "timeline": "sheet-keys.md#timeline",
    "tempo": "sheet-keys.md#tempo",
    "cues": "sheet-keys.md#cues",
    "defaults": "sheet-keys.md#cues-and-defaults",
    "finish": "words.md#finish-controls",
    "set": "words.md#finish-controls",
    "output": "sheet-keys.md#output",
    "export_defaults": "sheet-keys.md#output",
    "was": "conform.md#where-a-cue-goes",
    "plan": "reels.md#plans",
}
"""Keys that hold a table, and where its own keys are."""


def raised_codes():
    """Every error code that the source spells out in an error or a fault."""
    codes = set()
    for package in ROOT.glob("*/__init__.py"):
        for path in package.parent.rglob("*.py"):
            for call in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(call, ast.Call):
                    name = ast.unparse(call.func)
                    given = call.args[:1] if name in ("HitpointError", "Fault") else []
                    given += [word.value for word in call.keywords if word.arg == "code" and name.endswith(".add")]
                    codes |= {node.value for node in given if isinstance(node, ast.Constant)}
    return codes


def quoted(words):
    return ", ".join(f"`{word}`" for word in words)


def table(headings, rows):
    def line(cells):
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def values(schema):
    """What a JSON schema allows, in words."""
    kind = schema.get("type")
    if "enum" in schema or "const" in schema:
        return quoted(schema.get("enum") or [schema["const"]])
    if kind == "array":
        most = f"up to {schema['maxItems']}" if "maxItems" in schema else "any number"
        count = f"{schema['minItems']} to {schema['maxItems']}" if "minItems" in schema else most
        return f"a list of {count}" + (f": {values(schema['items'])}" if "enum" in schema["items"] else "")
    if kind in ("number", "integer"):
        low, high = schema.get("minimum", -NO_REAL_LIMIT), schema.get("maximum", NO_REAL_LIMIT)
        if high < NO_REAL_LIMIT:
            return f"{low:g} to {high:g}"
        return f"{low:g} or more" if low > -NO_REAL_LIMIT else "a number"
    if kind == "string":
        return f"text, up to {schema['maxLength']}" if "maxLength" in schema else "text"
    return {"boolean": "`true`, `false`", "object": "a table"}[kind]


def default(schema):
    value = schema.get("default")
    if value in (None, [], {}, ""):
        return ""
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    return f"`{str(value).removesuffix('.0') if isinstance(value, float) else value}`"


def key_rows(schema, prefix=""):
    for key, field in schema["properties"].items():
        inner = field.get("items", field)
        meaning = field.get("description", "")
        elsewhere = "properties" in inner and DESCRIBED_ELSEWHERE.get(key)
        if elsewhere:
            meaning = f"{meaning} See [its keys]({elsewhere}).".strip()
        required = key in schema.get("required", ())
        yield f"`{prefix}{key}`", values(field), "required" if required else default(field), meaning
        if "properties" in inner and not elsewhere:
            yield from key_rows(inner, f"{key}." if inner is field else f"{key}[].")


def own_rows(model, *shown_elsewhere):
    """A row for each key of a request, less those that it inherits from the other models."""
    schema = flat_schema(model, set())
    for other in shown_elsewhere:
        if issubclass(model, other):
            for key in other.model_fields.keys() - vars(model).get("__annotations__", {}).keys():
                schema["properties"].pop(key, None)
    return list(key_rows(schema))


def keys(model, *shown_elsewhere):
    return table(KEY_HEADINGS, own_rows(model, *shown_elsewhere))


def section_rows(headings, rows, section, earlier):
    """A section's table. Rows that it shares with one of the `earlier` sections are named, and not repeated."""
    like = max(earlier, key=lambda other: len(set(rows) & set(earlier[other])), default=None)
    shared = [row for row in rows if row in earlier.get(like, ())]
    if len(shared) < FEWEST_SHARED:
        shared = []
    earlier[section] = [row for row in rows if row not in shared]
    if earlier[section]:
        yield table(headings, earlier[section])
    if shared:
        names = ", ".join(re.sub(r" [^-]\S*`", "`", row[0]) for row in shared)
        yield f"As for [{like}](#{like.replace(' ', '-')}): {names}."


def sheet_keys():
    yield "# Sheet keys"
    yield "[Cue sheets](cue-sheets.md) has the rules that span several keys. A limit on text counts characters."
    yield from ("## Top level", keys(CueSheet, JobRequest))
    yield "[The delivery](delivery.md) explains `stems` and `markers`, and [Tracks](tracks.md) explains `groups`."
    yield from ("## Timeline", keys(Timeline))
    yield from ("## Tempo", "These are the keys of one change.", keys(TempoChange))
    yield from ("## Cues", keys(Cue, CueDefaults))
    yield from ("## Starts and ends", "[Spans, patterns and layers](shapes.md) explains these.", keys(Edge))
    yield from ("## Repeat", keys(Repeat), "## Layers", "Beside those of a new sound:", keys(CueLayer, SoundFields))
    yield from ("## Edit", "[Editing your sounds](editing.md) explains these.", keys(Edit))
    yield from ("## Cues and defaults", "These keys, and those of a new sound, may also stand in `defaults`.")
    yield from (keys(CueDefaults, SoundFields), "## New sounds", keys(SoundFields))
    yield "`source` is the [synthesiser](sound.md), [your samples](samples.md#building) or a [model](neural.md)."
    yield from ("## Output", "For a sheet's track and clips:", keys(Output))
    yield (
        "[Levels](levels.md) explains `normalize`, `loudness_lufs` and `preset`. [Audio files](audio-files.md) "
        "explains `channels`, `split_mono` and `group_stems`, and [Clips](clips.md) the handles, tails and 2-pop."
    )
    yield from ("For a single sound:", keys(SoundOutput))
    yield from ("## Shows", keys(Show, JobRequest))


def result_fields(model):
    return quoted(field.alias or key for key, field in model.model_fields.items())


def tools():
    yield "# Tools"
    yield (
        "A tool runs over [MCP or HTTP](agents.md), or as `hitpoint call TOOL`. A tool with no route is the user's "
        "alone. A tool that is a [job](service.md#jobs) also takes these keys:"
    )
    yield keys(JobRequest)
    yield ", ".join(f"[`{name}`](#{name})" for name in sorted(TOOLS))
    earlier = {}
    for name, tool in TOOLS.items():
        facts = [f"Route: `{tool.route}`." if tool.route else "For the user only."]
        facts += ["It is a job."] * tool.is_job
        facts += ["Also in [Python](python.md)."] * (name in flows.__all__)
        yield from (f"## {name}", tool.about, " ".join(facts))
        if issubclass(tool.request, CueSheet):
            yield "It takes the [keys of a sheet](sheet-keys.md), and:"
        elif issubclass(tool.request, SoundFields):
            yield "It takes the [keys of a new sound](sheet-keys.md#new-sounds)."
        yield from section_rows(KEY_HEADINGS, own_rows(tool.request, JobRequest, SoundFields, CueSheet), name, earlier)
        yield "Result: " + "; or ".join(result_fields(model) for model in (tool.result, tool.also) if model) + "."


def commands(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield command
                yield from commands(command)


def argument(action):
    """An argument as it is typed. argparse's own usage text differs between versions of Python."""
    value = action.metavar or action.dest.upper()
    if action.option_strings:
        return ", ".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
    return {"?": "[{}]", "*": "[{}...]", "+": "{}..."}.get(action.nargs, "{}").format(value)


def verbs():
    yield "# Verbs"
    yield (
        "Every verb but `serve` and `deploy` takes `--json`, and prints its progress to standard error. An option that "
        "is given two different values is refused, unless it is said to repeat. In a path, `~/` is your own folder; "
        "`~old` is just a name. [Errors](errors.md) has the exit statuses."
    )
    earlier = {}
    for command in commands(cli.build_parser()):
        actions = [
            action
            for action in command._actions
            if action.dest not in ("help", "json") and not isinstance(action, argparse._SubParsersAction)
        ]
        usage = [argument(action) for action in actions if action.required or not action.option_strings]
        rows = [
            (f"`{argument(action)}`", action.help or "") for action in actions if action.help or action.option_strings
        ]
        verb = command.prog.removeprefix("hitpoint ")
        yield f"{'#' * len(command.prog.split())} {verb}"
        yield f"`{' '.join([command.prog, *usage])}`: {command.description}."
        yield from section_rows(("Argument", "Meaning"), rows, verb, earlier)


def settings():
    yield "# Settings"
    yield (
        "Settings are keys of `settings.toml` in [the home](service.md#the-home). A variable such as "
        "`HITPOINT_CACHE_GB` overrides its key for that command. There is more on the settings for "
        "[agents](agents.md#what-agents-may-do), [the neural source](neural.md) and "
        "[Dask](shows.md#on-dask)."
    )
    yield keys(Settings)


def errors():
    yield "# Errors"
    yield (
        'An error is `{"error": {"code", "message", "field", "hint"}}`. `field` points into the request, like '
        "`/cues/3/at_timecode`. If there are several faults, `faults` lists them all in the same shape."
    )
    yield (
        "The table gives the command's exit status and the HTTP status when a call is refused. A command exits with 0 "
        "when it is done, and with 5 when its job started and did not complete."
    )
    http = {code: status for status, codes in STATUSES.items() for code in codes}
    rows = [
        (f"`{code}`", cli._EXIT.get(code, cli._REFUSED), http.get(code, OTHER_REFUSAL), CAUSES.get(code, ""))
        for code in sorted(raised_codes())
    ]
    yield table(("Code", "Exit", "HTTP", "Cause"), rows)


def words():
    yield from ("# Styles, controls and sound words", "## Styles")
    styles = [preset.style for preset in builtin_presets().values()]
    yield table(("Style", "Kind", "Sound"), [(f"`{style.id}`", style.kind, style.direction) for style in styles])
    yield "## Finish controls"
    yield (
        "These are the keys of `finish`. An adjustment's `set` takes them too, but not their other names. Sound words "
        "keep a control in its safe range. "
        "[The finish](sound.md#the-finish) gives the order of the stages and a new take's values."
    )
    controls = configs.load("controls")
    rows = []
    for key, field in flat_schema(Finish, set())["properties"].items():
        control = controls.get(key, {})
        safe = " to ".join(map(str, control.get("safe", ())))
        rows.append((f"`{key}`", values(field), safe, control.get("about") or field["description"]))
    yield table(("Control", "Values", "Safe", "Effect"), rows)
    yield from ("## Sound words", "These are the `moves` of an [adjustment](takes.md#adjusting).")
    moves = configs.load("moves")
    rows = [(f"`{word}`", move["about"], ", ".join(move.get("say", ()))) for word, move in moves.items()]
    yield table(("Word", "Effect", "Also"), rows)
    yield "These words have [two readings](takes.md#warm-fat-and-tight):"
    rows = [
        (
            f"`{word}`",
            *(f"{one['label']}: {quoted(one['moves'])}" for one in entry["readings"]),
            ", ".join(entry["say"]),
        )
        for word, entry in configs.load("readings").items()
    ]
    yield table(("Word", "A", "B", "Also"), rows)


def pages():
    """The text of each generated page, by its path."""
    return {
        FOLDER / f"{page.__name__.replace('_', '-')}.md": "\n\n".join([NOTICE, *filter(None, page())]) + "\n"
        for page in (sheet_keys, tools, verbs, settings, errors, words)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")

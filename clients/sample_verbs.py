"""The verbs of the sample library."""

from argparse import BooleanOptionalAction, Namespace
from pathlib import Path

from .service import Json
from .terminal import print_table, say, shortened
from .verbs import AddVerb, asks, run_tool, show_job, show_result

_MOST_SKIPPED = 20


def add_verbs(verb: AddVerb) -> None:
    top = verb(samples, "add, scan, search and tag your own samples")
    inner = top.add_subparsers(metavar="VERB")
    listing = verb(samples, "search the samples (the default)", name="list", under=inner)
    listing.add_argument("words", nargs="*", metavar="WORD", help="each must match; after --, -word leaves matches out")
    top.set_defaults(words=[])
    for command in (top, listing):
        command.add_argument("--search", help="the same words, as one argument")
        command.add_argument("--folder", "--category", help="a category, or the name of a folder that was added")
        command.add_argument("--favorite", action="store_true", help="only favourites")
        command.add_argument("--limit", help="how many (20)")
        command.add_argument("--offset", help="how many to skip")
    find = verb(find_by_sound, "search the samples by their sound; needs the `ai` extra", name="find", under=inner)
    find.add_argument("words", nargs="*", metavar="WORD", help="what it sounds like, in English")
    find.add_argument("--like", metavar="SAMPLE", help="in place of words, find more like the sample with this id")
    find.add_argument("--folder", "--category", help="a category, or the name of a folder that was added")
    find.add_argument("--limit", help="how many (20)")
    for name, run, about in (
        ("add", asks("add_samples", _print_scan, "path"), "add a folder and measure its files"),
        ("remove", asks("remove_samples", _print_folders, "path"), "take a folder out; no file is touched"),
    ):
        verb(run, about, name=name, under=inner).add_argument("path", type=Path, metavar="FOLDER")
    rescan = asks("rescan_samples", _print_scan, "path")
    again = verb(rescan, "measure what is new or changed", name="rescan", under=inner)
    again.add_argument("path", type=Path, nargs="?", metavar="FOLDER", help="only this one")
    change = verb(set_sample, "correct or mark a sample", name="set", under=inner)
    change.add_argument("sample", metavar="SAMPLE", help="its id")
    change.add_argument("--category", help="whoosh, riser, sub, crack, body, full, debris, other, or auto")
    change.add_argument("--tags", metavar="A,B", help="replaces its tags")
    change.add_argument("--favorite", action=BooleanOptionalAction, help="rank it higher in a build")
    change.add_argument("--exclude", action=BooleanOptionalAction, help="never pick it for a build")
    change.add_argument("--sync", metavar="SECONDS", help="the point that lands on a HIT, or auto")


def samples(args: Namespace) -> int:
    request = {key: getattr(args, key) for key in ("folder", "limit", "offset")}
    request |= {
        "scope": "samples",
        "search": " ".join([*args.words, args.search or ""]),
        "favorite": args.favorite or None,
    }
    return show_result(args, run_tool("list_takes", request), _print_samples)


def find_by_sound(args: Namespace) -> int:
    request = {key: getattr(args, key) for key in ("like", "folder", "limit")}
    job = run_tool("find_samples", request | {"sounds_like": " ".join(args.words)})
    return show_job(args, job, _print_samples)


def set_sample(args: Namespace) -> int:
    tags = None if args.tags is None else [tag.strip() for tag in args.tags.split(",") if tag.strip()]
    request = {"category": args.category, "tags": tags, "favorite": args.favorite, "excluded": args.exclude}
    row = run_tool("set_sample", request | {"sample_id": args.sample, "sync_s": args.sync})
    return show_result(args, row, lambda row: _print_samples({"samples": [row], "total": 1}))


def _print_scan(result: Json) -> None:
    for file in result["skipped"][:_MOST_SKIPPED]:
        say(f"Skipped {file['path']}: {file['reason']}")
    counts = {key: result[key] for key in ("measured", "unchanged", "gone")} | {"skipped": len(result["skipped"])}
    more = " `--json` lists them all." if counts["skipped"] > _MOST_SKIPPED else ""
    print(", ".join(f"{count} {key}" for key, count in counts.items() if count or key == "measured") + f".{more}")
    say(*result["notes"])
    _print_folders(result)


def _print_folders(result: Json) -> None:
    rows = [[str(row["samples"]), row["path"] + " (offline)" * (not row["available"])] for row in result["folders"]]
    print_table(["Samples", "Folder"], rows, right=["Samples"], if_empty="The library has no folders.")


def _print_samples(found: Json) -> None:
    say(*found.get("notes", ()))
    none = "No sample matches. `hitpoint samples add FOLDER` adds some."
    header = ["Sample", "Name", "Category", "Length", "HIT", "Folder", "Marks"]
    rows = list(map(_cells, found["samples"]))
    if found.get("type") == "sound_search":
        header = ["Similarity", *header]
        rows = [[f"{row['similarity']:.2f}", *cells] for row, cells in zip(found["samples"], rows, strict=True)]
    print_table(header, rows, right=["Similarity", "Length", "HIT"], if_empty=none)
    if 0 < len(found["samples"]) < found["total"]:
        print(f"{len(found['samples'])} of {found['total']}.")


def _cells(row: Json) -> list[str]:
    marks = [mark for mark in ("favorite", "excluded", "review") if row[mark]] + ["offline"] * (not row["available"])
    times = [f"{row[key]:.3f}" for key in ("length_s", "hit_s")]
    names = [row["sample_id"], shortened(row["name"], 32), row["category"]]
    return [*names, *times, shortened(row["folder"], 36), ", ".join(marks + row["tags"])]

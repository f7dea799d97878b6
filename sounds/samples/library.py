"""Searching and keeping the sample library. These answer at once, with no flow run."""

from pathlib import Path
from typing import Any

from ...schema.errors import HitpointError
from ...schema.library import ListTakes
from ...schema.samples import AddFolder, Folder, FolderList, SampleList, SampleRow, SetSample
from ...schema.text import one_line
from ...schema.validation import validate
from . import folders, index, search
from .scan import measure_outdated
from .words import indexed_words


def check_folder(request: AddFolder | dict[str, Any]) -> Path:
    return folders.require_folder(Path(validate(AddFolder, request).path))


def remove_samples(request: Folder | dict[str, Any]) -> FolderList:
    """Drop the folder at `path` from the library, and return the rest. Raises `HitpointError` if it was never added."""
    folders.remove(folders.find(Path(validate(Folder, request).path)))
    return FolderList(folders=folders.rows())


def list_samples(query: ListTakes) -> SampleList:
    """A search. What it lists is measured again first, if an earlier version of Hitpoint measured it."""
    found = search.search(query)
    if measure_outdated([row.sample_id for row in found.samples]):
        found = search.search(query)
    if count := index.count_outdated():
        note = (
            f"Samples that an earlier version indexed: {count}. "
            "A search does not know all of their embedded words until `hitpoint samples rescan` has run."
        )
        return found.model_copy(update={"notes": [note]})
    return found


def set_sample(request: SetSample | dict[str, Any]) -> SampleRow:
    """Set a sample's category, tags, marks or sync point, and return its row.

    Raises `HitpointError` for an unknown sample, or a sync point past its end.
    """
    asked = validate(SetSample, request)
    measure_outdated([asked.sample_id])
    key, row = search.describe(asked.sample_id)
    if isinstance(asked.sync_s, float) and asked.sync_s >= row.length_s:
        message = f"The sync point is past the end of the sample, which is {row.length_s:.3f} s long."
        raise HitpointError("invalid_request", message, "/sync_s", "Count seconds from the file's first sample.")
    given = asked.model_dump(exclude={"sample_id"}, exclude_none=True)
    values = {"set_category" if name == "category" else name: None if v == "auto" else v for name, v in given.items()}
    if asked.tags is not None:
        values |= {"tags": list(dict.fromkeys(map(one_line, asked.tags))), "tag_words": indexed_words(*asked.tags)}
    index.change(key, values)
    return search.describe(asked.sample_id)[1]

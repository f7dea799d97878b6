"""Takes with where they came from and where they have played. These answer at once, with no flow run."""

from collections.abc import Sequence

from ..schema.base import Json
from ..schema.library import ListTakes, OneTake
from ..schema.take import Take
from ..schema.take_tools import BrowseTakes, TakeLine, TracedTake, TracedTakes
from ..schema.validation import validate
from ..store import take_cues, takes
from .adjust.wording import made_with
from .library import row_of


def browse_takes(request: BrowseTakes | Json) -> TracedTakes:
    asked = validate(BrowseTakes, request)
    query = ListTakes(scope="all", search=asked.search, folder=None, favorite=asked.favorite)
    found, total = takes.search(query.model_copy(update={"limit": asked.limit}))  # It may pass an agent's limit.
    return TracedTakes(takes=_traced(found), total=total)


def get_lineage(request: OneTake | Json) -> TakeLine:
    take = takes.get(validate(OneTake, request).take_id)
    line = [take]
    while parent := line[0].lineage.parent:
        line.insert(0, takes.get(parent))
    family = [*line, *map(takes.get, takes.children(take))]
    rows = _traced([(one, takes.is_favorite(one)) for one in family])
    at = len(line) - 1
    return TakeLine(ancestors=rows[:at], take=rows[at], children=rows[at + 1 :])


def _traced(found: Sequence[tuple[Take, bool]]) -> list[TracedTake]:
    cues = take_cues.names([take.take_id for take, _ in found])
    return [
        TracedTake(**dict(row_of(take, favorite)), made_with=made_with(take.lineage), cues=cues.get(take.take_id, []))
        for take, favorite in found
    ]

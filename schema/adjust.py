"""`adjust_take`: what is asked, what is planned, and what comes back."""

from typing import Annotated, Any, Literal

from pydantic import Field, create_model
from pydantic.json_schema import SkipJsonSchema

from .base import NUMERIC, Name, Record, Request, spelt
from .exports import TakeId
from .finish import OWN_LEVEL_CONTROLS, TAIL_CONTROLS, ControlValues, SoundCard
from .jobs import JobRequest

Amount = Literal["subtle", "normal", "a_lot"]
Value = str | bool | float | None

_AMOUNTS = {"a_little": "subtle", "a_bit": "subtle", "lots": "a_lot"}


def word_key(text: str) -> str:
    """`More reverb` and `more-reverb` as `more_reverb`."""
    return "_".join(text.lower().replace("-", " ").split())


def control_range(control: str) -> tuple[float, float] | None:
    """The least and the most of a control that is a number."""
    field = _CONTROL_SCHEMA["body_level" if control in OWN_LEVEL_CONTROLS.values() else control]["anyOf"][0]
    return (field["minimum"], field["maximum"]) if "minimum" in field else None


def _change_fields() -> dict[str, Any]:
    fields = {}
    for control in ControlValues.model_fields:
        if control not in TAIL_CONTROLS and (span := control_range(control)):
            reach = round(span[1] - span[0], 6)
            is_level = control.endswith("_level")
            limits = Field(ge=-24, le=12) if is_level else Field(ge=-reach, le=reach)
            amount: Any = Annotated[float | None, limits, NUMERIC]
            amount = SkipJsonSchema[amount] if control in OWN_LEVEL_CONTROLS.values() else amount
            fields[f"{control}_db" if is_level else control] = (amount, None)
    return fields


_CONTROL_SCHEMA = ControlValues.model_json_schema()["properties"]
_Change = create_model(
    "Change",
    __base__=Request,
    __doc__="Amounts to add; layer levels in dB.",
    __cls_kwargs__={"json_schema_extra": {"patternProperties": {"_level_db$": {"type": "number"}}}},
    **_change_fields(),
)


class Adjust(JobRequest):
    take_id: TakeId
    moves: list[Annotated[str, Field(max_length=40)]] = Field([], max_length=6, description="Sound words.")
    amount: Annotated[Amount, spelt(lambda text: _AMOUNTS.get(word_key(text), word_key(text)))] = "normal"
    reading: Name | None = Field(None, description="For warm, fat or tight: A or B, for this call only.")
    set: ControlValues = Field(default_factory=lambda: ControlValues.model_validate({}))
    change: _Change = Field(default_factory=_Change)  # pyright: ignore[reportInvalidTypeForm]
    name: Name | None = Field(None, description="The new take's name.")
    note: str | None = Field(None, max_length=200, description="The user's own words, kept with the take.")
    dry_run: bool = Field(False, description="Only return the plan.")

    @property
    def deltas(self) -> dict[str, float]:
        return self.change.model_dump(exclude_none=True)


class Change(Record, serialize_by_alias=True, validate_by_name=True):
    control: str
    from_: Value = Field(alias="from")
    to: Value
    by: list[str]
    """The words that moved it, or `set`, `change`, or the guard's reason."""
    beyond_safe: bool = False


class NoChange(Record):
    word: str
    reason: str


class Check(Record):
    word: str
    ok: bool
    measure: str
    before: float | None
    after: float | None
    note: str


class Safety(Record):
    true_peak_dbtp: float | None
    ceiling_dbtp: float
    clipped: bool
    hit_clear: bool
    """For a sound with no attack: its peak, top or start is still on its sync point."""
    attack_ms: float | None
    punch_change_db: float | None
    mono_bass_loss_db: float
    mono_safe: bool
    turned_down_db: float
    whoosh_trim_db: float


class Guard(Record, serialize_by_alias=True, validate_by_name=True):
    """A move that was taken back after the first render."""

    control: str
    from_: Value = Field(alias="from")
    to: Value
    why: str


class Caution(Record):
    code: str
    text: str


class SourceTake(Record):
    take_id: str
    name: str
    version: int
    from_open_sound: bool


class NewTake(SourceTake):
    parent: str
    root: str
    folder: str | None


class PlannedMoves(Record):
    name: str
    changes: list[Change]
    notes: list[str]
    no_change: list[NoChange]


class AdjustPlan(Record):
    type: Literal["adjust_plan"] = "adjust_plan"
    valid: Literal[True] = True
    source: SourceTake
    plan: PlannedMoves
    planned_with: Literal["measured", "settings"] = "measured"


class ReadingTake(Record):
    key: str
    label: str
    take: NewTake


class AdjustResult(Record):
    type: Literal["adjust"] = "adjust"
    take: NewTake
    source: SourceTake
    changes: list[Change]
    notes: list[str]
    no_change: list[NoChange]
    before: SoundCard
    after: SoundCard
    checks: list[Check]
    safety: Safety
    guards: list[Guard]
    warnings: list[Caution]
    summary: str
    elapsed_s: float
    flow_run_id: str
    readings: list[ReadingTake] = []  # noqa: RUF012
    """Two takes for the user to pick from; the rest of the result is about the first."""
    proposal_id: str | None = None

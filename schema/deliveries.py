"""The tools that find what was delivered. They are the user's alone."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Record, Request
from .jobs import JobId
from .tool import Tool


class DeliveryRecord(Record):
    job_id: str
    name: str
    show: str | None = None
    """The name of the show that it is a reel of."""
    author: str
    created: datetime
    folder: str
    manifest: str
    flow_run_id: str
    to_review: int | None = None
    """How many of its cues need a look. Null for a delivery by an earlier Hitpoint."""
    picture: str | None = None
    picture_id: str | None = None
    """As in the sheet that was rendered."""


class ListedDelivery(DeliveryRecord):
    subfolder: str | None
    """For a reel of a show, the name of its folder."""
    is_gone: bool
    """Its folder was moved or deleted, or now holds another job's files in place of its own."""


class ListDeliveries(Request):
    limit: Annotated[int, Field(ge=1, le=200), NUMERIC] = 50
    offset: Annotated[int, Field(ge=0, le=10**9), NUMERIC] = 0


class DeliveryList(Record):
    deliveries: list[ListedDelivery]
    """The newest job comes first."""
    total: int


class GetDelivery(JobId):
    subfolder: str | None = Field(None, description="For a show, the name of one reel's folder. By default, the first.")


class DeliveredFile(Record):
    name: str
    """Its path in the delivery's folder, with forward slashes."""
    bytes: int | None
    """Null if it is missing, or is no longer the file that was written."""


class OpenedDelivery(ListedDelivery):
    files: list[DeliveredFile]


DELIVERY_TOOLS = (
    Tool(
        "list_deliveries",
        ListDeliveries,
        DeliveryList,
        None,
        "What renders and shows have delivered, however long ago.",
        handler="delivery.delivered:list_deliveries",
    ),
    Tool(
        "get_delivery",
        GetDelivery,
        OpenedDelivery,
        None,
        "One delivery, and which of the files that it wrote are still there.",
        handler="delivery.delivered:get_delivery",
    ),
)

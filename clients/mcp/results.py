"""The service's answers as tool results: JSON for programs, the same as text for models, and errors in words."""

import base64
import json
from pathlib import Path

import mcp.types as types

from ...schema import limits
from ...schema.errors import HitpointError
from ..service import Json

_IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg"}


def tool_result(answer: Json, *, ends_work: bool = False) -> types.CallToolResult:
    """With `ends_work`, a job that failed or was interrupted makes the call an error."""
    if (answer.get("result") or {}).get("type") == "cue_sheet_plan":
        answer = answer | {"result": _short_plan(answer["result"])}
    if "diff" in answer and len(answer.get("sheet", {}).get("cues", ())) > limits.LISTED_CUES:
        answer = answer | {"sheet": answer["sheet"] | {"cues": "Too many to repeat: `get_reel` has them."}}
    text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    # A job may be read long after its picture has left the cache.
    picture = answer.get("picture") or (answer.get("result") or {}).get("picture")
    if picture and (path := Path(picture["path"])).is_file():
        data = base64.b64encode(path.read_bytes()).decode()
        content.append(types.ImageContent(data=data, mime_type=_IMAGE_TYPES[path.suffix]))
    if error := ends_work and answer["error"]:
        content.insert(0, types.TextContent(text=_in_words(HitpointError.from_json(error))))
    return types.CallToolResult(content=content, structured_content=answer, is_error=bool(error))


def refusal(error: HitpointError) -> types.CallToolResult:
    details = error.to_json()
    if "faults" in details:
        details["faults"] = details["faults"][: limits.LISTED_CUES]
    content: list[types.ContentBlock] = [types.TextContent(text=_in_words(error))]
    return types.CallToolResult(content=content, structured_content={"error": details}, is_error=True)


def _in_words(error: HitpointError) -> str:
    details = error.to_json()
    lines = [f"{key}: {details[key]}" for key in ("field", "hint", "retry_after_s") if details.get(key)]
    return "\n".join([f"{error.code}: {error.message}", *lines])


def _short_plan(plan: Json) -> Json:
    """Past the first cues, only each one's time: that is what a dry run is read for."""
    listed = plan["cues"][: limits.LISTED_CUES]
    rest = plan["cues"][limits.LISTED_CUES :]
    if not rest:
        return plan
    times = {cue["id"]: cue["target_timecode"] or cue["target_seconds"] for cue in rest}
    warnings = plan["warnings"][: limits.LISTED_CUES]
    if left_out := len(plan["warnings"]) - len(warnings):
        warnings.append({"code": "more_warnings", "text": f"{left_out} more warnings are left out.", "cue": None})
    return plan | {"cues": listed, "other_cue_targets": times, "warnings": warnings}

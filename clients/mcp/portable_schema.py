"""A flat schema in the part of JSON Schema that every client takes.

Gemini refuses the whole tool list over one `const`, one `enum` that is not of strings, or one field with no `type`.
"""

from ..service import Json

_ABOUT_KEYS = ("propertyNames", "minProperties", "maxProperties")


def portable(schema: Json) -> Json:
    """Whatever `schema` allows, the result allows too. The service still refuses a number that is not a choice."""
    schema = {key: value for key, value in schema.items() if key not in _ABOUT_KEYS}
    if "properties" in schema:
        schema["properties"] = {key: portable(inner) for key, inner in schema["properties"].items()}
    if schema.pop("patternProperties", None):
        del schema["additionalProperties"]
    if "items" in schema:
        schema["items"] = portable(schema["items"])
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "enum" in schema and schema.get("type") != "string":
        numbers = schema.pop("enum")
        schema |= _as_range(numbers, schema.get("description", ""))
    return schema


def _as_range(numbers: list[float], description: str) -> Json:
    return {
        "type": "integer" if all(isinstance(number, int) for number in numbers) else "number",
        "minimum": min(numbers),
        "maximum": max(numbers),
        "description": f"{description} One of {', '.join(map(str, numbers))}.".lstrip(),
    }

"""What today's code has lost of a release's, as lines for people. Whatever was only added is no loss."""

from jsonschema import Draft202012Validator

_LOWER_BOUNDS = ("minimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")


def lost_data(old, new, where=""):
    """Every value of `old` must be in `new`, which may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from lost_data(value, new[key], f"{where}/{key}") if key in new else [f"{where}/{key} is gone"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from lost_data(*pair, f"{where}/{index}")
    elif old != new:
        yield f"{where} was {old!r}, and is {new!r}"


def lost_surface(old, new):
    """Both are as `surface.py` prints them."""
    for kind, schemas in old.items():
        for name, schema in schemas.items():
            if name in new[kind]:
                yield from _lost(schema, new[kind][name], f"{kind} {name}", is_sent="result" not in kind)
            else:
                yield f"{kind} {name} is gone"


def _lost(old, new, where, is_sent):
    """What a caller sends must still be taken. What it gets must still have its fields and values."""
    for value in (value for branch in _branches(old) for value in _values(branch)):
        if not Draft202012Validator(new).is_valid(value):
            yield f"{where} no longer has the value {value!r}"
    if is_sent:
        yield from _narrowed(old, new, where)
    new_fields = _fields(new)
    for name, field in _fields(old).items():
        if name in new_fields:
            yield from _lost(field, new_fields[name], f"{where} / {name}", is_sent)
        else:
            yield f"{where} / {name} is gone"


def _narrowed(old, new, where):
    for name in sorted(_required(new) - _required(old)):
        yield f"{where} / {name} is newly required"
    if None not in (old.get("default"), new.get("default")) and old["default"] != new["default"]:
        yield f"{where} had the default {old['default']!r}, and has {new['default']!r}"
    for branch in _branches(old):
        if not _values(branch) and not any(_takes_all(other, branch) for other in _branches(new)):
            yield f"{where} no longer takes every {branch.get('type', 'value')} that it took"


def _takes_all(new, old):
    """Whether one branch's type and range hold another's."""
    types = (None, old.get("type"), "number" if old.get("type") == "integer" else None)
    return (
        new.get("type") in types
        and not _values(new)
        and all(key in old and new[key] <= old[key] for key in _LOWER_BOUNDS if key in new)
        and all(key in old and new[key] >= old[key] for key in _UPPER_BOUNDS if key in new)
    )


def _branches(schema):
    options = schema.get("anyOf") or schema.get("oneOf")
    return [branch for option in options for branch in _branches(option)] if options else [schema]


def _values(branch):
    return [branch["const"]] if "const" in branch else branch.get("enum", [])


def _required(schema):
    objects = [set(branch.get("required", ())) for branch in _branches(schema) if "properties" in branch]
    return set.intersection(*objects) if objects else set()


def _fields(schema):
    """The schemas directly inside, of all branches. A list's items and a table's values count as a field."""
    found = {}
    for branch in _branches(schema):
        inner = branch.get("properties", {}) | {"[]": branch.get("items"), "{}": branch.get("additionalProperties")}
        for name, field in inner.items():
            if isinstance(field, dict):
                found[name] = {"anyOf": [found[name], field]} if name in found else field
    return found

"""AAF objects as a compound file stores them: a storage each, with a `properties` stream and its children."""

import struct
from collections.abc import Callable
from datetime import UTC, datetime
from fractions import Fraction
from functools import cache
from importlib.metadata import version
from typing import Any, BinaryIO, NamedTuple
from uuid import UUID, uuid4

from .container import CompoundFile, Node
from .dictionary import Folder, Property, Reference, dictionary

_DATA, _STREAM, _OBJECT, _VECTOR, _SET, _REFERENCE = 0x82, 0x42, 0x22, 0x32, 0x3A, 0x02
_LITTLE_ENDIAN = b"L"
_ANY_BYTE_ORDER = b"U"
_FORMAT_VERSION = 32
_LAST_FREE_KEY = 0xFFFFFFFF
_LONGEST_NAME = 31
_LONGEST_COLLECTION_NAME = _LONGEST_NAME - len("{ffffffff}")
_EDIT_PROTOCOL = UUID("0d011201-0100-0000-060e-2b3404010105")
_HITPOINT = UUID("6f1d0c52-8b7e-4a39-9c41-2e5a7d93b8f6")


class Keyed(NamedTuple):
    """A set of objects, by the value of their property `pid`."""

    pid: int
    members: dict[bytes, Node]


def _text(text: str) -> bytes:
    return f"{text}\0".encode("utf-16-le")


def _numbers(layout: str) -> Callable[[Any], bytes]:
    return lambda numbers: struct.pack(layout, *numbers)


_ENCODERS: dict[str, Callable[[Any], bytes]] = {
    "Boolean": struct.Struct("?").pack,
    "aafInt16": struct.Struct("<h").pack,
    "aafUInt16": struct.Struct("<H").pack,
    "aafInt32": struct.Struct("<i").pack,
    "aafUInt32": struct.Struct("<I").pack,
    "aafLengthType": struct.Struct("<q").pack,
    "aafPositionType": struct.Struct("<q").pack,
    "aafString": _text,
    "aafDataValue": bytes,
    "MobIDType": bytes,
    "AUID": lambda uuid: uuid.bytes_le,
    "UsageType": lambda uuid: uuid.bytes_le,
    "Rational": lambda number: struct.pack("<ii", *number.as_integer_ratio()),
    "TimeStamp": lambda time: struct.pack("<h5Bx", *time.timetuple()[:6]),
    "RGBColor": _numbers("<3H"),
    "VersionType": _numbers("2b"),
    "UInt32Set": lambda numbers: struct.pack(f"<{len(numbers)}I", *numbers),
}
_INDIRECT_TYPES = {str: "aafString", int: "aafInt32", Fraction: "Rational"}


class Objects:
    def __init__(self, file: BinaryIO) -> None:
        self.container = CompoundFile(file)
        self.now = datetime.now(UTC)
        self._dictionary = dictionary()
        self.defined = self._dictionary.references

    def new(self, class_name: str, **values: Any) -> Node:
        """Writes an object. Its children come as a `Node`, a list of them, or a `Keyed`."""
        class_id, properties = self._dictionary.classes[class_name]
        children: dict[str, Node] = {}
        index = [_LITTLE_ENDIAN, struct.pack("<BH", _FORMAT_VERSION, len(values))]
        stored = []
        for name, value in values.items():
            form, data = self._store(properties[name], value, children)
            index.append(struct.pack("<HHH", properties[name].pid, form, len(data)))
            stored.append(data)
        children["properties"] = self.container.stream(b"".join(index + stored))
        return self.container.storage(class_id, children)

    def finish(self, content: Node) -> None:
        maker = self.new(
            "Identification",
            CompanyName="Hitpoint",
            ProductName="Hitpoint",
            ProductVersionString=version("hitpoint"),
            ProductID=_HITPOINT,
            Date=self.now,
            GenerationAUID=uuid4(),
        )
        header = self.new(
            "Header",
            ByteOrder=0x4949,
            Version=(1, 1),
            ObjectModelVersion=1,
            OperationalPattern=_EDIT_PROTOCOL,
            LastModified=self.now,
            IdentificationList=[maker],
            Dictionary=self._copy(self._dictionary.definitions),
            Content=content,
        )
        class_id, children = self._dictionary.root
        nodes = {name: header if name == "Header-2" else self._copy(child) for name, child in children.items()}
        self.container.finish(self.container.storage(class_id, nodes), self._dictionary.file_kind)

    def _store(self, field: Property, value: Any, children: dict[str, Node]) -> tuple[int, bytes]:
        """The property's stored form and its bytes. What it owns is added to `children`."""
        if encode := _ENCODERS.get(field.type_name):
            return _DATA, encode(value)
        if field.type_name == "aafIndirect":
            type_name = _INDIRECT_TYPES[type(value)]
            return _DATA, _LITTLE_ENDIAN + self._dictionary.type_ids[type_name] + _ENCODERS[type_name](value)
        if isinstance(value, Reference):
            return _REFERENCE, value.data
        if isinstance(value, Node):
            name = _child_name(field, _LONGEST_NAME)
            children[name] = value
            return (_STREAM, _ANY_BYTE_ORDER + _text(name)) if field.type_name == "Stream" else (_OBJECT, _text(name))
        name = _child_name(field, _LONGEST_COLLECTION_NAME)
        is_set = isinstance(value, Keyed)
        members = value.members.values() if is_set else value
        children.update((f"{name}{{{number:x}}}", member) for number, member in enumerate(members))
        children[f"{name} index"] = self.container.stream(_set_index(value) if is_set else _vector_index(len(value)))
        return _SET if is_set else _VECTOR, _text(name)

    def _copy(self, part: Folder | bytes) -> Node:
        if isinstance(part, bytes):
            return self.container.stream(part)
        return self.container.storage(part.class_id, {name: self._copy(each) for name, each in part.children.items()})


@cache
def _child_name(field: Property, longest: int) -> str:
    """The property's name and number. A name that is too long loses its middle."""
    number = f"-{field.pid:x}"
    room = longest - len(number)
    if len(field.name) <= room:
        return field.name + number
    return f"{field.name[: room // 2]}-{field.name[room // 2 + 1 - room :]}{number}"


def _vector_index(count: int) -> bytes:
    return struct.pack(f"<{3 + count}I", count, count, _LAST_FREE_KEY, *range(count))


def _set_index(keyed: Keyed) -> bytes:
    keys = list(keyed.members)
    head = struct.pack("<IIIHB", len(keys), len(keys), _LAST_FREE_KEY, keyed.pid, len(keys[0]))
    return head + b"".join(struct.pack("<II", number, 1) + key for number, key in enumerate(keys))

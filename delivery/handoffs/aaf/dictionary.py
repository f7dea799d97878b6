"""What is the same in every AAF: its classes, types and definitions. pyaaf2 makes them, once for each process."""

import struct
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

PAN = UUID("e4962322-2267-11d3-8a4c-0050040ef7d2")
"""The parameter of the pan effect. It runs from 0, left, to 1, right."""
_MONO_AUDIO_PAN = "9d2ea893-0968-11d3-8a38-0050040ef7d2"
_IDENTIFICATION = 0x1B01
"""The property by which a definition is found."""


class Property(NamedTuple):
    pid: int
    name: str
    type_name: str


class Class(NamedTuple):
    class_id: bytes
    properties: dict[str, Property]


class Folder(NamedTuple):
    """A storage of a compound file, in memory."""

    class_id: bytes
    children: dict[str, "Folder | bytes"]


class Reference(NamedTuple):
    """A weak reference to a definition, as it is stored."""

    data: bytes


@dataclass(frozen=True)
class Dictionary:
    file_kind: bytes
    root: Folder
    """Of a file with no mobs."""
    definitions: Folder
    classes: dict[str, Class]
    type_ids: dict[str, bytes]
    references: dict[str, Reference]


@cache
def dictionary() -> Dictionary:
    import aaf2

    file: Any = aaf2.open()
    defined = file.dictionary
    kinds = {kind: defined.lookup_datadef(kind) for kind in ("Sound", "Timecode", "DescriptiveMetadata")}
    containers = {name: defined.lookup_containerdef(name) for name in ("AAF", "External")}
    references = {
        **_references(file, "DataDefinition", kinds),
        **_references(file, "ContainerDefinition", containers),
        **_references(file, "OperationDefinition", {"Pan": _define_pan(file)}),
    }
    file.save()
    return Dictionary(
        bytes(file.cfb.class_id.bytes_le),
        _folder(file.cfb.root),
        _folder(defined.dir),
        {name: _class(classdef) for name, classdef in file.metadict.classdefs_by_name.items()},
        {name: bytes(typedef.auid.bytes_le) for name, typedef in file.metadict.typedefs_by_name.items()},
        references,
    )


def _define_pan(file: Any) -> Any:
    parameter = file.create.ParameterDef(str(PAN), "Pan", "", "Rational")
    operation = file.create.OperationDef(_MONO_AUDIO_PAN, "Audio Pan")
    for definition in (parameter, operation):
        file.dictionary.register_def(definition)
    operation.media_kind = "sound"
    operation.number_inputs = 1
    operation["IsTimeWarp"].value = False
    operation["OperationCategory"].value = "OperationCategory_Effect"
    operation.parameters.append(parameter)
    return operation


def _references(file: Any, kind: str, definitions: dict[str, Any]) -> dict[str, Reference]:
    where = file.weakref_index(file.metadict.lookup_typedef(f"{kind}WeakReference").pid_path)
    head = struct.pack("<HHB", where, _IDENTIFICATION, 16)
    return {name: Reference(head + bytes(definition.auid.bytes_le)) for name, definition in definitions.items()}


def _class(classdef: Any) -> Class:
    properties = (
        Property(each.pid, each.property_name, each.typedef.type_name) for each in classdef.all_propertydefs()
    )
    return Class(bytes(classdef.auid.bytes_le), {each.name: each for each in properties})


def _folder(storage: Any) -> Folder:
    children = {each.name: _folder(each) if each.isdir() else bytes(each.open().read()) for each in storage.listdir()}
    return Folder(bytes(storage.class_id.bytes_le), children)

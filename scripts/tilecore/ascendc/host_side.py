"""What a project's op_host defines. Only its own code knows, so that is compiled here and run."""

import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tilecore.errors import TilecoreError
from tilecore.generator import spec
from tilecore.generator.spec import Attribute, Scalar, Spec, Tensor

OPTIONAL, REQUIRED, DYNAMIC = 1, 2, 3  # as ops::Option
ROW_MAJOR_FORMATS = {0, 1, 2, 27, 30, 47}  # as ge::Format
# Their width may differ between this machine and the device, so they keep their names.
NATIVE_TYPES = {"bool", "size_t", "long", "unsigned long"}


@dataclass
class HostSide:
    operators: list[Spec]
    structs: dict[str, list[str]] = field(default_factory=dict)  # the declarations of their fields
    tilings: dict[str, str] = field(default_factory=dict)  # by operator, or operator_key


@dataclass(eq=False)
class _Port:
    """In the order of describe.cpp."""

    name: str
    option: int
    types: list[str | None]  # None for one that tilecore lacks
    formats: list[int]
    is_free: bool  # its types go with every type of the other ports
    follows: str  # the input whose type it has, if any


def _signatures(op: str, ports: list[_Port]) -> list[tuple[str, ...]]:
    """The combinations of types that tilecore has, with a column for each port."""
    fixed = [port for port in ports if not port.is_free and not port.follows]
    if len({len(port.types) for port in fixed}) > 1 or not all(port.types for port in fixed):
        raise TilecoreError(f"{op}: each port needs a DataType list, and all of one length")
    rows = [
        {port: port.types[i] for port in fixed}
        for i in range(len(fixed[0].types) if fixed else 1)
        if all(i >= len(port.formats) or port.formats[i] in ROW_MAJOR_FORMATS for port in fixed)
    ]
    free = [port for port in ports if port.is_free]
    named = {port.name: port for port in reversed(ports)}
    signatures = []
    for row, choice in itertools.product(rows, itertools.product(*(port.types for port in free))):
        types = row | dict(zip(free, choice, strict=True))
        signature = [types.get(named.get(port.follows, port)) for port in ports]
        if None not in signature:
            signatures.append(tuple(spec.TYPES[str(name)] for name in signature))
    if not signatures:
        raise TilecoreError(f"{op}: tilecore lacks a type or a format in each of its signatures")
    return list(dict.fromkeys(signatures))


def _attribute(described: list[Any]) -> Attribute:
    name, option, kind, integers, reals, text = described
    item = kind.removeprefix("list_")
    defaults: dict[str, list[Scalar]] = {
        "int": integers,
        "bool": [bool(each) for each in integers],
        "float": [float.fromhex(each) for each in reals],
        "string": [text],
    }
    return Attribute(name, item, item != kind, option == REQUIRED, tuple(defaults[item]))


def _operator(described: list[Any]) -> Spec:
    name, inputs, outputs, attributes = described
    if len(inputs) > spec.MAX_INPUTS or not 0 < len(outputs) <= spec.MAX_OUTPUTS:
        raise TilecoreError(
            f"{name} has {len(inputs)} inputs and {len(outputs)} outputs; an operator may have "
            f"{spec.MAX_INPUTS}, and from 1 to {spec.MAX_OUTPUTS}"
        )
    for each in (*inputs, *outputs, *attributes):
        if not spec.IDENTIFIER.fullmatch(each[0]):
            raise TilecoreError(f"{name}: the name {each[0]!r} is no C identifier")
    ports = [_Port(*each) for each in inputs + outputs]
    columns = zip(*_signatures(name, ports), strict=True)
    tensors = tuple(
        Tensor(port.name, port.option == OPTIONAL, port.option == DYNAMIC, types)
        for port, types in zip(ports, columns, strict=True)
    )
    declared = tuple(map(_attribute, attributes))
    return Spec(name, tensors[: len(inputs)], tensors[len(inputs) :], declared)


def read(description: Path) -> HostSide:
    """From the file that describe.cpp writes."""
    operators, fields, tilings = json.loads(description.read_bytes())
    host = HostSide(list(map(_operator, operators)), tilings=dict(tilings))
    if not operators:
        raise TilecoreError("op_host defines no operator with OP_ADD")
    for owner, written, standard, name, count in fields:
        members = host.structs.setdefault(owner, [])
        c_type = written if written in NATIVE_TYPES else standard or written.split("::")[-1]
        member = f"{c_type} {name}{f'[{count}]' * bool(count)};"
        if name and member not in members:
            members.append(member)
    return host

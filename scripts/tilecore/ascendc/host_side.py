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


def _signatures(op: str, ports: list[Any]) -> list[tuple[str, ...]]:
    """The combinations of types that tilecore has, with a column for each port."""
    fixed = [port for port in ports if not port[4] and not port[5]]
    if len({len(port[2]) for port in fixed}) > 1 or not all(port[2] for port in fixed):
        raise TilecoreError(f"{op}: each port needs a DataType list, and all of one length")
    rows = [
        {id(port): port[2][i] for port in fixed}
        for i in range(len(fixed[0][2]) if fixed else 1)
        if all(i >= len(port[3]) or port[3][i] in ROW_MAJOR_FORMATS for port in fixed)
    ]
    free = [port for port in ports if port[4]]
    named = {port[0]: port for port in reversed(ports)}
    signatures = []
    for row, choice in itertools.product(rows, itertools.product(*(port[2] for port in free))):
        types = row | dict(zip(map(id, free), choice, strict=True))
        signature = [types.get(id(named.get(port[5], port) if port[5] else port)) for port in ports]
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
    columns = zip(*_signatures(name, inputs + outputs), strict=True)
    tensors = tuple(
        Tensor(port[0], port[1] == OPTIONAL, port[1] == DYNAMIC, types)
        for port, types in zip(inputs + outputs, columns, strict=True)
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

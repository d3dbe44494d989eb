"""Attribute values: from Python or from a command line, and onto the wire."""

import json
import operator
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilecore.errors import LinkError, TilecoreError
from tilecore.link import frames

# In the order of tc_attr_type, with the `struct` format of an item; "s" is text.
FORMATS = {
    "bool": "?",
    "int": "q",
    "float": "d",
    "string": "s",
    "list of bool": "?",
    "list of int32": "i",
    "list of int64": "q",
    "list of float": "f",
    "list of double": "d",
    "list of string": "s",
}
TYPES = dict(enumerate(FORMATS, start=1))
CODES = {name: code for code, name in TYPES.items()}
TRUTHS = {"true": True, "false": False}
# ONNX's TensorProto.DataType, for attributes that name a type.
TYPE_ATTRIBUTES = ("to", "stash_type")
ONNX_TYPES = {
    name: code
    for code, names in {
        1: "f32 float32 float",
        2: "u8 uint8",
        3: "i8 int8",
        4: "u16 uint16",
        5: "i16 int16",
        6: "i32 int32",
        7: "i64 int64",
        9: "bool",
        10: "f16 float16",
        11: "f64 float64 double",
        12: "u32 uint32",
        13: "u64 uint64",
        16: "bf16 bfloat16",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    default: object
    """None if the attribute is required."""

    def __str__(self) -> str:
        if self.default is None:
            return self.name
        if self.type == "float":  # Most defaults are f32 constants, with a long tail as doubles.
            return f"{self.name}={self.default:.7g}"
        return f"{self.name}={json.dumps(self.default, ensure_ascii=False, separators=(',', ':'))}"


def read_attribute(reply: frames.Reader) -> Attribute:
    name, code, count = reply.text(), reply.number(), reply.number()
    if code not in TYPES:
        raise LinkError(f"attribute '{name}' has a type ({code}) that this tool does not know")
    layout = f"<{count}{FORMATS[TYPES[code]]}"
    if layout.endswith("s"):
        items = [reply.text() for _ in range(count)]
    else:
        items = list(struct.unpack(layout, reply.take(struct.calcsize(layout))))
    default = items if TYPES[code].startswith("list") else items[0]
    return Attribute(name, TYPES[code], None if reply.number() else default)


def split_list(text: str) -> list[str]:
    """Takes 1,2 and [1, 2] and (1, 2) and "1 2" alike."""
    inner = text.strip()
    if inner[:1] + inner[-1:] in ("[]", "()"):
        inner = inner[1:-1]
    inner = inner.strip().removesuffix(",")
    return re.split(r"\s*,\s*" if "," in inner else r"\s+", inner) if inner else []


def pack_item(item: Any, layout: str) -> bytes:
    if layout == "s":
        if not isinstance(item, str | bytes):
            raise TypeError
        return frames.text(item.decode() if isinstance(item, bytes) else item)
    if isinstance(item, str):
        word = item.strip().lower()
        item = TRUTHS[word] if word in TRUTHS else float(word) if layout in "fd" else int(word)
    if layout in "fd":
        return struct.pack(f"<{layout}", item)
    whole = int(item) if isinstance(item, np.bool_) else operator.index(item)
    if layout == "?" and whole not in (0, 1):
        raise ValueError
    return struct.pack(f"<{layout}", whole)


def items_of(attribute: Attribute, value: Any) -> list[Any]:
    if attribute.type.startswith("list"):
        if isinstance(value, str):
            return split_list(value)
        return list(value) if np.iterable(value) and not isinstance(value, bytes) else [value]
    if attribute.type == "int" and attribute.name in TYPE_ATTRIBUTES:
        name = np.dtype(value).name if isinstance(value, type | np.dtype) else str(value)
        return [ONNX_TYPES.get(name.lower(), value)]
    return [value]


def typed(attribute: Attribute, value: object) -> object:
    """A value that `encode` takes, as the device gets it. A list is an array of its type."""
    layout, items = FORMATS[attribute.type], items_of(attribute, value)
    if layout == "s":
        array = np.array(
            [item.decode() if isinstance(item, bytes) else item for item in items], str
        )
    else:
        array = np.frombuffer(b"".join(pack_item(item, layout) for item in items), f"<{layout}")
    return array if attribute.type.startswith("list") else array.item()


def encode(op_name: str, declared: Sequence[Attribute], values: Mapping[str, object]) -> bytes:
    """A value may also be text, as it is typed on a command line. None leaves the default."""
    by_name = {attribute.name: attribute for attribute in declared}
    fields = []
    for name, value in values.items():
        if name not in by_name:
            known = f"; it has: {', '.join(by_name)}" if by_name else ", nor any other"
            raise TilecoreError(f"{op_name}: has no attribute '{name}'{known}")
        if value is None:
            continue
        kind = by_name[name].type
        try:
            items = [pack_item(item, FORMATS[kind]) for item in items_of(by_name[name], value)]
        except (TypeError, ValueError, OverflowError, struct.error):
            raise TilecoreError(
                f"{op_name}: attribute '{name}' is {kind}, and {value!r} is not"
            ) from None
        fields.append(frames.text(name) + frames.numbers(CODES[kind], len(items)) + b"".join(items))
    return frames.numbers(len(fields)) + b"".join(fields)

"""Element types, and NumPy arrays as the firmware's tensors."""

import importlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tilecore.errors import LinkError, TilecoreError
from tilecore.link import frames

Array = NDArray[Any]

MAX_RANK = 8
# In the order of tc_dtype: the firmware's name for each type, and NumPy's.
NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "i8": "int8",
    "u8": "uint8",
    "i16": "int16",
    "u16": "uint16",
    "i32": "int32",
    "u32": "uint32",
    "i64": "int64",
    "u64": "uint64",
    "bool": "bool",
}
NUMPY_NAMES = dict(enumerate(NAMES.values(), start=1))
CODES = {name: code for code, name in NUMPY_NAMES.items()}


def type_names(types: int) -> tuple[str, ...]:
    return tuple(name for code, name in enumerate(NAMES, start=1) if types >> code & 1)


def type_code(label: str, dtype: DTypeLike) -> int:
    if (name := np.dtype(dtype).name) not in CODES:
        raise TilecoreError(f"{label} has type {np.dtype(dtype)}, which no operator takes")
    return CODES[name]


def numpy_type(code: int) -> np.dtype[Any]:
    if code not in NUMPY_NAMES:
        raise LinkError(f"an output has a type ({code}) that this tool does not know")
    if code != CODES["bfloat16"]:
        return np.dtype(NUMPY_NAMES[code]).newbyteorder("<")
    try:
        bfloat16: np.dtype[Any] = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise TilecoreError("NumPy has no bf16 without the ml_dtypes package") from None
    return bfloat16


@dataclass
class Tensor:
    """An array in the device's memory. Its strides count elements."""

    type_code: int
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] | None = None
    address: int = 0

    def encode(self) -> bytes:
        dense = (math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        axes = zip(self.shape, self.strides or dense, strict=True)
        return frames.numbers(self.address, self.type_code, len(self.shape)) + b"".join(
            frames.numbers(size) + frames.signed(stride) for size, stride in axes
        )


def read_inferred(reply: frames.Reader) -> Tensor:
    code = reply.number()
    return Tensor(code, tuple(reply.number() for _ in range(reply.number())))


def encode_ports(ports: Sequence[Sequence[Tensor]]) -> bytes:
    return frames.numbers(len(ports)) + b"".join(
        frames.numbers(len(tensors)) + b"".join(tensor.encode() for tensor in tensors)
        for tensors in ports
    )


def lay_out(label: str, array: Array, keep_strides: bool) -> tuple[Tensor, int]:
    """The tensor that the array would be in an allocation at address 0, and the bytes of that."""
    code = type_code(label, array.dtype)
    if array.ndim > MAX_RANK:
        raise TilecoreError(f"{label} has rank {array.ndim}; the limit is {MAX_RANK}")
    size = array.itemsize
    if not keep_strides or not array.size or any(stride % size for stride in array.strides):
        return Tensor(code, array.shape), array.nbytes
    reach = [(count - 1) * step for count, step in zip(array.shape, array.strides, strict=True)]
    strides = tuple(stride // size for stride in array.strides)
    first = -sum(min(each, 0) for each in reach)
    return Tensor(code, array.shape, strides, first), sum(map(abs, reach)) + size


def contents(array: Array, layout: Tensor, count: int) -> bytes:
    """The allocation's bytes. Any gaps between the elements hold NaN or -1."""
    data = bytearray(b"\xff") * count
    strides = layout.strides and [stride * array.itemsize for stride in layout.strides]
    dtype = numpy_type(layout.type_code)
    np.ndarray(array.shape, dtype, data, layout.address, strides)[...] = array
    return bytes(data)

"""Reads a .tflite file into plain objects, so that nothing later meets a damaged one."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import tflite
from numpy.typing import NDArray

from tilecore.errors import TilecoreError

SCHEMA_VERSION = 3
LEFT_OUT = -1
NUMPY_TYPES = {"bool", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
OPTION_FIELDS = (
    *("Alpha", "Axis", "Beta", "FusedActivationFunction", "Padding", "WeightsFormat"),
    *("StrideH", "StrideW", "DilationHFactor", "DilationWFactor", "FilterHeight", "FilterWidth"),
    *("KeepDims", "KeepNumDims", "NewShapeAsNumpy", "SqueezeDimsAsNumpy"),
    *("BeginMask", "EndMask", "EllipsisMask", "NewAxisMask", "ShrinkAxisMask", "Offset"),
)


class DamageError(Exception):
    """The file contradicts itself."""


@dataclass(eq=False)
class Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    free_axes: frozenset[int]  # whose length the user may choose
    scales: NDArray[np.float32]
    zero_points: NDArray[np.int64]
    quantized_axis: int
    data: NDArray[Any] | None
    oddity: str  # why tilecore cannot use it, if it cannot


@dataclass
class Operation:
    name: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    options: dict[str, Any]


@dataclass
class Graph:
    inputs: list[Tensor]
    outputs: list[Tensor]
    operations: list[Operation]
    file_bytes: int


def names_of(enum: type) -> dict[int, str]:
    return {value: name for name, value in vars(enum).items() if name.isupper() or name.isalnum()}


TYPE_NAMES = names_of(tflite.TensorType)
OPERATOR_NAMES = names_of(tflite.BuiltinOperator)
OPTION_TABLES = names_of(tflite.BuiltinOptions)


def _array(vector: Any, dtype: type) -> NDArray[Any]:
    """The generated accessors give 0 for a vector that is absent."""
    return np.array([] if isinstance(vector, int) else vector, dtype)


def _text(raw: bytes | None) -> str:
    text = (raw or b"").decode(errors="replace")
    return "".join(char if char.isprintable() else "?" for char in text)


def _pick(items: list[Any], index: int, what: str) -> Any:
    if not 0 <= index < len(items):
        raise DamageError(f"it refers to {what} {index}, and has {len(items)}")
    return items[index]


def _each(item: Callable[[int], Any], count: int, content: bytes) -> list[Any]:
    if 4 * count > len(content):
        raise DamageError("a list is longer than the file")
    return [item(index) for index in range(count)]


def _buffer(buffer: Any, content: bytes) -> NDArray[np.uint8]:
    if buffer.Offset() > 1:  # Large models keep their data after the flatbuffer.
        return np.frombuffer(content, np.uint8, buffer.Size(), buffer.Offset())
    return np.asarray(buffer.DataAsNumpy() if buffer.DataLength() else [], np.uint8)


def _tensor(tensor: Any, buffers: list[NDArray[np.uint8]]) -> Tensor:
    name = _text(tensor.Name())
    dtype = TYPE_NAMES.get(tensor.Type(), f"type {tensor.Type()}").lower()
    shape = tuple(_array(tensor.ShapeAsNumpy(), int).tolist())
    signature = _array(tensor.ShapeSignatureAsNumpy(), int).tolist()
    free_axes = {
        axis for dims in (shape, signature) for axis, length in enumerate(dims) if length < 0
    }
    shape = tuple(1 if length < 0 else length for length in shape)
    quantization = tensor.Quantization()
    oddities = {
        f"is {dtype}": dtype not in NUMPY_TYPES,
        "is sparse": tensor.Sparsity(),
        "is a variable": tensor.IsVariable(),
        "has a custom quantisation": quantization and quantization.DetailsType(),
    }
    oddity = next((text for text, applies in oddities.items() if applies), "")
    raw = _pick(buffers, tensor.Buffer(), "buffer") if buffers or tensor.Buffer() else b""
    data = None
    if not oddity and (len(raw) or 0 in shape):
        needed = math.prod(shape) * np.dtype(dtype).itemsize
        if len(raw) < needed:
            raise DamageError(f"tensor '{name}' needs {needed} bytes, and has {len(raw)}")
        # Not a copy: any number of tensors may name one buffer.
        data = np.frombuffer(raw[:needed], np.dtype(dtype).newbyteorder("<")).reshape(shape)
    return Tensor(
        name,
        dtype,
        shape,
        frozenset(free_axes),
        _array(quantization.ScaleAsNumpy() if quantization else 0, np.float32),
        _array(quantization.ZeroPointAsNumpy() if quantization else 0, np.int64),
        quantization.QuantizedDimension() if quantization else 0,
        data,
        oddity,
    )


def _operator_name(code: Any) -> str:
    # Old files have only the byte, and some exporters write only the word. The package's
    # BuiltinCode() ignores a small word, so take the larger of the two, as TFLite does.
    word = code._tab.GetSlot(10, 0, flatbuffers.number_types.Int32Flags)
    number = max(code.DeprecatedBuiltinCode(), word)
    if number == tflite.BuiltinOperator.CUSTOM:
        return f"CUSTOM '{_text(code.CustomCode())}'"
    return OPERATOR_NAMES.get(number, f"operator {number}")


def _options(operator: Any) -> dict[str, Any]:
    table = operator.BuiltinOptions()
    kind = getattr(tflite, OPTION_TABLES.get(operator.BuiltinOptionsType(), ""), None)
    if table is None or kind is None:
        return {}
    options = kind()
    options.Init(table.Bytes, table.Pos)
    return {field: getattr(options, field)() for field in OPTION_FIELDS if hasattr(kind, field)}


def _graph(content: bytes) -> Graph:
    model = tflite.Model.GetRootAs(content)
    if model.Version() != SCHEMA_VERSION:
        raise DamageError(f"its schema has version {model.Version()}, not {SCHEMA_VERSION}")
    if not model.SubgraphsLength():
        raise DamageError("it has no graph")
    main = model.Subgraphs(0)
    buffers = [_buffer(b, content) for b in _each(model.Buffers, model.BuffersLength(), content)]
    tensors = [_tensor(t, buffers) for t in _each(main.Tensors, main.TensorsLength(), content)]
    codes = _each(model.OperatorCodes, model.OperatorCodesLength(), content)
    names = [_operator_name(code) for code in codes]

    def named(indices: Any, optional: bool = False) -> list[Any]:
        return [
            None if optional and index == LEFT_OUT else _pick(tensors, index, "tensor")
            for index in _array(indices, int)
        ]

    operations = [
        Operation(
            _pick(names, operator.OpcodeIndex(), "operator code"),
            named(operator.InputsAsNumpy(), optional=True),
            named(operator.OutputsAsNumpy()),
            _options(operator),
        )
        for operator in _each(main.Operators, main.OperatorsLength(), content)
    ]
    return Graph(
        named(main.InputsAsNumpy()), named(main.OutputsAsNumpy()), operations, len(content)
    )


def read(path: Path) -> Graph:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise TilecoreError(f"cannot read {path}: {error.strerror}") from None
    if not tflite.Model.ModelBufferHasIdentifier(content, 0):
        raise TilecoreError(f"{path} is not a TFLite model: it lacks the TFL3 identifier")
    try:
        return _graph(content)
    except DamageError as error:
        raise TilecoreError(f"{path} is damaged: {error}") from None
    except (struct.error, ValueError, TypeError, IndexError, OverflowError):
        raise TilecoreError(f"{path} is truncated or damaged: it points past its end") from None

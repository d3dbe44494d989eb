"""Reads a .tflite file into plain objects, so that nothing later meets a damaged one."""

import functools
import inspect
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
from tilecore.model.refusal import printable

Bytes = NDArray[np.uint8]

SCHEMA_VERSION = 3
LEFT_OUT = -1
NUMPY_TYPES = {"bool", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class DamageError(Exception):
    """The file contradicts itself."""


@dataclass
class Sparsity:
    order: list[int]  # of the levels: the axes, and after them those within a block
    blocked_axes: list[int]
    # For each level, its length if it is dense, or else its segments and indices.
    levels: list[int | tuple[NDArray[np.int64], ...]]


@dataclass(eq=False)
class Tensor:
    number: int
    name: str
    dtype: str
    shape: tuple[int, ...]
    free_axes: frozenset[int]  # whose length the user may choose
    scales: NDArray[np.float32]
    zero_points: NDArray[np.int64]
    quantized_axis: int
    data: NDArray[Any] | None  # of a sparse one, only the stored elements
    sparsity: Sparsity | None
    is_variable: bool
    oddity: str  # why tilecore cannot use it, if it cannot


@dataclass
class Operation:
    name: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    intermediates: list[Tensor]
    options: dict[str, Any]
    custom_options: bytes


@dataclass
class Subgraph:
    inputs: list[Tensor]
    outputs: list[Tensor]
    operations: list[Operation]


def names_of(enum: type) -> dict[int, str]:
    return {value: name for name, value in vars(enum).items() if name.isupper() or name.isalnum()}


TYPE_NAMES = names_of(tflite.TensorType)
OPERATOR_NAMES = names_of(tflite.BuiltinOperator)
OPTION_TABLES = names_of(tflite.BuiltinOptions)
INDEX_VECTORS = {1: "Int32Vector", 2: "Uint16Vector", 3: "Uint8Vector"}


def _array(vector: Any, dtype: type) -> NDArray[Any]:
    """The generated accessors give 0 for a vector that is absent."""
    return np.array([] if isinstance(vector, int) else vector, dtype)


def _text(raw: bytes | None) -> str:
    return printable((raw or b"").decode(errors="replace"))


def _pick(items: list[Any], index: int, what: str) -> Any:
    if not 0 <= index < len(items):
        raise DamageError(f"it refers to {what} {index}, and has {len(items)}")
    return items[index]


def _each(item: Callable[[int], Any], count: int, content: bytes) -> list[Any]:
    if 4 * count > len(content):
        raise DamageError("a list is longer than the file")
    return [item(index) for index in range(count)]


def _buffer(buffer: Any, content: bytes) -> Bytes:
    if buffer.Offset() > 1:  # Large models keep their data after the flatbuffer.
        return np.frombuffer(content, np.uint8, buffer.Size(), buffer.Offset())
    return np.asarray(buffer.DataAsNumpy() if buffer.DataLength() else [], np.uint8)


def _index_vector(kind: int, table: Any) -> NDArray[np.int64]:
    if kind not in INDEX_VECTORS or table is None:
        raise DamageError("a sparse tensor lacks its indices")
    vector = getattr(tflite, INDEX_VECTORS[kind])()
    vector.Init(table.Bytes, table.Pos)
    return _array(vector.ValuesAsNumpy(), np.int64)


def _sparsity(stored: Any, content: bytes) -> Sparsity:
    return Sparsity(
        _array(stored.TraversalOrderAsNumpy(), int).tolist(),
        _array(stored.BlockMapAsNumpy(), int).tolist(),
        [
            level.DenseSize()
            if level.Format() == tflite.DimensionType.DENSE
            else (
                _index_vector(level.ArraySegmentsType(), level.ArraySegments()),
                _index_vector(level.ArrayIndicesType(), level.ArrayIndices()),
            )
            for level in _each(stored.DimMetadata, stored.DimMetadataLength(), content)
        ],
    )


def _tensor(number: int, tensor: Any, buffers: list[Bytes], content: bytes) -> Tensor:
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
        "has a custom quantisation": quantization and quantization.DetailsType(),
    }
    oddity = next((text for text, applies in oddities.items() if applies), "")
    raw = _pick(buffers, tensor.Buffer(), "buffer") if buffers or tensor.Buffer() else b""
    data = None
    sparsity = tensor.Sparsity() and _sparsity(tensor.Sparsity(), content)
    if not oddity and sparsity:
        data = np.frombuffer(raw, np.dtype(dtype).newbyteorder("<"))
    elif not oddity and (len(raw) or 0 in shape):
        needed = math.prod(shape) * np.dtype(dtype).itemsize
        if len(raw) < needed:
            raise DamageError(f"tensor '{name}' needs {needed} bytes, and has {len(raw)}")
        # Not a copy: any number of tensors may name one buffer.
        data = np.frombuffer(raw[:needed], np.dtype(dtype).newbyteorder("<")).reshape(shape)
    return Tensor(
        number,
        name,
        dtype,
        shape,
        frozenset(free_axes),
        _array(quantization.ScaleAsNumpy() if quantization else 0, np.float32),
        _array(quantization.ZeroPointAsNumpy() if quantization else 0, np.int64),
        quantization.QuantizedDimension() if quantization else 0,
        data,
        sparsity,
        bool(tensor.IsVariable()),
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


@functools.cache
def _fields(kind: type) -> list[str]:
    """Its generated accessors that take no argument. That of a vector ends in AsNumpy."""
    methods = inspect.getmembers(kind, inspect.isfunction)
    return [name for name, method in methods if method.__code__.co_argcount == 1]


def _options(operator: Any) -> dict[str, Any]:
    table = operator.BuiltinOptions()
    kind = getattr(tflite, OPTION_TABLES.get(operator.BuiltinOptionsType(), ""), None)
    if table is None or kind is None:
        return {}
    options = kind()
    options.Init(table.Bytes, table.Pos)
    return {field: getattr(options, field)() for field in _fields(kind)}


def _subgraph(graph: Any, names: list[str], buffers: list[Bytes], content: bytes) -> Subgraph:
    listed = enumerate(_each(graph.Tensors, graph.TensorsLength(), content))
    tensors = [_tensor(number, tensor, buffers, content) for number, tensor in listed]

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
            named(operator.IntermediatesAsNumpy()),
            _options(operator),
            _array(operator.CustomOptionsAsNumpy(), np.uint8).tobytes(),
        )
        for operator in _each(graph.Operators, graph.OperatorsLength(), content)
    ]
    return Subgraph(named(graph.InputsAsNumpy()), named(graph.OutputsAsNumpy()), operations)


def _subgraphs(content: bytes) -> list[Subgraph]:
    model = tflite.Model.GetRootAs(content)
    if model.Version() != SCHEMA_VERSION:
        raise DamageError(f"its schema has version {model.Version()}, not {SCHEMA_VERSION}")
    if not model.SubgraphsLength():
        raise DamageError("it has no graph")
    buffers = [_buffer(b, content) for b in _each(model.Buffers, model.BuffersLength(), content)]
    codes = _each(model.OperatorCodes, model.OperatorCodesLength(), content)
    names = [_operator_name(code) for code in codes]
    graphs = _each(model.Subgraphs, model.SubgraphsLength(), content)
    if 4 * sum(graph.TensorsLength() + graph.OperatorsLength() for graph in graphs) > len(content):
        raise DamageError("its lists are longer than the file")
    return [_subgraph(graph, names, buffers, content) for graph in graphs]


def parse(path: Path, content: bytes) -> list[Subgraph]:
    """The first is the main one."""
    try:
        return _subgraphs(content)
    except DamageError as error:
        raise TilecoreError(f"{path} is damaged: {error}") from None
    except (struct.error, ValueError, TypeError, IndexError, OverflowError):
        raise TilecoreError(f"{path} is truncated or damaged: it points past its end") from None

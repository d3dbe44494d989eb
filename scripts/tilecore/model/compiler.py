"""Turns a graph into a program."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilecore.errors import TilecoreError
from tilecore.model import arena, common_layers, float_layers, int8_layers, int8_tables
from tilecore.model.node import Allowance, Node, UnsupportedError, fresh_view, require
from tilecore.model.program import Layer, Port, Program, Shape, View, describe
from tilecore.model.reader import Graph, Operation, Tensor

LAYERS_BY_TYPE: dict[str, dict[str, Callable[[Node], None]]] = {
    "int8": {**int8_layers.LAYERS, **int8_tables.LAYERS},
    "float32": float_layers.LAYERS,
}
KNOWN = set(common_layers.LAYERS).union(*LAYERS_BY_TYPE.values())
MAX_ARENA = 1 << 30


def has_open_axes(graph: Graph) -> bool:
    return any(tensor.free_axes for tensor in graph.inputs)


def input_shapes(graph: Graph, arrays: Sequence[NDArray[Any]], names: Sequence[str]) -> list[Shape]:
    """The arrays' shapes, once they are known to suit the model."""
    if len(arrays) != len(graph.inputs):
        wanted = ", ".join(f"'{t.name}' {describe(t.dtype, t.shape)}" for t in graph.inputs)
        raise TilecoreError(
            f"the model takes {len(graph.inputs)} input(s), not {len(arrays)}: {wanted}"
        )
    for tensor, array, name in zip(graph.inputs, arrays, names, strict=True):
        same_type = array.dtype.name == tensor.dtype
        same_shape = array.ndim == len(tensor.shape) and all(
            given == length or (given and axis in tensor.free_axes)
            for axis, (given, length) in enumerate(zip(array.shape, tensor.shape, strict=True))
        )
        if not (same_type and same_shape):
            hint = ""
            if array.dtype.kind == "f" and not same_type and (affine := _quantization(tensor)):
                hint = f", with scale {affine[0]:.9g} and zero point {affine[1]}"
            raise TilecoreError(
                f"{name} has the wrong {'shape' if same_type else 'type'}: "
                f"it is {describe(array.dtype, array.shape)}, and the model's input "
                f"'{tensor.name}' is {describe(tensor.dtype, tensor.shape)}{hint}"
            )
    return [array.shape for array in arrays]


def _quantization(tensor: Tensor) -> tuple[float, int] | None:
    if len(tensor.scales) != 1 or "int" not in tensor.dtype or not np.isfinite(tensor.scales[0]):
        return None
    return float(tensor.scales[0]), int(next(iter(tensor.zero_points), 0))


def _lower(operation: Operation, values: dict[Tensor, View], allowance: Allowance) -> Layer:
    require(operation.name in KNOWN, "tilecore has no such operator")
    node = Node(operation, values, allowance)
    dtype = node.input(0).dtype
    lower = common_layers.LAYERS.get(operation.name) or LAYERS_BY_TYPE.get(dtype, {}).get(
        operation.name
    )
    if not lower:
        types = (name for name, layers in LAYERS_BY_TYPE.items() if operation.name in layers)
        raise UnsupportedError(f"its input is {dtype}, not {' or '.join(types)}")
    with np.errstate(all="ignore"):  # Scales that overflow fail a later check.
        lower(node)
    return Layer(operation.name, values[node.result], node.macs, node.launches)


def _stand_in(tensor: Tensor) -> View:
    """For the output of a layer that failed, so that the rest can be checked."""
    return View.dense(View.fresh("int8", ()).buffer, tensor.dtype, tensor.shape)


def compile_graph(graph: Graph, shapes: Sequence[Shape] | None = None) -> Program:
    """`shapes` are the inputs', where they differ from the file's."""
    values: dict[Tensor, View] = {}
    layers, problems = [], []
    allowance = Allowance(graph.file_bytes)
    for index, tensor in enumerate(graph.inputs):
        try:
            values[tensor] = fresh_view(tensor, shapes[index] if shapes else tensor.shape)
        except UnsupportedError as reason:
            problems.append(f"input {index}: {reason}")
            values[tensor] = _stand_in(tensor)
    inputs = [Port(tensor.name, values[tensor], _quantization(tensor)) for tensor in graph.inputs]
    for index, operation in enumerate(graph.operations):
        try:
            layers.append(_lower(operation, values, allowance))
        except UnsupportedError as reason:
            problems.append(f"layer {index}, {operation.name}: {reason}")
            values |= {tensor: _stand_in(tensor) for tensor in operation.outputs}
    problems += [f"no layer computes output '{t.name}'" for t in graph.outputs if t not in values]
    if not graph.inputs or not graph.outputs:
        problems.append("it needs an input and an output")
    if problems and not shapes and has_open_axes(graph):
        problems.append("its open axes were taken as the file has them; give inputs to set them")
    if problems:
        raise TilecoreError("\n  ".join(["the model has unsupported parts:", *problems]))

    outputs = [Port(tensor.name, values[tensor], _quantization(tensor)) for tensor in graph.outputs]
    program = Program(inputs, outputs, layers)
    program.arena_bytes = arena.arrange(arena.lifetimes(program))
    if program.arena_bytes > MAX_ARENA:
        raise TilecoreError(f"the arena would take {program.arena_bytes} bytes; the limit is 1 GiB")
    return program

"""Layers that move, rename or convert elements, whatever their type."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tilecore.model.node import MAX_RANK, Node, UnsupportedError, require
from tilecore.model.program import View
from tilecore.model.quantization import Affine

BYTES = ("int8", "uint8")


def _rename(node: Node, shape: Sequence[int]) -> None:
    x = node.input(0)
    require(
        math.prod(shape) == x.count and min(shape, default=0) >= 0 and len(shape) <= MAX_RANK,
        f"{list(x.shape)} cannot become {list(shape)}",
    )
    node.define(x.reshaped(shape), x.dtype)


def _reshape(node: Node) -> None:
    option = node.option("NewShapeAsNumpy")
    stored = list(node.result.shape)
    if len(open_axes := [axis for axis in node.result.free_axes if axis < len(stored)]) == 1:
        stored[open_axes[0]] = -1
    if node.has(1) and len(node.input(1).shape) == 1:
        shape = node.integers(1) if node.is_constant(1) else stored
    else:
        shape = stored if isinstance(option, int) else option.tolist()
    if shape == [0]:  # Early converters wrote a scalar's shape so.
        shape = []
    if shape.count(-1) == 1:
        shape[shape.index(-1)] = node.input(0).count // max(-math.prod(shape), 1)
    _rename(node, shape)


def _squeeze(node: Node) -> None:
    shape = node.input(0).shape
    listed = node.option("SqueezeDimsAsNumpy")
    axes = [] if isinstance(listed, int) else [node.axis(axis, len(shape)) for axis in listed]
    _rename(node, [n for axis, n in enumerate(shape) if (axis not in axes if axes else n != 1)])


def _expand_dims(node: Node) -> None:
    shape, axes = list(node.input(0).shape), node.integers(1)
    require(len(axes) == 1, "it needs one axis")
    shape.insert(node.axis(axes[0], len(shape) + 1), 1)
    _rename(node, shape)


def _transpose(node: Node) -> None:
    x = node.input(0)
    order = [node.axis(axis, len(x.shape)) for axis in node.integers(1)]
    require(sorted(order) == list(range(len(x.shape))), f"{order} is no order of the axes")
    if node.is_constant(0):
        node.fold(x.count, lambda: node.constant(0).transpose(order))
    else:
        node.launch("transpose", [x], node.output(x.permuted(*order).shape), perm=order)


def _pad(node: Node) -> None:
    x, pads = node.input(0), node.integers(1)
    require(
        len(pads) == 2 * len(x.shape) and all(0 <= pad < 2**31 for pad in pads),
        f"pads of {pads} do not suit an input of {list(x.shape)}",
    )
    before, after = pads[::2], pads[1::2]
    y = node.output([sum(parts) for parts in zip(before, x.shape, after, strict=True)])
    if node.has(2):
        require(node.input(2, x.dtype).count == 1, "it needs one value to pad with")
        fill = node.input(2).reshaped(())
    else:
        fill = View.of(
            np.array(Affine.of(node.result).zero_point if x.dtype in BYTES else 0, x.dtype)
        )
    node.launch("pad", [x, View.of(np.array(before + after, np.int32)), fill], y)


def _concatenate(node: Node) -> None:
    first = node.input(0)
    indices = range(len(node.operation.inputs))
    parts = [node.input(index, first.dtype, len(first.shape)) for index in indices]
    axis = node.axis(node.option("Axis"), len(first.shape))
    require(node.activation() == (None, None), "it has a fused activation")
    require(
        len({part.shape[:axis] + part.shape[axis + 1 :] for part in parts}) == 1,
        "its inputs differ in shape",
    )
    if first.dtype in BYTES:
        affines = {Affine.of(tensor) for tensor in (node.result, *map(node.tensor, indices))}
        require(len(affines) == 1, "its inputs and output must share a scale and zero point")
    if all(map(node.is_constant, indices)):
        arrays = [node.constant(index) for index in indices]
        node.fold(sum(part.count for part in parts), lambda: np.concatenate(arrays, axis))
        return
    shape = list(first.shape)
    shape[axis] = sum(part.shape[axis] for part in parts)
    node.launch("concat", [parts], node.output(shape), axis=axis)


def _as_bits(view: View) -> View:
    """So that the model runs on a device with no floats."""
    return replace(view, dtype="uint32")


def _quantize(node: Node) -> None:
    x, attributes = node.input(0), Affine.of(node.result).attributes("y")
    if x.dtype == "float32":
        x = _as_bits(x)
    else:
        attributes |= Affine.of(node.tensor(0)).attributes("x")
    y = node.output(x.shape, node.result.dtype)
    node.launch("quantize", [x], y, y_unsigned=y.dtype == "uint8", **attributes)


def _dequantize(node: Node) -> None:
    x, tensor = node.input(0), node.tensor(0)
    if not node.is_constant(0):
        y = _as_bits(node.output(x.shape, "float32"))
        node.launch("dequantize", [x], y, **Affine.of(tensor).attributes("x"))
    elif x.dtype == "float16":
        node.fold(x.count, lambda: node.constant(0))
    else:
        axis, count = tensor.quantized_axis, len(tensor.scales)
        require(
            count == len(tensor.zero_points) and (count == 1 or x.shape[axis:][:1] == (count,)),
            f"{count} scales do not suit an input of {list(x.shape)}",
        )
        along = [count if index == axis else 1 for index in range(len(x.shape))]
        zero_points, scales = tensor.zero_points.reshape(along), tensor.scales.reshape(along)
        node.fold(x.count, lambda: (node.constant(0) - zero_points) * scales)


# Keras computes the shape for a RESHAPE with the next three, and all of it is known beforehand.


def _shape(node: Node) -> None:
    shape = node.input(0).shape
    node.fold(len(shape), lambda: np.array(shape))


def _pack(node: Node) -> None:
    parts = [node.constant(index) for index in range(len(node.operation.inputs))]
    require(len({part.shape for part in parts}) == 1, "its inputs differ in shape")
    require(parts[0].ndim < MAX_RANK, f"its output would have over {MAX_RANK} axes")
    axis = node.axis(node.option("Axis"), parts[0].ndim + 1)
    node.fold(len(parts) * parts[0].size, lambda: np.stack(parts, axis))


def _strided_slice(node: Node) -> None:
    data = node.constant(0)
    unusual = [node.option(name) for name in ("EllipsisMask", "NewAxisMask", "Offset")]
    require(not any(unusual), "it has an ellipsis, a new axis or an offset")

    def along(axis: int, begin: int, end: int, step: int) -> slice | int:
        def masked(name: str) -> bool:
            return bool(node.option(f"{name}Mask") >> axis & 1)

        if masked("ShrinkAxis"):
            return 0 if masked("Begin") else begin
        return slice(None if masked("Begin") else begin, None if masked("End") else end, step)

    bounds = zip(*map(node.integers, (1, 2, 3)), strict=False)
    try:
        part = data[tuple(along(axis, *three) for axis, three in enumerate(bounds))]
    except (IndexError, ValueError):
        raise UnsupportedError(f"its bounds do not suit an input of {list(data.shape)}") from None
    node.fold(part.size, lambda: part)


LAYERS: dict[str, Callable[[Node], None]] = {
    "RESHAPE": _reshape,
    "SQUEEZE": _squeeze,
    "EXPAND_DIMS": _expand_dims,
    "TRANSPOSE": _transpose,
    "PAD": _pad,
    "PADV2": _pad,
    "CONCATENATION": _concatenate,
    "QUANTIZE": _quantize,
    "DEQUANTIZE": _dequantize,
    "SHAPE": _shape,
    "PACK": _pack,
    "STRIDED_SLICE": _strided_slice,
}

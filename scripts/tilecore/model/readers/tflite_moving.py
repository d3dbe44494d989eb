"""TFLite's layers that move or rename elements, whatever their type."""

from collections.abc import Callable

import numpy as np

from tilecore.model.graph import Array, Value, constant, filled
from tilecore.model.ops import images, indexing, int8, moving
from tilecore.model.ops.fixed_point import round_away
from tilecore.model.ops.moving import channels_first, channels_last
from tilecore.model.readers.tflite_layer import Layer, Translator
from tilecore.model.refusal import require


def _reshape(layer: Layer) -> Value:
    stored = list(layer.result.shape)
    if len(open_axes := [axis for axis in layer.result.free_axes if axis < len(stored)]) == 1:
        stored[open_axes[0]] = -1
    if layer.has(1) and layer[1].rank == 1:
        shape = stored if layer[1].data is None else layer.integers(1)
    else:
        listed = layer.listed("NewShape")
        shape = stored if listed is None else listed
    # Early converters wrote a scalar's shape as [0].
    return moving.reshape(layer[0], [] if shape == [0] else shape)


def _zero(layer: Layer) -> Value:
    dtype = layer[0].dtype
    if dtype not in int8.BYTES or not len(layer.result.scales):
        return constant(0, dtype)
    return constant(layer.result_affine.zero_point + 128 * (dtype == "uint8"), dtype)


def _pad(layer: Layer) -> Value:
    x, pads, fill = layer[0], layer.integers(1), layer.optional(2) or _zero(layer)
    require(min(pads, default=0) >= 0, "it has a negative pad")
    padded = moving.pad(int8.signed(x), pads[::2], pads[1::2], int8.signed(fill))
    return int8.stored_as(padded, x.dtype)


def _mirror_pad(layer: Layer) -> Value:
    x, pads = layer[0], layer.integers(1)
    fits = len(pads) == 2 * x.rank and all(0 <= p <= x.shape[i // 2] for i, p in enumerate(pads))
    require(fits, "its pads do not suit its input", f"{pads}, for {x}")
    if not layer.option("Mode"):
        return moving.pad(x, pads[::2], pads[1::2], mode="reflect")
    for axis, (length, *widths) in enumerate(zip(x.shape, pads[::2], pads[1::2], strict=True)):
        x = images.take_along(x, axis, np.pad(np.arange(length), widths, "symmetric"))
    return x


def _rescaled_part(layer: Layer, index: int) -> Value:
    """Only a uint8 concatenation may change scales, which it does in floats."""
    x, y = layer.affine(index), layer.result_affine
    if x == y:
        return layer.signed(index)
    require(layer[index].dtype == "uint8", "its inputs and output differ in scale or zero point")
    factor = x.scale * (1 / y.scale)

    def rescaled(values: Array) -> Array:
        reals = (values + 128).astype("float32") * factor - np.float32(x.zero_point + 128) * factor
        return round_away(reals) + y.zero_point

    return int8.tabulate(layer.signed(index), rescaled)


def _concatenate(layer: Layer) -> Value:
    parts = layer.inputs
    if layer[0].dtype in int8.BYTES and len(layer.result.scales):
        require(layer.activation == "NONE", "it has a fused activation")
        parts = [_rescaled_part(layer, index) for index in range(len(parts))]
    return layer.activate(moving.concat(parts, layer.option("Axis")))


def _strided_slice(layer: Layer) -> Value:
    x, axis = layer[0], 0
    bounds = list(zip(*map(layer.integers, (1, 2, 3)), strict=False))

    def masked(name: str, position: int) -> bool:
        return bool(layer.option(f"{name}Mask") >> position & 1)

    for position, (begin, end, step) in enumerate(bounds):
        if masked("Ellipsis", position):
            axis = x.rank - sum(not masked("NewAxis", p) for p in range(position + 1, len(bounds)))
        elif masked("NewAxis", position):
            x, axis = moving.unsqueeze(x, axis), axis + 1
        elif masked("ShrinkAxis", position):
            x = moving.pick(x, axis, 0 if masked("Begin", position) else begin)
        else:
            end += begin if layer.option("Offset") else 0
            ends = zip(("Begin", "End"), (begin, end), strict=True)
            first, last = (None if masked(name, position) else bound for name, bound in ends)
            x, axis = moving.cut(x, axis, slice(first, last, step)), axis + 1
    return x


def _slice(layer: Layer) -> Value:
    x, begins, sizes = layer[0], layer.integers(1), layer.integers(2)
    require(len(begins) == len(sizes) == x.rank, "its bounds do not suit its input")
    for axis, (begin, size) in enumerate(zip(begins, sizes, strict=True)):
        end = x.shape[axis] if size == -1 else begin + size
        require(0 <= begin <= end <= x.shape[axis], "its bounds do not suit its input")
        x = moving.cut(x, axis, slice(begin, end))
    return x


def _split_unevenly(layer: Layer) -> list[Value]:
    x, lengths = layer[0], layer.integers(1)
    axis = moving.axis_in(layer.integer(2), x.rank)
    if -1 in lengths:
        lengths[lengths.index(-1)] = x.shape[axis] - sum(lengths) - 1
    return moving.split(x, axis, lengths)


def _unpack(layer: Layer) -> list[Value]:
    parts = moving.split_evenly(layer[0], layer.option("Axis"), len(layer.operation.outputs))
    return [moving.squeeze(part, [layer.option("Axis")]) for part in parts]


def _reverse(layer: Layer) -> Value:
    x = layer[0]
    for axis in layer.integers(1):
        x = moving.cut(x, axis, slice(None, None, -1))
    return x


def _on_planes(operation: Callable[[Value, int], Value]) -> Translator:
    return lambda layer: channels_last(
        operation(channels_first(layer.of_rank(0, 4)), layer.option("BlockSize"))
    )


def _space_to_batch(layer: Layer) -> Value:
    blocks, pads = layer.integers(1), layer.integers(2)
    x = moving.pad(layer[0], [0, *pads[::2], 0], [0, *pads[1::2], 0], _zero(layer))
    require(x.rank == len(blocks) + 2 and min(blocks) > 0, "its block does not suit its input")
    size = [length // block for length, block in zip(x.shape[1:], blocks, strict=False)]
    parts = moving.reshape(x, (x.shape[0], *images.interleaved(size, blocks), x.shape[-1]))
    order = (*range(2, parts.rank - 1, 2), 0, *range(1, parts.rank, 2))
    return moving.reshape(moving.transpose(parts, order), (-1, *size, x.shape[-1]))


def _batch_to_space(layer: Layer) -> Value:
    x, blocks, crops = layer[0], layer.integers(1), [-crop for crop in layer.integers(2)]
    axes = len(blocks)
    require(x.rank == axes + 2 and min(blocks) > 0, "its block does not suit its input")
    parts = moving.reshape(x, (*blocks, -1, *x.shape[1:]))
    order = (axes, *images.interleaved(range(axes + 1, 2 * axes + 1), range(axes)), -1)
    size = [length * block for length, block in zip(x.shape[1:], blocks, strict=False)]
    whole = moving.reshape(moving.transpose(parts, order), (-1, *size, x.shape[-1]))
    return moving.pad(whole, [0, *crops[::2], 0], [0, *crops[1::2], 0])


def _gather(layer: Layer) -> Value:
    batch_axes = layer.option("BatchDims")
    batch_axes += layer[1].rank * (batch_axes < 0)
    return indexing.gather_in_batches(layer[0], layer[1], layer.option("Axis"), batch_axes)


def _one_hot(layer: Layer) -> Value:
    return indexing.one_hot(layer[0], layer.integer(1), layer.option("Axis"), layer[2], layer[3])


LAYERS: dict[str, Translator] = {
    "RESHAPE": _reshape,
    "SQUEEZE": lambda layer: moving.squeeze(layer[0], layer.listed("SqueezeDims") or None),
    "EXPAND_DIMS": lambda layer: moving.unsqueeze(layer[0], layer.integer(1)),
    "TRANSPOSE": lambda layer: moving.transpose(layer[0], layer.integers(1)),
    "PAD": _pad,
    "PADV2": _pad,
    "MIRROR_PAD": _mirror_pad,
    "CONCATENATION": _concatenate,
    "PACK": lambda layer: moving.stack(layer.inputs, layer.option("Axis")),
    "UNPACK": _unpack,
    "STRIDED_SLICE": _strided_slice,
    "SLICE": _slice,
    "SPLIT": lambda layer: moving.split_evenly(
        layer[1], layer.integer(0), len(layer.operation.outputs)
    ),
    "SPLIT_V": _split_unevenly,
    "REVERSE_V2": _reverse,
    "TILE": lambda layer: moving.tile(layer[0], layer.integers(1)),
    "BROADCAST_TO": lambda layer: moving.expand(layer[0], layer.integers(1)),
    "DEPTH_TO_SPACE": _on_planes(lambda x, block: images.depth_to_space(x, (block, block))),
    "SPACE_TO_DEPTH": _on_planes(images.space_to_depth),
    "SPACE_TO_BATCH_ND": _space_to_batch,
    "BATCH_TO_SPACE_ND": _batch_to_space,
    "GATHER": _gather,
    "GATHER_ND": lambda layer: indexing.gather_nd(layer[0], layer[1]),
    "ONE_HOT": _one_hot,
    "DENSIFY": lambda layer: layer[0],  # A sparse constant is made dense when it is first used.
    "SHAPE": lambda layer: constant(layer[0].shape, layer.result.dtype),
    "RANK": lambda layer: constant(layer[0].rank, "int32"),
    "FILL": lambda layer: moving.expand(layer[1], layer.integers(0)),
    "ZEROS_LIKE": lambda layer: filled(0, layer[0].dtype, layer[0].shape),
    "RANGE": lambda layer: indexing.count_from(layer[0], layer[1], layer[2]),
    "BROADCAST_ARGS": lambda layer: constant(
        moving.broadcast_shape(layer.integers(0), layer.integers(1)), layer[0].dtype
    ),
}

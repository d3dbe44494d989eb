"""ONNX's operators that make constants, or that move and choose elements."""

from tilecore.model.graph import Value, constant, filled
from tilecore.model.ops import images, indexing, moving
from tilecore.model.ops.elementwise import add, cast, equal, less, sub, where
from tilecore.model.ops.moving import axis_in
from tilecore.model.readers.onnx_layer import Layer, Translator, tensor_value, type_name
from tilecore.model.refusal import UnsupportedError, require


def _constant(layer: Layer) -> Value:
    for name, value in layer.attributes.items():
        if name == "value":
            return tensor_value(value)
        if name.startswith(("value_int", "value_float")):
            return constant(value, "int64" if "int" in name else "float32")
    raise UnsupportedError("its value is sparse, or text")


def _constant_of_shape(layer: Layer) -> Value:
    fill = (
        tensor_value(layer.get("value")) if "value" in layer.attributes else constant(0, "float32")
    )
    return filled(moving.reshape(fill, ()).data, fill.dtype, layer.numbers(0))


def _reshape(layer: Layer) -> Value:
    x, shape = layer[0], layer.numbers(1, "shape")
    if not layer.get("allowzero", 0):
        shape = [n or x.shape[axis_in(axis, x.rank)] for axis, n in enumerate(shape)]
    return moving.reshape(x, shape)


def _flatten(layer: Layer) -> Value:
    x, axis = layer[0], layer.get("axis", 1)
    return moving.flatten(x, axis if axis == x.rank else axis_in(axis, x.rank))


def _slice(layer: Layer) -> Value:
    x, starts, ends = layer[0], layer.numbers(1, "starts"), layer.numbers(2, "ends")
    axes, steps = (
        layer.numbers(3, "axes") or range(len(starts)),
        layer.numbers(4) or [1] * len(starts),
    )
    require(len(starts) == len(ends) == len(axes) == len(steps), "its bounds differ in length")
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        # Going backwards from before the first element selects it, where Python selects nothing.
        x = moving.cut(x, axis, slice(max(start, -x.shape[axis_in(axis, x.rank)]), end, step))
    return x


def _split(layer: Layer) -> list[Value]:
    x, axis, parts = layer[0], layer.get("axis", 0), layer.output_count
    length = x.shape[axis_in(axis, x.rank)]
    each = -(-length // parts)
    even = [min(each, max(length - index * each, 0)) for index in range(parts)]
    return moving.split(x, axis, layer.numbers(1, "split") or even)


def _pad(layer: Layer) -> Value:
    x, pads = layer[0], layer.numbers(1, "pads")
    axes = [axis_in(axis, x.rank) for axis in layer.numbers(3) or range(x.rank)]
    require(len(pads) == 2 * len(axes), "its pads do not suit its input", f"{pads}, for {x}")
    before, after = (
        [half[axes.index(axis)] if axis in axes else 0 for axis in range(x.rank)]
        for half in (pads[: len(axes)], pads[len(axes) :])
    )
    fill = layer.optional(2)
    fill = fill if fill and fill.count else constant(layer.get("value", 0), x.dtype)
    return moving.pad(x, before, after, fill, layer.get("mode", "constant"))


def _scatter_elements(layer: Layer) -> Value:
    return indexing.scatter_elements(
        layer[0], layer[1], layer[2], layer.get("axis", 0), layer.get("reduction", "none")
    )


def _depth_to_space(layer: Layer) -> Value:
    return images.depth_to_space(
        layer[0], [layer.get("blocksize")] * 2, layer.choice("mode", "DCR", "CRD") == "DCR"
    )


def _one_hot(layer: Layer) -> Value:
    indices, depth = cast(layer[0], "int64"), int(layer.number(1))
    off, on = (moving.pick(layer[2], 0, index) for index in (0, 1))
    indices = where(less(indices, 0), add(indices, depth), indices)
    return indexing.one_hot(indices, depth, layer.get("axis", -1), on, off)


def _eye(layer: Layer) -> Value:
    require(layer[0].rank == 2, "its input is not a matrix")
    ones = equal(
        indexing.diagonals(layer[0].shape[0], layer[0].shape[1], "int64"), layer.get("k", 0)
    )
    return cast(
        ones, type_name(layer.get("dtype")) if "dtype" in layer.attributes else layer[0].dtype
    )


def _reverse_sequence(layer: Layer) -> Value:
    x, time_axis = layer[0], axis_in(layer.get("time_axis", 0), 2)
    steps = moving.along(indexing.count_up(x.shape[time_axis], "int64"), time_axis, x.rank)
    lengths = moving.along(layer[1], 1 - time_axis, x.rank)
    sources = where(less(steps, lengths), sub(sub(lengths, 1), steps), steps)
    return indexing.gather_elements(x, moving.expand(sources, x.shape), time_axis)


LAYERS: dict[str, Translator] = {
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Shape": lambda layer: constant(
        layer[0].shape[layer.get("start", 0) : layer.attributes.get("end")], "int64"
    ),
    "Size": lambda layer: constant(layer[0].count, "int64"),
    "Range": lambda layer: indexing.count_from(layer[0], layer[1], layer[2]),
    "EyeLike": _eye,
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": lambda layer: moving.squeeze(layer[0], layer.numbers(1, "axes") or None),
    "Unsqueeze": lambda layer: moving.unsqueeze(layer[0], *layer.numbers(1, "axes")),
    "Transpose": lambda layer: moving.transpose(
        layer[0], layer.get("perm", range(layer[0].rank)[::-1])
    ),
    "Expand": lambda layer: moving.expand(layer[0], layer.numbers(1)),
    "Tile": lambda layer: moving.tile(layer[0], layer.numbers(1)),
    "Slice": _slice,
    "Split": _split,
    "Concat": lambda layer: moving.concat(layer.inputs, layer.get("axis")),
    "Pad": _pad,
    "DepthToSpace": _depth_to_space,
    "SpaceToDepth": lambda layer: images.space_to_depth(layer[0], layer.get("blocksize")),
    "Gather": lambda layer: moving.gather(layer[0], layer[1], layer.get("axis", 0)),
    "GatherElements": lambda layer: indexing.gather_elements(
        layer[0], layer[1], layer.get("axis", 0)
    ),
    "GatherND": lambda layer: indexing.gather_nd(layer[0], layer[1], layer.get("batch_dims", 0)),
    "Scatter": _scatter_elements,
    "ScatterElements": _scatter_elements,
    "ScatterND": lambda layer: indexing.scatter_nd(
        layer[0], layer[1], layer[2], layer.get("reduction", "none")
    ),
    "Trilu": lambda layer: indexing.triangle(
        layer[0], layer.optional(1) or constant(0, "int32"), layer.get("upper", 1)
    ),
    "OneHot": _one_hot,
    "ReverseSequence": _reverse_sequence,
}

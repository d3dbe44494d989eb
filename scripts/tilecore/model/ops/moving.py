"""Views, which cost nothing, and the operators that move elements."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from tilecore.model.graph import Array, Value, compact, constant, filled, make, reserve
from tilecore.model.refusal import UnsupportedError, require

NUMPY_PAD_MODES = {"constant", "edge", "reflect", "wrap"}


def axis_in(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, "an axis is out of range", f"{axis}, for rank {rank}")
    return int(axis % rank)


def integers(numbers: Sequence[int] | Array) -> Value:
    """In a type that every device has."""
    return constant(numbers, "int32")


def reshape(x: Value, shape: Sequence[int]) -> Value:
    """One length may be -1."""
    lengths = list(shape)
    if lengths.count(-1) == 1:
        lengths[lengths.index(-1)] = x.count // max(-math.prod(lengths), 1)
    fits = math.prod(lengths) == x.count and min(lengths, default=0) >= 0
    require(fits, "a new shape does not suit its tensor", f"{list(shape)}, for {x}")
    if before := x.made_by("Reshape"):
        x = before[0]
    if x.shape == tuple(lengths):
        return x

    def evaluate(data: Array) -> Array:
        if compact(data).size == 1:
            return np.asarray(data.flat[0])
        reserve(0 if data.flags.c_contiguous else data.size, data.dtype.name)
        return data.reshape(lengths)

    return make("Reshape", [x], x.dtype, lengths, evaluate)


def flatten(x: Value, *cuts: int) -> Value:
    """Joins the axes between each cut and the next."""
    spans = itertools.pairwise([0, *cuts, x.rank])
    return reshape(x, [math.prod(x.shape[start:end]) for start, end in spans])


def squeeze(x: Value, axes: Sequence[int] | None = None) -> Value:
    if axes is None:
        return reshape(x, [length for length in x.shape if length != 1])
    gone = {axis_in(axis, x.rank) for axis in axes}
    return reshape(x, [length for axis, length in enumerate(x.shape) if axis not in gone])


def unsqueeze(x: Value, *axes: int) -> Value:
    shape = list(x.shape)
    for axis in sorted(axis_in(axis, x.rank + len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return reshape(x, shape)


def along(x: Value, axis: int, rank: int) -> Value:
    """A vector or a scalar, shaped to broadcast along one axis."""
    return reshape(x, [x.count if index == axis else 1 for index in range(rank)])


def transpose(x: Value, order: Sequence[int]) -> Value:
    perm = [axis_in(axis, x.rank) for axis in order]
    require(sorted(perm) == list(range(x.rank)), "it has no order of the axes", str(list(order)))
    if before := x.made_by("Transpose"):
        x, perm = before[0], [before.attributes["perm"][axis] for axis in perm]
    if perm == sorted(perm):
        return x
    shape = [x.shape[axis] for axis in perm]
    return make("Transpose", [x], x.dtype, shape, lambda data: data.transpose(perm), perm=perm)


def move_axis(x: Value, source: int, destination: int) -> Value:
    order = [axis for axis in range(x.rank) if axis != axis_in(source, x.rank)]
    order.insert(axis_in(destination, x.rank), source)
    return transpose(x, order)


def channels_first(x: Value) -> Value:
    return move_axis(x, -1, 1)


def channels_last(x: Value) -> Value:
    return move_axis(x, 1, -1)


def cut(x: Value, axis: int, part: slice) -> Value:
    """With Python's meaning."""
    require(part.step != 0, "a slice has a step of 0")
    axis = axis_in(axis, x.rank)
    picked = range(x.shape[axis])[part]
    if picked == range(x.shape[axis]):
        return x
    shape = (*x.shape[:axis], len(picked), *x.shape[axis + 1 :])
    index = (*[slice(None)] * axis, part)
    return make("Slice", [x], x.dtype, shape, lambda data: data[index], axis=axis, picked=picked)


def pick(x: Value, axis: int, index: int) -> Value:
    """The axis goes."""
    length = x.shape[axis_in(axis, x.rank)]
    require(-length <= index < length, "an index is out of range", f"{index}, for {x}")
    return squeeze(cut(x, axis, slice(index % length, index % length + 1)), [axis])


def split(x: Value, axis: int, lengths: Sequence[int]) -> list[Value]:
    fits = sum(lengths) == x.shape[axis_in(axis, x.rank)] and min(lengths, default=-1) >= 0
    require(fits, "its parts do not make up its input", f"{list(lengths)}, for {x}")
    spans = itertools.pairwise([0, *itertools.accumulate(lengths)])
    return [cut(x, axis, slice(start, end)) for start, end in spans]


def split_evenly(x: Value, axis: int, parts: int) -> list[Value]:
    require(parts > 0, "it has no parts")
    return split(x, axis, [x.shape[axis_in(axis, x.rank)] // parts] * parts)


def broadcast_shape(*shapes: Sequence[int]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*map(tuple, shapes))
    except ValueError:
        listed = " and ".join(str(list(shape)) for shape in shapes)
        raise UnsupportedError("its shapes do not broadcast", listed) from None


def expand(x: Value, shape: Sequence[int]) -> Value:
    whole = broadcast_shape(x.shape, shape)
    if whole == x.shape:
        return x
    return make("Expand", [x], x.dtype, whole, lambda data: np.broadcast_to(data, whole))


def _repeat(x: Value, axis: int, times: int, each: bool) -> Value:
    """Each element of the axis, or else all of it."""
    if times == 1:
        return x
    spread = unsqueeze(x, axis + each)
    shape = list(spread.shape)
    shape[axis + each] = times
    whole = (*x.shape[:axis], x.shape[axis] * times, *x.shape[axis + 1 :])
    return reshape(expand(spread, shape), whole)


def tile(x: Value, repeats: Sequence[int]) -> Value:
    fits = len(repeats) == x.rank and min(repeats, default=0) >= 0
    require(fits, "its repeats do not suit its input", f"{list(repeats)}, for {x}")
    for axis, times in reversed(list(enumerate(repeats))):
        x = _repeat(x, axis, times, each=False)
    return x


def repeat_each(x: Value, axis: int, times: int) -> Value:
    return _repeat(x, axis, times, each=True)


def bit_cast(x: Value, dtype: str) -> Value:
    same_size = np.dtype(dtype).itemsize == np.dtype(x.dtype).itemsize
    require(same_size, "its types differ in size", f"{x.dtype} and {dtype}")
    return make("BitCast", [x], dtype, x.shape, lambda data: data.view(dtype))


def concat(parts: Sequence[Value], axis: int) -> Value:
    require(parts, "it has no inputs")
    first = parts[0]
    axis = axis_in(axis, first.rank)
    kinds = {(p.dtype, p.rank, p.shape[:axis], p.shape[axis + 1 :]) for p in parts}
    require(len(kinds) == 1, "its inputs differ in type or shape", ", ".join(map(str, parts[:4])))
    parts = [part for part in parts if part.shape[axis]] or [first]
    if len(parts) == 1:
        return parts[0]
    shape = list(first.shape)
    shape[axis] = sum(part.shape[axis] for part in parts)

    def evaluate(*arrays: Array) -> Array:
        reserve(math.prod(shape), arrays[0].dtype.name)
        return np.concatenate(arrays, axis)

    return make("Concat", parts, first.dtype, shape, evaluate, axis=axis)


def stack(parts: Sequence[Value], axis: int) -> Value:
    return concat([unsqueeze(part, axis) for part in parts], axis)


def require_indices(indices: Value) -> None:
    require(indices.dtype in ("int32", "int64"), "its indices are not int32 or int64", str(indices))


def checked_indices(indices: Value, length: int) -> Value:
    """Constant ones are counted from 0. The device checks any others."""
    require_indices(indices)
    if indices.data is None:
        return indices
    data = compact(indices.data)
    outside = data[(data < -length) | (data >= length)]
    require(not outside.size, "an index is out of range", f"{outside[:1]}, for {length} elements")
    return constant(np.broadcast_to((data % max(length, 1)).astype("int32"), indices.shape))


def gather(x: Value, indices: Value, axis: int) -> Value:
    axis = axis_in(axis, x.rank)
    indices = checked_indices(indices, x.shape[axis])
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    if indices.count == 1 and (index := indices.scalar()) is not None:
        return reshape(cut(x, axis, slice(index, index + 1)), shape)

    def evaluate(data: Array, picks: Array) -> Array:
        reserve(math.prod(shape), data.dtype.name)
        return np.asarray(np.take(data, picks, axis))

    return make("Gather", [x, indices], x.dtype, shape, evaluate, axis=axis)


def pad(
    x: Value,
    before: Sequence[int],
    after: Sequence[int],
    fill: Value | None = None,
    mode: str = "constant",
) -> Value:
    """Negative pads crop it first."""
    require(mode in NUMPY_PAD_MODES, f"its mode is '{mode}'")
    fits = len(before) == len(after) == x.rank and max([*before, *after], default=0) < 2**31
    require(fits, "its pads do not suit its input", f"{[*before, *after]}, for {x}")
    for axis, (head, tail) in enumerate(zip(before, after, strict=True)):
        x = cut(x, axis, slice(max(-head, 0), tail if tail < 0 else None))
    widths = [(max(head, 0), max(tail, 0)) for head, tail in zip(before, after, strict=True)]
    if not any(map(any, widths)):
        return x
    fill = fill or filled(0, x.dtype, ())
    require((fill.count, fill.dtype) == (1, x.dtype), "it needs one value to pad with", str(fill))
    shape = [length + sum(width) for length, width in zip(x.shape, widths, strict=True)]

    def evaluate(data: Array, _: Array, value: Array) -> Array:
        reserve(math.prod(shape), data.dtype.name)
        extra = {"constant_values": value} if mode == "constant" else {}
        return np.asarray(np.pad(data, widths, mode, **extra))  # type: ignore[call-overload]

    pads = integers(np.array(widths).T.ravel())
    attributes = {} if mode == "constant" else {"mode": mode}
    return make("Pad", [x, pads, reshape(fill, ())], x.dtype, shape, evaluate, **attributes)


def pad_axis(x: Value, axis: int, before: int, after: int, fill: Value | None = None) -> Value:
    chosen = [index == axis_in(axis, x.rank) for index in range(x.rank)]
    return pad(x, [before * is_it for is_it in chosen], [after * is_it for is_it in chosen], fill)

"""Gathers and scatters by several indices, each of which becomes one by a single index."""

import math
from collections.abc import Sequence

import numpy as np

from tilecore.model.graph import Value, constant, make, reserve
from tilecore.model.ops import moving
from tilecore.model.ops.elementwise import (
    NUMBERS,
    add,
    apply,
    cast,
    clip,
    equal,
    less,
    mul,
    require_kind,
    sub,
    where,
)
from tilecore.model.ops.moving import along, axis_in, flatten, gather, pick, reshape
from tilecore.model.refusal import require

REDUCTIONS = ("none", "add", "mul", "max", "min")


def count_up(length: int, dtype: str = "int32") -> Value:
    reserve(length, dtype)
    return constant(np.arange(length), dtype)


def count_from(start: Value, limit: Value, step: Value) -> Value:
    require(start.count == limit.count == step.count == 1, "its bounds are not single numbers")
    first, last, gap = (
        value.known("a range").astype(float).item() for value in (start, limit, step)
    )
    count = (last - first) / gap if gap else math.nan
    require(math.isfinite(count), "its step is 0, or a bound is not finite")
    steps = mul(count_up(max(math.ceil(count), 0), start.dtype), reshape(step, ()))
    return add(steps, reshape(start, ()))


def _positions(lengths: Sequence[int], indices: Sequence[Value]) -> Value:
    """Row-major. An index that is out of range makes its position so, for the device to refuse."""
    total, dtype = math.prod(lengths), next((i.dtype for i in indices if i.data is None), "int32")
    position, good = constant(0, dtype), None
    for axis, (length, given) in enumerate(zip(lengths, indices, strict=True)):
        index = cast(moving.checked_indices(given, length), dtype)
        if index.data is None:
            inside = equal(clip(index, -length, length - 1), index)
            good = apply("And", good, inside) if good else inside
            index = where(less(index, 0), add(index, length), index)
        position = add(position, mul(index, math.prod(lengths[axis + 1 :])))
    return where(good, position, total) if good else position


def _element_positions(x: Value, indices: Value, axis: int) -> Value:
    require(indices.rank == x.rank, "its indices and data differ in rank")
    counted = [along(count_up(n), index, x.rank) for index, n in enumerate(indices.shape)]
    counted[axis_in(axis, x.rank)] = indices
    return _positions(x.shape, counted)


def gather_elements(x: Value, indices: Value, axis: int) -> Value:
    return gather(flatten(x), _element_positions(x, indices, axis), 0)


def _row_positions(x: Value, indices: Value, batch_axes: int) -> tuple[Value, int]:
    """For indices whose last axis chooses along the first axes of x. Also how many those are."""
    depth = indices.shape[-1] if indices.rank > batch_axes >= 0 else 0
    fits = 0 < depth <= x.rank - batch_axes and indices.shape[:batch_axes] == x.shape[:batch_axes]
    require(fits, "its indices do not suit its data", f"{indices}, for {x}")
    batches = [along(count_up(x.shape[i]), i, indices.rank - 1) for i in range(batch_axes)]
    columns = [*batches, *(pick(indices, -1, column) for column in range(depth))]
    return _positions(x.shape[: len(columns)], columns), len(columns)


def gather_nd(x: Value, indices: Value, batch_axes: int = 0) -> Value:
    positions, depth = _row_positions(x, indices, batch_axes)
    return gather(reshape(x, (math.prod(x.shape[:depth]), *x.shape[depth:])), positions, 0)


def gather_in_batches(x: Value, indices: Value, axis: int, batch_axes: int) -> Value:
    axis = axis_in(axis, x.rank)
    if not batch_axes:
        return gather(x, indices, axis)
    picked = gather_nd(
        moving.move_axis(x, axis, batch_axes), moving.unsqueeze(indices, -1), batch_axes
    )
    chosen, between = range(batch_axes, indices.rank), axis - batch_axes
    order = [*range(batch_axes), *range(indices.rank, indices.rank + between), *chosen]
    return moving.transpose(picked, [*order, *range(len(order), picked.rank)])


def _scatter(x: Value, depth: int, positions: Value, updates: Value, reduction: str) -> Value:
    require(reduction in REDUCTIONS, f"its reduction is '{reduction}'")
    fits = (updates.dtype, updates.shape) == (x.dtype, positions.shape + x.shape[depth:])
    require(fits, "its updates do not suit its indices and data", str(updates))
    if reduction != "none":
        require_kind(x, NUMBERS)
    rows = flatten(x, depth)
    inputs = [rows, flatten(positions), reshape(updates, (positions.count, rows.shape[1]))]
    return reshape(make("ScatterRows", inputs, x.dtype, rows.shape, reduction=reduction), x.shape)


def scatter_elements(x: Value, indices: Value, updates: Value, axis: int, reduction: str) -> Value:
    return _scatter(x, x.rank, _element_positions(x, indices, axis), updates, reduction)


def scatter_nd(x: Value, indices: Value, updates: Value, reduction: str) -> Value:
    positions, depth = _row_positions(x, indices, 0)
    return _scatter(x, depth, positions, updates, reduction)


def diagonals(rows: int, cols: int, dtype: str) -> Value:
    """Each element's column less its row."""
    return sub(count_up(cols, dtype), reshape(count_up(rows, dtype), (rows, 1)))


def triangle(x: Value, k: Value, upper: bool) -> Value:
    require(x.rank >= 2 and k.count == 1, "it needs a matrix, and one diagonal")
    rows, cols = x.shape[-2:]
    edge = add(reshape(count_up(rows), (rows, 1)), cast(clip(reshape(k, ()), -rows, cols), "int32"))
    kept = apply("GreaterOrEqual" if upper else "LessOrEqual", count_up(cols), edge)
    return where(kept, x, 0)


def one_hot(indices: Value, depth: int, axis: int, on: Value, off: Value) -> Value:
    """An index that is negative, or too large, gives `off` throughout."""
    axis = axis_in(axis, indices.rank + 1)
    classes = along(count_up(depth, indices.dtype), axis, indices.rank + 1)
    return where(equal(moving.unsqueeze(indices, axis), classes), on, off)

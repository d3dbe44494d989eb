"""Operations along axes. A reduction keeps its axes, with a length of 1."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilecore.model.graph import Array, Value, constant, filled, make, make_several
from tilecore.model.ops import elementwise, moving
from tilecore.model.ops.elementwise import FLOATS, NUMBERS, add, apply, cast, mul, require_kind
from tilecore.model.ops.moving import axis_in, cut, integers, reshape
from tilecore.model.refusal import require

FOLDS: dict[str, Callable[..., Any]] = {
    "Sum": np.sum,
    "Mean": np.mean,
    "Max": np.max,
    "Min": np.min,
}


def axes_in(axes: Sequence[int], rank: int) -> list[int]:
    return sorted({axis_in(axis, rank) for axis in axes})


def reduce(kind: str, x: Value, listed: Sequence[int]) -> Value:
    """`kind` is one of FOLDS."""
    axes = [axis for axis in axes_in(listed, x.rank) if x.shape[axis] != 1]
    if not axes:
        return x
    require_kind(x, NUMBERS + "b" * (kind in ("Max", "Min")))
    shape = [1 if axis in axes else length for axis, length in enumerate(x.shape)]

    def evaluate(data: Array, _: Array) -> Array:
        return np.asarray(FOLDS[kind](data, tuple(axes), keepdims=True))

    return make(f"Reduce{kind}", [x, integers(axes)], x.dtype, shape, evaluate if x.count else None)


def product(x: Value, axes: Sequence[int]) -> Value:
    """Each pass multiplies one half of an axis by the other."""
    for axis in axes_in(axes, x.rank):
        if x.shape[axis] == 0:
            x = filled(1, x.dtype, (*x.shape[:axis], 1, *x.shape[axis + 1 :]))
        left_over = []
        while (half := x.shape[axis] // 2) > 0:
            left_over += [cut(x, axis, slice(-1, None))] * (x.shape[axis] % 2)
            x = mul(cut(x, axis, slice(half)), cut(x, axis, slice(half, 2 * half)))
        for last in left_over:
            x = mul(x, last)
    return x


def log_sum_exp(x: Value, axes: Sequence[int]) -> Value:
    most = reduce("Max", x, axes)
    most = elementwise.where(elementwise.less(apply("Abs", most), math.inf), most, 0)
    total = reduce("Sum", apply("Exp", elementwise.sub(x, most)), axes)
    return add(apply("Log", total), most)


def arg_max(x: Value, axis: int, last: bool = False) -> Value:
    axis = axis_in(axis, x.rank)
    x = cast(x, "uint8") if x.dtype == "bool" else x
    require_kind(x, NUMBERS)
    require(x.shape[axis], "its axis is empty")
    shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    return make("ArgMax", [x], "int64", shape, axis=axis, select_last_index=int(last))


def arg_min(x: Value, axis: int, last: bool = False) -> Value:
    """Inverting an integer's bits reverses its order, even at the ends of its range."""
    return arg_max(apply("Neg", x) if x.is_float else elementwise.invert(x), axis, last)


def top_k(x: Value, k: int, axis: int, largest: bool = True) -> list[Value]:
    axis = axis_in(axis, x.rank)
    require_kind(x, NUMBERS)
    require(0 <= k <= x.shape[axis], "k does not suit its axis", f"{k}, for {x}")
    shape = (*x.shape[:axis], k, *x.shape[axis + 1 :])
    results = [(x.dtype, shape), ("int64", shape)]
    return make_several("TopK", [x, integers([k])], results, axis=axis, largest=int(largest))


def running_sum(x: Value, axis: int, exclusive: bool, reverse: bool) -> Value:
    require_kind(x, NUMBERS)
    inputs = [x, integers([axis_in(axis, x.rank)])]
    return make("CumSum", inputs, x.dtype, x.shape, exclusive=int(exclusive), reverse=int(reverse))


def running_product(x: Value, axis: int, exclusive: bool, reverse: bool) -> Value:
    """Each pass doubles the stretch that every element covers."""
    length, one = x.shape[axis_in(axis, x.rank)], constant(1, x.dtype)

    def moved(by: int) -> Value:
        return moving.pad_axis(x, axis, -by if reverse else by, by if reverse else -by, one)

    x = moved(1) if exclusive and length else x
    for bit in range((length - 1).bit_length()):
        x = mul(x, moved(1 << bit))
    return x


def softmax(x: Value, axis: int, op: str = "Softmax") -> Value:
    if x.dtype == "bfloat16":
        return cast(softmax(cast(x, "float32"), axis, op), x.dtype)
    require_kind(x, FLOATS)
    return make(op, [x], x.dtype, x.shape, axis=axis_in(axis, x.rank))


def normalize(x: Value, axis: int, epsilon: float, centred: bool = True) -> Value:
    """Over all the axes from one on. A pass absorbs any scale and bias that follow."""
    if x.dtype == "bfloat16":
        return cast(normalize(cast(x, "float32"), axis, epsilon, centred), x.dtype)
    require_kind(x, FLOATS)
    op = "LayerNormalization" if centred else "RMSNormalization"
    inputs = [x, filled(1, x.dtype, ()), *[None] * centred]
    return make(op, inputs, x.dtype, x.shape, axis=axis_in(axis, x.rank), epsilon=epsilon)


def scale_channels(x: Value, scale: Value, bias: Value) -> Value:
    scale, bias = (moving.along(cast(value, x.dtype), 1, x.rank) for value in (scale, bias))
    return add(mul(x, scale), bias)


def normalize_groups(x: Value, groups: int, epsilon: float) -> Value:
    fits = x.rank >= 2 and groups > 0 and x.shape[1] % groups == 0
    require(fits, "its groups do not divide its channels", f"{groups}, for {x}")
    grouped = reshape(x, (x.shape[0], groups, x.shape[1] // groups, *x.shape[2:]))
    return reshape(normalize(grouped, 2, epsilon), x.shape)

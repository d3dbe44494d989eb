"""The int8 operators. Images are [N,H,W,C]. A uint8 tensor goes through them as int8, less 128."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilecore.model.graph import VIEWS, Array, Value, constant, filled, make, remake, reserve
from tilecore.model.ops import moving, products
from tilecore.model.ops.elementwise import add, apply, cast, clip, mul
from tilecore.model.ops.fixed_point import FACTOR_LIMIT, Affine, fixed_point, pack_channels
from tilecore.model.refusal import UnsupportedError, require

BYTES = ("int8", "uint8")
Limits = tuple[int, int]
NO_LIMITS = (-128, 127)
EVERY_BYTE = np.arange(256, dtype="uint8")
# They give the same elements whichever of the two types those are.
ORDER_KEEPERS = (VIEWS - {"BitCast"}) | {"Concat", "MaxPool"}


def look_up(x: Value, table: Array) -> Value:
    """The table is in the order of unsigned bytes. Two in a row become one."""
    if before := x.made_by("QLookUp"):
        x, table = before[0], table[before[1].known("a table").view("uint8")]
    if table.dtype == x.dtype and np.array_equal(table.view("uint8"), EVERY_BYTE):
        return x

    def evaluate(data: Array, entries: Array) -> Array:
        reserve(data.size, "uint8")
        return np.asarray(entries[data.view("uint8")])

    return make("QLookUp", [x, constant(table)], table.dtype.name, x.shape, evaluate)


def tabulate(x: Value, function: Callable[[Array], Array]) -> Value:
    """For int8 x. The function takes and gives wider integers, and its results saturate."""
    results = function(EVERY_BYTE.view("int8").astype("int64"))
    return look_up(x, np.clip(results, *NO_LIMITS).astype("int8"))


def signed(x: Value) -> Value:
    """uint8 values less 128. If they came from int8, and were only moved since, that is undone."""
    if x.dtype != "uint8":
        return x
    if (mover := x.made_by(*ORDER_KEEPERS)) and _was_signed(x):
        return remake(mover, [value and signed(value) for value in mover.inputs])
    return look_up(x, (EVERY_BYTE ^ 128).view("int8"))


def _was_signed(x: Value) -> bool:
    while mover := x.made_by(*ORDER_KEEPERS):
        x = mover[0]
    return bool(x.made_by("QLookUp"))


def stored_as(x: Value, dtype: str) -> Value:
    """Undoes `signed`."""
    return look_up(x, EVERY_BYTE ^ 128) if (x.dtype, dtype) == ("int8", "uint8") else x


def dequantize(x: Value, affine: Affine) -> Value:
    """For uint8, the affine is that of `signed`."""
    if x.dtype == "uint8" and signed(x).made_by("QLookUp"):
        affine = Affine(affine.scale, affine.zero_point + 128)
    else:
        x = signed(x)
    return make("Dequantize", [x], "float32", x.shape, **affine.attributes("x"))


def requantize(sums: Value, factor: float, zero_point: int) -> Value:
    """What an int8 layer does with its int32 sums, for one that has no kernel of its own."""
    multiplier, shift = fixed_point(factor)
    wide = mul(cast(mul(sums, 1 << max(-shift, 0)), "int64"), multiplier)
    steps = cast(apply("ShiftRight", add(wide, 2**30), 31), "int32")
    return cast(clip(add(shift_right_away(steps, shift), zero_point), *NO_LIMITS), "int8")


def shift_right_away(x: Value, shift: int) -> Value:
    """For int32. Ties go away from zero."""
    if shift <= 0:
        return x
    return apply("ShiftRight", add(add(apply("ShiftRight", x, 31), x), 1 << shift - 1), shift)


def clamp(limits: Limits) -> dict[str, int]:
    return {"y_min": limits[0], "y_max": limits[1]}


@dataclass
class Weighted:
    """The arithmetic of a layer with weights, whose last axis is the output."""

    weights: Array
    w_zero_point: int
    bias: Array | None
    factors: Array  # from a sum to a step of y
    x_zero_point: int
    y_zero_point: int
    limits: Limits
    form: Callable[[float], tuple[int, int]] = fixed_point

    def _make(self, op: str, x: Value, shape: Sequence[int], **attributes: Any) -> Value:
        weights, outputs = self.weights, self.weights.shape[-1]
        require(weights.size, "its weights are empty")
        bias = np.zeros(outputs, "int32") if self.bias is None else self.bias.ravel()
        require(len(bias) == outputs, "its biases do not match its outputs")
        if self.w_zero_point:
            reserve(weights.size, "int16")
            weights = weights.astype("int16") - self.w_zero_point
            attributes["w_zero_point"] = self.w_zero_point
        # A layer whose training died has no weights left, and then any scale at all.
        alive = weights.reshape(-1, outputs).any(axis=0) | (bias != 0)
        if not alive.any():
            return filled(np.clip(self.y_zero_point, *self.limits), "int8", shape)
        factors = np.where(alive, self.factors, 0)
        if factors.max() > FACTOR_LIMIT:  # It may feed only such a layer.
            error = UnsupportedError("its scales make a factor beyond 2^30", f"{factors.max():g}")
            return make("Unsupported", [x], "int8", shape, error=error)
        channels = pack_channels(weights, bias, factors, self.x_zero_point, self.form)
        attributes |= {"x_zero_point": self.x_zero_point, "y_zero_point": self.y_zero_point}
        inputs = [x, constant(self.weights), constant(channels)]
        return make(op, inputs, "int8", shape, **attributes, **clamp(self.limits))

    def convolve(self, x: Value, geometry: products.Window) -> Value:
        """The weights are [H,W,C/groups,O], or if depthwise [H,W,O]."""
        op = "QDepthwiseConv" if self.weights.ndim == 3 else "QConv"
        shape = (x.shape[0], *geometry.outputs, self.weights.shape[-1])
        return self._make(op, x, shape, **geometry.attributes())

    def connect(self, x: Value) -> Value:
        return self._make("QFullyConnected", x, (x.shape[0], self.weights.shape[-1]))


def binary(op: str, a: Value, b: Value, affines: Sequence[Affine], limits: Limits) -> Value:
    """`op` is Add, Sub or Mul. The affines are those of a, b and the result."""
    attributes: dict[str, Any] = {}
    for name, affine in zip("aby", affines, strict=True):
        attributes |= affine.attributes(name)
    shape = moving.broadcast_shape(a.shape, b.shape)
    return make(f"Q{op}", [a, b], "int8", shape, **attributes, **clamp(limits))


def pool(op: str, x: Value, geometry: products.Window, limits: Limits) -> Value:
    shape = (x.shape[0], *geometry.outputs, x.shape[3])
    return make(
        f"Q{op}", [x], "int8", shape, **geometry.attributes("kernel_shape"), **clamp(limits)
    )


def mean(x: Value, axes: Sequence[int], source: Affine, target: Affine) -> Value:
    """It keeps the axes, which are sorted. QMean takes adjacent ones, and at least one."""
    kept = [1 if axis in axes else length for axis, length in enumerate(x.shape)]
    if not axes:
        x, axes = moving.reshape(x, (1, x.count)), [0]
    elif axes[-1] - axes[0] >= len(axes):
        x = moving.transpose(x, [*axes, *(axis for axis in range(x.rank) if axis not in axes)])
        axes = range(len(axes))
    shape = [1 if axis in axes else length for axis, length in enumerate(x.shape)]
    attributes = source.attributes("x") | target.attributes("y")
    return moving.reshape(make("QMean", [x], "int8", shape, axes=list(axes), **attributes), kept)

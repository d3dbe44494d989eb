"""Integer products whose scales, or zero points, are known only as the model runs."""

import math

import numpy as np

from tilecore.model.graph import Array, Value, constant, make, make_several
from tilecore.model.ops import formulas, int8, moving, products, reducing
from tilecore.model.ops.elementwise import cast, div, equal, maximum, minimum, mul, sub, where
from tilecore.model.ops.moving import flatten, reshape
from tilecore.model.refusal import require


def quantize_rows(x: Value, symmetric: bool) -> list[Value]:
    """A matrix's bytes, and the scale and zero point of each row."""
    require(x.dtype == "float32", f"it does not take {x.dtype}")
    results = [("int8", x.shape), ("float32", (x.shape[0], 2))]
    return make_several("QuantizeRows", [x], results, symmetric=int(symmetric))


class ScaledProduct:
    """Multiplies the results of `quantize_rows` by int8 weights of [K,N], to give float32."""

    def __init__(self, weights: Array, scales: Array) -> None:
        outputs = weights.shape[1]
        require(len(scales) in (1, outputs), "its weights need one scale, or one for each output")
        parts = scales, weights.sum(axis=0, dtype="int64"), 0  # A pass fills in the bias.
        self._weights = constant(weights)
        self._channels = constant([np.broadcast_to(part, outputs) for part in parts], "float32")

    def __call__(self, q: Value, rows: Value) -> Value:
        depth, outputs = self._weights.shape
        require(
            q.shape[1] == depth, "its weights do not suit its input", f"{self._weights}, for {q}"
        )
        return make(
            "QGemm", [q, self._weights, rows, self._channels], "float32", (q.shape[0], outputs)
        )


def signed_product(a: Value, b: Value) -> Value:
    """numpy.matmul of int8 matrices, in int32."""
    fits = a.rank >= 2 and b.rank >= 2 and a.shape[-1] == b.shape[-2] and a.dtype == b.dtype
    require(fits, "its operands cannot be multiplied", f"{a} and {b}")
    batch = moving.broadcast_shape(a.shape[:-2], b.shape[:-2])
    shape = (*batch, a.shape[-2], b.shape[-1])
    if math.prod(b.shape[:-2]) == 1:
        rows, b = flatten(a, a.rank - 1), reshape(b, b.shape[-2:])
        return reshape(make("QGemm", [rows, b], "int32", (rows.shape[0], b.shape[1])), shape)
    stacks = [reshape(moving.expand(x, (*batch, 1, 1)), (-1, *x.shape[-2:])) for x in (a, b)]
    pairs = ([moving.pick(x, 0, i) for x in stacks] for i in range(math.prod(batch)))
    return reshape(moving.stack([signed_product(*pair) for pair in pairs], 0), shape)


def _signed_zero(x: Value, zero_point: Value | None) -> Value:
    require(x.dtype in int8.BYTES, f"it does not take {x.dtype}")
    zero = cast(zero_point, "int32") if zero_point else constant(0, "int32")
    return sub(zero, 128 * (x.dtype == "uint8"))


def _sums(x: Value, axis: int) -> Value:
    if x.data is not None:  # Without a wide copy of the weights.
        return constant(x.data.sum(axis, dtype="int32", keepdims=True))
    return reducing.reduce("Sum", cast(x, "int32"), [axis])


def integer_product(a: Value, b: Value, a_zero: Value | None, b_zero: Value | None) -> Value:
    """(a - a_zero) (b - b_zero). The zero points broadcast to a's rows, and to b's columns."""
    a_zero, b_zero = _signed_zero(a, a_zero), _signed_zero(b, b_zero)
    a, b = int8.signed(a), int8.signed(b)
    y = signed_product(a, b)
    if a_zero.data is None or a_zero.data.any():
        y = sub(y, mul(sub(_sums(b, -2), mul(b_zero, a.shape[-1])), a_zero))
    if b_zero.data is None or b_zero.data.any():
        y = sub(y, mul(_sums(a, -1), b_zero))
    return y


def integer_conv(
    x: Value,
    w: Value,
    x_zero: Value | None,
    w_zero: Value | None,
    geometry: products.Window,
    groups: int,
) -> Value:
    """On X[N, C, ...], as a product of each group's patches."""
    products.require_filters(x, w, groups)
    windows = products.patches(moving.channels_last(x), geometry, x_zero)
    zeros = w_zero and moving.split_evenly(moving.expand(flatten(w_zero), w.shape[:1]), 0, groups)
    parts = []
    for group, part in enumerate(moving.split_evenly(windows, -1, groups)):
        filters = moving.channels_last(moving.split_evenly(w, 0, groups)[group])
        columns = moving.transpose(flatten(filters, 1), (1, 0))
        rows = reshape(part, (*part.shape[:-2], -1))
        parts.append(integer_product(rows, columns, x_zero, zeros[group] if zeros else None))
    return moving.channels_first(moving.concat(parts, -1))


def quantize_to_range(x: Value) -> list[Value]:
    """ONNX's DynamicQuantizeLinear: the uint8 tensor, its scale and its zero point."""
    least, most = (reshape(reducing.reduce(kind, x, range(x.rank)), ()) for kind in ("Min", "Max"))
    least = minimum(least, 0)
    span = sub(maximum(most, 0), least)
    scale = where(equal(span, 0), 1, div(span, 255))
    zero_point = formulas.round_to(div(mul(least, -1), scale), "uint8", 0)
    # As int8 first, which is what a product wants.
    y = formulas.round_to(div(x, scale), "int8", sub(cast(zero_point, x.dtype), 128))
    return [int8.stored_as(y, "uint8"), scale, zero_point]


def quantize_linear(x: Value, scale: Value, zero_point: Value) -> Value:
    """It stays one node, as does its inverse, until a pass has looked for int8 layers."""
    if x.data is not None:
        return spelt_quantize(x, scale, zero_point)
    return make("QuantizeLinear", [x, scale, zero_point], zero_point.dtype, x.shape)


def dequantize_linear(x: Value, scale: Value, zero_point: Value, dtype: str) -> Value:
    return make("DequantizeLinear", [x, scale, zero_point], dtype, x.shape)


def spelt_quantize(x: Value, scale: Value, zero_point: Value) -> Value:
    steps = cast(div(cast(x, scale.dtype), scale), "float32")
    if zero_point.dtype != "uint8":
        return formulas.round_to(steps, zero_point.dtype, zero_point)
    return int8.stored_as(
        formulas.round_to(steps, "int8", sub(cast(zero_point, "float32"), 128)), "uint8"
    )


def spelt_dequantize(x: Value, scale: Value, zero_point: Value, dtype: str) -> Value:
    zero = cast(zero_point, "float32")
    if x.dtype == "uint8" and x.data is None and not int8.signed(x).made_by("QLookUp"):
        x, zero = int8.signed(x), sub(zero, 128)
    return cast(mul(sub(cast(x, "float32"), zero), cast(scale, "float32")), dtype)

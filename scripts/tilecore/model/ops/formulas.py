"""Elementwise functions that are composed from those of a Chain, and so still take one pass."""

import math

import numpy as np

from tilecore.model.graph import Value
from tilecore.model.ops.elementwise import (
    Operand,
    add,
    apply,
    cast,
    clip,
    div,
    equal,
    greater,
    less,
    minimum,
    mul,
    sub,
    where,
)


def expm1_of_negative(x: Value) -> Value:
    """exp(x) - 1 = 2t / (1 - t), where t = tanh(x / 2). Nothing cancels."""
    t = apply("Tanh", mul(x, 0.5))
    return div(mul(t, -2), sub(t, 1))


def log1p(x: Value) -> Value:
    """The second term makes up for the rounding of 1 + x."""
    rounded = add(x, 1)
    lost = div(sub(x, sub(rounded, 1)), rounded)
    return add(apply("Log", rounded), where(less(apply("Abs", lost), 1), lost, 0))


def elu(x: Value, alpha: float) -> Value:
    return where(less(x, 0), mul(expm1_of_negative(x), alpha), x)


def celu(x: Value, alpha: float) -> Value:
    return where(less(x, 0), mul(expm1_of_negative(div(x, alpha)), alpha), x)


def softplus(x: Value) -> Value:
    return add(log1p(apply("Exp", apply("Neg", apply("Abs", x)))), apply("Relu", x))


def softsign(x: Value) -> Value:
    return div(x, add(apply("Abs", x), 1))


def hard_sigmoid(x: Value, alpha: float, beta: float) -> Value:
    return clip(add(mul(x, alpha), beta), 0, 1)


def prelu(x: Value, slope: Value) -> Value:
    if not x.is_float:
        return where(less(x, 0), mul(x, slope), x)
    if slope.count == 1 and (number := slope.scalar()) is not None:
        return apply("LeakyRelu", x, number)
    return add(mul(minimum(x, 0), slope), apply("Relu", x))


def thresholded_relu(x: Value, alpha: float) -> Value:
    return where(greater(x, alpha), x, 0)


def sign(x: Value) -> Value:
    if not x.is_float:
        return clip(x, -1 if np.dtype(x.dtype).kind == "i" else 0, 1)
    # NaN and zeros fail both tests, and pass through.
    ones = sub(cast(greater(x, 0), x.dtype), cast(less(x, 0), x.dtype))
    return where(greater(apply("Abs", x), 0), ones, x)


def with_sign_of(x: Value, size: Value) -> Value:
    return where(less(x, 0), apply("Neg", size), size)


def _half_exp_of_size(x: Value) -> Value:
    """It overflows only where sinh and cosh do."""
    root = apply("Exp", mul(apply("Abs", x), 0.5))
    return mul(mul(root, 0.5), root)


def sinh(x: Value) -> Value:
    rest = expm1_of_negative(mul(apply("Abs", x), -2))
    return with_sign_of(x, apply("Neg", mul(_half_exp_of_size(x), rest)))


def cosh(x: Value) -> Value:
    half = _half_exp_of_size(x)
    return add(half, mul(apply("Reciprocal", half), 0.25))


def asinh(x: Value) -> Value:
    """log(|x| + sqrt(x^2 + 1)), in a form that neither cancels nor overflows."""
    size = apply("Abs", x)
    inverse = apply("Reciprocal", size)
    rest = div(size, add(apply("Sqrt", add(mul(inverse, inverse), 1)), inverse))
    return with_sign_of(x, log1p(add(size, rest)))


def acosh(x: Value) -> Value:
    above = sub(x, 1)
    return log1p(add(mul(apply("Sqrt", above), apply("Sqrt", add(x, 1))), above))


def atanh(x: Value) -> Value:
    return mul(sub(log1p(x), log1p(apply("Neg", x))), 0.5)


def is_infinite(x: Value, negative: bool, positive: bool) -> Value:
    if negative and positive:
        return equal(apply("Abs", x), math.inf)
    return equal(x, math.inf if positive else -math.inf if negative else math.nan)


def truncated_remainder(x: Value, y: Value) -> Value:
    """It has the sign of x."""
    return apply("Fmod", x, y) if x.is_float else sub(x, mul(div(x, y), y))


def _floor_differs(remainder: Value, y: Value) -> Value:
    opposite = apply("Xor", less(remainder, 0), less(y, 0))
    return apply("And", apply("NotEqual", remainder, 0), opposite)


def floored_remainder(x: Value, y: Value) -> Value:
    """It has the sign of y."""
    remainder = truncated_remainder(x, y)
    return where(_floor_differs(remainder, y), add(remainder, y), remainder)


def floor_divide(x: Value, y: Value) -> Value:
    if x.is_float:
        return apply("Floor", div(x, y))
    return sub(div(x, y), cast(_floor_differs(truncated_remainder(x, y), y), x.dtype))


def round_to(x: Value, dtype: str, zero_point: Operand) -> Value:
    """To the nearest integer, ties to even; then moved by the zero point, and saturated."""
    shift = cast(zero_point, x.dtype) if isinstance(zero_point, Value) else zero_point
    return cast(add(apply("Round", x), shift), dtype)

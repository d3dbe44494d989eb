"""The functions of a Chain, with NumPy's broadcasting. A Python number takes its partner's type."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tilecore.link.attributes import ONNX_TYPES
from tilecore.link.tensors import CODES
from tilecore.model.graph import Array, Value, compact, constant, make, reserve
from tilecore.model.ops.moving import broadcast_shape, expand
from tilecore.model.refusal import require

Operand = Value | float

# As np.dtype's kinds.
FLOATS, INTEGERS, NUMBERS, BITS, ANY = "f", "iu", "fiu", "iub", "fiub"


class Function(NamedTuple):
    kinds: str
    evaluate: Callable[..., Any]
    swapped: str = ""  # the same function of y and x
    compares: bool = False


def _erf(x: Array) -> Array:
    return np.asarray(np.vectorize(math.erf, otypes=[float])(x))


def _divide(x: Array, y: Array) -> Array:
    if x.dtype.kind == "f":
        return np.asarray(x / y)
    return np.asarray((x - np.fmod(x, y)) // y)


def _power(x: Array, y: Array) -> Array:
    if x.dtype.kind == "f" or y.dtype.kind == "f":
        return np.asarray(np.power(x.astype(float), y))
    return np.where((y < 0) & (np.abs(x) != 1), 0, np.power(x, np.abs(y)))


def _gelu_tanh(x: Array) -> Array:
    return np.asarray(x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))))


FUNCTIONS = {
    "Add": Function(NUMBERS, np.add, "Add"),
    "Sub": Function(NUMBERS, np.subtract),
    "Mul": Function(NUMBERS, np.multiply, "Mul"),
    "Div": Function(NUMBERS, _divide),
    "Max": Function(NUMBERS, np.maximum, "Max"),
    "Min": Function(NUMBERS, np.minimum, "Min"),
    "Pow": Function(NUMBERS, _power),
    "Fmod": Function(FLOATS, np.fmod),
    "And": Function(BITS, np.bitwise_and, "And"),
    "Or": Function(BITS, np.bitwise_or, "Or"),
    "Xor": Function(BITS, np.bitwise_xor, "Xor"),
    "ShiftLeft": Function(INTEGERS, np.left_shift),
    "ShiftRight": Function(INTEGERS, np.right_shift),
    "Equal": Function(ANY, np.equal, "Equal", True),
    "NotEqual": Function(ANY, np.not_equal, "NotEqual", True),
    "Less": Function(NUMBERS, np.less, "Greater", True),
    "LessOrEqual": Function(NUMBERS, np.less_equal, "GreaterOrEqual", True),
    "Greater": Function(NUMBERS, np.greater, "Less", True),
    "GreaterOrEqual": Function(NUMBERS, np.greater_equal, "LessOrEqual", True),
    "LeakyRelu": Function(FLOATS, lambda x, slope: np.where(x < 0, x * slope, x)),
    "Clip": Function(NUMBERS, np.clip),
    "Relu": Function("fi", lambda x: np.maximum(x, 0)),
    "Neg": Function("fi", np.negative),
    "Abs": Function(NUMBERS, np.abs),
    "Floor": Function(FLOATS, np.floor),
    "Ceil": Function(FLOATS, np.ceil),
    "Round": Function(FLOATS, np.rint),
    "Sqrt": Function(FLOATS, np.sqrt),
    "Rsqrt": Function(FLOATS, lambda x: 1 / np.sqrt(x)),
    "Reciprocal": Function(FLOATS, np.reciprocal),
    "Exp": Function(FLOATS, np.exp),
    "Log": Function(FLOATS, np.log),
    "Sin": Function(FLOATS, np.sin),
    "Cos": Function(FLOATS, np.cos),
    "Tanh": Function(FLOATS, np.tanh),
    "Erf": Function(FLOATS, _erf),
    "Sigmoid": Function(FLOATS, lambda x: 1 / (1 + np.exp(-x))),
    "Silu": Function(FLOATS, lambda x: x / (1 + np.exp(-x))),
    "Gelu": Function(FLOATS, lambda x: x / 2 * (1 + _erf(x / math.sqrt(2)))),
    "GeluTanh": Function(FLOATS, _gelu_tanh),
    "HardSwish": Function(FLOATS, lambda x: x * np.clip(x + 3, 0, 6) / 6),
}
ELEMENTWISE = {*FUNCTIONS, "Where", "Cast"}


def require_kind(x: Value, kinds: str) -> None:
    require(np.dtype(x.dtype).kind in kinds, f"it does not take {x.dtype}")


def as_value(operand: Operand, dtype: str) -> Value:
    return operand if isinstance(operand, Value) else constant(operand, dtype)


def _make(
    op: str, inputs: list[Value], dtype: str, function: Callable[..., Any], **rest: Any
) -> Value:
    def evaluate(*arrays: Array) -> Array:
        small = [compact(array) for array in arrays]
        reserve(math.prod(np.broadcast_shapes(*(array.shape for array in small))), dtype)
        return np.asarray(function(*small))

    shape = broadcast_shape(*(value.shape for value in inputs))
    return make(op, inputs, dtype, shape, evaluate, **rest)


def _simplified(op: str, x: Value, y: Value) -> Value | None:
    """Only where no bit of any result changes, or for a power, none that is defined."""
    number = y.scalar()
    if number == {"Mul": 1, "Div": 1, "Pow": 1, "Sub": 0, "Add": None if x.is_float else 0}.get(op):
        return None if number is None else x
    if op == "Pow" and number in (2, 3):
        return mul(mul(x, x), x) if number == 3 else mul(x, x)
    if op == "Div" and x.is_float and number and abs(math.frexp(number)[0]) == 0.5:
        return mul(x, 1 / number) if 2**-14 <= abs(number) <= 2**14 else None
    return None


def apply(op: str, *operands: Operand) -> Value:
    function = FUNCTIONS[op]
    dtype = next(operand.dtype for operand in operands if isinstance(operand, Value))
    inputs = [as_value(operand, dtype) for operand in operands]
    dtype = inputs[0].dtype
    if dtype == "bfloat16" or (op, dtype) == ("Fmod", "float16"):
        wide = apply(op, *(cast(value, "float32") for value in inputs))
        return wide if function.compares else cast(wide, dtype)
    types = list(dict.fromkeys(value.dtype for value in inputs))
    require(len(types) == 1 or op == "Pow", "its inputs differ in type", " and ".join(types))
    require_kind(inputs[0], function.kinds)
    # The second operand may be a constant of a chain, or one element for a whole row.
    if function.swapped and _size(inputs[0]) < _size(inputs[1]):
        return apply(function.swapped, *inputs[::-1])
    if len(inputs) == 2 and (simple := _simplified(op, *inputs)):
        return expand(simple, inputs[1].shape)
    return _make(op, inputs, "bool" if function.compares else dtype, function.evaluate)


def _size(value: Value) -> tuple[int, bool]:
    return (value.count, True) if value.data is None else (compact(value.data).size, False)


add, sub, mul, div = (functools.partial(apply, op) for op in ("Add", "Sub", "Mul", "Div"))
maximum, minimum = (functools.partial(apply, op) for op in ("Max", "Min"))
less, greater, equal = (functools.partial(apply, op) for op in ("Less", "Greater", "Equal"))


def clip(x: Value, least: Operand | None, most: Operand | None) -> Value:
    bounds = [None if bound is None else as_value(bound, x.dtype) for bound in (least, most)]
    low, high = (bound and bound.scalar() for bound in bounds)
    if low == 0 and (most is None or high == math.inf) and x.is_float:
        return expand(apply("Relu", x), bounds[0].shape if bounds[0] else ())
    if low is not None and high is not None:
        return apply("Clip", x, low, high)
    for op, bound in zip(("Max", "Min"), bounds, strict=True):
        x = apply(op, x, bound) if bound else x
    return x


def invert(x: Value) -> Value:
    """Logically, or bit by bit."""
    require_kind(x, BITS)
    return apply("Xor", x, constant(np.invert(np.zeros((), x.dtype))))


def where(condition: Value, x: Operand, y: Operand) -> Value:
    dtype = next(operand.dtype for operand in (x, y) if isinstance(operand, Value))
    inputs = [condition, as_value(x, dtype), as_value(y, dtype)]
    require(condition.dtype == "bool", "its condition is not bool")
    require(inputs[1].dtype == inputs[2].dtype, "its inputs differ in type")
    return _make("Where", inputs, dtype, np.where)


def cast(x: Value, dtype: str) -> Value:
    """As the device does it: a float that an integer cannot hold gives the nearest that it can."""
    require(dtype in CODES, f"tilecore has no type {dtype}")
    if x.dtype == dtype:
        return x

    def convert(data: Array) -> Array:
        if not x.is_float or np.dtype(dtype).kind not in INTEGERS:
            return data.astype(dtype)
        limits, wide = np.iinfo(dtype), np.nan_to_num(data.astype(float))
        return np.where(wide >= limits.max, limits.max, np.maximum(wide, limits.min).astype(dtype))

    return _make("Cast", [x], dtype, convert, to=ONNX_TYPES[dtype])

"""TFLite's arithmetic on floats, and on integers and bools that are not quantised."""

import functools
from collections.abc import Callable, Sequence
from functools import partial

from tilecore.model.graph import Value
from tilecore.model.ops import elementwise, formulas, moving, products, reducing
from tilecore.model.ops.elementwise import add, apply, cast, mul, sub
from tilecore.model.readers.tflite_layer import ACTIVATION_RANGES, Layer, Translator

FUNCTIONS = {
    **{name: name.title() for name in ("ABS", "NEG", "FLOOR", "CEIL", "ROUND", "SQRT", "RSQRT")},
    **{name: name.title() for name in ("EXP", "LOG", "SIN", "COS", "TANH")},
    **{"LOGISTIC": "Sigmoid", "HARD_SWISH": "HardSwish"},
}
FUNCTIONS_OF_TWO = {
    **{name: name.title() for name in ("ADD", "SUB", "MUL", "DIV", "POW", "EQUAL", "LESS")},
    **{"MAXIMUM": "Max", "MINIMUM": "Min", "LOGICAL_AND": "And", "LOGICAL_OR": "Or"},
    **{"GREATER": "Greater", "GREATER_EQUAL": "GreaterOrEqual", "LESS_EQUAL": "LessOrEqual"},
    **{"NOT_EQUAL": "NotEqual", "BITWISE_XOR": "Xor", "RIGHT_SHIFT": "ShiftRight"},
}
FOLDS = {
    **{"MEAN": "Mean", "SUM": "Sum", "REDUCE_MAX": "Max", "REDUCE_MIN": "Min"},
    **{"REDUCE_ANY": "Max", "REDUCE_ALL": "Min"},
}


def reduction(operation: Callable[[Value, Sequence[int]], Value], layer: Layer) -> Value:
    axes = reducing.axes_in(layer.integers(1), layer[0].rank)
    y = operation(layer[0], axes)
    return y if layer.option("KeepDims") else moving.squeeze(y, axes)


def _of_one(name: str, layer: Layer) -> Value:
    return apply(name, layer[0])


def _of_two(name: str, layer: Layer) -> Value:
    return layer.activate(apply(name, layer[0], layer[1]))


def _pool(op: str, layer: Layer) -> Value:
    geometry = layer.pool_window()
    (y,) = products.pool(op, moving.channels_first(layer[0]), geometry)
    return layer.activate(moving.channels_last(y))


def _position(find: Callable[[Value, int], Value], layer: Layer) -> Value:
    axis = layer.integer(1)
    return cast(moving.squeeze(find(layer[0], axis), [axis]), layer.result.dtype)


def _top_k(layer: Layer) -> list[Value]:
    values, indices = reducing.top_k(layer[0], layer.integer(1), -1)
    return [values, cast(indices, layer.operation.outputs[-1].dtype)]


def _square(x: Value) -> Value:
    return mul(x, x)


def _unit_length(layer: Layer) -> Value:
    length = apply("Sqrt", reducing.reduce("Sum", _square(layer[0]), [-1]))
    return layer.activate(elementwise.div(layer[0], elementwise.maximum(length, 1e-6)))


def _select(layer: Layer) -> Value:
    """The older form also takes a condition for each row."""
    by_rows = layer.name == "SELECT" and layer[0].rank == 1
    condition = moving.along(layer[0], 0, max(layer[1].rank, 1)) if by_rows else layer[0]
    return elementwise.where(condition, layer[1], layer[2])


def _running_sum(layer: Layer) -> Value:
    flags = layer.option("Exclusive"), layer.option("Reverse")
    return reducing.running_sum(layer[0], layer.integer(1), *flags)


def _clip(layer: Layer) -> Value:
    return elementwise.clip(layer[0], *ACTIVATION_RANGES[layer.name])


LAYERS: dict[str, Translator] = {
    **{name: partial(_of_one, function) for name, function in FUNCTIONS.items()},
    **{name: partial(_of_two, function) for name, function in FUNCTIONS_OF_TWO.items()},
    **{name: partial(reduction, partial(reducing.reduce, kind)) for name, kind in FOLDS.items()},
    **dict.fromkeys(("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1"), _clip),
    **dict.fromkeys(("SELECT", "SELECT_V2"), _select),
    "REDUCE_PROD": partial(reduction, reducing.product),
    "AVERAGE_POOL_2D": partial(_pool, "AveragePool"),
    "MAX_POOL_2D": partial(_pool, "MaxPool"),
    "ARG_MAX": partial(_position, reducing.arg_max),
    "ARG_MIN": partial(_position, reducing.arg_min),
    "TOPK_V2": _top_k,
    "CUMSUM": _running_sum,
    "SOFTMAX": lambda layer: reducing.softmax(mul(layer[0], layer.option("Beta")), -1),
    "LOG_SOFTMAX": lambda layer: reducing.softmax(layer[0], -1, "LogSoftmax"),
    "L2_NORMALIZATION": _unit_length,
    "LEAKY_RELU": lambda layer: apply("LeakyRelu", layer[0], layer.option("Alpha")),
    "PRELU": lambda layer: formulas.prelu(layer[0], layer[1]),
    "ELU": lambda layer: formulas.elu(layer[0], 1),
    "GELU": lambda layer: apply("GeluTanh" if layer.option("Approximate") else "Gelu", layer[0]),
    "SIGN": lambda layer: formulas.sign(layer[0]),
    "SQUARE": lambda layer: _square(layer[0]),
    "SQUARED_DIFFERENCE": lambda layer: _square(sub(layer[0], layer[1])),
    "FLOOR_DIV": lambda layer: formulas.floor_divide(layer[0], layer[1]),
    "FLOOR_MOD": lambda layer: formulas.floored_remainder(layer[0], layer[1]),
    "LOGICAL_NOT": lambda layer: elementwise.invert(layer[0]),
    "ADD_N": lambda layer: functools.reduce(add, layer.inputs[1:], layer[0]),
    "CAST": lambda layer: cast(layer[0], layer.result.dtype),
}
# These need no scales: quantised bytes are taken as they are.
FOR_ANY_TYPE = {
    *("MAXIMUM", "MINIMUM", "REDUCE_MAX", "REDUCE_MIN", "ARG_MAX", "ARG_MIN", "TOPK_V2"),
    *("CAST", "SELECT", "SELECT_V2"),
}

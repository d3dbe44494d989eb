"""ONNX's elementwise operators."""

import functools
from functools import partial

from tilecore.model.graph import Value, filled
from tilecore.model.ops import formulas, moving
from tilecore.model.ops.elementwise import (
    add,
    apply,
    cast,
    clip,
    div,
    greater,
    invert,
    less,
    mul,
    sub,
    where,
)
from tilecore.model.readers.onnx_layer import Layer, Translator, type_name
from tilecore.model.refusal import require

OF_ONE = "Relu Neg Abs Floor Ceil Round Sqrt Reciprocal Exp Log Sin Cos Tanh Erf Sigmoid HardSwish"
OF_TWO = "Add Sub Mul Div Pow And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual"
FORMULAS = {
    "Not": invert,
    "BitwiseNot": invert,
    "Sign": formulas.sign,
    "Softplus": formulas.softplus,
    "Softsign": formulas.softsign,
    "Sinh": formulas.sinh,
    "Cosh": formulas.cosh,
    "Asinh": formulas.asinh,
    "Acosh": formulas.acosh,
    "Atanh": formulas.atanh,
}


def _apply(name: str, count: int, layer: Layer) -> Value:
    operands = [layer[index] for index in range(count)]
    if "axis" in layer.attributes:  # Before opset 7, it said where the second one's axes start.
        after = operands[0].rank - layer.get("axis") - operands[-1].rank
        operands[-1] = moving.reshape(operands[-1], (*operands[-1].shape, *[1] * after))
    return apply(name, *operands)


def _prelu(layer: Layer) -> Value:
    x, slope = layer[0], layer[1]
    by_channel = layer.opset < 7 and slope.rank == 1 < x.rank
    return formulas.prelu(x, moving.along(slope, 1, x.rank) if by_channel else slope)


def _fold(name: str, layer: Layer) -> Value:
    return functools.reduce(partial(apply, name), layer.inputs)


def _clip(layer: Layer) -> Value:
    ports = enumerate(("min", "max"), 1)
    least, most = (layer.optional(index) or layer.attributes.get(name) for index, name in ports)
    return clip(layer[0], least, most)


def _remainder(layer: Layer) -> Value:
    form = formulas.truncated_remainder if layer.get("fmod", 0) else formulas.floored_remainder
    return form(layer[0], layer[1])


def _selu(layer: Layer) -> Value:
    return mul(
        formulas.elu(layer[0], layer.get("alpha", 1.6732631921768188)),
        layer.get("gamma", 1.0507010221481323),
    )


def _shrink(layer: Layer) -> Value:
    x, bias, bound = layer[0], layer.get("bias", 0.0), layer.get("lambd", 0.5)
    real = x if x.is_float else cast(x, "float32")
    return cast(
        where(less(real, -bound), add(real, bias), where(greater(real, bound), sub(real, bias), 0)),
        x.dtype,
    )


def _dropout(layer: Layer) -> list[Value]:
    training = any(layer.numbers(2)) and any(layer.numbers(1) or [0.5])
    require(not training, "it drops elements at random")
    return [layer[0], filled(True, "bool", layer[0].shape)]


def _gelu(layer: Layer) -> Value:
    return apply(
        "Gelu" if layer.choice("approximate", "none", "tanh") == "none" else "GeluTanh", layer[0]
    )


def _formula(layer: Layer) -> Value:
    return FORMULAS[layer.name](layer[0])


LAYERS: dict[str, Translator] = {
    **{name: partial(_apply, name, 1) for name in OF_ONE.split()},
    **{name: partial(_apply, name, 2) for name in OF_TWO.split()},
    **{f"Bitwise{name}": partial(_apply, name, 2) for name in ("And", "Or", "Xor")},
    **dict.fromkeys(FORMULAS, _formula),
    "Max": partial(_fold, "Max"),
    "Min": partial(_fold, "Min"),
    "Sum": partial(_fold, "Add"),
    "Mean": lambda layer: div(_fold("Add", layer), len(layer.given)),
    "Mod": _remainder,
    "BitShift": lambda layer: _apply(
        f"Shift{layer.choice('direction', 'LEFT', 'RIGHT').title()}", 2, layer
    ),
    "Clip": _clip,
    "Where": lambda layer: where(layer[0], layer[1], layer[2]),
    "Cast": lambda layer: cast(layer[0], type_name(layer.get("to"))),
    "CastLike": lambda layer: cast(layer[0], layer[1].dtype),
    "BitCast": lambda layer: moving.bit_cast(layer[0], type_name(layer.get("to"))),
    "Identity": lambda layer: layer[0],
    "Dropout": _dropout,
    "Tan": lambda layer: div(apply("Sin", layer[0]), apply("Cos", layer[0])),
    "IsNaN": lambda layer: apply("NotEqual", layer[0], layer[0]),
    "IsInf": lambda layer: formulas.is_infinite(
        layer[0], layer.get("detect_negative", 1), layer.get("detect_positive", 1)
    ),
    "Gelu": _gelu,
    "LeakyRelu": lambda layer: apply("LeakyRelu", layer[0], layer.get("alpha", 0.01)),
    "PRelu": _prelu,
    "Elu": lambda layer: formulas.elu(layer[0], layer.get("alpha", 1.0)),
    "Celu": lambda layer: formulas.celu(layer[0], layer.get("alpha", 1.0)),
    "Selu": _selu,
    "Shrink": _shrink,
    "HardSigmoid": lambda layer: formulas.hard_sigmoid(
        layer[0], layer.get("alpha", 0.2), layer.get("beta", 0.5)
    ),
    "ThresholdedRelu": lambda layer: formulas.thresholded_relu(layer[0], layer.get("alpha", 1.0)),
}

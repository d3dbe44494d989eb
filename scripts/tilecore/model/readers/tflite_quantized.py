"""TFLite's layers without weights on int8 and uint8 tensors, and those that convert to them."""

import functools
from collections.abc import Sequence
from functools import partial

import numpy as np

from tilecore.model.graph import Value, constant, filled, make
from tilecore.model.ops import dynamic, int8, moving, products, reducing
from tilecore.model.ops.elementwise import add, apply, cast, clip, div, mul, sub, where
from tilecore.model.ops.fixed_point import rescale
from tilecore.model.readers import tflite_plain, tflite_tables
from tilecore.model.readers.tflite_layer import Layer, Translator
from tilecore.model.refusal import require

COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")


def _binary(op: str, layer: Layer) -> Value:
    affines = layer.affine(0), layer.affine(1), layer.result_affine
    return int8.binary(op, layer.signed(0), layer.signed(1), affines, layer.limits())


def _window_sums(x: Value, geometry: products.Window) -> Value:
    x = moving.pad(x, [0, *geometry.pads[:2], 0], [0, *geometry.pads[2:], 0])
    for axis, taps, stride, count in zip(
        (1, 2), geometry.taps, geometry.strides, geometry.outputs, strict=True
    ):
        if count == 1:
            x = reducing.reduce("Sum", moving.cut(x, axis, slice(taps)), [axis])
        else:
            spans = (slice(tap, tap + (count - 1) * stride + 1, stride) for tap in range(taps))
            x = functools.reduce(add, (moving.cut(x, axis, span) for span in spans))
    return x


def _average_pool(layer: Layer) -> Value:
    """A uint8 tie goes up, where an int8 one goes away from zero."""
    x, geometry, limits = layer.signed(0), layer.pool_window(), layer.limits()
    if layer[0].dtype == "int8":
        return int8.pool("AveragePool", x, geometry, limits)
    counts = _window_sums(filled(1, "int32", (1, *x.shape[1:3], 1)), geometry)
    halfway = add(mul(counts, 128), div(counts, 2))
    means = sub(div(add(_window_sums(cast(x, "int32"), geometry), halfway), counts), 128)
    return cast(clip(means, *limits), "int8")


def _steps(layer: Layer, index: int) -> Value:
    return sub(cast(layer.signed(index), "int32"), layer.affine(index).zero_point)


def _reduce(layer: Layer) -> Value:
    source, target = layer.affine(0), layer.result_affine

    def operation(_: Value, axes: Sequence[int]) -> Value:
        if layer.name == "MEAN":
            return int8.mean(layer.signed(0), axes, source, target)
        sums = reducing.reduce("Sum", _steps(layer, 0), axes)
        return int8.requantize(sums, float(source.scale) / float(target.scale), target.zero_point)

    return tflite_plain.reduction(operation, layer)


def _on_one_scale(layer: Layer, fraction_bits: int, scale: float) -> list[Value]:
    """Both inputs in int32, in steps of scale / 2^fraction_bits."""
    parts = []
    for index in 0, 1:
        affine = layer.affine(index)
        steps = np.arange(-128, 128) - affine.zero_point << fraction_bits
        table = constant(rescale(steps, float(affine.scale) / scale), "int32")
        parts.append(moving.gather(table, add(cast(layer.signed(index), "int32"), 128), 0))
    return parts


def _squared_difference(layer: Layer) -> Value:
    scale, y = 2 * float(max(layer.affine(0).scale, layer.affine(1).scale)), layer.result_affine
    difference = sub(*_on_one_scale(layer, 7, scale))
    factor = scale * scale / float(2**14 * y.scale)
    return int8.requantize(mul(difference, difference), factor, y.zero_point)


def _compare(layer: Layer) -> Value:
    return apply(tflite_plain.FUNCTIONS_OF_TWO[layer.name], *_on_one_scale(layer, 8, 1))


def _prelu(layer: Layer) -> Value:
    rising = tflite_tables.tabulate(
        lambda _, steps, x, y: rescale(steps, float(x.scale / y.scale)), layer
    )
    is_rising = apply("GreaterOrEqual", layer.signed(0), layer.affine(0).zero_point)
    return where(is_rising, rising, _binary("Mul", layer))


def _probabilities(layer: Layer, op: str, **attributes: float) -> Value:
    scale, zero_point = layer.result_affine
    require(
        abs(scale * 256 - 1) <= 0.001 and zero_point == -128,
        "its output must have scale 1/256, and the least zero point",
    )
    return make(op, [layer.signed(0)], "int8", layer[0].shape, **attributes)


def _softmax(layer: Layer) -> Value:
    scale, beta = float(layer.affine(0).scale), layer.option("Beta", 0.0)
    require(2.0**-26 < beta * scale < 2.0**100, "its beta does not suit its scale", f"{beta:g}")
    require(layer[0].rank, "its input is a scalar")
    return _probabilities(layer, "QSoftmax", x_scale=scale, beta=beta)


def quantize(layer: Layer) -> Value:
    require(layer[0].dtype == "float32", f"it does not take {layer[0].dtype}")
    return make(
        "Quantize", [layer[0]], "int8", layer[0].shape, **layer.result_affine.attributes("y")
    )


def dequantize(layer: Layer) -> Value:
    x, tensor = layer[0], layer.tensor(0)
    if x.dtype == "float16":
        return cast(x, "float32")
    if x.data is None and len(tensor.scales) <= 1:
        return int8.dequantize(x, layer.affine(0))
    axis, count = tensor.quantized_axis, len(tensor.scales)
    require(
        count == len(tensor.zero_points) and (count == 1 or x.shape[axis:][:1] == (count,)),
        "its scales do not suit its input",
        f"{count}, for {x}",
    )
    scale, zero_point = (
        moving.along(constant(each), axis, x.rank) for each in (tensor.scales, tensor.zero_points)
    )
    return dynamic.spelt_dequantize(x, scale, zero_point, "float32")


LAYERS: dict[str, Translator] = {
    **{name: partial(_binary, name.title()) for name in ("ADD", "SUB", "MUL")},
    **dict.fromkeys(COMPARISONS, _compare),
    "AVERAGE_POOL_2D": _average_pool,
    "MAX_POOL_2D": lambda layer: int8.pool(
        "MaxPool", layer.signed(0), layer.pool_window(), layer.limits()
    ),
    "MEAN": _reduce,
    "SUM": _reduce,
    "SQUARED_DIFFERENCE": _squared_difference,
    "PRELU": _prelu,
    "SOFTMAX": _softmax,
    "LOGISTIC": lambda layer: _probabilities(layer, "QLogistic", **layer.affine(0).attributes("x")),
    **tflite_tables.LAYERS,
}

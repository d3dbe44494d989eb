"""TFLite's layers with weights. Each is float, quantised, or dynamic-range: floats, which are
quantised as the model runs to meet int8 weights."""

from collections.abc import Callable

import numpy as np
import tflite

from tilecore.model.graph import Array, Value, constant
from tilecore.model.ops import dynamic, images, int8, moving, products
from tilecore.model.ops.elementwise import add, cast, mul, sub
from tilecore.model.ops.moving import channels_first, channels_last, reshape, transpose
from tilecore.model.readers.tflite_layer import Layer, Translator
from tilecore.model.refusal import require


def _scales(layer: Layer, index: int, outputs: int, axis: int) -> Array:
    tensor = layer.tensor(index)
    fits = len(tensor.scales) == 1 or (len(tensor.scales), tensor.quantized_axis) == (outputs, axis)
    require(fits, "its weights need one scale, or one for each output channel")
    return tensor.scales


def _arithmetic(
    layer: Layer, weights: Value, scales: Array, data: int = 0, bias: int = 2
) -> int8.Weighted:
    """`weights` is input 1 with its outputs last. `data` and `bias` number other inputs."""
    source, target, tensor = layer.affine(data), layer.result_affine, layer.tensor(1)
    require(
        weights.dtype in int8.BYTES, f"its data is quantised, and its weights are {weights.dtype}"
    )
    zero_points = np.unique(tensor.zero_points if len(tensor.zero_points) else 0) - 128 * (
        tensor.dtype == "uint8"
    )
    require(
        len(zero_points) == 1 and -128 <= zero_points[0] <= 127, "its weights need one zero point"
    )
    # For these, TFLite rounds the product of the scales to a float.
    in_float = len(scales) == 1 and (tensor.dtype == "uint8" or weights.rank == 2)
    scaled = scales * source.scale if in_float else scales.astype(np.float64) * source.scale
    biases = layer.optional(bias)
    require(not biases or biases.dtype == "int32", "its bias is not int32")
    return int8.Weighted(
        int8.signed(weights).known("quantised weights"),
        int(zero_points[0]),
        biases.known("a quantised bias") if biases else None,
        scaled.astype(np.float64) / float(target.scale),
        source.zero_point,
        target.zero_point,
        layer.limits(),
    )


def _symmetric(weights: Value) -> Array:
    """Early converters marked a dynamic-range layer's signed bytes as uint8."""
    return weights.known("quantised weights").view("int8")


def row_product(layer: Layer, weights: Value, scales: Array) -> Callable[[Value], Value]:
    """Multiplies float matrices by weights of [K,N]."""
    if weights.dtype not in int8.BYTES:
        return lambda x: products.matmul(x, weights)
    product = dynamic.ScaledProduct(_symmetric(weights), scales)
    symmetric = not layer.option("AsymmetricQuantizeInputs")
    return lambda x: product(*dynamic.quantize_rows(x, symmetric))


def _finished(layer: Layer, y: Value, bias: int = 2) -> Value:
    if biases := layer.optional(bias):
        y = add(y, reshape(biases, y.shape[-1:]))
    return layer.activate(y)


def _connect(layer: Layer, x: Value, weights: Value, output_axis: int) -> Value:
    """The weights are [K,N]."""
    depth, outputs = weights.shape
    require(
        depth and x.count % depth == 0, "its weights do not suit its input", f"{weights}, for {x}"
    )
    rows = reshape(x, (-1, depth))
    scales = _scales(layer, 1, outputs, output_axis) if weights.dtype in int8.BYTES else np.ones(1)
    if x.dtype in int8.BYTES:
        return _arithmetic(layer, weights, scales).connect(int8.signed(rows))
    return _finished(layer, row_product(layer, weights, scales)(rows))


def _fully_connected(layer: Layer) -> Value:
    require(layer.option("WeightsFormat") == 0, "its weights are shuffled")
    y = _connect(layer, layer[0], transpose(layer.of_rank(1, 2), (1, 0)), 0)
    return reshape(y, (*layer[0].shape[:-1], y.shape[1])) if layer.option("KeepNumDims") else y


def _batch_matmul(layer: Layer) -> Value:
    require(min(layer[0].rank, layer[1].rank) >= 2, "its operands are not matrices")
    a, b = (
        moving.move_axis(layer[index], -1, -2) if layer.option(option) else layer[index]
        for index, option in enumerate(("AdjX", "AdjY"))
    )
    if b.dtype not in int8.BYTES:
        return products.matmul(a, b)
    if layer.result.dtype != "int32" and b.data is not None and b.count == np.prod(b.shape[-2:]):
        require(a.shape[-1] == b.shape[-2], "its operands cannot be multiplied", f"{a} and {b}")
        y = _connect(layer, a, reshape(b, b.shape[-2:]), b.rank - 1 - layer.option("AdjY"))
        return reshape(y, (*moving.broadcast_shape(a.shape[:-2], b.shape[:-2]), a.shape[-2], -1))
    x, w = layer.affine(0), layer.affine(1)
    zeros = (constant(each.zero_point, "int8") for each in (x, w))
    sums = dynamic.integer_product(int8.signed(a), int8.signed(b), *zeros)
    if layer.result.dtype == "int32":
        return sums
    target = layer.result_affine
    return int8.requantize(sums, float(x.scale * w.scale) / float(target.scale), target.zero_point)


def _dynamic_conv(
    image: Value, w: Value, scales: Array, geometry: products.Window, groups: int, symmetric: bool
) -> Value:
    """One image, which is quantised as a whole, and weights of [O,C,H,W]."""
    row, affine = dynamic.quantize_rows(reshape(image, (1, -1)), symmetric)
    q, weights = reshape(row, image.shape), constant(_symmetric(w))
    scale, zero_point = (moving.pick(affine, 1, index) for index in (0, 1))
    if groups > 1:  # A group's few products of bytes have an exact sum in floats too.
        steps = channels_first(sub(cast(q, "float32"), zero_point))
        sums = products.conv(steps, cast(weights, "float32"), None, geometry, groups)
        return mul(mul(channels_last(sums), constant(scales)), scale)
    columns = moving.flatten(transpose(weights, (2, 3, 1, 0)), 3).known("weights")
    rows = moving.flatten(products.patches(q, geometry, cast(zero_point, "int8")), 3)
    y = dynamic.ScaledProduct(columns, scales)(rows, moving.expand(affine, (rows.shape[0], 2)))
    return reshape(y, (1, *geometry.outputs, -1))


def _convolution(layer: Layer) -> Value:
    """Weights are [O,H,W,C], or [1,H,W,O] if depthwise."""
    x, depthwise = layer.of_rank(0, 4), layer.name == "DEPTHWISE_CONV_2D"
    w = transpose(layer.of_rank(1, 4), (3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
    geometry, groups = layer.window(w.shape[2:]), x.shape[3] // max(w.shape[1], 1)
    products.require_filters(channels_first(x), w, groups)
    if w.dtype not in int8.BYTES and x.is_float:
        return _finished(
            layer, channels_last(products.conv(channels_first(x), w, None, geometry, groups))
        )
    scales = _scales(layer, 1, w.shape[0], 3 if depthwise else 0)
    if x.is_float:
        symmetric = len(scales) == 1 == groups and not depthwise
        batch = moving.split_evenly(x, 0, x.shape[0])
        parts = [_dynamic_conv(image, w, scales, geometry, groups, symmetric) for image in batch]
        return _finished(layer, moving.concat(parts, 0))
    weights = transpose(w, (2, 3, 1, 0))
    weights = moving.squeeze(weights, [2]) if depthwise else weights
    return _arithmetic(layer, weights, scales).convolve(layer.signed(0), geometry)


def _transposed_convolution(layer: Layer) -> Value:
    """Its inputs are the output's shape, weights of [O,H,W,C], the data and the bias."""
    x, w, shape = (
        layer.of_rank(2, 4),
        transpose(layer.of_rank(1, 4), (3, 0, 1, 2)),
        layer.integers(0),
    )
    require(
        len(shape) == 4 and x.shape[3] == w.shape[0], "its weights or shape do not suit its input"
    )
    size, strides = shape[1:3], [layer.option("StrideH"), layer.option("StrideW")]
    same = layer.option("Padding") == tflite.Padding.SAME
    before = products.window(
        size, w.shape[2:], strides, pads="SAME_UPPER" if same else "VALID"
    ).pads[:2]
    if x.is_float:
        y = images.conv_transpose(channels_first(x), w, None, strides, (1, 1), 1, before, size)
        return _finished(layer, channels_last(y), bias=3)
    phases, scales = strides[0] * strides[1], _scales(layer, 1, w.shape[1], 0)
    arithmetic = _arithmetic(layer, transpose(w, (2, 3, 0, 1)), scales, data=2, bias=3)
    absent = constant(arithmetic.w_zero_point, "int8")
    filters = images.phase_filters(int8.signed(w), strides, (1, 1), 1, absent)
    arithmetic.weights = transpose(filters, (2, 3, 1, 0)).known("weights")
    arithmetic.factors = np.repeat(np.broadcast_to(arithmetic.factors, w.shape[1]), phases)
    if arithmetic.bias is not None:
        arithmetic.bias = np.repeat(arithmetic.bias, phases)
    geometry = images.covering_window(x.shape[1:3], filters.shape[2:], strides, before, size)
    y = channels_first(arithmetic.convolve(layer.signed(2), geometry))
    return channels_last(images.join_phases(y, strides, before, size))


LAYERS: dict[str, Translator] = {
    "CONV_2D": _convolution,
    "DEPTHWISE_CONV_2D": _convolution,
    "TRANSPOSE_CONV": _transposed_convolution,
    "FULLY_CONNECTED": _fully_connected,
    "BATCH_MATMUL": _batch_matmul,
}

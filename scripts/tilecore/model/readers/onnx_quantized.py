"""ONNX's quantised operators, and onnxruntime's. A QLinear one becomes its float operator between
DequantizeLinear and QuantizeLinear, so that one pass finds the int8 kernels for both forms."""

from dataclasses import replace
from functools import partial

from tilecore.model.graph import Value, constant, filled
from tilecore.model.ops import dynamic, moving
from tilecore.model.ops.elementwise import cast, mul
from tilecore.model.readers import onnx_elementwise, onnx_moving, onnx_products, onnx_reducing
from tilecore.model.readers.onnx_layer import Layer, Translator, type_name
from tilecore.model.refusal import require

FLOAT_LAYERS = (
    onnx_elementwise.LAYERS | onnx_moving.LAYERS | onnx_products.LAYERS | onnx_reducing.LAYERS
)


def _spread(parameter: Value, x: Value, axis: int, block: int = 0) -> Value:
    """A scale or zero point, shaped to broadcast to its tensor."""
    if parameter.count == 1:
        return moving.reshape(parameter, ())
    axis = moving.axis_in(axis, x.rank)
    if block > 0 and parameter.rank == x.rank:
        parameter = moving.cut(
            moving.repeat_each(parameter, axis, block), axis, slice(x.shape[axis])
        )
    elif parameter.rank == 1:
        parameter = moving.along(parameter, axis, x.rank)
    require(
        moving.broadcast_shape(x.shape, parameter.shape) == x.shape,
        "its scales do not suit its input",
    )
    return parameter


def _parameters(layer: Layer, dtype: str) -> list[Value]:
    pair = layer[1], layer.optional(2) or constant(0, dtype)
    return [
        _spread(each, layer[0], layer.get("axis", 1), layer.get("block_size", 0)) for each in pair
    ]


def _output_type(layer: Layer, default: str) -> str:
    return type_name(code) if (code := layer.get("output_dtype", 0)) else default


def _quantize(layer: Layer) -> Value:
    scale, zero_point = _parameters(layer, cast(constant(0), _output_type(layer, "uint8")).dtype)
    require("int" in zero_point.dtype, f"it does not give {zero_point.dtype}")
    return dynamic.quantize_linear(layer[0], scale, zero_point)


def _dequantize(layer: Layer) -> Value:
    x, (scale, zero_point) = layer[0], _parameters(layer, layer[0].dtype)
    if x.dtype.endswith(("int4", "int2")):  # Only constants can be these.
        x, zero_point = cast(x, "int8"), cast(zero_point, "int8")
    return dynamic.dequantize_linear(x, scale, zero_point, _output_type(layer, scale.dtype))


def _real(layer: Layer, index: int, axis: int = 0) -> Value:
    """From the three inputs that start there."""
    x = layer[index]
    pair = layer[index + 1], layer.optional(index + 2) or constant(0, x.dtype)
    scale, zero_point = (_spread(each, x, axis) for each in pair)
    return dynamic.dequantize_linear(x, cast(scale, "float32"), zero_point, "float32")


def _in_floats(layer: Layer, inputs: list[Value], scale_at: int) -> Value:
    name = layer.name.removeprefix("QLinear").removeprefix("Q")
    turned = layer.get("channels_last", 0)
    inputs = [moving.channels_first(x) if turned else x for x in inputs]
    made = FLOAT_LAYERS[name](replace(layer, name=name, given=inputs, opset=layer.get("opset", 13)))
    y = made if isinstance(made, Value) else made[0]
    y = moving.channels_last(y) if turned else y
    if not layer.optional(scale_at):
        return y
    dtype = next(value.dtype for value in layer.given if value and not value.is_float)
    pair = cast(layer[scale_at], "float32"), layer.optional(scale_at + 1) or constant(0, dtype)
    return dynamic.quantize_linear(y, *(moving.reshape(each, ()) for each in pair))


def _with_operands(count: int, layer: Layer) -> Value:
    axes = (-2, -1)  # A product's scales may go by row and by column.
    return _in_floats(layer, [_real(layer, 3 * i, axes[i]) for i in range(count)], 3 * count)


def _weighted(layer: Layer, axis: int, bias_at: int, scale_at: int) -> Value:
    inputs = [_real(layer, 0), _real(layer, 3, axis)]
    if bias := layer.optional(bias_at):
        scale = mul(
            mul(moving.flatten(layer[4]), moving.reshape(layer[1], ())), layer.get("alpha", 1)
        )
        inputs.append(dynamic.dequantize_linear(bias, scale, filled(0, bias.dtype, ()), "float32"))
    return _in_floats(layer, inputs, scale_at)


def _integer_product(layer: Layer) -> Value:
    a, b, a_zero, b_zero = layer[0], layer[1], layer.optional(2), layer.optional(3)
    rows, columns = (
        moving.unsqueeze(a, *[0] * (a.rank == 1)),
        moving.unsqueeze(b, *[1] * (b.rank == 1)),
    )
    y = dynamic.integer_product(
        rows, columns, a_zero and _spread(a_zero, rows, -2), b_zero and _spread(b_zero, columns, -1)
    )
    return moving.squeeze(y, [-2] * (a.rank == 1) + [-1] * (b.rank == 1))


def _integer_conv(layer: Layer) -> Value:
    geometry = onnx_products.window(layer, layer[1].shape[2:])
    return dynamic.integer_conv(
        layer[0], layer[1], layer.optional(2), layer.optional(3), geometry, layer.get("group", 1)
    )


LAYERS: dict[str, Translator] = {
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
    "DynamicQuantizeLinear": lambda layer: dynamic.quantize_to_range(layer[0]),
    "MatMulInteger": _integer_product,
    "ConvInteger": _integer_conv,
    "QLinearMatMul": partial(_with_operands, 2),
    "QLinearConv": lambda layer: _weighted(layer, axis=0, bias_at=8, scale_at=6),
}
ONNXRUNTIME_LAYERS: dict[str, Translator] = {
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
    **{f"QLinear{name}": partial(_with_operands, 2) for name in ("Add", "Mul")},
    **{
        f"QLinear{name}": partial(_with_operands, 1)
        for name in ("Sigmoid", "LeakyRelu", "Softmax", "AveragePool", "GlobalAveragePool")
    },
    "QLinearConcat": lambda layer: _in_floats(
        layer, [_real(layer, at) for at in range(2, len(layer.given), 3)], 0
    ),
    "QGemm": lambda layer: _weighted(layer, axis=1 - layer.get("transB", 0), bias_at=6, scale_at=7),
    "Gelu": onnx_elementwise.LAYERS["Gelu"],
}

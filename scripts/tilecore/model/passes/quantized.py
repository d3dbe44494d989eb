"""Where floats are dequantised only to be quantised again, the layers between run on bytes."""

from typing import NamedTuple

import numpy as np

from tilecore.model.graph import VIEWS, Array, Graph, Node, Uses, Value, remake
from tilecore.model.ops import dynamic, int8, moving, products
from tilecore.model.ops.fixed_point import FACTOR_LIMIT, Affine, rounding_once
from tilecore.model.passes import probing
from tilecore.model.refusal import UnsupportedError


def _affine(node: Node) -> Affine | None:
    """That of a QuantizeLinear or its inverse, for signed bytes, if one serves the whole tensor."""
    scale, zero_point = node[1].scalar(), node[2].scalar()
    if node[2].dtype not in int8.BYTES or node[1].dtype != "float32" or None in (scale, zero_point):
        return None
    usable = 2.0**-100 <= scale <= 2.0**100
    return (
        Affine(np.float32(scale), zero_point - 128 * (node[2].dtype == "uint8")) if usable else None
    )


class _Bytes(NamedTuple):
    value: Value
    affine: Affine


def _bytes_of(y: Value) -> _Bytes | None:
    node = y.made_by("DequantizeLinear")
    affine = node and y.dtype == "float32" and _affine(node)
    return _Bytes(int8.signed(node[0]), affine) if node and affine else None


def _dequantize_later(node: Node, _: Uses) -> Value | None:
    """What only moves elements can move the bytes."""
    if node.op not in (VIEWS - {"BitCast"}) | {"MaxPool"} or len(node.outputs) > 1:
        return None
    if not (source := node[0].made_by("DequantizeLinear")):
        return None
    x, *parameters = source[0], source[1], source[2]
    if node.op == "Transpose":
        whole = (moving.unsqueeze(p, *range(x.rank - p.rank)) for p in parameters)
        parameters = [moving.transpose(p, node.attributes["perm"]) for p in whole]
    elif _affine(source) and parameters[0].count == parameters[1].count == 1:
        parameters = [moving.reshape(p, ()) for p in parameters]
    else:
        return None
    moved = int8.stored_as(remake(node, [int8.signed(x)]), x.dtype)
    return dynamic.dequantize_linear(moved, parameters[0], parameters[1], node.output.dtype)


def _reals(y: Value) -> Array | None:
    """Of a constant, which may still be quantised."""
    if (node := y.made_by("DequantizeLinear")) and all(
        value.data is not None for value in node.needs[:3]
    ):
        x, scale, zero_point = (node[port].known("a bias").astype(float) for port in range(3))
        return np.asarray((x - zero_point) * scale)
    return y.data


def _weighted(node: Node, bias: Value | None, target: Affine, limits: int8.Limits) -> Value | None:
    x, w, axis = _bytes_of(node[0]), node[1].made_by("DequantizeLinear"), int(node.op == "Gemm")
    if (
        not (x and w)
        or w[0].dtype not in int8.BYTES
        or any(w[port].data is None for port in range(3))
    ):
        return None
    outputs, weights = node[1].shape[axis], int8.signed(w[0])
    scales, zero_points = w[1].known("scales"), np.unique(w[2].known("zero points"))
    along = ((1,) * (weights.rank - scales.ndim) + scales.shape)[axis]
    biases = _reals(bias) if bias else np.zeros(1)
    if scales.size != along or len(zero_points) > 1 or biases is None or node[0].rank > 4:
        return None
    steps = np.broadcast_to(scales.ravel() * x.affine.scale, outputs).astype(float)
    whole = np.rint(np.broadcast_to(biases.ravel(), outputs) / steps)
    if not (np.abs(whole) < 2**30).all():
        return None
    w_zero_point = int(zero_points[0]) - 128 * (w[0].dtype == "uint8")
    factors = (steps.astype("float32") / target.scale).astype(float)

    if factors.max() > FACTOR_LIMIT:
        return None

    def arithmetic(stored: Value) -> int8.Weighted:
        zeros = x.affine.zero_point, target.zero_point
        return int8.Weighted(
            stored.known("weights"),
            w_zero_point,
            whole.astype("int32"),
            factors,
            *zeros,
            limits,
            rounding_once,
        )

    if node.op == "Gemm":
        return arithmetic(weights).connect(x.value)
    extra, attributes = 4 - weights.rank, node.attributes  # One spatial axis gets a height of 1.
    image, weights = (moving.unsqueeze(each, *[2] * extra) for each in (x.value, weights))
    strides, dilations = (
        [1] * extra + attributes.get(name, [1] * (2 - extra)) for name in ("strides", "dilations")
    )
    pads = [0, attributes["pads"][0], 0, attributes["pads"][1]] if extra else attributes["pads"]
    geometry = products.window(image.shape[2:], weights.shape[2:], strides, dilations, pads)
    weights = moving.transpose(weights, (2, 3, 1, 0))
    weights = moving.squeeze(weights, [2]) if weights.shape[2] == 1 < image.shape[1] else weights
    y = arithmetic(weights).convolve(moving.channels_last(image), geometry)
    return moving.reshape(moving.channels_first(y), node.output.shape)


def _rounded(reals: Array | float, target: Affine, limits: int8.Limits) -> Array:
    steps = np.nan_to_num(np.rint(np.asarray(reals, "float32") / target.scale))
    return np.asarray(np.clip(steps + target.zero_point, *limits), "int64")


def _as_table(y: Value, target: Affine, limits: int8.Limits) -> Value | None:
    for source in (y, *probing.sole_sources(y)):
        if x := _bytes_of(source):
            reals = (
                int8.EVERY_BYTE.view("int8") - np.float32(x.affine.zero_point)
            ) * x.affine.scale
            table = _rounded(probing.evaluate(y, source, reals), target, limits)
            return int8.look_up(x.value, table.astype("int8"))
    return None


def _biased_product(node: Node, target: Affine, limits: int8.Limits) -> Value | None:
    for y, bias in (node[0], node[1]), (node[1], node[0]):
        view = y.made_by("Reshape")
        product = (view[0] if view else y).made_by("Gemm")
        if product and (bias.count,) == bias.shape[-1:] == y.shape[-1:] == product.output.shape[1:]:
            found = y.shape == node.output.shape and _weighted(product, bias, target, limits)
            return moving.reshape(found, y.shape) if found else None
    return None


def _in_bytes(y: Value, target: Affine, limits: int8.Limits) -> Value | None:
    """y, quantised, if int8 kernels can make it."""
    if table := _as_table(y, target, limits):
        return table
    if not (node := y.producer):
        return None
    if node.op in ("Relu", "Clip"):
        bounds = (0, np.inf) if node.op == "Relu" else (node[1].scalar(), node[2].scalar())
        least, most = (int(_rounded(bound, target, limits)) for bound in bounds)
        return _in_bytes(node[0], target, (least, most)) if least <= most else None
    if node.op in ("Reshape", "Transpose", "Concat"):
        parts = [_in_bytes(value, target, limits) for value in node.inputs if value]
        return remake(node, parts) if all(parts) else None
    if node.op in ("Conv", "Gemm"):
        return _weighted(node, node.inputs[2], target, limits)
    if node.op not in ("Add", "Sub", "Mul"):
        return None
    a, b = _bytes_of(node[0]), _bytes_of(node[1])
    if a and b:
        return int8.binary(node.op, a.value, b.value, (a.affine, b.affine, target), limits)
    return _biased_product(node, target, limits) if node.op == "Add" else None


def _quantize_earlier(node: Node, _: Uses) -> Value | None:
    if node.op != "QuantizeLinear" or node[0].dtype != "float32" or not (target := _affine(node)):
        return None
    try:
        y = _in_bytes(node[0], target, int8.NO_LIMITS)
    except UnsupportedError:  # Its scales are beyond the int8 kernels, and floats will do.
        return None
    return y and int8.stored_as(y, node.output.dtype)


def _spell_out(node: Node, _: Uses) -> Value | None:
    if node.op == "QuantizeLinear":
        return dynamic.spelt_quantize(node[0], node[1], node[2])
    if node.op == "DequantizeLinear":
        return dynamic.spelt_dequantize(node[0], node[1], node[2], node.output.dtype)
    if node.op == "QLookUp" and node[0].made_by("QLookUp"):
        return int8.look_up(node[0], node[1].known("a table"))
    return None


def use_int8_kernels(graph: Graph) -> Graph:
    return graph.rewrite(_dequantize_later).rewrite(_quantize_earlier).rewrite(_spell_out)

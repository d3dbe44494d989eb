"""ONNX's matrix products, convolutions and pools."""

import math
from collections.abc import Sequence

from tilecore.model.graph import Value
from tilecore.model.ops import einsum, images, moving, products, reducing
from tilecore.model.ops.elementwise import add, apply, mul
from tilecore.model.readers.onnx_layer import Layer, Translator
from tilecore.model.refusal import require


def _gemm(layer: Layer) -> Value:
    require(layer[0].rank == layer[1].rank == 2, "its operands are not matrices")
    a, b = (
        moving.transpose(layer[index], (1, 0)) if layer.get(name, 0) else layer[index]
        for index, name in enumerate(("transA", "transB"))
    )
    y, beta = mul(products.matmul(a, b), layer.get("alpha", 1)), layer.get("beta", 1)
    return add(y, mul(layer[2], beta)) if layer.optional(2) and beta else y


def window(layer: Layer, taps: Sequence[int]) -> products.Window:
    automatic = layer.get("auto_pad", "NOTSET") or "NOTSET"
    pads = layer.get("pads", ()) if automatic == "NOTSET" else automatic
    steps = layer.get("strides", ()), layer.get("dilations", ())
    return products.window(layer[0].shape[2:], taps, *steps, pads, bool(layer.get("ceil_mode", 0)))


def _conv(layer: Layer) -> Value:
    geometry = window(layer, layer[1].shape[2:])
    return products.conv(layer[0], layer[1], layer.optional(2), geometry, layer.get("group", 1))


def _conv_transpose(layer: Layer) -> Value:
    x, w, axes = layer[0], layer[1], layer[0].rank - 2
    strides, dilations = (layer.get(name, [1] * axes) for name in ("strides", "dilations"))
    extra, pads = layer.get("output_padding", [0] * axes), layer.get("pads", [0] * 2 * axes)
    lengths = {len(strides), len(dilations), len(extra), len(pads) / 2, w.rank - 2}
    require(lengths == {axes} and axes > 0, "its weights or attributes do not suit its input")
    whole = [
        (length - 1) * stride + (taps - 1) * gap + 1 + more
        for length, taps, stride, gap, more in zip(
            x.shape[2:], w.shape[2:], strides, dilations, extra, strict=True
        )
    ]
    automatic = layer.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    same = [length * stride for length, stride in zip(x.shape[2:], strides, strict=True)]
    if size := layer.get("output_shape", same if "SAME" in automatic else [])[-axes:]:
        require(len(size) == axes, "its output_shape does not suit its input")
        spare = (max(full - length, 0) for full, length in zip(whole, size, strict=True))
        before = [(total + (automatic != "SAME_UPPER")) // 2 for total in spare]
    else:
        before, size = (
            pads[:axes],
            [full - pads[i] - pads[axes + i] for i, full in enumerate(whole)],
        )
    return images.conv_transpose(
        x, w, layer.optional(2), strides, dilations, layer.get("group", 1), before, size
    )


def _pool(layer: Layer) -> list[Value]:
    flag = "storage_order" if layer.name == "MaxPool" else "count_include_pad"
    geometry = window(layer, layer.get("kernel_shape"))
    return products.pool(
        layer.name, layer[0], geometry, layer.output_count > 1, **{flag: layer.get(flag, 0)}
    )


def _lp_pool(layer: Layer) -> Value:
    """The padding is spelt out, so that every window has all its taps."""
    x, power = layer[0], layer.get("p", 2)
    require(power > 0, "its p is not positive")
    found = window(
        layer, x.shape[2:] if layer.name == "GlobalLpPool" else layer.get("kernel_shape")
    )
    before = found.pads[: x.rank - 2]
    axes = zip(
        found.outputs, found.strides, found.taps, found.dilations, before, x.shape[2:], strict=True
    )
    after = [
        max((n - 1) * step + (taps - 1) * gap + 1 - pad - length, 0)
        for n, step, taps, gap, pad, length in axes
    ]
    geometry = found._replace(pads=[*before, *after], ceil_mode=False)
    (means,) = products.pool(
        "AveragePool", apply("Pow", apply("Abs", x), power), geometry, count_include_pad=1
    )
    return apply("Pow", mul(means, math.prod(found.taps)), 1 / power)


def _local_response(layer: Layer) -> Value:
    constants = layer.get("alpha", 1e-4), layer.get("beta", 0.75), layer.get("bias", 1.0)
    return images.local_response(layer[0], layer.get("size"), *constants)


LAYERS: dict[str, Translator] = {
    "MatMul": lambda layer: products.matmul(layer[0], layer[1]),
    "Gemm": _gemm,
    "Einsum": lambda layer: einsum.einsum(layer.get("equation"), layer.inputs),
    "Conv": _conv,
    "ConvTranspose": _conv_transpose,
    "MaxPool": _pool,
    "AveragePool": _pool,
    "LpPool": _lp_pool,
    "GlobalLpPool": _lp_pool,
    "GlobalAveragePool": lambda layer: reducing.reduce("Mean", layer[0], range(2, layer[0].rank)),
    "GlobalMaxPool": lambda layer: reducing.reduce("Max", layer[0], range(2, layer[0].rank)),
    "LRN": _local_response,
}

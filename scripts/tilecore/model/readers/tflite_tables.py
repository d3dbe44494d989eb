"""Functions of one quantised byte. Each becomes a table of its 256 results."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tilecore.model.graph import Array, Value
from tilecore.model.ops import elementwise, int8
from tilecore.model.ops.fixed_point import Affine, fixed_point, rescale, round_away, shift_right
from tilecore.model.readers.tflite_layer import ACTIVATION_RANGES, Layer, Translator
from tilecore.model.refusal import require

Steps = NDArray[np.int64]  # values less their zero point
Function = Callable[[Layer, Steps, Affine, Affine], Steps]

INT16_MAX = 2**15 - 1


def _relu(layer: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
    least, greatest = y.limits(*ACTIVATION_RANGES[layer.name])
    scaled = rescale(steps, float(x.scale / y.scale))
    return np.clip(scaled, least - y.zero_point, greatest - y.zero_point)


def _leaky_relu(layer: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
    slope = x.scale * np.float32(layer.option("Alpha")) / y.scale
    return np.where(
        steps < 0, rescale(steps, float(slope)), rescale(steps, float(x.scale / y.scale))
    )


def _in_floats(function: Callable[[Array], Array]) -> Function:
    def steps_of(_: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
        reals = (steps.astype(np.float32) * x.scale).astype(np.float64)
        return round_away(np.nan_to_num(function(reals).astype(np.float32) * (1 / y.scale)))

    return steps_of


def _gelu(layer: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
    name = "GeluTanh" if layer.option("Approximate") else "Gelu"
    return _in_floats(elementwise.FUNCTIONS[name].evaluate)(layer, steps, x, y)


def _inverse_root(steps: Steps) -> Steps:
    """2^20 / sqrt(steps), by TFLite's five steps of Newton's method, with 28 bits of fraction."""

    def times(a: Steps, b: Steps | int) -> Steps:
        return (a * b + 2**30) >> 31

    pairs = (29 - np.frexp(steps)[1]) // 2
    half = shift_right(steps << 2 * pairs >> 1, 1)
    root = np.full_like(steps, 2**28)
    for _ in range(5):
        root = (times(root, 3 << 27) - times(half, times(times(root, root), root) << 6)) << 3
    root = times(root, round(2**30.5)) << np.maximum(pairs - 11, 0)
    return np.where(steps == 1, 2**20, times(root, 1 << 20 - np.maximum(11 - pairs, 0)))


def _rsqrt(_: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
    factor = 2.0**-20 / float(np.sqrt(x.scale) * y.scale)
    return np.where(steps > 0, rescale(_inverse_root(np.maximum(steps, 1)), factor), 256)


def _short_multiplier(factor: np.float32) -> tuple[int, int]:
    multiplier, shift = fixed_point(float(factor))
    return min((multiplier + 2**15) >> 16, INT16_MAX), shift


def _hard_swish(_: Layer, steps: Steps, x: Affine, y: Affine) -> Steps:
    """x times a gate that rises from 0 at -3 to 1 at 3, in TFLite's 16-bit fixed point."""
    fine, fine_scale = steps * 128, x.scale / np.float32(128)
    multiplier, shift = _short_multiplier(fine_scale / y.scale)
    require(shift >= 0, "its output's scale is less than 1/128 of its input's")
    gate_multiplier, gate_shift = _short_multiplier(fine_scale / np.float32(3 / 32768))

    def times(values: Steps, by: int) -> Steps:
        return (values * by + 2**14) >> 15

    def doubled(values: Steps, count: int) -> Steps:
        return np.asarray(np.clip(values << max(count, 0), -INT16_MAX - 1, INT16_MAX))

    gate = times(doubled(fine, -gate_shift - 1), gate_multiplier)
    gate = shift_right(doubled(gate, min(-gate_shift, 1)), gate_shift)
    product = ((gate + 2**15) >> 1) * times(fine, multiplier)
    return shift_right(np.sign(product) * (np.abs(product) >> 15), shift)


def tabulate(function: Function, layer: Layer) -> Value:
    x, y = layer.affine(0), layer.result_affine
    return int8.tabulate(
        layer.signed(0), lambda bytes_: function(layer, bytes_ - x.zero_point, x, y) + y.zero_point
    )


FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1"), _relu),
    "LEAKY_RELU": _leaky_relu,
    "HARD_SWISH": _hard_swish,
    "GELU": _gelu,
    "RSQRT": _rsqrt,
    "TANH": _in_floats(np.tanh),
    "EXP": _in_floats(np.exp),
    "LOG": _in_floats(lambda x: np.log(np.maximum(x, 0))),
    "ELU": _in_floats(lambda x: np.where(x < 0, np.expm1(x), x)),
    "ABS": lambda _, steps, x, y: rescale(np.abs(steps), float(x.scale / y.scale)),
    "QUANTIZE": lambda _, steps, x, y: rescale(steps, float(x.scale) / float(y.scale)),
}
LAYERS: dict[str, Translator] = {name: partial(tabulate, f) for name, f in FUNCTIONS.items()}

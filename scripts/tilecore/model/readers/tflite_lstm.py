"""TFLite's UNIDIRECTIONAL_SEQUENCE_LSTM. Its inputs come in fours: one for each gate."""

import math
from functools import partial

import numpy as np

from tilecore.model.graph import Array, Value, constant, make_several
from tilecore.model.ops import dynamic, int8, moving, recurrent, reducing
from tilecore.model.ops.elementwise import add, apply, clip, mul
from tilecore.model.ops.fixed_point import pack_channels
from tilecore.model.readers.tflite_layer import Layer, Translator, affine_of
from tilecore.model.readers.tflite_weighted import row_product
from tilecore.model.refusal import require

OF_X, OF_H, BIASES, PROJECTION, H, CELL, NORMS = 1, 5, 12, 16, 18, 19, 20
PEEPHOLES = (9, 10, None, 11)
GATE_BITS = 12  # of fraction, in a gate's sum
HIDDEN_INTERMEDIATE = 4


def _gates(layer: Layer, first: int) -> list[int]:
    """With no input gate, the forget gate stands in for it, and is then passed over."""
    return [first + (gate or not layer.has(OF_X)) for gate in range(4)]


def _weights(layer: Layer, first: int) -> tuple[Value, Array]:
    """As [K,4H], with each column's scale if it has one."""
    parts = [layer.of_rank(index, 2) for index in _gates(layer, first)]
    scales = [layer.tensor(index).scales[:1] for index in _gates(layer, first)]
    joined = moving.transpose(moving.concat(parts, 0), (1, 0))
    require(joined.is_float or all(map(len, scales)), "its weights have no scale")
    return joined, np.repeat(np.concatenate(scales), parts[0].shape[0])


def _biases(layer: Layer) -> list[Value]:
    return [layer[index] for index in _gates(layer, BIASES)]


def _limit(bound: float, x: Value) -> Value:
    return clip(x, -bound, bound) if bound > 0 else x


def _float_cell(layer: Layer, rows: Value) -> tuple[Value, recurrent.Cell]:
    hybrid = layer[OF_X + 1].dtype in int8.BYTES
    tanh = layer.activation == "TANH"
    activate: recurrent.Activation = partial(apply, "Tanh") if tanh else layer.activate
    cell = recurrent.Lstm(
        row_product(layer, *_weights(layer, OF_H)), partial(apply, "Sigmoid"), activate, activate
    )
    cell.derive = "" if layer.has(OF_X) else "input"
    cell.limit_cell = partial(_limit, layer.option("CellClip"))
    cell.peepholes = [layer.optional(index) if index else None for index in PEEPHOLES]
    require(not (hybrid and any(cell.peepholes)), "it has quantised peepholes")
    if layer.optional(PROJECTION):
        weights = moving.transpose(layer.of_rank(PROJECTION, 2), (1, 0))
        product, bias = (
            row_product(layer, weights, layer.tensor(PROJECTION).scales),
            layer.optional(PROJECTION + 1),
        )
        cell.project = lambda h: _limit(
            layer.option("ProjClip"), add(product(h), bias) if bias else product(h)
        )
    sums = row_product(layer, *_weights(layer, OF_X))(rows)
    if not layer.optional(NORMS + 1):
        return add(sums, moving.concat(_biases(layer), 0)), cell

    def normalized(scale: Value, bias: Value, x: Value) -> Value:
        return add(mul(reducing.normalize(x, 1, 1e-8), scale), bias)

    pairs = zip(_gates(layer, NORMS), _biases(layer), strict=True)
    cell.prepare = [partial(normalized, layer[index], bias) for index, bias in pairs]
    return sums, cell


def _integer_cell(layer: Layer, rows: Value) -> tuple[Value, recurrent.Cell]:
    extras = (*filter(None, PEEPHOLES), PROJECTION, NORMS + 1)
    require(
        not any(map(layer.optional, extras)), "an int8 one has peepholes, a projection or norms"
    )
    intermediates, cell_scales = layer.operation.intermediates, layer.tensor(CELL).scales
    fits = len(intermediates) == 5 and layer[CELL].dtype == "int16" and len(cell_scales) == 1
    require(
        fits and 2**-15 <= cell_scales[0] <= 2**-9,
        "its cell is not int16 with 9 to 15 bits of fraction",
    )
    weights, channels = [], []
    bias = moving.concat(_biases(layer), 0).known("its biases")
    for first, source, added in (OF_X, layer.affine(0), bias), (OF_H, layer.affine(H), 0 * bias):
        matrix, scales = _weights(layer, first)
        require(
            matrix.dtype == "int8" and matrix.shape[1:] == bias.shape,
            "its weights do not suit its biases",
        )
        factors = (scales * source.scale * 2**GATE_BITS).astype(float)
        channels.append(
            pack_channels(matrix.known("its weights"), added, factors, source.zero_point)
        )
        weights.append(matrix)
    packed = constant(channels)
    attributes = affine_of(intermediates[HIDDEN_INTERMEDIATE]).attributes("h") | {
        "cell_bits": 15 + round(math.log2(cell_scales[0])),
        "clip": int(
            np.clip(np.nan_to_num(layer.option("CellClip") / cell_scales[0]), 0, 2**15 - 1)
        ),
        "coupled": int(not layer.has(OF_X)),
    }

    def step(x_sums: Value, states: list[Value]) -> list[Value]:
        h, cell = states
        require(
            x_sums.shape == (cell.shape[0], 4 * cell.shape[1]),
            "its state does not suit its weights",
        )
        inputs = [x_sums, dynamic.signed_product(h, weights[1]), packed, cell]
        return make_several(
            "QLstmCell", inputs, [("int8", cell.shape), ("int16", cell.shape)], **attributes
        )

    return dynamic.signed_product(rows, weights[0]), step


def _lstm(layer: Layer) -> Value:
    require(not layer.option("DiagonalRecurrentTensors"), "its recurrent weights are diagonal")
    time_axis = 0 if layer.option("TimeMajor") else 1
    x = moving.move_axis(layer.of_rank(0, 3), time_axis, 0)
    require(x.dtype in ("float32", "int8"), f"it does not take {x.dtype}")
    sums, cell = (_float_cell if x.is_float else _integer_cell)(layer, moving.flatten(x, 2))
    states = [moving.reshape(layer[index], (x.shape[1], -1)) for index in (H, CELL)]
    y, last = recurrent.unroll(cell, moving.reshape(sums, (*x.shape[:2], -1)), states)
    for index, state in zip((H, CELL), last, strict=True):
        layer.assigned[layer.tensor(index)] = moving.reshape(state, layer[index].shape)
    return moving.move_axis(y, 0, time_axis)


LAYERS: dict[str, Translator] = {"UNIDIRECTIONAL_SEQUENCE_LSTM": _lstm}

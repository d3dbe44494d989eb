"""ONNX's RNN, GRU and LSTM."""

from collections.abc import Iterator
from functools import partial

from tilecore.model.graph import Value, filled
from tilecore.model.ops import moving, recurrent
from tilecore.model.ops.elementwise import add, clip
from tilecore.model.ops.products import dense
from tilecore.model.readers import onnx_elementwise
from tilecore.model.readers.onnx_layer import Layer, Translator
from tilecore.model.refusal import require

X, W, R, B, LENGTHS, FIRST_STATE, PEEPHOLES = 0, 1, 2, 3, 4, 5, 7
DEFAULT_ACTIVATIONS = {
    "RNN": ["Tanh"],
    "GRU": ["Sigmoid", "Tanh"],
    "LSTM": ["Sigmoid", "Tanh", "Tanh"],
}
# With the attributes that each takes from the layer's lists.
ACTIVATIONS = {
    **dict.fromkeys(("Relu", "Tanh", "Sigmoid", "Softsign", "Softplus"), ()),
    **dict.fromkeys(("LeakyRelu", "ThresholdedRelu", "Elu"), ("alpha",)),
    "HardSigmoid": ("alpha", "beta"),
}


def _activations(layer: Layer, directions: int) -> Iterator[recurrent.Activation]:
    numbers = {key: list(layer.get(f"activation_{key}", [])) for key in ("alpha", "beta")}
    bound, usual = layer.get("clip", 0), DEFAULT_ACTIVATIONS[layer.name] * directions
    require(len(layer.get("activations", usual)) >= len(usual), "it has too few activations")

    def activate(name: str, attributes: dict[str, float], clipped: bool, x: Value) -> Value:
        x = clip(x, -bound, bound) if clipped else x
        y = onnx_elementwise.LAYERS[name](Layer(name, layer.opset, [x], attributes, 1))
        assert isinstance(y, Value)
        return y

    for index, given in enumerate(layer.get("activations", usual)):
        name = next((name for name in ACTIVATIONS if name.lower() == given.lower()), "")
        require(name, f"its activation is '{given}'")
        attributes = {key: numbers[key].pop(0) for key in ACTIVATIONS[name] if numbers[key]}
        of_cell = layer.name == "LSTM" and index % 3 == 2  # Only the gates' sums are clipped.
        yield partial(activate, name, attributes, bound > 0 and not of_cell)


def _lstm_order(x: Value) -> Value:
    """From ONNX's input, output, forget and cell."""
    gates = moving.split_evenly(x, 0, 4)
    return moving.concat([gates[index] for index in (0, 2, 3, 1)], 0)


def _direction(
    layer: Layer, index: int, activations: Iterator[recurrent.Activation]
) -> tuple[Value, Value, recurrent.Cell]:
    """The weights and bias of the inputs' product, and the cell."""
    w, r = (moving.pick(layer[port], 0, index) for port in (W, R))
    biases = layer.optional(B) or filled(0, w.dtype, (index + 1, 2 * w.shape[0]))
    of_x, of_h = moving.split_evenly(moving.pick(biases, 0, index), 0, 2)
    if layer.name == "RNN":
        activate = next(activations)
        return w, add(of_x, of_h), lambda x, states: [activate(dense(states[0], r, x))]
    if layer.name == "GRU":
        of_gates, of_hidden = moving.split(of_h, 0, [2 * r.shape[1], r.shape[1]])
        linear = layer.get("linear_before_reset", 0)
        cell = recurrent.Gru(r, of_hidden, next(activations), next(activations), linear)
        return w, add(of_x, moving.pad_axis(of_gates, 0, 0, r.shape[1])), cell
    r = _lstm_order(r)
    lstm = recurrent.Lstm(
        lambda h: dense(h, r), next(activations), next(activations), next(activations)
    )
    lstm.derive = "forget" if layer.get("input_forget", 0) else ""
    if layer.optional(PEEPHOLES):
        admit, output, keep = moving.split_evenly(moving.pick(layer[PEEPHOLES], 0, index), 0, 3)
        lstm.peepholes = admit, keep, None, output
    return _lstm_order(w), _lstm_order(add(of_x, of_h)), lstm


def _recurrent(layer: Layer) -> list[Value]:
    require(layer[X].rank == layer[W].rank == layer[R].rank == 3, "its inputs do not have rank 3")
    layout = int(bool(layer.get("layout", 0)))
    x, hidden = moving.move_axis(layer[X], layout, 0), layer[R].shape[2]
    direction = layer.choice("direction", "forward", "reverse", "bidirectional")
    backwards = [False, True] if direction == "bidirectional" else [direction == "reverse"]
    activations, runs = _activations(layer, len(backwards)), []
    for index, backward in enumerate(backwards):
        w, bias, cell = _direction(layer, index, activations)
        states = [
            moving.pick(layer[port], layout, index)
            if layer.optional(port)
            else filled(0, x.dtype, (x.shape[1], hidden))
            for port in range(FIRST_STATE, FIRST_STATE + 1 + (layer.name == "LSTM"))
        ]
        runs.append(
            recurrent.unroll(cell, dense(x, w, bias), states, backward, layer.optional(LENGTHS))
        )
    every = moving.stack([y for y, _ in runs], 1)
    last = [
        moving.stack(each, layout) for each in zip(*(states for _, states in runs), strict=True)
    ]
    return [moving.move_axis(every, 2, 0) if layout else every, *last]


LAYERS: dict[str, Translator] = dict.fromkeys(DEFAULT_ACTIVATIONS, _recurrent)

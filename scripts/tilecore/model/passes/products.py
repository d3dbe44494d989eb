"""Folds into a product, or a normalization, what comes before and after it: padding, scales and
shifts, as of BatchNormalization, and an activation."""

import numpy as np

from tilecore.model.graph import Array, Graph, Node, Uses, Value, compact, constant, make, remake
from tilecore.model.ops import moving
from tilecore.model.ops.elementwise import add, apply, mul
from tilecore.model.views import reshaped_strides

ACTIVATIONS = {"Relu", "Gelu", "Silu", "Sigmoid", "Tanh", "HardSwish"}
PRODUCTS = ("Conv", "Gemm", "QGemm")
NORMALIZATIONS = ("LayerNormalization", "RMSNormalization")


def _behind_views(y: Value, reader: Node, uses: Uses) -> tuple[Node, list[Node]] | None:
    """The node whose result only `reader` sees, and the views between them, the last first."""
    views: list[Node] = []
    while uses[y] == 1 and (node := y.producer) and node.guard is reader.guard:
        if node.op not in ("Reshape", "Transpose"):
            takes_more = (
                node.op in PRODUCTS + NORMALIZATIONS and "activation" not in node.attributes
            )
            return (node, views) if takes_more and y.is_float else None
        views.append(node)
        y = node[0]
    return None


def _seen_by_producer(data: Array, y: Value, views: list[Node]) -> Value | None:
    """A constant that broadcasts to y, as it would broadcast to what y is a view of."""
    data = np.broadcast_to(
        np.ascontiguousarray(compact(data)).reshape(compact(data).shape), y.shape
    )
    for view in views:
        if view.op == "Transpose":
            data = data.transpose(np.argsort(view.attributes["perm"]))
        elif (strides := reshaped_strides(data.shape, data.strides, view[0].shape)) is not None:
            data = np.lib.stride_tricks.as_strided(data, view[0].shape, strides, writeable=False)
        else:
            return None
    return constant(compact(data))


def _again(node: Node, changes: dict[int, Value], **attributes: object) -> Value:
    inputs = [changes.get(port, value) for port, value in enumerate(node.inputs)]
    return make(
        node.op, inputs, node.output.dtype, node.output.shape, **node.attributes | attributes
    )


def _with_constant(node: Node, op: str, number: Value, uses: Uses) -> Value | None:
    """The node's result, times or plus the constant."""
    y, data = node.output, number.known("a constant")
    if not np.isfinite(data).all() or y.dtype == "float16":  # Its weights would be rounded again.
        return None
    if node.op in NORMALIZATIONS:
        bias = node.inputs[2] if len(node.inputs) > 2 else None
        if set(number.shape[: node.attributes["axis"]]) - {1} or node[1].data is None:
            return None
        if op == "Mul":
            return _again(
                node, {1: mul(node[1], number)} | ({2: mul(bias, number)} if bias else {})
            )
        return (
            _again(node, {2: add(bias, number) if bias else number})
            if len(node.inputs) > 2
            else None
        )
    if number.count not in (1, number.shape[1]):
        return None
    channels = moving.expand(moving.flatten(number), y.shape[1:2])
    if node.op == "QGemm":  # Its rows are each column's scale, sum and bias.
        scales, sums, biases = (moving.pick(node[3], 0, row) for row in range(3))
        scales = mul(scales, channels) if op == "Mul" else scales
        return _again(node, {3: moving.stack([scales, sums, apply(op, biases, channels)], 0)})
    weights, bias = node[1], node.inputs[2]
    if bias and bias.data is None:
        return None
    if op == "Add":
        return _again(node, {2: add(bias, channels) if bias else channels})
    if weights.data is None or uses[weights] > 1:
        return None
    scaled = mul(weights, moving.along(channels, 0, y.rank) if node.op == "Conv" else channels)
    return _again(node, {1: scaled} | ({2: mul(bias, channels)} if bias else {}))


def _absorbed(node: Node, side: int, producer: Node, views: list[Node], uses: Uses) -> Value | None:
    if node.op in ACTIVATIONS or (
        node.op == "Clip" and (node[1].scalar(), node[2].scalar()) == (0, 6)
    ):
        name = "Relu6" if node.op == "Clip" else node.op
        return _again(producer, {}, activation=name) if producer.op in PRODUCTS else None
    if node.op not in ("Add", "Sub", "Mul", "Div") or node[0] is node[1]:
        return None
    other = node[1 - side]
    if other.data is None:
        plain = all(view.op == "Reshape" for view in views) and other.shape == node.output.shape
        if plain and (node.op, producer.op, producer.inputs[-1]) == ("Add", "Gemm", None):
            return _again(producer, {2: moving.reshape(other, producer.output.shape)})
        return None
    if side or not (number := _seen_by_producer(other.data, node.output, views)):
        return None
    number = (
        apply({"Sub": "Neg", "Div": "Reciprocal"}[node.op], number)
        if node.op in ("Sub", "Div")
        else number
    )
    return _with_constant(producer, "Add" if node.op in ("Add", "Sub") else "Mul", number, uses)


def _without_pad(node: Node) -> Value | None:
    turn = node[0].made_by("Transpose")
    pad = (turn or node)[0].made_by("Pad")
    if not pad or pad.attributes or pad[2].scalar() != node.attributes.get("x_zero_point", 0):
        return None
    order = turn.attributes["perm"] if turn else list(range(node[0].rank))
    widths = pad[1].known("pads").reshape(2, -1)[:, order]
    spatial = widths[:, 2:] if node.op == "Conv" else widths[:, 1:-1]
    if spatial.sum() != widths.sum():
        return None
    pads = (spatial.ravel() + node.attributes["pads"]).tolist()
    return _again(node, {0: moving.transpose(pad[0], order)}, pads=pads)


def _rule(node: Node, uses: Uses) -> Value | None:
    if node.op in ("Conv", "QConv", "QDepthwiseConv"):
        return _without_pad(node)
    for side, y in enumerate(node.inputs[: 2 if node.op == "Add" else 1]):
        found = y and y.shape == node.output.shape and _behind_views(y, node, uses)
        if found and (new := _absorbed(node, side, *found, uses)):
            for view in reversed(found[1]):
                new = remake(view, [new])
            return new
    return None


def absorb_neighbours(graph: Graph) -> Graph:
    return graph.rewrite(_rule)

"""Recognises activations, normalizations and attention where a file spells them out."""

from typing import NamedTuple

import numpy as np

from tilecore.model.graph import Graph, Node, Uses, Value
from tilecore.model.ops import attention, moving, products, reducing
from tilecore.model.ops.elementwise import FUNCTIONS, add, apply, mul
from tilecore.model.passes import probing

ACTIVATIONS = ("Gelu", "GeluTanh", "Silu", "HardSwish")
# Close together where the functions bend, and then far out, where a further clip would show.
_FAR = np.logspace(1, 30, 30)
PROBES = np.concatenate([np.linspace(-8, 8, 129) + 0.01, _FAR, -_FAR])
TOLERANCE = 1e-6  # of a probe: files round their constants to six or seven digits
# Attention streams its scores, and so spares the arena and the caches. That repays its copies of
# the queries and results once the scores crowd an L2 cache. Fewer are faster as two products.
LEAST_STREAMED, LEAST_STREAMED_SIDE = 1 << 16, 64


def _activation(node: Node) -> Value | None:
    for x in probing.sole_sources(node.output, bending=True):
        if x.dtype == node.output.dtype:
            found = probing.evaluate(node.output, x, PROBES)
            for name in ACTIVATIONS:
                if (
                    np.abs(found - FUNCTIONS[name].evaluate(PROBES)) <= TOLERANCE * np.abs(PROBES)
                ).all():
                    return apply(name, x)
    return None


def _factors(y: Value) -> list[tuple[Value, Value]]:
    node = y.made_by("Mul")
    return [(node[0], node[1]), (node[1], node[0])] if node else []


def _radicand(y: Value, power: float) -> Value | None:
    """The x of which y is that power: a half, or minus a half."""
    if node := y.made_by("Sqrt" if power > 0 else "Rsqrt"):
        return node[0]
    if (node := y.made_by("Pow")) and node[1].scalar() == power:
        return node[0]
    if (node := y.made_by("Reciprocal", "Div")) and (node.op != "Div" or node[0].scalar() == 1):
        return _radicand(node[-1], -power)
    return None


def _mean_of(y: Value) -> tuple[Value, int] | None:
    """With the first axis, if it is over all from that one on."""
    total, scale = _unscaled(y)
    if not (node := total.made_by("ReduceMean", "ReduceSum")):
        return None
    if abs(scale * (node[0].count / y.count if node.op == "ReduceSum" else 1) - 1) > TOLERANCE:
        return None
    first = int(node[1].known("axes")[0])
    return (node[0], first) if set(y.shape[first:]) == {1} else None


def _centred(y: Value, axis: int) -> Value | None:
    node = y.made_by("Sub")
    return node[0] if node and _mean_of(node[1]) == (node[0], axis) else None


def _squared(y: Value) -> Value | None:
    return next((a for a, b in _factors(y) if a is b), None)


class _Spread(NamedTuple):
    """The mean of the squares of `deviations`, plus epsilon."""

    deviations: Value
    axis: int
    epsilon: float


def _spread(y: Value, power: float) -> _Spread | None:
    radicand = _radicand(y, power)
    total = radicand and radicand.made_by("Add")
    if not total or (epsilon := total[1].scalar()) is None or not (mean := _mean_of(total[0])):
        return None
    deviations = _squared(mean[0])
    return _Spread(deviations, mean[1], epsilon) if deviations else None


def _raw_spread(y: Value) -> _Spread | None:
    """Flax takes the variance as the mean square less the squared mean. This gives x itself."""
    radicand = _radicand(y, -0.5)
    total = radicand and radicand.made_by("Add")
    if not total or (epsilon := total[1].scalar()) is None:
        return None
    floor = total[0].made_by("Max", "Relu")
    difference = (
        floor[0] if floor and (floor.op == "Relu" or floor[1].scalar() == 0) else total[0]
    ).made_by("Sub")
    mean = difference and _mean_of(difference[0])
    if difference and mean and (x := _squared(mean[0])) and (centre := _squared(difference[1])):
        return _Spread(x, mean[1], epsilon) if _mean_of(centre) == (x, mean[1]) else None
    return None


def _flax_normalization(node: Node) -> Value | None:
    """(x - mean) f, where f is the scale over the deviation."""
    for above, factor in _factors(node.output):
        for inverse, scale in [(factor, None), *_factors(factor)]:
            if (spread := _raw_spread(inverse)) and _centred(
                above, spread.axis
            ) is spread.deviations:
                y = reducing.normalize(*spread)
                return mul(y, scale) if scale else y
    return None


def _normalization(node: Node) -> Value | None:
    divides = node.op == "Div"
    for above, factor in [(node[0], node[1])] if divides else _factors(node.output):
        if spread := _spread(factor, 0.5 if divides else -0.5):
            x = _centred(above, spread.axis)
            if x and x is _centred(spread.deviations, spread.axis):
                return reducing.normalize(x, spread.axis, spread.epsilon)
            if above is spread.deviations:
                return reducing.normalize(above, spread.axis, spread.epsilon, centred=False)
    return None


def _keras_normalization(node: Node) -> Value | None:
    """x f + (bias - mean f), where f is the scale over the deviation."""
    rest = node[1].made_by("Sub")
    for x, factor in _factors(node[0]) if rest else ():
        assert rest
        for inverse, scale in [(factor, None), *_factors(factor)]:
            spread = _spread(inverse, -0.5)
            if (
                spread
                and _centred(spread.deviations, spread.axis) is x
                and any(
                    other is factor and _mean_of(mean) == (x, spread.axis)
                    for mean, other in _factors(rest[1])
                )
            ):
                y = reducing.normalize(x, spread.axis, spread.epsilon)
                return add(mul(y, scale) if scale else y, rest[0])
    return None


def _unscaled(y: Value) -> tuple[Value, float]:
    node = y.made_by("Mul", "Div")
    if not node or not (number := node[1].scalar()) or node[0].shape != y.shape:
        return y, 1.0
    return node[0], number if node.op == "Mul" else 1 / number


def _with_scaled_queries(
    q: Value, k: Value, v: Value, mask: Value | None, scale: float, uses: Uses
) -> Value | None:
    """The product that makes the queries can then take the scale into its weights."""
    source = q
    while uses[source] == 1 and (view := source.made_by("Reshape", "Transpose", "Add")):
        source = view[0]
    if scale == 1 or not (2 * q.shape[-1] <= k.shape[-1] or source.made_by("Gemm")):
        return None
    scores = products.matmul(mul(q, scale), k)
    return products.matmul(reducing.softmax(add(scores, mask) if mask else scores, -1), v)


def _attention(node: Node, uses: Uses) -> Value | None:
    softmax = node[0].made_by("Softmax")
    if not softmax or softmax.attributes["axis"] != node[0].rank - 1 or uses[node[0]] > 1:
        return None
    masked = softmax[0].made_by("Add")
    for scores, mask in (
        [(masked[0], masked[1]), (masked[1], masked[0])] if masked else [(softmax[0], None)]
    ):
        scores, scale = _unscaled(scores)
        product = scores.made_by("MatMul")
        if not product or scores.shape != node[0].shape or max(uses[scores], uses[softmax[0]]) > 1:
            continue
        (q, of_q), (k, of_k), v = _unscaled(product[0]), _unscaled(product[1]), node[1]
        scale *= of_q * of_k
        if not 2**-64 < scale < 2**64:
            return None
        if scores.count < LEAST_STREAMED or min(scores.shape[-2:]) < LEAST_STREAMED_SIDE:
            return _with_scaled_queries(q, k, v, mask, scale, uses)
        alike = q.rank <= 4 and q.shape[:-2] == k.shape[:-2] == v.shape[:-2]
        if alike and attention.suits(q.shape[-1], v.shape[-1]):
            q, k, v = (
                moving.unsqueeze(x, *range(4 - x.rank)) for x in (q, moving.move_axis(k, -1, -2), v)
            )
            mask = mask and moving.expand(mask, (1, scores.shape[-1]))
            y = attention.attend(q, k, v, mask, scale=scale)
            return moving.reshape(y, node.output.shape)
    return None


def _rule(node: Node, uses: Uses) -> Value | None:
    if not node.output.is_float:
        return None
    found = None
    if node.op in ("Mul", "Div"):
        found = _normalization(node) or _flax_normalization(node) or _activation(node)
    elif node.op == "Add":
        found = _keras_normalization(node)
    elif node.op == "MatMul" and node.output.dtype == "float32":
        found = _attention(node, uses)
    return found if found and found.shape == node.output.shape else None


def recognise(graph: Graph) -> Graph:
    return graph.rewrite(_rule)

"""Chooses, for the whole graph at once, which float convolutions give their channels last. Every
other operator keeps the layout that it is given, and no tensor is turned round only for a choice:
a convolution reads either layout, at a price.

The costs are cycles for an element of a result, fitted to 32 layers on the X60's model. The other
two cores agree about which layout is faster, except in near ties."""

import collections
import math
from collections.abc import Callable
from typing import NamedTuple

from tilecore.model.graph import Graph, Node, Value
from tilecore.model.views import axis_groups

TURN = 1.2  # reading or writing an element against its layout
TERM = 0.155  # of a sum, with full vectors
LANES = 32  # of a register tile
REMEMBERED = 4  # The search keeps the best for each choice of these many last convolutions.


def _idle(columns: int) -> float:
    """The lanes that are paid for, over those that are used."""
    return (LANES * 0.6 if columns <= LANES / 2 else -(-columns // LANES) * LANES) / columns


def _window_costs(node: Node) -> tuple[float, float]:
    """With channels first, and last."""
    x, y, is_conv = node[0], node.output, node.op == "Conv"
    taps = node[1].shape[2:] if is_conv else node.attributes["kernel_shape"]
    count, pixels, strided = (
        math.prod(taps),
        math.prod(y.shape[2:]),
        max(node.attributes["strides"]) > 1,
    )
    if is_conv and (node[1].shape[1], x.shape[1]) != (1, y.shape[1]):
        terms = TERM * count * node[1].shape[1]
        first = terms * _idle(pixels) * (1.3 if strided and count > 1 else 1)
        return first, terms * _idle(y.shape[1] // node.attributes["group"]) * (
            1.06 if count > 1 else 1
        )
    # Planes pass over rows of padding, and channels roll down each column.
    live = count * min(x.shape[2] / taps[0], 1)
    first = 0.42 * live * (1 + 30 / pixels) * (2 if strided else 1)
    return first, count * (0.2 + 0.9 / y.shape[2]) * (1.3 if strided else 1) * max(
        8 / y.shape[1], 1
    )


class _Layout(NamedTuple):
    """A value's fastest axis in memory, for each choice of the convolution that decides it."""

    conv: int | None
    fastest: tuple[int, int]

    def axis(self, choices: int) -> int:
        return self.fastest[0 if self.conv is None else choices >> self.conv & 1]


def _last_axis(value: Value) -> int:
    return max((axis for axis, length in enumerate(value.shape) if length > 1), default=-1)


def _row_major(value: Value) -> _Layout:
    return _Layout(None, (_last_axis(value),) * 2)


class _Costs:
    def __init__(self) -> None:
        self.convs: list[Node] = []
        # By the last convolution that they depend on. Each takes the choices, as bits.
        self.terms: dict[int, list[Callable[[int], float]]] = collections.defaultdict(list)
        self._layouts: dict[Value, _Layout] = {}

    def layout(self, value: Value) -> _Layout:
        return self._layouts.get(value) or _row_major(value)

    def unless_alike(self, a: _Layout, b: _Layout, elements: int) -> None:
        deciders = [each.conv for each in (a, b) if each.conv is not None]
        if deciders:
            self.terms[max(deciders)].append(
                lambda bits: TURN * elements * (a.axis(bits) != b.axis(bits))
            )

    def _add_window(self, node: Node, layout: _Layout) -> None:
        costs, count = _window_costs(node), node.output.count
        if layout.conv is not None:
            self.terms[layout.conv].append(lambda bits: count * costs[layout.axis(bits) == 1])

    def _of_conv(self, node: Node) -> _Layout:
        x, y, index = node[0], node.output, len(self.convs)
        own, wanted = (
            _Layout(index, (_last_axis(v), 1 if v.shape[1] > 1 else _last_axis(v))) for v in (y, x)
        )
        costs = _window_costs(node)
        self.terms[index].append(lambda bits: y.count * costs[bits >> index & 1])
        self.unless_alike(self.layout(x), wanted, x.count)
        self.convs.append(node)
        return own

    def _of_reshape(self, node: Node) -> _Layout:
        x, y = node[0], node.output
        conv, fastest = self.layout(x)
        moved = {old[-1]: new[-1] for old, new in axis_groups(x.shape, y.shape)}
        if not all(axis in moved for axis in fastest):
            self.unless_alike(self.layout(x), _row_major(x), x.count)
            return _row_major(y)
        return _Layout(conv, (moved[fastest[0]], moved[fastest[1]]))

    def _of_other(self, node: Node) -> _Layout:
        y = node.output
        alike = [v for v in node.inputs if v and v.data is None and v.rank == y.rank]
        if not alike or node.op in ("Gemm", "MatMul", "Attention"):
            return _row_major(y)
        lead = max(alike, key=lambda value: value.count)
        conv, fastest = layout = self.layout(lead)
        if node.op == "Transpose":
            order = [*node.attributes["perm"], -1]
            return _Layout(conv, (order.index(fastest[0]), order.index(fastest[1])))
        for other in alike:
            if other.shape[2:] == lead.shape[2:] and other is not lead:
                self.unless_alike(layout, self.layout(other), other.count)
        if node.op in ("MaxPool", "AveragePool"):
            self._add_window(node, layout)
        return (
            layout if all(y.shape[axis : axis + 1] != (1,) for axis in fastest) else _row_major(y)
        )

    def add(self, node: Node) -> None:
        rule = {"Conv": self._of_conv, "Reshape": self._of_reshape}.get(node.op, self._of_other)
        self._layouts[node.output] = rule(node)

    def cheapest(self) -> int:
        best = {0: (0.0, 0)}
        for index in range(len(self.convs)):
            tried = [
                (cost + sum(term(bits) for term in self.terms[index]), bits)
                for cost, earlier in best.values()
                for bits in (earlier, earlier | 1 << index)
            ]
            best = {
                bits >> max(index + 1 - REMEMBERED, 0): (cost, bits)
                for cost, bits in sorted(tried, reverse=True)
            }
        return min(best.values())[1]


def choose(graph: Graph) -> Graph:
    costs = _Costs()
    for node in graph.nodes():
        if all(value.count for value in (node.output, *node.needs)):
            costs.add(node)
    for value in graph.results:
        costs.unless_alike(costs.layout(value), _row_major(value), value.count)
    choices = costs.cheapest()
    for index, node in enumerate(costs.convs):
        spatial = range(2, node.output.rank)
        node.output.order = (0, *spatial, 1) if choices >> index & 1 else (0, 1, *spatial)
        if choices >> index & 1 and (weights := node[1]).data is not None:
            node.inputs[1] = Value(
                weights.dtype, weights.shape, weights.data, order=(*spatial, 1, 0)
            )
    return graph

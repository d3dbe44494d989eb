"""From a graph to launches. Views cost nothing, unless an operator needs its elements moved."""

import collections
import math
from dataclasses import replace
from typing import Any

from tilecore.link.tensors import MAX_RANK
from tilecore.model.graph import VIEWS, Graph, Node, Order, Value, make, within
from tilecore.model.ops.elementwise import ELEMENTWISE
from tilecore.model.program import Kept, Launch, Layer, Port, Program
from tilecore.model.refusal import Origin, Problem, UnsupportedError, refuse, require
from tilecore.model.views import View, axis_groups

BYTEWISE = {"Quantize", "Dequantize", "QLookUp", "QLogistic", "QAdd", "QSub", "QMul"}
IN_PLACE = ELEMENTWISE | {"Chain"}
LIST_PORTS = {"Concat", "Max", "Min"}
PRODUCTS = {"Gemm", "MatMul", "QGemm"}
ENDS = Origin(-1, "outputs and state")


def _takes_strides(node: Node) -> bool:
    return node.op == "QGemm" or not node.op.startswith(("Q", "Block", "Dequantize", "Supplied"))


def _root(value: Value) -> Value:
    while node := value.made_by(*VIEWS):
        value = node[0]
    return value


def _macs(node: Node) -> int:
    if node.op in PRODUCTS | {"BlockGemm"}:
        return node.output.count * node[0].shape[-1]
    if node.op in ("Conv", "QConv", "QDepthwiseConv", "QFullyConnected"):
        return node.output.count * node[1].count // node[1].shape[0 if node.op == "Conv" else -1]
    if node.op == "Attention":
        return (node[0].count + node.output.count) * node[1].shape[2]
    return 0


def _row_major(value: Value) -> Order:
    return tuple(range(value.rank))


def _wishes(nodes: list[Node], results: list[Value]) -> dict[Value, Order]:
    """The orders that would spare a copy later."""
    wishes = {value: _row_major(value) for value in results}
    for node in reversed(nodes):
        wish = wishes.get(node.output)
        if node.op == "Transpose" and wish:
            wishes[node[0]] = tuple(node.attributes["perm"][axis] for axis in wish)
        elif node.op == "Reshape":
            joins = any(len(old) > 1 for old, _ in axis_groups(node[0].shape, node.output.shape))
            wishes |= {node[0]: _row_major(node[0])} if joins or wish else {}
        elif not _takes_strides(node) and node.op not in BYTEWISE:
            wishes |= {value: _row_major(value) for value in node.needs}
    return wishes


class _Lowering:
    def __init__(self, graph: Graph) -> None:
        self.nodes = graph.nodes()
        self.layers: list[Layer] = []
        self._wishes = _wishes(self.nodes, graph.outputs)
        outside = [*graph.inputs, *(state.before for state in graph.states)]
        self._views = {value: View.fresh(value.dtype, value.shape) for value in outside}
        self._constants: dict[object, View] = {}
        self._copies: dict[tuple[View, Order], View] = {}
        self.last_reader = {_root(value): node for node in self.nodes for value in node.needs}
        self._lasting = {*map(_root, graph.results), *outside[len(graph.inputs) :]}
        self._node: Node | None = None

    def view(self, value: Value, order: Order | None = None, dense: bool = False) -> View:
        """A constant is stored in the order that is asked for."""
        if value.data is None:
            return self._views[value]
        data, order = value.data, order or value.order
        key = data.ctypes.data, data.dtype, data.shape, data.strides, order, dense
        return self._constants.setdefault(key, View.of(data, order, dense))

    def _launch(self, launch: Launch) -> None:
        node = self._node
        origins = node.origins if node and node.origins else (ENDS,)
        for view in launch.views:
            require(
                len(view.shape) <= MAX_RANK,
                f"a tensor has over {MAX_RANK} axes",
                str(list(view.shape)),
            )
        if not self.layers or self.layers[-1].origins != origins:
            self.layers.append(Layer(origins))
        launch.guard = launch.guard or (self.view(node.guard) if node and node.guard else None)
        self.layers[-1].launches.append(launch)

    def copy(self, source: View, target: View, guard: View | None = None) -> View:
        axes = [axis for axis in target.order if target.shape[axis] != 1]
        ports = [[source.permuted(axes)]], [target.permuted(axes)]
        self._launch(Launch("Transpose", *ports, {"perm": list(range(len(axes)))}, guard))
        return target

    def _moved(self, view: View, order: Order) -> View:
        moved = self._copies.get((view, order))
        if not moved:
            moved = self.copy(view, View.fresh(view.dtype, view.shape, order))
            if not (self._node and self._node.guard):
                self._copies[view, order] = moved
        return moved

    def _packed(self, view: View) -> View:
        return view.dense() or self._moved(view, tuple(range(len(view.shape))))

    def dense(self, value: Value) -> View:
        return self._packed(self.view(value, _row_major(value), dense=True))

    def _reshaped(self, node: Node, x: View) -> View:
        """If the elements must move, each run of axes keeps its place in memory."""
        shape = node.output.shape
        if result := x.reshaped(shape):
            return result
        groups = [old for old, _ in axis_groups(x.shape, shape)]
        if self._wishes.get(node.output) != _row_major(node.output):
            groups.sort(key=lambda old: -min(abs(x.strides[axis]) or math.inf for axis in old))
        units = [axis for axis, length in enumerate(x.shape) if length == 1]
        moved = self.copy(
            x, View.fresh(x.dtype, x.shape, (*units, *(a for old in groups for a in old)))
        )
        result = moved.reshaped(shape)
        assert result
        return result

    def _viewed(self, node: Node) -> View:
        x, attributes = self.view(node[0]), node.attributes
        match node.op:
            case "Transpose":
                return x.permuted(attributes["perm"])
            case "Slice":
                return x.sliced(attributes["axis"], attributes["picked"])
            case "Expand":
                return x.broadcast(node.output.shape)
            case "BitCast":
                return replace(x, dtype=node.output.dtype)
        return self._reshaped(node, x)

    def _order(self, node: Node) -> Order:
        """By default, that of the largest input."""
        y = node.output
        alike = [v for v in node.inputs if v and v.data is None and v.rank == y.rank]
        order = y.order or _row_major(y)
        if alike and not y.order and node.op not in PRODUCTS | {"Attention"}:
            order = self.view(max(alike, key=lambda value: value.count)).order
        wish = self._wishes.get(y, order)
        fastest = [[axis for axis in each if y.shape[axis] != 1][-1:] for each in (order, wish)]
        return wish if fastest[0] == fastest[1] and node.op not in BYTEWISE else order

    def _spent_input(self, node: Node, result: View) -> View | None:
        """One that lies as the result would, and that nothing else reads from here on."""
        views = [
            (self.view(value), _root(value))
            for value in node.inputs
            if value and value.data is None
        ]
        for view, root in views:
            axes = [axis for axis, length in enumerate(view.shape) if length != 1]
            if (
                view.shape == result.shape
                and view.buffer.size == result.size
                and view.permuted(axes) == replace(result, buffer=view.buffer).permuted(axes)
                and view.buffer.data is None
                and self.last_reader[root] is node
                and root not in self._lasting
                and all(other == view or other.buffer is not view.buffer for other, _ in views)
            ):
                return replace(result, buffer=view.buffer)
        return None

    def _elementwise(self, node: Node) -> list[View]:
        """The operator sees the axes in the order in which the result has them in memory."""
        y, order, bytewise = node.output, self._order(node), node.op in BYTEWISE
        result = View.fresh(y.dtype, y.shape, order)
        result = (node.op in IN_PLACE and self._spent_input(node, result)) or result
        axes = [axis for axis in order if y.shape[axis] != 1]

        def operand(value: Value) -> View:
            if value.rank == 0 or (node.op == "QLookUp" and value is not node[0]):
                return self.view(value)
            shape = (1,) * (y.rank - value.rank) + value.shape
            if value.data is None:
                view = self.view(value).broadcast(shape).permuted(axes)
            else:
                stored = Value(value.dtype, shape, value.data.reshape(shape))
                view = self.view(stored, order, dense=bytewise).permuted(axes)
            return self._packed(view) if bytewise else view

        inputs = [operand(value) if value else None for value in node.inputs]
        self._call(node, inputs, [result.permuted(axes)])
        return [result]

    def _call(self, node: Node, inputs: list[View | None], outputs: list[View]) -> None:
        operator, attributes = node.op, dict(node.attributes)
        if operator in ("Quantize", "Dequantize"):  # As bits, so that they need no float vectors.
            inputs, outputs = [v and _as_bits(v) for v in inputs], [_as_bits(v) for v in outputs]
        ports = [[view] if view else [] for view in inputs]
        if operator in LIST_PORTS:
            ports = [[view for port in ports for view in port]]
        elif operator == "Supplied":
            operator, attributes = attributes["name"], attributes["attributes"]
            views = iter(inputs)
            ports = [
                [v for _ in range(count) if (v := next(views))]
                for count in node.attributes["ports"]
            ]
        self._launch(Launch(operator, ports, outputs, attributes, supplied=node.op == "Supplied"))
        self.layers[-1].macs += _macs(node)

    def _results(self, node: Node) -> list[View]:
        if node.op == "Unsupported":
            raise node.attributes["error"]
        if node.op in VIEWS:
            return [self._viewed(node)]
        if node.op in IN_PLACE | BYTEWISE:
            return self._elementwise(node)
        if node.op == "Update":  # ScatterRows into its first input, which nothing reads after.
            views: list[View | None] = [self.view(value) for value in node.inputs if value]
            self._call(replace(node, op="ScatterRows"), views, [self.view(node[0])])
            return [self.view(node[0])]
        strided = _takes_strides(node)
        results = [
            View.fresh(y.dtype, y.shape, self._order(node) if strided else None)
            for y in node.outputs
        ]
        if node.op == "Copy":
            self.copy(self.view(node[0]), results[0])
        elif node.op == "Merge":
            for branch in 0, 1:
                self.copy(self.view(node[branch]), results[0], self.view(node[2 + branch]))
        else:
            view_of = self.view if strided else self.dense
            self._call(node, [view_of(v) if v else None for v in node.inputs], results)
        return results

    def lower(self, node: Node) -> None:
        self._node = node
        try:
            self._views.update(zip(node.outputs, self._results(node), strict=True))
        except UnsupportedError as error:
            raise refuse([Problem(next(iter(node.origins), None), error)]) from None
        self._node = None


def _as_bits(view: View) -> View:
    return replace(view, dtype="uint32") if view.dtype == "float32" else view


def _apart_from_states(graph: Graph) -> Graph:
    """A result that is part of a state is copied before any state changes."""
    befores = [state.before for state in graph.states]
    unchanged: list[Any] = [None] * len(graph.outputs) + befores
    with within(position=1 << 30):
        results = [
            make("Copy", [value], value.dtype, value.shape)
            if value is not same and _root(value) in befores
            else value
            for value, same in zip(graph.results, unchanged, strict=True)
        ]
    return replace(graph, results=results)


def lower(graph: Graph) -> Program:
    """Its ports have no names yet, nor its buffers places."""
    graph = _apart_from_states(graph)
    lowering = _Lowering(graph)
    # A state changes as soon as it may, so that its next value need not wait in the arena.
    updates = collections.defaultdict(list)
    for (before, _), after in zip(graph.states, graph.results[len(graph.outputs) :], strict=True):
        waits_for = filter(None, (lowering.last_reader.get(before), after.producer))
        if after is not before:
            updates[max(waits_for, key=lambda node: node.place, default=None)].append(
                (after, before)
            )
    for node in [None, *lowering.nodes]:
        if node:
            lowering.lower(node)
        for after, before in updates[node]:
            if lowering.view(after) != lowering.view(before):
                lowering.copy(lowering.view(after), lowering.view(before))
    return Program(
        [Port("", lowering.view(value), None) for value in graph.inputs],
        [Port("", lowering.dense(value), None) for value in graph.outputs],
        [
            Kept(lowering.view(before), View.of(initial, dense=True))
            for before, initial in graph.states
        ],
        lowering.layers,
    )

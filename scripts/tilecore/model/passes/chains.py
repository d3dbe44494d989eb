"""Joins elementwise nodes into Chains, which take one pass through local memory. A node that stays
alone takes the library's operator for it, if there is one."""

import collections
import heapq
from typing import Any

from tilecore.model.graph import Graph, Node, Uses, Value, make
from tilecore.model.ops import moving
from tilecore.model.ops.elementwise import ELEMENTWISE

MOST_INPUTS, MOST_STEPS = 4, 20  # as in kernels/ops/elementwise/chain.h
ONLY_IN_CHAINS = {
    *("Fmod", "And", "Or", "Xor", "ShiftLeft", "ShiftRight", "Rsqrt"),
    *("NotEqual", "LessOrEqual", "GreaterOrEqual"),
}


def _may_join(node: Node) -> bool:
    if node.op == "Pow":
        return node[0].dtype == node[1].dtype
    if node.op == "Clip":
        return None not in (_number(node, 1), _number(node, 2))
    return node.op in ELEMENTWISE


def _number(node: Node, port: int) -> float | None:
    """That of an operand which the chain can hold as a constant."""
    number = node[port].scalar()
    held = port == 2 or (port == 1 and node.op not in ("Where", "Fmod"))
    return (
        float(number)
        if held and number is not None and (node[port].is_float or abs(number) < 2**53)
        else None
    )


def _inputs(members: list[Node]) -> list[Value]:
    made = {node.output for node in members}
    read = (
        node[port]
        for node in members
        for port in range(len(node.inputs))
        if _number(node, port) is None
    )
    return [value for value in dict.fromkeys(read) if value not in made]


def _members(last: Node, readers: dict[Value, set[Node | None]]) -> list[Node]:
    """Grows back from the last node, over results of its shape that nothing else reads."""
    members = best = [last]
    offered: set[Node] = set()
    waiting: list[tuple[tuple[int, int], Node]] = []
    while True:
        for value in members[0].needs:
            if (node := value.producer) and node not in offered and _may_join(node):
                offered.add(node)
                heapq.heappush(waiting, ((-node.place[0], -node.place[1]), node))
        while waiting:
            node = heapq.heappop(waiting)[1]
            alike = node.output.shape == last.output.shape and node.guard is last.guard
            if alike and readers[node.output] <= {*members}:
                break
        else:
            return best
        members = [node, *members]
        if len(members) > MOST_STEPS:
            return best
        best = members if len(_inputs(members)) <= MOST_INPUTS else best


def _chain(members: list[Node]) -> Value:
    inputs, y = _inputs(members), members[-1].output
    places = {value: index for index, value in enumerate(inputs)}
    functions: list[str] = []
    operands: list[int] = []
    constants: list[float] = []

    def operand(node: Node, port: int) -> int:
        if (number := _number(node, port)) is None:
            return places[node[port]]
        constants.append(number)
        return -len(constants)

    for node in members:
        found = [operand(node, port) for port in range(len(node.inputs))]
        functions.append(node.op)
        operands += [*found, *node.attributes.values()]  # Only a Cast has one.
        places[node.output] = MOST_INPUTS + len(functions) - 1
    if moving.broadcast_shape(*(value.shape for value in inputs)) != y.shape:
        inputs[0] = moving.expand(inputs[0], y.shape)
    return make(
        "Chain",
        inputs,
        y.dtype,
        y.shape,
        functions=functions,
        operands=operands,
        constants=constants,
    )


def _alone(node: Node) -> Value | None:
    y = node.output
    attributes: dict[str, Any]
    if node.op in ONLY_IN_CHAINS or (node.op == "Where" and _number(node, 2) is not None):
        return _chain([node])
    if node.op == "GeluTanh":
        op, attributes = "Gelu", {"approximate": "tanh"}
    elif node.op == "LeakyRelu":
        op, attributes = node.op, {"alpha": node[1].scalar()}
    else:
        return None
    return make(op, node.inputs[:1], y.dtype, y.shape, **attributes)


def join(graph: Graph, fuse: bool) -> Graph:
    nodes = graph.nodes()
    readers: dict[Value, set[Node | None]] = collections.defaultdict(set)
    for reader, values in [(None, graph.results), *((node, node.needs) for node in nodes)]:
        for value in values:
            readers[value].add(reader)
    chains: dict[Node, list[Node]] = {}
    taken: set[Node] = set()
    for node in reversed(nodes):
        if (
            fuse
            and node not in taken
            and _may_join(node)
            and len(members := _members(node, readers)) > 1
        ):
            chains[node] = members
            taken.update(members)

    def rule(node: Node, _: Uses) -> Value | None:
        return _chain(chains[node]) if node in chains else None if node in taken else _alone(node)

    return graph.rewrite(rule)

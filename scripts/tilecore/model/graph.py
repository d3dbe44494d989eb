"""The one form that every model takes: library operators, and views, on values of known shape.

A value knows the node that makes it, so a graph is whatever its results can reach. A node whose
inputs are all constants is folded as it is made, since later shapes may depend on it.
"""

import collections
import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilecore.model.refusal import Origin, UnsupportedError, require

Array = NDArray[Any]
Shape = tuple[int, ...]
Order = tuple[int, ...]  # a tensor's axes as they lie in memory, the slowest first

MAX_BYTES = 1 << 30
MAX_NODES = 500_000
VIEWS = {"Reshape", "Transpose", "Slice", "Expand", "BitCast"}


def describe(dtype: object, shape: Sequence[object]) -> str:
    return f"{dtype}[{','.join(map(str, shape))}]"


@dataclass(eq=False)
class Value:
    """A constant if it has data, and an input or a state if it has no producer either."""

    dtype: str
    shape: Shape
    data: Array | None = None
    producer: "Node | None" = field(default=None, repr=False)
    order: Order | None = None  # if a pass has chosen it

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def __str__(self) -> str:
        return describe(self.dtype, self.shape)

    def known(self, what: str) -> Array:
        if self.data is None:
            raise NeedsConstantError(self, f"{what} must be known when compiling")
        return self.data

    def scalar(self) -> Any:
        """The one number that all the elements of a constant are, or None."""
        if self.data is None or (data := compact(self.data)).size != 1:
            return None
        return float(data.flat[0]) if self.is_float else data.item()

    def made_by(self, *operators: str) -> "Node | None":
        return self.producer if self.producer and self.producer.op in operators else None


class NeedsConstantError(UnsupportedError):
    def __init__(self, value: Value, cause: str, details: str = "") -> None:
        super().__init__(cause, details)
        self.value = value


@dataclass(eq=False)
class Node:
    op: str
    inputs: list[Value | None]
    attributes: dict[str, Any]
    evaluate: Callable[..., Array] | None  # from the inputs' arrays
    origins: tuple[Origin, ...]
    guard: Value | None  # It runs only if this one bool is true.
    place: tuple[int, int]  # Nodes run in the order of these.
    outputs: list[Value] = field(default_factory=list)

    def __getitem__(self, index: int) -> Value:
        value = self.inputs[index]
        assert value
        return value

    @property
    def output(self) -> Value:
        return self.outputs[0]

    @property
    def needs(self) -> list[Value]:
        return [value for value in (*self.inputs, self.guard) if value]


class Allowance:
    """What is left for nodes, and for constants that are computed from others. Either could
    otherwise double with every layer of a small file."""

    FOR_ANY_FILE = 128 << 20  # Filled in a fraction of a second.
    FOR_EACH_BYTE = 16  # int8 weights that become float32, and are then scaled and rearranged.

    def __init__(self, file_bytes: int) -> None:
        self._limit = self._left = self.FOR_ANY_FILE + self.FOR_EACH_BYTE * file_bytes
        self._serials = itertools.count()

    def take(self, count: int) -> None:
        require(
            count <= self._left,
            f"the constants that the model computes would take over {self._limit >> 20} MiB",
        )
        self._left -= count

    def serial(self) -> int:
        serial = next(self._serials)
        require(serial < MAX_NODES, f"the model would take over {MAX_NODES:,} operations")
        return serial


@dataclass(frozen=True)
class Scope:
    """What the nodes that are being made inherit."""

    allowance: Allowance
    origins: tuple[Origin, ...] = ()
    guard: Value | None = None
    position: int = 0


SCOPE: ContextVar[Scope] = ContextVar("scope")


@contextlib.contextmanager
def within(scope: Scope | None = None, **changes: Any) -> Iterator[None]:
    token = SCOPE.set(replace(scope or SCOPE.get(), **changes))
    try:
        yield
    finally:
        SCOPE.reset(token)


def compact(array: Array) -> Array:
    """With one element along each axis over which it is broadcast."""
    return array[(*(slice(None if step else 1) for step in array.strides), ...)]


def constant(data: Any, dtype: str | None = None) -> Value:
    array = np.asarray(data, dtype)
    return Value(array.dtype.name, array.shape, array)


def filled(number: Any, dtype: str, shape: Sequence[int]) -> Value:
    """It takes no memory, here or on the device."""
    require(min(shape, default=0) >= 0, "a shape has a negative length", str(list(shape)))
    return constant(np.broadcast_to(np.asarray(number, dtype), shape))


def reserve(count: int, dtype: str) -> None:
    """Before computing a constant."""
    SCOPE.get().allowance.take(count * np.dtype(dtype).itemsize)


def _folded(node: Node, dtype: str, shape: Shape) -> Value | None:
    if not node.evaluate or any(value and value.data is None for value in node.inputs):
        return None
    with np.errstate(all="ignore"):
        result = np.asarray(node.evaluate(*(value and value.data for value in node.inputs)))
        return constant(np.broadcast_to(compact(result).astype(dtype, copy=False), shape))


def make_several(
    op: str,
    inputs: Sequence[Value | None],
    results: Sequence[tuple[str, Sequence[int]]],
    evaluate: Callable[..., Array] | None = None,
    /,
    **attributes: Any,
) -> list[Value]:
    """`results` are the outputs' types and shapes."""
    scope = SCOPE.get()
    place = scope.position, scope.allowance.serial()
    node = Node(op, list(inputs), attributes, evaluate, scope.origins, scope.guard, place)
    node.outputs = [Value(dtype, tuple(map(int, shape)), None, node) for dtype, shape in results]
    if not any(value.count for value in node.outputs):
        return [filled(0, value.dtype, value.shape) for value in node.outputs]
    for value in node.outputs:
        size = value.count * np.dtype(value.dtype).itemsize
        require(op in VIEWS or size <= MAX_BYTES, "a tensor would take over 1 GiB", str(value))
    folded = _folded(node, node.output.dtype, node.output.shape)
    return [folded] if folded else node.outputs


def make(
    op: str,
    inputs: Sequence[Value | None],
    dtype: str,
    shape: Sequence[int],
    evaluate: Callable[..., Array] | None = None,
    /,
    **attributes: Any,
) -> Value:
    return make_several(op, inputs, [(dtype, shape)], evaluate, **attributes)[0]


def remake(node: Node, inputs: Sequence[Value | None], **changes: Any) -> Value:
    """The same operation on other inputs, of which the first gives its type."""
    assert inputs[0]
    shape, attributes = node.output.shape, node.attributes | changes
    return make(node.op, inputs, inputs[0].dtype, shape, node.evaluate, **attributes)


def ancestors(values: Iterable[Value], stop: Callable[[Value], bool] | None = None) -> list[Node]:
    """The nodes that they need, in order, short of the values to `stop` at."""
    found: set[Node] = set()
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if value.producer and value.producer not in found and not (stop and stop(value)):
            found.add(value.producer)
            waiting += value.producer.needs
    return sorted(found, key=lambda node: node.place)


class State(NamedTuple):
    """A tensor that is kept from one run to the next."""

    before: Value
    initial: Array  # empty if it may start as anything


Uses = collections.Counter[Value]
Rule = Callable[[Node, Uses], Value | None]


@dataclass
class Graph:
    inputs: list[Value]
    results: list[Value]  # the outputs, and then what each state becomes
    states: list[State]

    @property
    def outputs(self) -> list[Value]:
        return self.results[: len(self.results) - len(self.states)]

    def nodes(self) -> list[Node]:
        return ancestors(self.results)

    def uses(self) -> Uses:
        """How many nodes read each value. Being a result counts as one."""
        needs = (value for node in self.nodes() for value in set(node.needs))
        return collections.Counter([*needs, *self.results])

    def rewrite(self, rule: Rule) -> "Graph":
        """Offers each node in turn to a rule, which may give another way to make its output. The
        nodes are shared with the new graph, so this one is spent."""
        nodes, uses = self.nodes(), self.uses()
        replaced: dict[Value, Value] = {}
        for position, node in enumerate(nodes):
            node.place = position, -1
        for position, node in enumerate(nodes):
            node.inputs = [value and replaced.get(value, value) for value in node.inputs]
            node.guard = node.guard and replaced.get(node.guard, node.guard)
            with within(origins=node.origins, guard=node.guard, position=position):
                try:
                    new = _folded(node, node.output.dtype, node.output.shape) or rule(node, uses)
                except UnsupportedError as error:
                    error.origin = next(iter(node.origins), None)
                    raise
            if new:
                _inherit(new, node, uses)
                replaced[node.output] = new
        return replace(self, results=[replaced.get(value, value) for value in self.results])


def _inherit(new: Value, old: Node, uses: Uses) -> None:
    """The new nodes stand for all the layers of those that they replace."""
    assert (new.dtype, new.shape) == (old.output.dtype, old.output.shape), old.op
    fresh = ancestors([new], lambda value: not value.producer or value.producer.place <= old.place)
    kept = {value for node in fresh for value in node.needs} | {new}
    gone = ancestors([old.output], lambda value: value in kept or value is old.guard)
    origins = sorted({origin for node in gone for origin in node.origins}, key=lambda o: o.index)
    uses[new] += uses[old.output]
    for node in fresh:
        node.origins = tuple(origins)
        uses.update(value for value in set(node.needs) if value.producer in fresh)

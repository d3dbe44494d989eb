"""What every reader gives: a file's inputs and outputs, and a way to turn it into a graph."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tilecore.model.graph import SCOPE, Graph, Shape, Value, describe, within
from tilecore.model.refusal import Origin, Problem, UnsupportedError, printable, require

MAX_DEPTH = 32
# From an operator's name, inputs and attributes, and the type of each output if known, to those.
Supplier = Callable[[str, Sequence[Value | None], Mapping[str, Any], list[str | None]], list[Value]]


@dataclass
class Terminal:
    """An input or an output. Only its name is known of an ONNX file's output."""

    name: str
    dtype: str = ""
    shape: Shape = ()
    free_axes: Mapping[int, str] = field(default_factory=dict)  # with any name that each has
    quantization: tuple[float, int] | None = None
    any_rank: bool = False

    def takes(self, shape: Shape) -> bool:
        if self.any_rank or len(shape) != len(self.shape):
            return self.any_rank
        axes = enumerate(zip(shape, self.shape, strict=True))
        return all(given == n or (given and axis in self.free_axes) for axis, (given, n) in axes)

    def __str__(self) -> str:
        axes = enumerate(self.shape)
        lengths = [self.free_axes[a] or "?" if a in self.free_axes else n for a, n in axes]
        return f"'{self.name}' {describe(self.dtype, lengths)}"


class Traced(NamedTuple):
    """A layer's output. The key is what the file's own runtime knows it by."""

    origin: Origin
    key: str | int
    value: Value


class Translation:
    """What is gathered while a file's layers are read."""

    def __init__(self, supplier: Supplier | None) -> None:
        self._supplier = supplier
        self.problems: list[Problem] = []
        self.traced: list[Traced] = []
        self.nested_layers = 0  # They are numbered after the main graph's.
        self.depth = 0

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        """Around each layer, or node of a function. Few of those could hold very many."""
        self.depth += 1
        try:
            require(self.depth <= MAX_DEPTH, f"its graphs are nested over {MAX_DEPTH} deep")
            SCOPE.get().allowance.serial()
            yield
        finally:
            self.depth -= 1

    @contextlib.contextmanager
    def layer(self, index: int, name: str) -> Iterator[Origin]:
        """A problem in the main graph is noted, so that the other layers can be checked too."""
        origin = Origin(index, printable(name))
        try:
            with self.nested(), within(origins=(origin,)):
                yield origin
        except UnsupportedError as error:
            error.origin = error.origin or origin
            if self.depth:
                raise
            self.problems.append(Problem(error.origin, error))

    def number(self, index: int, in_main_graph: int) -> int:
        if not self.depth:
            return index
        self.nested_layers += 1
        return in_main_graph + self.nested_layers - 1

    def note(self, origin: Origin, results: Mapping[Any, Value]) -> None:
        origin.result = str(next(iter(results.values()), ""))
        if self.depth == 1:
            self.traced += [Traced(origin, key, value) for key, value in results.items()]

    def require_supplier(self) -> Supplier:
        if not self._supplier:
            raise UnsupportedError("tilecore has no such operator; --app can supply it")
        return self._supplier


@dataclass
class Source:
    kind: str  # TFLite or ONNX
    path: Path | None
    inputs: list[Terminal]
    outputs: list[Terminal]
    file_bytes: int
    # From a value for each input. The graph is of no use if the translation has problems.
    translate: Callable[[list[Value], Translation], Graph]

"""What a model compiles to: launches of operators, on views of buffers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tilecore.model.graph import Array
from tilecore.model.refusal import Origin
from tilecore.model.views import Buffer, View


@dataclass
class Launch:
    operator: str
    inputs: list[list[View]]  # for each port; none if it is left out
    outputs: list[View]
    attributes: dict[str, Any]
    guard: View | None = None  # It runs only if this bool is true.
    supplied: bool = False  # The operator is the user's.

    @property
    def views(self) -> list[View]:
        guards = [self.guard] if self.guard else []
        return [*(view for port in self.inputs for view in port), *guards, *self.outputs]


@dataclass(eq=False)
class Layer:
    """One of the file's, or several that were fused."""

    origins: tuple[Origin, ...]
    macs: int = 0
    launches: list[Launch] = field(default_factory=list)

    @property
    def number(self) -> str:
        first, last = self.origins[0].index, self.origins[-1].index
        return f"{first}-{last}" if first != last else str(first) if first >= 0 else ""

    @property
    def name(self) -> str:
        return "+".join(dict.fromkeys(origin.name for origin in self.origins))

    @property
    def output(self) -> str:
        return self.origins[-1].result


@dataclass
class Port:
    """An input or output of the model."""

    name: str
    view: View
    quantization: tuple[float, int] | None


class Kept(NamedTuple):
    """A part of the arena that lasts from one run to the next."""

    view: View
    initial: View


@dataclass
class Program:
    inputs: list[Port]
    outputs: list[Port]
    states: list[Kept]
    layers: list[Layer]
    arena_bytes: int = 0
    # By their number in the file: inputs whose values were needed when compiling.
    pinned: dict[int, Array] = field(default_factory=dict)

    @property
    def launches(self) -> list[Launch]:
        return [launch for layer in self.layers for launch in layer.launches]

    @property
    def constants(self) -> list[Buffer]:
        views = [port.view for port in self.outputs] + [state.initial for state in self.states]
        views += [view for launch in self.launches for view in launch.views]
        buffers = dict.fromkeys(view.buffer for view in views)
        return [buffer for buffer in buffers if buffer.data is not None]

    def unpinned(self, arrays: list[Array]) -> list[Array]:
        """From one for each of the file's inputs."""
        return [array for index, array in enumerate(arrays) if index not in self.pinned]

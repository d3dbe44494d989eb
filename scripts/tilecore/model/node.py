"""One operation of the graph while it is lowered: checked access to its operands and options."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

from tilecore.model.program import Attribute, Launch, View, describe
from tilecore.model.reader import Operation, Tensor, names_of

MAX_RANK = 8
MAX_BYTES = 1 << 30
ACTIVATION_NAMES = names_of(tflite.ActivationFunctionType)
ACTIVATION_RANGES = {
    "NONE": (None, None),
    "RELU": (0.0, None),
    "RELU6": (0.0, 6.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
}


class UnsupportedError(Exception):
    """Why a layer cannot be compiled."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise UnsupportedError(complaint)


def fresh_view(tensor: Tensor, shape: Sequence[int]) -> View:
    require(not tensor.oddity, f"tensor '{tensor.name}' {tensor.oddity}")
    view = View.fresh(tensor.dtype, shape)
    require(
        len(shape) <= MAX_RANK and 0 < view.buffer.size <= MAX_BYTES and min(shape, default=1) > 0,
        f"tensor '{tensor.name}' is {describe(tensor.dtype, shape)}; "
        f"it must have at most {MAX_RANK} axes, and from 1 byte to 1 GiB",
    )
    return view


class Allowance:
    """The bytes left for constants that are computed from others, which could otherwise double
    with every layer of a small file."""

    FOR_ANY_FILE = 128 << 20  # Filled in a fraction of a second.
    FOR_EACH_BYTE = 8  # int8 weights that become float32, and are then transposed.

    def __init__(self, file_bytes: int) -> None:
        self._limit = self._left = self.FOR_ANY_FILE + self.FOR_EACH_BYTE * file_bytes

    def take(self, count: int) -> None:
        require(
            count <= self._left,
            f"the constants that the model computes would take over {self._limit >> 20} MiB",
        )
        self._left -= count


class Node:
    def __init__(
        self, operation: Operation, values: dict[Tensor, View], allowance: Allowance
    ) -> None:
        require(len(operation.outputs) == 1, f"it has {len(operation.outputs)} outputs, not one")
        self.operation = operation
        self.result = operation.outputs[0]
        self.launches: list[Launch] = []
        self.macs = 0
        self._values = values
        self._allowance = allowance

    def has(self, index: int) -> bool:
        return index < len(self.operation.inputs) and self.operation.inputs[index] is not None

    def tensor(self, index: int) -> Tensor:
        require(self.has(index), f"input {index} is missing")
        tensor = self.operation.inputs[index]
        assert tensor
        require(not tensor.oddity, f"tensor '{tensor.name}' {tensor.oddity}")
        return tensor

    def input(self, index: int, dtype: str | None = None, rank: int | None = None) -> View:
        tensor = self.tensor(index)
        if tensor not in self._values:
            require(tensor.data is not None, f"no earlier layer computes '{tensor.name}'")
            self._values[tensor] = View.of(np.asarray(tensor.data))
        view = self._values[tensor]
        found = f"input {index} is {describe(view.dtype, view.shape)}"
        require(dtype in (None, view.dtype), f"{found}, where {dtype} is needed")
        require(rank in (None, len(view.shape)), f"{found}, where rank {rank} is needed")
        return view

    def is_constant(self, index: int) -> bool:
        return self.input(index).buffer.data is not None

    def constant(self, index: int, dtype: str | None = None) -> NDArray[Any]:
        require(self.is_constant(index), f"input {index} must be a constant")
        view = self.input(index, dtype)
        return np.reshape(np.asarray(view.buffer.data), view.shape)

    def integers(self, index: int) -> list[int]:
        data = self.constant(index)
        require(data.dtype.kind == "i", f"input {index} is {data.dtype}, where integers are needed")
        return [int(item) for item in data.flat]

    def axis(self, axis: int, rank: int) -> int:
        require(-rank <= axis < rank, f"axis {axis} is out of range for rank {rank}")
        return axis % rank

    def option(self, name: str, default: Any = 0) -> Any:
        return self.operation.options.get(name, default)

    def activation(self) -> tuple[float | None, float | None]:
        """The least and greatest values that the fused activation lets through."""
        number = self.option("FusedActivationFunction")
        name = ACTIVATION_NAMES.get(number, str(number))
        require(name in ACTIVATION_RANGES, f"its fused activation is {name}")
        return ACTIVATION_RANGES[name]

    def output(self, shape: Sequence[int], dtype: str | None = None) -> View:
        """By default it has the first input's type."""
        return self.define(fresh_view(self.result, shape), dtype or self.input(0).dtype)

    def define(self, view: View, dtype: str) -> View:
        require(
            self.result.dtype == dtype,
            f"its output is {self.result.dtype}, where {dtype} is needed",
        )
        self._values[self.result] = view
        return view

    def fold(self, count: int, compute: Callable[[], NDArray[Any]]) -> None:
        """The output, of `count` elements, is known now and needs no launch."""
        require(not self.result.oddity, f"tensor '{self.result.name}' {self.result.oddity}")
        self._allowance.take(count * np.dtype(self.result.dtype).itemsize)
        self._values[self.result] = View.of(np.asarray(compute(), self.result.dtype))

    def launch(
        self,
        operator: str,
        inputs: Sequence[View | list[View] | None],
        output: View,
        /,
        **attributes: Attribute,
    ) -> None:
        ports = [[port] if isinstance(port, View) else port or [] for port in inputs]
        self.launches.append(Launch(operator, ports, output, attributes))

"""One operation of a TFLite file while it is translated: checked access to what it has."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tflite

from tilecore.model.graph import Array, Value, constant, reserve
from tilecore.model.ops import elementwise, int8, products
from tilecore.model.ops.fixed_point import Affine
from tilecore.model.readers.tflite_file import Operation, Sparsity, Tensor, names_of
from tilecore.model.refusal import UnsupportedError, require

ACTIVATION_NAMES = names_of(tflite.ActivationFunctionType)
ACTIVATION_RANGES = {
    "NONE": (None, None),
    "RELU": (0.0, None),
    "RELU6": (0.0, 6.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
    "RELU_0_TO_1": (0.0, 1.0),
}


def affine_of(tensor: Tensor) -> Affine:
    """That of a uint8 tensor is for its values less 128."""
    require(tensor.dtype in int8.BYTES, f"it has {tensor.dtype} where int8 or uint8 is needed")
    usable = len(tensor.scales) == 1 and 0 < tensor.scales[0] < math.inf
    require(usable, "a tensor does not have one positive scale", f"'{tensor.name}'")
    zero_point = int(next(iter(tensor.zero_points), 0)) - 128 * (tensor.dtype == "uint8")
    require(-128 <= zero_point <= 127, "a zero point is out of range", f"'{tensor.name}'")
    return Affine(tensor.scales[0], zero_point)


def _dense(tensor: Tensor, sparsity: Sparsity, stored: Array) -> Array:
    rank, count = len(tensor.shape), math.prod(tensor.shape)
    reserve(count, tensor.dtype)
    dense, entries = np.zeros(tensor.shape, tensor.dtype), 1
    places: dict[int, Array] = {}
    for axis, level in zip(sparsity.order, sparsity.levels, strict=True):
        if isinstance(level, int):
            require(entries * level <= count, "a sparse tensor is larger than its shape")
            repeats, indices = np.full(entries, level), np.tile(np.arange(level), entries)
        else:
            repeats, indices = np.diff(level[0][: entries + 1]), level[1]
        require(repeats.sum() == len(indices) <= count, "a sparse tensor's segments are damaged")
        places = {key: np.repeat(place, repeats) for key, place in places.items()}
        places[axis], entries = indices, len(indices)
    for within, axis in enumerate(sparsity.blocked_axes, rank):
        places[axis] = places[axis] * sparsity.levels[sparsity.order.index(within)] + places[within]
    dense[tuple(places[axis] for axis in range(rank))] = stored[:entries]
    return dense


def stored_value(tensor: Tensor) -> Value:
    require(not tensor.oddity, f"a tensor {tensor.oddity}", f"'{tensor.name}'")
    if tensor.data is None:
        raise UnsupportedError("no earlier layer computes its input", f"'{tensor.name}'")
    try:
        sparsity = tensor.sparsity
        return constant(_dense(tensor, sparsity, tensor.data) if sparsity else tensor.data)
    except (ValueError, IndexError, KeyError):
        raise UnsupportedError("a sparse tensor's indices do not suit its shape") from None


class Layer:
    def __init__(self, operation: Operation, value_of: Callable[[Tensor], Value]) -> None:
        self.operation, self.name = operation, operation.name
        self._value_of = value_of
        self.assigned: dict[Tensor, Value] = {}  # what its variable tensors become

    def has(self, index: int) -> bool:
        return index < len(self.operation.inputs) and self.operation.inputs[index] is not None

    def tensor(self, index: int) -> Tensor:
        require(self.has(index), f"input {index} is missing")
        tensor = self.operation.inputs[index]
        assert tensor
        return tensor

    @property
    def result(self) -> Tensor:
        require(self.operation.outputs, "it has no output")
        return self.operation.outputs[0]

    def __getitem__(self, index: int) -> Value:
        return self._value_of(self.tensor(index))

    def optional(self, index: int) -> Value | None:
        return self[index] if self.has(index) and self[index].count else None

    @property
    def inputs(self) -> list[Value]:
        return [self[index] for index in range(len(self.operation.inputs))]

    def of_rank(self, index: int, rank: int) -> Value:
        require(self[index].rank == rank, f"input {index} must have rank {rank}", str(self[index]))
        return self[index]

    def signed(self, index: int) -> Value:
        require(self[index].dtype in int8.BYTES, "its inputs differ in type")
        return int8.signed(self[index])

    def affine(self, index: int) -> Affine:
        return affine_of(self.tensor(index))

    @property
    def result_affine(self) -> Affine:
        return affine_of(self.result)

    def integers(self, index: int) -> list[int]:
        data = self[index].known(f"input {index}")
        require(data.dtype.kind == "i", f"input {index} is {data.dtype}, where integers are needed")
        require(data.size <= 1 << 16, f"input {index} is too long")
        return [int(item) for item in data.flat]

    def integer(self, index: int) -> int:
        require(self[index].count == 1, f"input {index} must be one number")
        return self.integers(index)[0]

    def option(self, name: str, default: Any = 0) -> Any:
        return self.operation.options.get(name, default)

    def listed(self, name: str) -> list[int] | None:
        vector = self.option(f"{name}AsNumpy")
        return None if isinstance(vector, int) else list(vector.tolist())

    @property
    def activation(self) -> str:
        number = self.option("FusedActivationFunction")
        return ACTIVATION_NAMES.get(number, str(number))

    def _range(self) -> tuple[float | None, float | None]:
        require(self.activation in ACTIVATION_RANGES, f"its fused activation is {self.activation}")
        return ACTIVATION_RANGES[self.activation]

    def activate(self, y: Value) -> Value:
        return elementwise.clip(y, *self._range())

    def limits(self) -> int8.Limits:
        return self.result_affine.limits(*self._range())

    def window(self, taps: Sequence[int]) -> products.Window:
        return products.window(
            self.of_rank(0, 4).shape[1:3],
            taps,
            [self.option("StrideH"), self.option("StrideW")],
            [self.option("DilationHFactor", 1), self.option("DilationWFactor", 1)],
            "SAME_UPPER" if self.option("Padding") == tflite.Padding.SAME else "VALID",
        )

    def pool_window(self) -> products.Window:
        return self.window((self.option("FilterHeight"), self.option("FilterWidth")))


Translator = Callable[[Layer], Value | Sequence[Value]]

"""Where a tensor's elements lie: a buffer, and strides."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tilecore.link.tensors import CODES, numpy_type
from tilecore.model.graph import Array, Order, Shape, compact


@dataclass(eq=False)
class Buffer:
    """A constant if it has data, and otherwise a part of the arena."""

    size: int
    alignment: int
    data: Array | None = None
    offset: int = 0


def strides_in(order: Sequence[int], shape: Sequence[int]) -> Shape:
    """Those of a tensor with no gaps."""
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], step = step, step * shape[axis]
    return tuple(strides)


def axis_groups(old: Shape, new: Shape) -> Iterator[tuple[list[int], list[int]]]:
    """The shortest runs of each shape's axes that hold the same elements, less any of length 1."""
    waiting = [[axis for axis, n in enumerate(shape) if n != 1] for shape in (old, new)]
    while waiting[0]:
        runs: tuple[list[int], list[int]] = [], []
        counts = [1, 1]
        while not runs[0] or counts[0] != counts[1]:
            side = int(counts[1] < counts[0])
            runs[side].append(waiting[side].pop(0))
            counts[side] *= (old, new)[side][runs[side][-1]]
        yield runs


def reshaped_strides(old: Shape, strides: Shape, new: Shape) -> Shape | None:
    """None if the elements would have to move."""
    result = list(strides_in(range(len(new)), new))
    for before, after in axis_groups(old, new) if math.prod(new) else ():
        if any(strides[a] != strides[b] * old[b] for a, b in itertools.pairwise(before)):
            return None
        step = strides[before[-1]]
        for axis in reversed(after):
            result[axis], step = step, step * new[axis]
    return tuple(result)


@dataclass(frozen=True)
class View:
    buffer: Buffer
    dtype: str
    shape: Shape
    strides: Shape
    start: int = 0  # in elements, as the strides are

    @staticmethod
    def fresh(dtype: str, shape: Shape, order: Order | None = None) -> "View":
        itemsize = np.dtype(dtype).itemsize
        strides = strides_in(order or range(len(shape)), shape)
        return View(Buffer(math.prod(shape) * itemsize, itemsize), dtype, shape, strides)

    @staticmethod
    def of(data: Array, order: Order | None = None, dense: bool = False) -> "View":
        """Unless it must be dense, what is broadcast is stored once."""
        stored = data if dense else compact(data)
        view = View.fresh(data.dtype.name, stored.shape, order)
        view.buffer.data = stored.transpose(order or range(data.ndim))
        return view.broadcast(data.shape)

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        return self.count * np.dtype(self.dtype).itemsize

    @property
    def offset(self) -> int:
        """In bytes, within the arena or the constants."""
        return self.buffer.offset + self.start * np.dtype(self.dtype).itemsize

    @property
    def order(self) -> Order:
        """An axis that does not move through memory keeps its place."""
        moving = [axis for axis, n in enumerate(self.shape) if n > 1 and self.strides[axis]]
        slowest_first = iter(sorted(moving, key=lambda axis: -abs(self.strides[axis])))
        return tuple(
            next(slowest_first) if axis in moving else axis for axis in range(len(self.shape))
        )

    def array(self, data: bytes | bytearray) -> Array:
        """From the device's bytes of a dense one."""
        return np.frombuffer(data, numpy_type(CODES[self.dtype])).reshape(self.shape)

    def dense(self) -> "View | None":
        """Itself with the usual strides, if it is row-major and has no gaps."""
        usual = strides_in(range(len(self.shape)), self.shape)
        axes = zip(self.shape, self.strides, usual, strict=True)
        same = not self.count or all(n == 1 or step == needed for n, step, needed in axes)
        return replace(self, strides=usual) if same else None

    def reshaped(self, shape: Shape) -> "View | None":
        strides = reshaped_strides(self.shape, self.strides, shape)
        return None if strides is None else replace(self, shape=shape, strides=strides)

    def permuted(self, axes: Sequence[int]) -> "View":
        """Axes of length 1 may be left out."""
        shape, strides = (tuple(dims[axis] for axis in axes) for dims in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    def broadcast(self, shape: Shape) -> "View":
        extra = len(shape) - len(self.shape)
        axes = zip(self.shape, self.strides, shape[extra:], strict=True)
        strides = (0,) * extra + tuple(step * (n == whole) for n, step, whole in axes)
        return replace(self, shape=shape, strides=strides)

    def sliced(self, axis: int, picked: range) -> "View":
        shape, strides = list(self.shape), list(self.strides)
        shape[axis], strides[axis] = (
            len(picked),
            strides[axis] * (picked.step if len(picked) > 1 else 1),
        )
        start = self.start + picked.start * self.strides[axis]
        return replace(self, shape=tuple(shape), strides=tuple(strides), start=start)

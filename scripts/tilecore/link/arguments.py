"""Sharing a call's inputs and outputs out among an operator's ports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tilecore.errors import TilecoreError
from tilecore.link.operators import Operator, Port
from tilecore.link.tensors import MAX_RANK, Array, Tensor, type_code


def is_array_list(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(v, np.ndarray) for v in value)


def share_out(op: Operator, side: str, values: Sequence[Any]) -> list[list[Any]]:
    """A dynamic port takes a list of arrays, or else all that the later ports can spare."""
    ports = op.inputs if side == "input" else op.outputs
    rest = list(values)
    shares = []
    for index, port in enumerate(ports):
        if port.dynamic and rest and is_array_list(rest[0]):
            shares.append(list(rest.pop(0)))
            continue
        if port.dynamic and any(other.dynamic for other in ports[index + 1 :]):
            count = 1
            if len(rest) > len(ports) - index:
                raise TilecoreError(f"{op.name}: it is unclear how many {side}s {port.name} gets")
        else:
            count = max(1, len(rest) - len(ports[index + 1 :])) if port.dynamic else 1
        shares.append(rest[:count])
        del rest[:count]
    if any(value is not None for value in rest):
        raise TilecoreError(f"{op.name}: got {len(values)} {side}s, too many for {op}")
    return shares


def input_arrays(op: Operator, inputs: Sequence[object]) -> list[list[Array]]:
    """The arrays of each port. A Python number adopts the type that its port shares, if it can."""
    shares = [[v for v in share if v is not None] for share in share_out(op, "input", inputs)]
    shared_types = {
        port.like or port.name: value.dtype
        for port, share in zip(op.inputs, shares, strict=True)
        for value in share
        if isinstance(value, np.ndarray | np.generic)
    }

    def convert(port: Port, value: Any) -> Array:
        dtype = shared_types.get(port.like or port.name)
        try:
            if dtype is not None and type(value) in (int, float):
                fits = dtype.kind == "f" or (dtype.kind in "iu" and type(value) is int)
                return np.asarray(value, dtype if fits else None)
            return np.asarray(value)
        except (ValueError, OverflowError) as error:
            raise TilecoreError(f"{op.name}: input {port.name}: {error}") from None

    return [
        [convert(port, value) for value in share]
        for port, share in zip(op.inputs, shares, strict=True)
    ]


def blank_outputs(
    op: Operator, outputs: int | Sequence[DTypeLike | None] | None, shapes: Sequence[Sequence[int]]
) -> list[list[Tensor]]:
    """The tensors of each port, for inference to fill in. The first have `shapes`."""
    ports = _typed_outputs(op, outputs)
    blanks = [tensor for share in ports for tensor in share]
    if len(shapes) > len(blanks):
        raise TilecoreError(f"{op.name}: got {len(shapes)} shapes for {len(blanks)} outputs")
    for tensor, shape in zip(blanks, shapes, strict=False):
        if len(shape) > MAX_RANK or not all(0 <= length < 1 << 32 for length in shape):
            raise TilecoreError(f"{op.name}: an output cannot have shape {list(shape)}")
        tensor.shape = tuple(map(int, shape))
    return ports


def _typed_outputs(
    op: Operator, outputs: int | Sequence[DTypeLike | None] | None
) -> list[list[Tensor]]:
    if outputs is None:
        return [[Tensor(0)] * (not port.optional) for port in op.outputs]
    dtypes = [None] * outputs if isinstance(outputs, int) else outputs
    label = f"{op.name}: an output"
    blanks = [Tensor(0 if dtype is None else type_code(label, dtype)) for dtype in dtypes]
    return share_out(op, "output", blanks)

"""Matrix products, and the operators that slide a window over X[N, C, ...]."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tilecore.model.graph import Shape, Value, make, make_several
from tilecore.model.ops import moving, reducing
from tilecore.model.ops.elementwise import FLOATS, add, cast, mul, require_kind
from tilecore.model.ops.moving import flatten, reshape, unsqueeze
from tilecore.model.refusal import require

MAX_SPATIAL_AXES = 3


def matmul(a: Value, b: Value) -> Value:
    """As numpy.matmul. With one matrix b it is a Gemm, which a pass can give a bias."""
    fits = a.rank and b.rank and a.shape[-1] == b.shape[max(b.rank - 2, 0)] and a.dtype == b.dtype
    require(fits, "its operands cannot be multiplied", f"{a} and {b}")
    if a.rank == 1:
        return moving.squeeze(matmul(unsqueeze(a, 0), b), [-1 if b.rank == 1 else -2])
    if b.rank == 1:
        return moving.squeeze(matmul(a, unsqueeze(b, 1)), [-1])
    if a.dtype == "bfloat16":
        return cast(matmul(cast(a, "float32"), cast(b, "float32")), a.dtype)
    shape = (*moving.broadcast_shape(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])
    if not a.is_float:
        return reshape(reducing.reduce("Sum", mul(unsqueeze(a, -1), unsqueeze(b, -3)), [-2]), shape)
    if math.prod(b.shape[:-2]) != 1:
        return make("MatMul", [a, b], a.dtype, shape)
    rows, b = flatten(a, a.rank - 1), reshape(b, b.shape[-2:])
    return reshape(make("Gemm", [rows, b, None], a.dtype, (rows.shape[0], b.shape[1])), shape)


def dense(x: Value, weights: Value, bias: Value | None = None) -> Value:
    """The weights have a row for each output."""
    y = matmul(x, moving.transpose(weights, (1, 0)))
    return add(y, bias) if bias else y


class Window(NamedTuple):
    taps: Sequence[int]
    strides: Sequence[int]
    dilations: Sequence[int]
    pads: Sequence[int]  # before each axis, and then after each
    outputs: Shape
    ceil_mode: bool = False

    def attributes(self, *names: str) -> dict[str, list[int]]:
        """The strides and pads, any dilations, and kernel_shape if that is named."""
        found = {name: list(self.taps) for name in names}
        found |= {"strides": list(self.strides), "pads": list(self.pads)}
        return found | ({"dilations": list(self.dilations)} if set(self.dilations) != {1} else {})


def window(
    size: Sequence[int],
    taps: Sequence[int],
    strides: Sequence[int] = (),
    dilations: Sequence[int] = (),
    pads: Sequence[int] | str = (),
    ceil_mode: bool = False,
) -> Window:
    """`pads` may be one of ONNX's auto_pad."""
    axes = len(size)
    require(0 < axes <= MAX_SPATIAL_AXES, f"it needs 1 to {MAX_SPATIAL_AXES} spatial axes")
    strides, dilations = strides or [1] * axes, dilations or [1] * axes
    require(
        len(taps) == len(strides) == len(dilations) == axes
        and all(0 < item <= 32768 for item in (*taps, *strides, *dilations)),
        "its window, strides and dilations must be from 1 to 32768, for each spatial axis",
    )
    reaches = [(count - 1) * gap + 1 for count, gap in zip(taps, dilations, strict=True)]
    if pads in ("SAME_UPPER", "SAME_LOWER"):
        spare = zip(size, strides, reaches, strict=True)
        totals = [max((n - 1) // step * step + reach - n, 0) for n, step, reach in spare]
        halves = [total // 2 for total in totals], [total - total // 2 for total in totals]
        listed = [pad for half in halves[:: 1 if pads == "SAME_UPPER" else -1] for pad in half]
    else:
        require(pads == "VALID" or not isinstance(pads, str), f"its auto_pad is '{pads}'")
        listed = [0] * 2 * axes if isinstance(pads, str) or not pads else list(pads)
    require(len(listed) == 2 * axes and min(listed) >= 0, "its pads do not suit its input")
    ceil_mode = ceil_mode and not isinstance(pads, str)
    outputs = []
    for axis, (length, step) in enumerate(zip(size, strides, strict=True)):
        room = listed[axis] + length + listed[axes + axis] - reaches[axis]
        require(room >= 0, "its window is larger than its input")
        count = (room + (step - 1) * ceil_mode) // step + 1
        outputs.append(count - (ceil_mode and (count - 1) * step >= listed[axis] + length))
    return Window(taps, strides, dilations, listed, tuple(outputs), ceil_mode)


def require_filters(x: Value, w: Value, groups: int) -> None:
    fits = w.rank == x.rank > 2 and groups > 0 and w.shape[1] * groups == x.shape[1]
    require(fits and w.shape[0] % groups == 0, "its weights do not suit its input", f"{w}, for {x}")


def conv(x: Value, w: Value, bias: Value | None, geometry: Window, groups: int) -> Value:
    require_kind(x, FLOATS)
    require_filters(x, w, groups)
    require({x.dtype} == {w.dtype, (bias or x).dtype}, "its inputs differ in type")
    shape = (x.shape[0], w.shape[0], *geometry.outputs)
    inputs = [x, w, bias and reshape(bias, w.shape[:1])]
    return make("Conv", inputs, x.dtype, shape, group=groups, **geometry.attributes())


def pool(op: str, x: Value, geometry: Window, indices: bool = False, **flags: int) -> list[Value]:
    if not (op == "MaxPool" and x.dtype in ("int8", "uint8")):
        require_kind(x, FLOATS)
    shape = (*x.shape[:2], *geometry.outputs)
    results = [(x.dtype, shape), ("int64", shape)][: 1 + indices]
    flags = {
        name: int(on) for name, on in (flags | {"ceil_mode": geometry.ceil_mode}).items() if on
    }
    return make_several(op, [x], results, None, **geometry.attributes("kernel_shape"), **flags)


def patches(x: Value, geometry: Window, fill: Value | None = None) -> Value:
    """From [N, ..., C] to [N, ..., taps, C]: what each output's window holds."""
    axes = len(geometry.taps)
    x = moving.pad(x, [0, *geometry.pads[:axes], 0], [0, *geometry.pads[axes:], 0], fill)
    x = unsqueeze(x, -2)
    for axis in reversed(range(axes)):
        step, gap = geometry.strides[axis], geometry.dilations[axis]
        span = (geometry.outputs[axis] - 1) * step + 1
        starts = range(0, geometry.taps[axis] * gap, gap)
        x = moving.concat([moving.cut(x, 1 + axis, slice(s, s + span, step)) for s in starts], -2)
    return x

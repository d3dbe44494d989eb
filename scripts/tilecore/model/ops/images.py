"""Operations on images, X[N, C, ...], that are composed from others."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from tilecore.model.graph import Array, Value, constant
from tilecore.model.ops import moving, products
from tilecore.model.ops.elementwise import add, apply, mul
from tilecore.model.ops.moving import along, cut, integers, reshape, transpose
from tilecore.model.refusal import require


def interleaved(first: Sequence[int], second: Sequence[int]) -> list[int]:
    return [item for pair in zip(first, second, strict=True) for item in pair]


def depth_to_space(x: Value, blocks: Sequence[int], channels_fastest: bool = True) -> Value:
    axes = len(blocks)
    fits = x.rank == axes + 2 and min(blocks) > 0 and x.shape[1] % math.prod(blocks) == 0
    require(fits, "its block does not suit its input", f"{list(blocks)}, for {x}")
    images, depth, *size = x.shape
    channels = depth // math.prod(blocks)
    parts = (*blocks, channels) if channels_fastest else (channels, *blocks)
    of_blocks = range(2 - channels_fastest, 2 - channels_fastest + axes)
    spatial = interleaved(range(axes + 2, 2 * axes + 2), of_blocks)
    order = (0, 1 + axes * channels_fastest, *spatial)
    larger = [length * block for length, block in zip(size, blocks, strict=True)]
    return reshape(
        transpose(reshape(x, (images, *parts, *size)), order), (images, channels, *larger)
    )


def space_to_depth(x: Value, block: int) -> Value:
    fits = x.rank == 4 and block > 0 and x.shape[2] % block == x.shape[3] % block == 0
    require(fits, "its block does not suit its input", f"{block}, for {x}")
    images, channels, height, width = x.shape
    parts = reshape(x, (images, channels, height // block, block, width // block, block))
    shape = (images, channels * block * block, height // block, width // block)
    return reshape(transpose(parts, (0, 3, 5, 1, 2, 4)), shape)


def _dilated(w: Value, axis: int, dilation: int) -> Value:
    spaced = moving.pad_axis(moving.unsqueeze(w, axis + 1), axis + 1, 0, dilation - 1)
    joined = reshape(spaced, (*w.shape[:axis], -1, *w.shape[axis + 1 :]))
    return cut(joined, axis, slice((w.shape[axis] - 1) * dilation + 1))


def phase_filters(
    w: Value,
    strides: Sequence[int],
    dilations: Sequence[int],
    groups: int,
    zero: Value | None = None,
) -> Value:
    """A transposed convolution's outputs that are a stride apart come from the same few taps, so
    each such phase is a plain convolution. From W[C, M/groups, ...], this gives the filters of all
    the phases of each output channel."""
    w = reshape(w, (groups, w.shape[0] // groups, *w.shape[1:]))
    w = moving.move_axis(w, 2, 1)
    w = reshape(w, (-1, *w.shape[2:]))
    for axis, (stride, dilation) in enumerate(zip(strides, dilations, strict=True), 2):
        w = _dilated(w, axis, dilation)
        w = moving.pad_axis(w, axis, 0, -w.shape[axis] % stride, zero)
        w = reshape(w, (*w.shape[:axis], -1, stride, *w.shape[axis + 1 :]))
        w = moving.move_axis(cut(w, axis, slice(None, None, -1)), axis + 1, 1)
        w = reshape(w, (-1, *w.shape[2:]))
    return w


def covering_window(
    image: Sequence[int],
    taps: Sequence[int],
    strides: Sequence[int],
    before: Sequence[int],
    size: Sequence[int],
) -> products.Window:
    """For `phase_filters`, and an output of `size` that starts `before` into the whole."""
    axes = zip(image, strides, before, size, strict=True)
    after = [max(-(-(start + n) // step) - length, 0) for length, step, start, n in axes]
    return products.window(image, taps, pads=[*(count - 1 for count in taps), *after])


def join_phases(
    y: Value, strides: Sequence[int], before: Sequence[int], size: Sequence[int]
) -> Value:
    whole = depth_to_space(y, strides, channels_fastest=False)
    after = [n + start - full for n, start, full in zip(size, before, whole.shape[2:], strict=True)]
    return moving.pad(whole, [0, 0, *(-start for start in before)], [0, 0, *after])


def conv_transpose(
    x: Value,
    w: Value,
    bias: Value | None,
    strides: Sequence[int],
    dilations: Sequence[int],
    groups: int,
    before: Sequence[int],
    size: Sequence[int],
) -> Value:
    fits = w.rank == x.rank == len(strides) + 2 and w.shape[0] == x.shape[1] and w.count
    require(fits and groups > 0 and w.shape[0] % groups == 0, "its weights do not suit its input")
    require(
        min(*strides, *dilations, *size) > 0, "its strides, dilations and size must be positive"
    )
    filters = phase_filters(w, strides, dilations, groups)
    geometry = covering_window(x.shape[2:], filters.shape[2:], strides, before, size)
    y = join_phases(products.conv(x, filters, None, geometry, groups), strides, before, size)
    return add(y, along(bias, 1, y.rank)) if bias else y


def take_along(x: Value, axis: int, indices: Array) -> Value:
    """A view, or one plain copy, where the indices are regular enough."""
    length, count = x.shape[axis], len(indices)
    if count % length == 0 and np.array_equal(indices, np.arange(count) // (count // length)):
        return moving.repeat_each(x, axis, count // length)
    steps = np.unique(np.diff(indices))
    if len(steps) == 1 and steps[0] > 0:
        return cut(x, axis, slice(int(indices[0]), int(indices[-1]) + 1, int(steps[0])))
    return moving.gather(x, integers(indices), axis)


def resample(x: Value, axis: int, indices: Array, weights: Array) -> Value:
    """Each output along the axis is a weighted sum. Both tables are [outputs, taps]."""
    terms = [
        mul(take_along(x, axis, picks), along(constant(shares, x.dtype), axis, x.rank))
        for picks, shares in zip(indices.T, weights.T, strict=True)
        if shares.any()
    ]
    return functools.reduce(add, terms)


def local_response(x: Value, size: int, alpha: float, beta: float, bias: float) -> Value:
    """The squares of `size` channels are averaged by a pool, on an image whose rows they are."""
    require(x.rank > 2, "its input is no image", str(x))
    squares = moving.unsqueeze(moving.flatten(mul(x, x), 1, 2), 1)
    pads = [(size - 1) // 2, 0, size // 2, 0]
    geometry = products.window(squares.shape[2:], (size, 1), pads=pads)
    (means,) = products.pool("AveragePool", squares, geometry, count_include_pad=1)
    return mul(apply("Pow", add(mul(reshape(means, x.shape), alpha), bias), -beta), x)

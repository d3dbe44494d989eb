"""Conv and the pools against NumPy."""

import math

import numpy as np
import pytest

from arrays import assert_close, assert_same, for_examples, sum_ulps, wide
from devices import device


class Window:
    """Random geometry, as attributes and as the input coordinates of each output's taps."""

    def __init__(self, case, most_pixels, pool):
        self.sizes = case.shape(least_rank=1, most=most_pixels)[:3]
        # Images under small square windows have kernels of their own.
        usual = case.pick(None, (3, 1), None, (3, 2), None, (2, 2), (5, 1), (3, 3))
        if usual:
            width = min(case.pick(7, 32, 5, 67, 2, 140), most_pixels)
            self.sizes = (min(case.pick(6, 9, 1, 33), most_pixels // width), width)
        auto_pad = case.pick("NOTSET", "NOTSET", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID")
        ceil = pool and case.pick(0, 1)
        self.coordinates, self.pads, axes = [], [], []
        for size in self.sizes:
            taps = case.pick(3, 2, 1, 5, size, size // 2 + 1)
            stride, dilation = case.pick(1, 2, 1, 3, 7), case.pick(1, 1, 2, 3)
            if usual:
                (taps, stride), dilation = usual, 1
            if taps > 5:
                stride += taps // 4
            if auto_pad == "VALID":
                taps = min(taps, (size - 1) // dilation + 1)
            reach, before, after = (taps - 1) * dilation + 1, 0, 0
            if auto_pad.startswith("SAME"):
                total = max(0, (math.ceil(size / stride) - 1) * stride + reach - size)
                before = math.ceil(total / 2) if auto_pad == "SAME_LOWER" else total // 2
                after = total - before
            elif auto_pad == "NOTSET":
                before = case.pick(1, 0, 2)
                after = max(case.pick(1, 0, 3), reach - size - before)
            rounding = math.ceil if ceil and auto_pad == "NOTSET" else math.floor
            outputs = rounding((before + size + after - reach) / stride) + 1
            outputs -= ceil and (outputs - 1) * stride >= before + size
            starts = np.arange(outputs) * stride - before
            self.coordinates.append(starts[:, None] + np.arange(taps) * dilation)
            self.pads.append((before, after))
            axes.append((taps, stride, dilation))
        self.taps, strides, dilations = zip(*axes, strict=True)
        self.attrs = {"kernel_shape": self.taps, "strides": strides, "dilations": dilations}
        self.attrs |= {"auto_pad": auto_pad} | ({"ceil_mode": ceil} if pool else {})
        if auto_pad == "NOTSET":
            self.attrs["pads"] = np.transpose(self.pads).ravel()

    def unroll(self, x, fill):
        """[N, C, outputs..., taps], with `fill` outside x."""
        for axis, coordinates in reversed(list(enumerate(self.coordinates, start=2))):
            size = x.shape[axis]
            x = np.insert(x, size, fill, axis)
            x = np.take(x, np.where(coordinates < 0, size, np.minimum(coordinates, size)), axis)
            x = np.moveaxis(x, axis + 1, 2 + len(self.sizes))
        return x.reshape(*x.shape[: 2 + len(self.sizes)], math.prod(self.taps))

    def counts(self, with_padding):
        counts = np.ones(())
        for coordinates, size, pads in zip(self.coordinates, self.sizes, self.pads, strict=True):
            before, after = pads if with_padding else (0, 0)
            inside = (coordinates >= -before) & (coordinates < size + after)
            counts = np.multiply.outer(counts, inside.sum(1))
        return counts


def images(case, dtype, shape, **how):
    x = case.array(dtype, shape, **how)
    channels_last = np.moveaxis(np.moveaxis(x, 1, -1).copy(), -1, 1)
    return channels_last if case.pick(False, False, True) else x


def pool_input(case, name, **how):
    batch, channels = case.pick(1, 2), case.pick(3, 1, 17, 40, 70)
    window = Window(case, 5000 // (batch * channels), pool=True)
    return images(case, case.dtype(name), (batch, channels, *window.sizes), **how), window


@for_examples(35)
def test_conv(case):
    dtype, batch, groups = case.dtype("Conv"), case.pick(1, 2), case.pick(1, 1, 3, 35)
    channels = case.pick(1, 1, 2) if groups > 3 else case.pick(3, 1, 8, 37, 0)
    filters = case.pick(1, 1, 2) if groups > 3 else case.pick(5, 1, 2, 33)
    most = 20000 // (batch * groups * (channels + 2) * (filters + 2))
    window = Window(case, max(most, 9), pool=False)
    x = images(case, dtype, (batch, groups * channels, *window.sizes), low=-1, high=1)
    w = images(case, dtype, (groups * filters, channels, *window.taps), low=-1, high=1)
    bias = case.array(dtype, w.shape[:1]) if case.pick(True, False) else None

    unrolled, taps = window.unroll(wide(x), 0), math.prod(window.taps)
    outputs = unrolled.shape[2:-1]
    expected = np.einsum(
        "ngcpt,gfct->ngfp",
        unrolled.reshape(batch, groups, channels, math.prod(outputs), taps),
        wide(w).reshape(groups, filters, channels, taps),
    ).reshape(batch, groups * filters, *outputs)
    if bias is not None:
        expected += bias.reshape(-1, *[1] * len(outputs))
    result = case.call("Conv", x, w, bias, group=groups, **window.attrs)
    terms = channels * taps
    scale = 0.1 if dtype == np.float16 else 4 + math.sqrt(terms)
    assert_close(result, expected, dtype, sum_ulps(dtype, terms), scale)


@for_examples(30)
def test_max_pool(case):
    x, window = pool_input(case, "MaxPool", low=-9, high=-1, specials=True)
    lowest = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
    x[case.random.random(x.shape) < case.pick(0, 0.8)] = lowest
    unrolled = window.unroll(x, lowest)
    expected = unrolled.max(-1)
    if case.pick(False, True):
        assert_same(case.call("MaxPool", x, **window.attrs), expected)
        return
    order = case.pick(0, 1)
    flat = np.arange(x.size, dtype=np.int64)
    indices = flat.reshape(x.shape)
    if order:
        indices = flat.reshape(*x.shape[:2], *x.shape[:1:-1]).transpose(0, 1, *range(x.ndim)[:1:-1])
    indices = window.unroll(indices, -1)
    wins = (indices >= 0) & ((unrolled == expected[..., None]) | np.isnan(unrolled))
    y, found = case.call("MaxPool", x, outputs=2, storage_order=order, **window.attrs)
    assert_same(y, expected)
    assert_same(found, np.take_along_axis(indices, wins.argmax(-1, keepdims=True), -1)[..., 0])


@for_examples(30)
def test_average_pool(case):
    x, window = pool_input(case, "AveragePool", specials=True)
    include = case.pick(0, 1)
    with np.errstate(invalid="ignore"):
        expected = window.unroll(wide(x), 0).sum(-1) / window.counts(include)
    result = case.call("AveragePool", x, count_include_pad=include, **window.attrs)
    assert_close(result, expected, x.dtype, scale=0.01 if x.dtype == np.float16 else 2)


@for_examples(15)
def test_global_average_pool(case):
    shape = case.shape(least_rank=3)
    x = images(case, case.dtype("GlobalAveragePool"), shape, low=100, high=300)
    expected = wide(x).mean(tuple(range(2, x.ndim)), keepdims=True)
    ulps = sum_ulps(x.dtype, math.prod(shape[2:]))
    assert_close(case.call("GlobalAveragePool", x), expected, x.dtype, ulps)


@pytest.mark.parametrize("configuration", ["default", "tight", "direct"])
@pytest.mark.parametrize(
    ("channels", "taps", "strides"),
    [
        (1, (70, 61), (1, 1)),
        (37, (50, 90), (3, 2)),
        (3, (2, 80), (1, 1)),
        (2, (900, 800), (90, 70)),
    ],
)
def test_pools_under_a_window_far_wider_than_the_image(configuration, channels, taps, strides):
    x = np.random.default_rng(4).integers(-128, 128, (1, channels, 4, 5), np.int8)
    attrs = {"kernel_shape": taps, "strides": strides, "pads": [n - 1 for n in taps] * 2}
    down, across = (
        [slice(max(end - n, 0), end) for end in range(1, size + n, stride)]
        for size, n, stride in zip(x.shape[2:], taps, strides, strict=True)
    )

    def pooled(function):
        rows = np.stack([function(wide(x)[:, :, part], 2) for part in down], 2)
        return np.stack([function(rows[..., part], 3) for part in across], 3)

    def quantized(name):
        return np.moveaxis(run(name, np.moveaxis(x, 1, -1), **attrs), -1, 1)

    run, most, mean = device(configuration).run, pooled(np.max).astype(np.int8), pooled(np.mean)
    assert_same(quantized("QMaxPool"), most)
    assert abs(quantized("QAveragePool") - mean).max() < 0.5001
    assert_same(run("MaxPool", x, **attrs), most)
    y, indices = device(configuration).call("MaxPool", [x], attrs, outputs=2)
    assert_same(y, most)
    assert_same(x.flat[indices], most)
    assert_close(run("AveragePool", x.astype(np.float16), **attrs), mean, np.dtype("f2"), scale=1)

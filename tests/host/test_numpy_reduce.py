"""Reductions and row-wise operators against NumPy."""

import functools
import math

import numpy as np
import pytest

from arrays import assert_close, assert_same, for_examples, sum_ulps, wide
from devices import device
from tilecore import Device

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def reduce(case, name, x):
    """The firmware's result over some axes, and NumPy's arguments for the same."""
    axes = [axis - case.pick(0, x.ndim) for axis in case.permutation(x.ndim)]
    axes = axes[: case.pick(1, 2, 1, 3, 0)]
    keep = case.pick(True, False)
    result = case.call(name, x, np.array(axes, np.int64) if axes else None, keepdims=keep)
    return result, {"axis": tuple(axes) or None, "keepdims": keep}


@for_examples(30)
def test_reduce_sum(case):
    x = case.array(case.dtype("ReduceSum"), case.shape(empty=True), specials=True)
    result, how = reduce(case, "ReduceSum", x)
    if x.dtype.kind != "f":
        assert_same(result, x.sum(dtype=x.dtype, **how))
        return
    ulps, scale = sum_ulps(x.dtype, x.size), abs(wide(x)).sum(**how)
    assert_close(result, wide(x).sum(**how), x.dtype, ulps, scale / (100 if ulps == 1 else 1))


def exact_mean(x, **how):
    sums = np.array(x.astype(object).sum(**how), object)
    count = x.size // sums.size
    means = [abs(total) // count * (-1 if total < 0 else 1) for total in sums.flat]
    return np.array(means, x.dtype).reshape(sums.shape)


@for_examples(20)
def test_reduce_mean(case):
    x = case.array(case.dtype("ReduceMean"), case.shape(), -1, 4)
    result, how = reduce(case, "ReduceMean", x)
    if x.dtype.kind != "f":
        assert_same(result, exact_mean(x, **how))
        return
    assert_close(result, wide(x).mean(**how), x.dtype, sum_ulps(x.dtype, x.size), scale=1)


@pytest.mark.parametrize(("name", "function"), [("ReduceMax", np.max), ("ReduceMin", np.min)])
@for_examples(20)
def test_reduce_extreme(name, function, case):
    low = case.pick(-4, -20, 10)
    x = case.array(case.dtype(name), case.shape(), low, low + 8, specials=True)
    result, how = reduce(case, name, x)
    assert_same(result, function(x, **how))


@for_examples(30)
def test_arg_max(case):
    x = case.array(case.dtype("ArgMax"), case.shape(least_rank=1), specials=True)
    if x.dtype.kind == "f":
        x[...] = np.round(x * case.pick(1, 100))  # For ties.
    axis, keep, last = case.axis(x.ndim), case.pick(True, False), case.pick(False, True)
    expected = np.argmax(np.flip(x, axis) if last else x, axis, keepdims=keep)
    result = case.call("ArgMax", x, axis=axis, keepdims=keep, select_last_index=last)
    assert_same(result, x.shape[axis] - 1 - expected if last else expected)


@pytest.mark.parametrize("name", ["Softmax", "LogSoftmax"])
@for_examples(15)
def test_softmax(name, case):
    low = case.pick(-4, 1000, -1000)
    x = case.array(case.dtype(name), case.shape(least_rank=1, most=6000), low, low + 8)
    x.flat[case.random.integers(x.size)] = case.pick(low, -np.inf, np.nan)
    axis = case.axis(x.ndim)
    shifted = wide(x) - wide(x).max(axis, keepdims=True)
    total = np.exp(shifted).sum(axis, keepdims=True)
    result, ulps = case.call(name, x, axis=axis), 2 * sum_ulps(x.dtype, x.shape[axis] + 16)
    if name == "Softmax":
        assert_close(result, np.exp(shifted) / total, x.dtype, ulps)
    else:
        assert_close(result, shifted - np.log(total), x.dtype, ulps, scale=1)


def normalization_operands(case, name):
    dtype, shape = case.dtype(name), case.shape(least_rank=1, most=6000)
    axis = case.axis(len(shape))
    scale, bias = (case.array(dtype, case.narrowed(shape[axis:])) for _ in range(2))
    axes = tuple(range(axis % len(shape), len(shape)))
    return case.array(dtype, shape, -300, 400), scale, bias, axis, axes


@for_examples(20)
def test_layer_normalization(case):
    x, scale, bias, axis, axes = normalization_operands(case, "LayerNormalization")
    bias = bias if case.pick(True, False) else None
    y, *statistics = case.call(
        "LayerNormalization", x, scale, bias, axis=axis, epsilon=0.5, outputs=3
    )
    mean = wide(x).mean(axes, keepdims=True)
    inverse = 1 / np.sqrt(wide(x).var(axes, keepdims=True) + 0.5)
    expected = (wide(x) - mean) * inverse * scale + (0 if bias is None else bias)
    terms = math.prod(x.shape[axis:])
    assert_close(y, expected, x.dtype, sum_ulps(x.dtype, terms), scale=4 + 1600 * inverse)
    stash, ulps = np.dtype(np.float32), sum_ulps(np.float32, terms)
    assert_close(statistics[0], mean, stash, ulps, scale=400)
    assert_close(statistics[1], inverse, stash, ulps, scale=400 * inverse**2)


@for_examples(15)
def test_rms_normalization(case):
    x, scale, _, axis, axes = normalization_operands(case, "RMSNormalization")
    expected = wide(x) / np.sqrt((wide(x) ** 2).mean(axes, keepdims=True) + 0.5) * scale
    result = case.call("RMSNormalization", x, scale, axis=axis, epsilon=0.5)
    assert_close(result, expected, x.dtype, 2 * sum_ulps(x.dtype, math.prod(x.shape[axis:])))


LARGE_SHAPES = [(20001,), (3, 6001), (6001, 3), (2, 2001, 5), (70, 257), (30, 49, 10), (41, 50)]
ENGINES = ("vector", "direct", "lazy")


@functools.cache
def engine_device(copy):
    return Device(timeout=600, COPY=copy, LOCAL_KIB=8)


@pytest.mark.parametrize("name", ["ReduceSum", "ArgMax", "Softmax", "LayerNormalization"])
def test_shared_lines_are_right_and_the_same_on_every_engine(name):
    """The other tests' arrays are too small for several harts to share a line."""
    random = np.random.default_rng(1)
    for shape in LARGE_SHAPES:
        x = random.uniform(-4, 4, shape).astype(np.float32)
        axis = int(np.argmax(shape))
        inputs, attrs, scale = [x], {"axis": axis}, 0
        if name == "ReduceSum":
            inputs, attrs, scale = [x, np.array([axis])], {}, shape[axis] / 10
            exact = wide(x).sum(axis, keepdims=True)
        elif name == "ArgMax":
            inputs = [np.round(x * 500)]
            exact = inputs[0].argmax(axis, keepdims=True)
        elif name == "Softmax":
            exact = np.exp(wide(x)) / np.exp(wide(x)).sum(axis, keepdims=True)
        else:
            inputs, scale, axes = [x, np.float32([1])], 1, tuple(range(axis, x.ndim))
            centred = wide(x) - wide(x).mean(axes, keepdims=True)
            exact = centred / np.sqrt(wide(x).var(axes, keepdims=True) + 1e-5)
        first, *others = (engine_device(copy).call(name, inputs, attrs)[0] for copy in ENGINES)
        if name == "ArgMax":
            assert_same(first, exact)
        else:
            assert_close(first, exact, x.dtype, 16, scale)
        for other in others:
            assert_same(other, first)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_a_mean_of_integers_does_not_wrap(dtype):
    random, limits = np.random.default_rng(2), np.iinfo(dtype)
    for shape, axis in [((17001,), 0), ((3, 701), 1), ((6001, 3), 0), ((9, 70), 0), ((70, 3), 1)]:
        for low, high in (limits.max - 3, limits.max), (limits.min, limits.max // 2):
            x = random.integers(low, high, shape, dtype, endpoint=True)
            result = device("tight").run("ReduceMean", x, np.array([axis]))
            assert_same(result, exact_mean(x, axis=axis, keepdims=True))


def test_a_mean_of_more_integers_than_a_lane_can_sum():
    x = np.full(100_000, 2**32 - 1, np.uint32)
    with Device(LOCAL_KIB=1024, HARTS=1) as large:
        assert large.run("ReduceMean", x) == 2**32 - 1


@pytest.mark.parametrize("configuration", ["default", "tight"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("shape", "order"),
    [
        ((3, 100), "C"),
        ((2, 768), "C"),
        ((7, 2500), "C"),
        ((1, 30001), "C"),
        ((70, 12), "F"),
        ((5, 3001), "F"),
    ],
)
def test_layer_normalization_about_a_large_mean(configuration, dtype, shape, order):
    def normalized(x):
        inputs = [np.asarray(x, dtype, order), np.ones(1, dtype)]
        return device(configuration).call(
            "LayerNormalization", inputs, outputs=2, keep_strides=True
        )

    y, mean = normalized(np.full(shape, 1000.1))
    assert not y.any() and (mean == np.float32(1000.1)).all()

    offsets = np.full((shape[0], 1), 30000.0 if dtype == np.float32 else 1e13)
    offsets[1::2] = 0
    x = (np.random.default_rng(3).normal(size=shape) + offsets).astype(dtype)
    near = x - offsets  # Exact.
    expected = (near - near.mean(1, keepdims=True)) / np.sqrt(near.var(1, keepdims=True) + 1e-5)
    assert abs(normalized(x)[0] - expected).max() < 100 * np.finfo(dtype).eps

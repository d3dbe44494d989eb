"""CumSum, TopK, ScatterRows and the dynamic-range product against NumPy."""

import numpy as np
import pytest

from arrays import assert_same, for_examples, wide
from devices import device
from tilecore import DeviceError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@for_examples(25)
def test_cum_sum(case):
    x = case.array(case.dtype("CumSum"), case.shape(1, empty=True))
    x = np.sign(x) if x.dtype.kind == "f" else x  # Then every sum is exact.
    axis, exclusive, reverse = case.axis(x.ndim), case.pick(0, 1), case.pick(0, 1)
    ordered = np.flip(x, axis) if reverse else x
    sums = np.cumsum(ordered, axis, x.dtype) - ordered * x.dtype.type(exclusive)
    actual = case.call(
        "CumSum", case.laid_out(x), np.array(axis), exclusive=exclusive, reverse=reverse
    )
    assert_same(actual, np.flip(sums, axis) if reverse else sums)


@for_examples(25)
def test_top_k(case):
    x = case.array(case.dtype("TopK"), case.shape(1), specials=True)
    axis, largest = case.axis(x.ndim), case.pick(1, 0)
    k = min(x.shape[axis], case.pick(1, 5, 0, 40))
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if largest else ranks, axis, "stable").take(range(k), axis)
    values, indices = case.call("TopK", x, np.array([k]), outputs=2, axis=axis, largest=largest)
    assert_same(indices, order)
    assert_same(values, np.take_along_axis(x, order, axis))


@for_examples(20)
def test_scatter_rows(case):
    rows, cols, count = case.pick(5, 300, 1), case.pick(1, 7, 1100), case.pick(9, 0, 1, 70)
    dtype = case.pick("float32", "int8", "int64", "float16")
    x, updates = case.array(dtype, (rows, cols)), case.array(dtype, (count, cols))
    indices = case.random.integers(-rows, rows, count, case.pick("int32", "int64"))
    folds = {
        "none": lambda _, new: new,
        "add": np.add,
        "mul": np.multiply,
        "max": np.maximum,
        "min": np.minimum,
    }
    reduction, expected = case.pick(*folds), x.copy()
    for index, update in zip(indices, updates, strict=True):
        expected[index] = folds[reduction](expected[index], update)
    assert_same(case.call("ScatterRows", x, indices, updates, reduction=reduction), expected)


def test_scatter_rows_refuses_an_index_out_of_range():
    x = np.ones((3, 2), "float32")
    with pytest.raises(DeviceError, match="indices holds 3"):
        device("tight").run("ScatterRows", x, np.array([0, 3, 1]), x)


@pytest.mark.parametrize("configuration", ["tight", "direct"])
@pytest.mark.parametrize(("a", "b"), [(-128, -128), (-128, -127), (-127, -128), (127, -128)])
def test_q_gemm_of_the_largest_bytes(configuration, a, b):
    """Terms are summed in pairs, in 16 bits, and two of the first case would not fit."""
    random = np.random.default_rng(0)
    for depth, first in (40, 38), (41, 1), (41, 39):
        x = random.integers(-127, 128, (5, depth), "int8")
        w = random.integers(-127, 128, (depth, 400), "int8")
        x[3, first : first + 2], w[first : first + 2, 250:] = a, b
        assert_same(device(configuration).run("QGemm", x, w), x.astype("int32") @ w)


@for_examples(25)
def test_q_gemm(case):
    m, k, n = case.pick(1, 16, 5, 50), case.pick(130, 1, 7, 600), case.pick(33, 1, 9, 300)
    a, b = case.array("int8", (m, k)), case.array("int8", (k, n))
    assert_same(case.call("QGemm", a, b), a.astype("int32") @ b)
    rows = np.stack([case.random.uniform(0, 1, m), case.random.integers(-128, 128, m)], 1).astype(
        "float32"
    )
    channels = np.array(
        [case.random.uniform(0, 1, n), b.sum(0), case.random.uniform(-9, 9, n)], "float32"
    )
    exact = ((wide(a) - rows[:, 1:]) * rows[:, :1]) @ (b * wide(channels[0])) + channels[2]
    actual = case.call("QGemm", a, b, rows, channels, activation="Relu")
    np.testing.assert_allclose(actual, np.maximum(exact, 0), 1e-6, 1e-5)


@for_examples(15)
def test_quantize_rows(case):
    shape, symmetric = (case.pick(3, 1, 40), case.pick(129, 1, 4099)), case.pick(0, 1)
    x = np.ascontiguousarray(case.array("float32", shape, case.pick(-4, 1), 5))
    x[0] *= case.pick(1, 0)
    q, rows = case.call("QuantizeRows", x, outputs=2, symmetric=symmetric)
    spans = abs(x).max(1) / 127 if symmetric else (x.max(1, initial=0) - x.min(1, initial=0)) / 255
    np.testing.assert_allclose(rows[:, 0], np.where(spans, spans, 1), 1e-6)
    assert not (symmetric and rows[:, 1].any())
    assert (abs((wide(q) - rows[:, 1:]) - x / rows[:, :1]) <= 0.5001).all()

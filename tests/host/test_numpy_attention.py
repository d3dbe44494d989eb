"""Attention against NumPy, on shapes that cross its tasks, chunks and tiles."""

import numpy as np
import pytest

from arrays import assert_same, for_examples, wide
from devices import device
from support import make
from tilecore import Device, DeviceError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def attention(q, k, v, mask=None, lengths=None, past=0, is_causal=0, softcap=0.0):
    """The result, and the scores at each of their four stages."""
    k, v = (np.repeat(wide(x), q.shape[1] // k.shape[1], 1) for x in (k, v))
    products = wide(q) @ k.swapaxes(2, 3) / np.sqrt(q.shape[3])
    masked = capped = softcap * np.tanh(products / softcap) if softcap else products
    keys, queries = np.arange(k.shape[2]), np.arange(q.shape[2])[:, None]
    if mask is not None:
        bias = np.where(mask, 0, -np.inf) if mask.dtype == bool else wide(mask)
        widths = [(0, 0)] * (mask.ndim - 1) + [(0, len(keys) - mask.shape[-1])]
        masked = masked + np.pad(bias, widths, constant_values=-np.inf)
    masked = np.where(is_causal & (keys > queries + past), -np.inf, masked)
    if lengths is not None:
        valid = keys < lengths[:, None, None, None]
        masked, v = np.where(valid, masked, -np.inf), np.where(valid.swapaxes(2, 3), v, 0)
    weights = np.exp(masked - masked.max(3, keepdims=True))
    weights /= weights.sum(3, keepdims=True)
    return weights @ v, (products, capped, masked, weights)


def operands(case, cache_type=None):
    dtype = case.pick("float32", "float32", "float16")
    batch, heads, group = case.pick(1, 2), case.pick(1, 3), case.pick(1, 1, 3)
    queries, keys = case.pick(1, 37, 5, 2, 9), case.pick(70, 1, 9, 33, 300)
    depth, width = case.pick(8, 1, 15, 64), case.pick(8, 1, 20, 64)
    shapes = (
        (batch, heads * group, queries, depth),
        (batch, heads, keys, depth),
        (batch, heads, keys, width),
    )
    return [
        case.array(cache_type if i and cache_type else dtype, shape, -2, 2)
        for i, shape in enumerate(shapes)
    ]


def some_mask(case, q, keys):
    shape = (*case.narrowed(q.shape[:3]), case.pick(keys, keys, max(keys - 3, 1)))
    if (kind := case.pick(None, "bool", q.dtype)) != q.dtype:
        return kind and case.laid_out(case.random.random(shape) < case.pick(0.8, 0.05))
    return case.laid_out(np.where(case.random.random(shape) < 0.2, -np.inf, 1.5).astype(kind))


def assert_near(actual, exact, *tensors):
    halves = any(x.dtype == "float16" for x in tensors)
    np.testing.assert_allclose(actual, exact, 0, 1e-2 if halves else 2e-5)
    assert (actual.dtype, actual.shape) == (tensors[0].dtype, exact.shape)


@for_examples(40)
def test_with_a_cache_that_is_partly_filled(case):
    q, k, v = operands(case, case.pick(None, "float16", "float32"))
    mask, flags = (
        some_mask(case, q, k.shape[2]),
        {"is_causal": case.pick(0, 1), "softcap": case.pick(0.0, 0.0, 1.5)},
    )
    lengths = case.pick(None, case.random.integers(0, k.shape[2] + 2, len(q)))
    for batch, length in enumerate([] if lengths is None else lengths):
        k[batch, :, length:] = v[batch, :, length:] = np.nan
    actual = case.call("Attention", q, k, v, mask, None, None, lengths, **flags)
    assert_near(actual, attention(q, k, v, mask, lengths, **flags)[0], q, k)


@for_examples(30)
def test_with_a_past_and_its_scores(case):
    q, k, v = operands(case)
    past, mode, causal = case.integer(0, k.shape[2] - 1), case.integer(0, 3), case.pick(0, 1)
    mask = some_mask(case, q, k.shape[2])
    inputs, heads = [q, k[:, :, past:], v[:, :, past:]], {}
    expected, stages = attention(q, k, v, mask, None, past, causal)

    def joined(x):
        return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)

    if case.pick(False, True):
        inputs, expected = list(map(joined, inputs)), joined(expected)
        heads = {"q_num_heads": q.shape[1], "kv_num_heads": k.shape[1]}
    y, present_key, present_value, scores = case.call(
        "Attention",
        *inputs,
        mask,
        k[:, :, :past],
        v[:, :, :past],
        outputs=4,
        is_causal=causal,
        qk_matmul_output_mode=mode,
        **heads,
    )
    assert_near(y, expected, q)
    assert_near(scores, stages[mode], q)
    assert_same(present_key, k)
    assert_same(present_value, v)


@pytest.mark.parametrize("configuration", ["default", "tight", "direct", "checked"])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_decoders_cache_whose_heads_go_together(configuration, dtype):
    """Keys are adjacent, or else a row has those of every head, as a row of values does."""
    chance = np.random.default_rng(0)
    for queries, keys, length, adjacent in (
        (1, 40, 17, True),
        (2, 40, None, False),
        (1, 1300, 1100, True),
        (1, 1300, 3, False),
    ):
        q = chance.normal(size=(2, 14, queries, 8)).astype("float32")
        k, v = chance.normal(size=(2, 2, keys, 7, 8)).astype(dtype).swapaxes(2, 3)
        k = k.swapaxes(2, 3).copy().swapaxes(2, 3) if adjacent else k
        lengths = length and np.array([length, length // 2])
        inputs, causal = [q, k, v, None, None, None, lengths], {"is_causal": queries - 1}
        (actual,) = device(configuration).call("Attention", inputs, causal, keep_strides=True)
        assert_near(actual, attention(q, k, v, None, lengths, **causal)[0], q, k)


@pytest.mark.parametrize("copy", ["vector", "direct"])
def test_in_place_and_unaligned(copy):
    printed = make("run", APP="tests/programs/decoder_addresses", COPY=copy, HOSTILE=1).stdout
    assert printed.count("PASS ") == 2


def test_every_engine_gives_the_same_bits():
    chance = np.random.default_rng(0)
    calls = [
        [chance.normal(size=(1, 2, n, 40)).astype("float32") for n in (queries, 700, 700)]
        for queries in (1, 45)
    ]
    with Device(VLEN=128, HARTS=3, LOCAL_KIB=8, COPY="direct") as direct:
        for inputs in calls:
            assert_same(direct.run("Attention", *inputs), device("tight").run("Attention", *inputs))


def test_large_values_do_not_overflow():
    q, k = np.ones((1, 1, 9, 4), "float32"), np.zeros((1, 1, 3000, 4), "float32")
    np.testing.assert_allclose(device("tight").run("Attention", q, k, k + 3e38), 3e38, 1e-4)


@pytest.mark.parametrize(
    ("shapes", "complaint"),
    [
        ([(1, 4, 8)] * 3, "does not suit q_num_heads of 0"),
        ([(1, 3, 4, 8), (1, 2, 4, 8), (1, 2, 4, 8)], "do not suit each other"),
        ([(1, 2, 4, 8)] * 3 + [(4, 5)], r"attn_mask has shape \[4,5\]"),
        ([(1, 2, 4, 8)] * 3 + [(4, 4), (1, 2, 4, 8)], "past_value must have shape"),
        ([(1, 1, 1, 4000)] * 3, "heads of 4000 and 4000 elements do not fit"),
    ],
)
def test_refusals(shapes, complaint):
    with pytest.raises(DeviceError, match=complaint):
        device("tight").run("Attention", *(np.ones(shape, "float32") for shape in shapes))


@for_examples(30)
def test_rotary_embedding(case):
    dtype, interleaved = case.pick("float32", "float16"), case.pick(0, 1)
    batch, heads, tokens = case.pick(1, 2), case.pick(3, 1, 40), case.pick(1, 5)
    size = case.pick(8, 2, 64, 1030)
    turned = case.pick(size, 2, size // 4 * 2 or 2)
    x = case.array(dtype, (batch, heads, tokens, size), -2, 2)
    positions = case.pick(None, case.laid_out(case.random.integers(0, 7, (batch, tokens))))
    shape = (batch, tokens, turned // 2) if positions is None else (7, turned // 2)
    tables = [case.array(dtype, shape, -1, 1) for _ in range(2)]
    cos, sin = (wide(t if positions is None else t[positions])[:, None] for t in tables)
    parts = np.s_[..., 0:turned:2], np.s_[..., 1:turned:2]
    parts = parts if interleaved else (np.s_[..., : turned // 2], np.s_[..., turned // 2 : turned])
    exact = wide(x)
    pairs = (exact[parts[0]] + 1j * exact[parts[1]]) * (cos + 1j * sin)
    exact[parts[0]], exact[parts[1]] = pairs.real, pairs.imag
    flags = {"interleaved": interleaved, "rotary_embedding_dim": turned % size, "num_heads": heads}
    if case.pick(False, True):
        x, exact = (each.swapaxes(1, 2).reshape(batch, tokens, -1) for each in (x, exact))
    assert_near(case.call("RotaryEmbedding", x, *tables, positions, **flags), exact, x)


@pytest.mark.parametrize(
    ("size", "position", "complaint"),
    [(8, 5, "holds 5, but cos_cache has 5 rows"), (7, 0, "whole pairs"), (6, 0, "cos_cache must")],
)
def test_rotary_refusals(size, position, complaint):
    x, table = np.ones((1, 1, 1, size), "float32"), np.ones((5, 4), "float32")
    with pytest.raises(DeviceError, match=complaint):
        device().run("RotaryEmbedding", x, table, table, np.array([[position]]))

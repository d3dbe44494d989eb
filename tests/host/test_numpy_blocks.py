"""BlockGemm and BlockGather, against the gguf package's dequantisation."""

import gguf
import numpy as np
import pytest

from arrays import for_examples
from devices import device
from support import ROOT, make
from tilecore import DeviceError
from tilecore.blocks import FORMATS, pack

# Where a block's 16-bit floats start. Every other byte may be anything.
FLOATS = {"Q4_K": (0, 2), "Q5_K": (0, 2), "Q6_K": (208,)}


def stored_matrix(random, name, rows, units):
    blocks = random.integers(0, 256, (rows, units, FORMATS[name].stored_bytes), np.uint8)
    for at in FLOATS.get(name, (0,)):
        blocks[..., at + 1] &= 0xBF if name == "BF16" else 0xB7  # finite, and under 2
    return blocks.reshape(rows, -1)


def dequantized(name, stored):
    return gguf.dequantize(stored, gguf.GGMLQuantizationType[name]).astype(float)


def rounded(name, x):
    """The inputs as the product is said to take them."""
    if FORMATS[name].unit == 1:
        return x.astype("float16" if name == "F16" else "float32").astype(float)
    blocks = x.reshape(-1, 32)
    sizes = np.abs(blocks).max(1, keepdims=True).clip(2.0**-100)
    digits, exponents = np.frexp(sizes * (np.float32(1) / 127))
    scales = np.ldexp(np.floor(digits * 2048 + 0.5), exponents - 11)  # to an f16's digits
    return (np.rint(blocks * (1 / scales)).astype(float) * scales).reshape(x.shape)


def product(call, name, x, stored):
    return call("BlockGemm", x, pack(name, stored), format=name, rows=len(stored))


def assert_product(call, name, x, stored, slack=1e-30):
    weights, inputs = dequantized(name, stored), rounded(name, x)
    actual = product(call, name, x, stored)
    assert actual.shape == (*x.shape[:-1], len(stored))
    bound = 3e-6 * np.abs(inputs) @ np.abs(weights).T + slack
    np.testing.assert_array_less(np.abs(actual - inputs @ weights.T), bound)


def some_matrix(case):
    name = case.pick(*FORMATS)
    units = case.pick(*{1: (70, 1, 2, 1100), 32: (3, 1, 9, 40), 256: (1, 2, 5)}[FORMATS[name].unit])
    rows = case.pick(37, 1, 2, 128, 256, 300, 515)
    return name, stored_matrix(case.random, name, rows, units), units * FORMATS[name].unit


@for_examples(40)
def test_products(case):
    name, stored, depth = some_matrix(case)
    tokens = case.pick((), (1,), (2,), (3,), (4,), (5,), (2, 3), (19,), (0,))
    size = case.pick(4, 4, 0.008)  # At the last, only some scales are normal f16.
    x = case.random.uniform(-size, size, (*tokens, depth)).astype("float32")
    assert_product(case.call, name, x, stored)


@for_examples(16)
def test_rows(case):
    name, stored, depth = some_matrix(case)
    indices = case.random.integers(0, len(stored), case.pick((5,), (), (2, 2), (0,)))
    indices = np.asarray(indices, case.pick("int32", "int64"))
    attributes = {"format": name, "rows": len(stored), "depth": depth}
    actual = case.call("BlockGather", pack(name, stored), indices, **attributes)
    np.testing.assert_array_equal(actual, dequantized(name, stored)[indices])


@pytest.mark.parametrize("name", FORMATS)
def test_the_largest_weights_and_inputs_do_not_overflow(name):
    """Each row repeats one byte, but for its floats. In one, a minimum cancels the rest."""
    form = FORMATS[name]
    stored = np.arange(256, dtype=np.uint8).repeat(512 // form.unit * form.stored_bytes)
    for at in FLOATS.get(name, (0,)):
        stored.reshape(-1, form.stored_bytes)[:, at + 1] = 0x3C
    x = np.array([[1], [-1]], "float32").repeat(512, 1)
    for tokens in (x[0], x):
        assert_product(device().run, name, tokens, stored.reshape(256, -1), slack=1e-3)


@pytest.mark.parametrize("name", FORMATS)
def test_a_token_gets_the_same_bits_in_any_company(name):
    random = np.random.default_rng(0)
    stored = stored_matrix(random, name, 300, 512 // FORMATS[name].unit)
    x = random.standard_normal((7, 512), "float32")
    x[6] *= 1e-6  # Its scales are no f16, so the others' are not taken as such either.
    with_one_hart = device("alone").run
    together = product(with_one_hart, name, x, stored)
    np.testing.assert_array_equal(product(with_one_hart, name, x[2], stored), together[2])


@pytest.mark.parametrize("name", FORMATS)
def test_inputs_of_any_size(name):
    random = np.random.default_rng(0)
    stored = stored_matrix(random, name, 9, 256 // FORMATS[name].unit)
    x = (random.standard_normal((4, 256)) * [[0], [1e6], [1e20], [1]]).astype("float32")
    x[3, 7] = np.nan
    actual, exact = product(device().run, name, x, stored), x @ dequantized(name, stored).T
    assert not actual[0].any() and np.isnan(actual[3]).all()
    for token in (1, 2):
        np.testing.assert_allclose(actual[token], exact[token], 0, 0.03 * abs(exact[token]).max())


def test_rounding_the_inputs_costs_no_more_than_q8_0_does():
    """llama.cpp rounds its inputs to Q8_0, or for the K formats more coarsely."""
    random, q8_0 = np.random.default_rng(0), gguf.GGMLQuantizationType.Q8_0
    stored = stored_matrix(random, "Q4_0", 128, 32)
    x, weights = random.standard_normal((16, 1024), "float32"), dequantized("Q4_0", stored).T
    ours = np.linalg.norm(product(device().run, "Q4_0", x, stored) - x @ weights)
    theirs = np.linalg.norm((gguf.dequantize(gguf.quantize(x, q8_0), q8_0) - x) @ weights)
    assert ours < 1.01 * theirs
    assert ours < 0.006 * np.linalg.norm(x @ weights)


@pytest.mark.parametrize(
    ("depth", "attributes", "message"),
    [
        (64, {"format": "IQ2_XS", "rows": 4}, '"IQ2_XS", not Q8_0'),
        (48, {"format": "Q8_0", "rows": 4}, "whole blocks of 32"),
        (64, {"format": "Q8_0", "rows": 5}, "5 rows of 64 in Q8_0 pack to 340"),
        (64, {"format": "Q4_0", "rows": 4}, "weights has 272"),
    ],
)
def test_weights_that_do_not_fit_are_refused(depth, attributes, message):
    with pytest.raises(DeviceError, match=message):
        device().run("BlockGemm", np.ones(depth, "float32"), np.ones(272, "uint8"), **attributes)


@pytest.mark.parametrize("index", [-1, 4])
def test_a_row_that_is_not_there_is_refused(index):
    weights, attributes = np.ones(272, "uint8"), {"format": "Q8_0", "rows": 4, "depth": 64}
    with pytest.raises(DeviceError, match=f"indices holds {index}, but the weights have 4 rows"):
        device().run("BlockGather", weights, np.array([0, index]), **attributes)


@pytest.mark.parametrize("name", FORMATS)
def test_the_checker_finds_nothing(name):
    random = np.random.default_rng(0)
    stored = stored_matrix(random, name, 261, 512 // FORMATS[name].unit)
    assert_product(device("checked").run, name, random.standard_normal((3, 512), "float32"), stored)


def test_the_firmware_packs_as_the_host_does():
    printed = make("run", APP="tests/programs/packs_blocks").stdout.splitlines()
    for name, form in FORMATS.items():
        places = np.arange(301 * 512 // form.unit * form.stored_bytes, dtype=np.uint32)
        stored = (places * places * np.uint32(2654435761) >> 24).astype(np.uint8)
        packed = pack(name, stored.reshape(301, -1))
        factors = 2 * np.arange(packed.nbytes, dtype=np.uint32) + 1
        assert f"{name} u{8 * packed.itemsize} {packed.view(np.uint8) @ factors}" in printed
        assert packed.nbytes <= 1.03 * stored.nbytes * 302 / 301


@pytest.mark.parametrize("name", FORMATS)
def test_weights_that_were_packed_to_version_1(name):
    sample = np.load(ROOT / "tests/host/samples/blocks_version_1.npz")
    exact = dequantized(name, sample[f"{name} stored"])
    attributes = {"format": name, "rows": len(exact), "depth": exact.shape[1]}
    rows = device().run(
        "BlockGather", sample[f"{name} packed"], np.arange(len(exact)), **attributes
    )
    np.testing.assert_array_equal(rows, exact)

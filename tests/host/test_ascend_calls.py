"""Each call of the Ascend C layer against NumPy, and each of its reports."""

import functools
import re
import subprocess

import numpy as np
import pytest

import ascend_references as references
from ascend_references import REFERENCES, TYPES
from support import ROOT
from tilecore import Device, DeviceError, TilecoreError

PROJECT = ROOT / "tests/programs/ascend_calls"
BYTES = 4096
CONFIGURATIONS = {
    "default": {"CHECK": 0},
    "hostile": {"VLEN": 128, "COPY": "lazy", "HOSTILE": 1},
    "checked": {"VLEN": 512, "CHECK": 1, "WATCHDOG": 0},
}
FAULTS = {
    name: number
    for number, line in enumerate((PROJECT / "op_kernel/faults.h").read_text().splitlines(), 1)
    for name in re.findall(r'CASE\("(.*?)"', line)
}
each_configuration = pytest.mark.parametrize("configuration", CONFIGURATIONS)


@functools.cache
def device(configuration):
    return Device(app=PROJECT, timeout=600, **CONFIGURATIONS[configuration])


def kernel_cases():
    """The types of z and x in each case, by its name."""
    macros = "#define MIXED(label, Z, X, ...) @label Z X\n"
    macros += "".join(f"#define {m}(label, T, ...) @label T T\n" for m in ("CASE", "OUTWARD"))
    text = "".join(
        (PROJECT / "op_kernel" / name).read_text() for name in ("computing.h", "moving.h")
    )
    expanded = subprocess.check_output(["cc", "-E", "-P", "-"], input=macros + text, text=True)
    found = re.findall(r'@((?:"[^"]*" *)+) (\w+) (\w+)', expanded)
    return {"".join(label.split('"')[1::2]): types for label, *types in found}


def values(random, name, c_type):
    """Floats have ties and equal pairs, and for a cast some that few types can hold."""
    dtype = np.dtype(TYPES[c_type])
    count = BYTES // dtype.itemsize
    if dtype.kind in "iu":
        return random.integers(-30000, 30000, count).astype(dtype)
    some = random.uniform(-4, 4, count)
    some[::3] = np.floor(some[::3] * 2) / 2 + 4.5 * (abs(some[::3] - 0.25) < 0.25)
    if name.startswith("Cast "):
        some[::7] *= 1e9 if c_type == "float" else 100
        some[1::50] = 2049
    return (abs(some) if name in references.POSITIVE else some).astype(dtype)


def call(configuration, name, *arrays):
    arrays = arrays or [np.zeros(BYTES, np.uint8)] * 3
    return device(configuration).call("Calls", [a.view(np.uint8) for a in arrays], {"name": name})[
        0
    ]


@each_configuration
def test_every_case(configuration, record_property):
    cases, wrong = kernel_cases(), []
    for name, (z_type, x_type) in cases.items():
        if re.fullmatch(r"Cast \w+ \w+ [A-Z]+", name):
            references.cast(*name.split()[1:])
        random = np.random.default_rng(len(name))
        x, y, z = (values(random, name, c_type) for c_type in (x_type, x_type, z_type))
        try:
            got = call(configuration, name, x, y, z).view(z.dtype)
        except TilecoreError as error:
            wrong.append(f"{name}: {error}")
            continue
        REFERENCES[name](x, y, z)
        tolerance = {"float": 2e-5, "half": 1e-3}.get(z_type, 0) * (not name.startswith("Cast"))
        got, z = got.astype(np.float64), z.astype(np.float64)
        is_index = (abs(z) < 1e-38) | (z_type == "half") & (abs(z) < 6e-5) & ("Reduce" in name)
        bad = np.flatnonzero(
            ~(
                abs(got - z)
                <= tolerance * (abs(z) + 0.1) * ~is_index + 1e-6 * (tolerance > 0) * ~is_index
            )
        )
        if bad.size:
            wrong.append(f"{name}: z[{bad[:4]}] is {got[bad[:4]]}, not {z[bad[:4]]}")
    record_property("cases", [len(cases) - len(wrong), len(wrong), 0])
    assert not wrong, "\n".join(wrong)
    assert cases.keys() == REFERENCES.keys()


def test_the_manual_lists_only_calls_that_are_tested():
    manual = (ROOT / "docs/ascend-c.md").read_text()
    table = manual[manual.index("## The kernel's calls") : manual.index("### Matmul")]
    listed = set(re.findall(r"`(\w+)`", table))
    sources = [*PROJECT.glob("op_kernel/*"), *(ROOT / "examples/ascend_div").glob("op_kernel/*")]
    assert len(listed) > 150
    assert not listed - set(re.findall(r"\w+", "".join(path.read_text() for path in sources)))


def test_printing(capfd):
    call("default", "printf")
    printed = "".join(capfd.readouterr())
    assert "text 1099511627776 1.50 ff 7%" in printed
    assert re.search(r"DumpTensor 5[^3]*(3[^3]+){4}", printed)


def test_each_fault_is_named_at_its_line():
    for name, line in FAULTS.items():
        with pytest.raises(TilecoreError, match=name.split()[0]) as report:
            call("checked", name)
        assert re.findall(r"\w+\.(?:h|cpp):\d+", str(report.value))[0] == f"faults.h:{line}", name


def test_a_copy_drops_its_tail_as_on_ascend():
    x = np.arange(1, 1025, dtype=np.float32)
    z = call("default", "copy-drops-its-tail in", x, x, 0 * x).view(np.float32)
    assert z.tolist() == [*range(1, 9)] + [0] * 1016


@each_configuration
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("key", [1, 2])
def test_lists_attributes_keys_and_waiting(configuration, dtype, key):
    *xs, extra = np.random.default_rng(1).integers(-9, 9, (6, 3, 37)).astype(dtype)
    weights = [1, -2, 3, 4, 6]
    total = np.tensordot(weights, xs, 1)
    run = functools.partial(device(configuration).run, "Total", weights=weights, key=key)
    np.testing.assert_array_equal(run(xs), total * 1.5)
    np.testing.assert_array_equal(run(xs, extra, scale=2.0, negates=True), extra - 2 * total)


def test_refusals():
    x = np.ones(8, np.float32)
    with pytest.raises(DeviceError, match="tiling function has refused"):
        device("default").run("Total", [x] * 9, weights=[1] * 9)
    with pytest.raises(TilecoreError, match=r"the result has shape \[8\], not \[9\]"):
        device("default").call("Total", [[x]], {"weights": [1]}, shapes=[[9]])
    with pytest.raises(DeviceError, match="i32"):
        device("default").run("Total", [x.astype(np.int32)], weights=[1])


@each_configuration
@pytest.mark.parametrize("c_type", ["float", "half", "bfloat16_t", "int8_t"])
def test_matmul(configuration, c_type):
    random = np.random.default_rng(2)
    for way, (m, n, k) in enumerate([(1, 1, 1), (33, 70, 19), (16, 200, 5), (50, 33, 700)] * 2):
        a, b = random.integers(-2, 3, (m, k)), random.integers(-2, 3, (k, n))
        bias = random.integers(-9, 9, n).astype(np.int32 if c_type == "int8_t" else np.float32)
        attrs = {"turns_a": way % 3 == 1, "turns_b": way > 2 and way != 4, "by_blocks": way >= 4}
        given = [a.T if attrs["turns_a"] else a, b.T if attrs["turns_b"] else b]
        inputs = [each.astype(TYPES[c_type]) for each in given] + [bias] * (way % 2)
        [c] = device(configuration).call("Product", inputs, attrs, shapes=[(m, n)])
        np.testing.assert_array_equal(c, a @ b + bias * (way % 2), str(attrs))

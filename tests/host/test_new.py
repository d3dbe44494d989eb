"""Projects from `tilecore new`: built, linted, run, and held against NumPy."""

import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from as_user import BARE_PATH, DIV_SPEC, TILECORE, code_blocks, new, require, run
from support import ROOT, make
from tilecore import Device, DeviceError
from tilecore.generator import precision, project
from tilecore.generator.formula import ARITIES, parse
from tilecore.generator.layout import Layout
from tilecore.generator.spec import read

EVERY_FEATURE = ROOT / "tests/host/specs/every_feature.json"
REAL_SPECS = Path(os.environ.get("MODELS", ROOT.parent / "shared"), "opspecs")


def write_spec(tmp_path, inputs, outputs, attributes=(), op="Fused"):
    """Tensors are {name: types}; a name that ends in ? is optional."""

    def ports(tensors):
        return [
            {"name": name.rstrip("?"), "type": types.split()}
            | ({"param_type": "optional"} if "?" in name else {})
            for name, types in tensors.items()
        ]

    attr = [
        {
            "name": name,
            "param_type": "optional",
            "type": type(value).__name__,
            "default_value": value,
        }
        for name, value in dict(attributes).items()
    ]
    path = tmp_path / "spec.json"
    path.write_text(
        json.dumps(
            {"op": op, "input_desc": ports(inputs), "output_desc": ports(outputs), "attr": attr}
        )
    )
    return path


def passes(folder, signatures, **variables):
    done = make("run", APP=folder, **variables)
    assert done.returncode == 0 and "warning" not in done.stdout, done.stdout
    assert f"{signatures} passed, 0 failed" in done.stdout


def lint(folder):
    require("clang-format-22:clang-format-22", "clang-tidy-22:clang-tidy-22")
    run("clang-format-22", "--dry-run", "--Werror", *folder.glob("*.[ch]"), cwd=folder)
    done = make("tidy", FILES=" ".join(map(str, folder.glob("*.c"))))
    assert done.returncode == 0, done.stdout


def unwritten(folder):
    """The functions that the project's failing test asks for."""
    done = make("run", APP=folder)
    assert done.returncode and "0 passed, 1 failed" in done.stdout, done.stdout
    assert "warning" not in done.stdout, done.stdout
    return re.findall(r"write (\w+)\(\) in", done.stdout)


def replace(path, pattern, text):
    changed, count = re.subn(pattern, text, path.read_text())
    assert count == 1
    path.write_text(changed)


MEAN = """const size_t cols = x->shape.dim[x->shape.rank - 1];
for (size_t first = 0; first < tc_tensor_count(x); first += cols) {
    double mean = 0;
    for (size_t i = first; i < first + cols; i++)
        mean += test_get(x, i) / (double)cols;
    STORE;
}
return TC_OK;"""
STORES = {
    "row-wise": "for (size_t i = first; i < first + cols; i++)\n"
    "test_set(z, i, test_get(x, i) - mean)",
    "reduction": "test_set(z, first / cols, mean)",
}


@pytest.mark.parametrize("skeleton", STORES)
def test_the_skeletons_in_the_guide(tmp_path, skeleton):
    compute = code_blocks("new-operator.md", "c")[list(STORES).index(skeleton)]
    spec = write_spec(tmp_path, {"x": "float", "step?": "float"}, {"z": "float"}, {"state": 2.5})
    folder = new(tmp_path / "rows", spec, "--skeleton", skeleton)
    lint(folder)
    assert unwritten(folder) == ["compute", "reference"]
    replace(folder / "fused_kernel.c", r"tc_abort.*", compute)
    replace(folder / "main.c", r"return tc_fail\(.*", MEAN.replace("STORE", STORES[skeleton]))
    passes(folder, 1, CHECK=1, LOCAL_KIB=8)

    x = np.random.default_rng(1).standard_normal((5, 3, 100)).astype(np.float32)
    mean = x.mean(-1, keepdims=True)
    with Device(app=folder) as device:
        expected = mean[..., 0] if skeleton == "reduction" else x - mean
        np.testing.assert_allclose(device.run("Fused", x, x[0, 0]), expected, atol=1e-6)
        empty = device.run("Fused", np.zeros((90000, 0), np.float32))
        assert np.isnan(empty).all() and len(empty) == 90000
        with pytest.raises(DeviceError, match=r"step has shape \[3,100\], and must have"):
            device.run("Fused", x, x[0])
        if skeleton == "row-wise":
            with pytest.raises(DeviceError, match="local"):
                device.run("Fused", np.zeros(100000, np.float32))


def test_the_port_in_the_guide(tmp_path):
    [spec] = code_blocks("new-operator.md", "json")
    compute, reference = code_blocks("porting-kernels.md", "c")
    (tmp_path / "axpy.json").write_text(spec)
    folder = new(tmp_path / "axpy", "axpy.json")
    assert unwritten(folder) == ["compute", "reference"]
    replace(folder / "axpy_kernel.c", r"if \(length > 0\)\s*tc_abort.*", compute)
    assert unwritten(folder) == ["reference"]
    replace(folder / "main.c", r"return tc_fail\(.*", reference)
    passes(folder, 2)
    run(sys.executable, "-c", *code_blocks("porting-kernels.md", "python"), cwd=tmp_path)

    replace(folder / "axpy_kernel.c", r"tc_add\(z,", "tc_sub(z,")
    wrong = make("run", APP=folder)
    assert wrong.returncode and "but the reference gives" in wrong.stdout, wrong.stdout


def test_every_feature_of_a_spec(tmp_path):
    require("clang-format-22:clang-format-22")
    folder = new(tmp_path / "every", EVERY_FEATURE, "--op", "EveryFeature2D")
    lint(folder)
    assert unwritten(folder) == ["compute", "reference"]

    # The kernel sees the spec's defaults, to the byte.
    text = json.loads(EVERY_FEATURE.read_bytes())[0]["attr"][4]["default_value"]
    report = (
        'tc_abort(TC_ERROR_KERNEL, "<%s> %lld %g", self->tiling->mode, '
        "(long long)(self->tiling->least + self->tiling->pads[1]), self->tiling->limit);"
    )
    replace(folder / "every_feature2d_kernel.c", r"tc_abort\(.*", report)
    assert f"<{text}> {2 - 2**63} -inf" in make("run", APP=folder).stdout


def test_an_operator_with_no_inputs(tmp_path):
    passes(new(tmp_path / "source", EVERY_FEATURE, "--op", "Source", "--compute", "y = pi / 2"), 1)


@pytest.mark.skipif(not REAL_SPECS.is_dir(), reason="MODELS has no opspecs")
@pytest.mark.parametrize("name", sorted(path.stem for path in REAL_SPECS.glob("*.json")) or [""])
def test_real_spec(tmp_path, name):
    assert unwritten(new(tmp_path / name, REAL_SPECS / f"{name}.json")) == ["compute", "reference"]


def test_every_function(tmp_path):
    operands = {1: "x", 2: "x, y", 3: "x, y, 2"}
    special = {"leaky_relu": "x, 0.1", "pow": "abs(x), y"}
    special |= dict.fromkeys(("sqrt", "rsqrt", "log"), "abs(x)")
    terms = [f"{name}({special.get(name, operands[count])})" for name, count in ARITIES.items()]
    compute = "; ".join(f"z{i} = " + " + ".join(terms[i::8]) for i in range(8))
    types = "fp16 double"
    spec = write_spec(tmp_path, {"x": types, "y": types}, {f"z{i}": types for i in range(8)})
    folder = new(tmp_path / "all", spec, "--compute", compute)
    replace(folder / "main.c", r"\(7, 7151\)", "(7, 151)")
    passes(folder, 2, LOCAL_KIB=8, HARTS=1, VLEN=128, HOSTILE=1)


def test_every_integer_type(tmp_path):
    types = "int8 uint8 int16 uint16 int32 uint32 int64 bool"
    outputs = dict.fromkeys("abc", types)
    spec = write_spec(tmp_path, {"x": types, "y": types}, outputs, {"n": -2})
    compute = "a = x * y * 100 / (x - y); b = max(-x, n) + relu(x - y) ** 2; c = (x < y) - 7 / y"
    folder = new(tmp_path / "integers", spec, "--compute", compute)
    replace(folder / "main.c", r"\(7, 7151\)", "(7, 151)")
    passes(folder, 8, COPY="lazy", LOCAL_KIB=8)


def test_whole_formulas_stay_exact(tmp_path):
    formulas = {
        "a": "x + 2**4",
        "b": "x * 6364136223846793005 + 1",
        "c": "x * (n * 3 + 1) - n",
        "d": "x + 2**k + (2**64 - 1) * 3",
        "e": "x - 18446744073709551557",
    }
    types, values = "int64 uint64 double", {"n": 2**53 + 1, "k": 3}
    spec = write_spec(tmp_path, {"x": types}, dict.fromkeys(formulas, types), values)
    compute = "; ".join(f"{name} = {text}" for name, text in formulas.items())
    require("clang-format-22:clang-format-22")
    folder = new(tmp_path / "whole", spec, "--compute", compute)
    replace(folder / "main.c", r"\(7, 7151\)", "(7, 151)")
    passes(folder, 3)
    x = [2, 2**60 + 1, 2**63 - 1]
    with Device(app=folder) as device:
        for dtype in np.int64, np.uint64:
            results = device.run("fused", np.array(x, dtype), k=62)
            for got, text in zip(results, formulas.values(), strict=True):
                expected = [eval(text, values | {"x": each, "k": 62}) % 2**64 for each in x]
                assert got.view(np.uint64).tolist() == expected, text
        with pytest.raises(DeviceError, match="exponent -1 makes a fraction"):
            device.run("fused", np.array(x), k=-1)


def test_the_reference_catches_a_move_to_floats(tmp_path, monkeypatch):
    operator = read(write_spec(tmp_path, {"x": "int64"}, {"z": "int64"}))
    monkeypatch.setattr(precision, "work_type", lambda *_: "f64")
    layout = Layout(operator, parse("z = x + 2**4", operator))
    project.write(project.render(layout), tmp_path / "moved", force=False)
    done = make("run", APP=tmp_path / "moved")
    assert done.returncode and "but the reference gives" in done.stdout, done.stdout


def test_a_formula_against_numpy(tmp_path):
    """Its names are keywords, functions, and the templates' own."""
    types = "float fp16 bf16 int32"
    inputs = {"if": types, "exp?": types, "unused": "int8 int8 int8 int8"}
    outputs = {"if": types, "length?": "float float float float"}
    spec = write_spec(tmp_path, inputs, outputs, {"lambda": 0.5, "default": 3}, op="Div")
    compute = (
        "self = 1 / 2 - if * lambda\n"
        "length = where(self > exp, exp(-self ** 2), 2 ** -exp) - default / 2 - -if\n"
        "if = length * self - (exp - if)"
    )
    require("clang-format-22:clang-format-22")
    folder = new(tmp_path / "awkward", spec, "--compute", compute)
    lint(folder)
    passes(folder, 4, COPY="direct")

    x, y = np.random.default_rng(1).normal(size=(2, 5, 4001)).astype(np.float32)
    s = 0.5 - x * 0.25
    length = np.where(s > y, np.exp(-(s**2)), 2**-y) - 1.5 + x
    unused = np.zeros(3, np.int8)
    with Device(app=folder) as device:
        got = device.call("div", [x, y, unused], {"lambda": 0.25}, outputs=2)
        np.testing.assert_allclose(got, [length * s - (y - x), length], rtol=1e-5, atol=1e-5)
        [alone] = device.call("div", [x, y, unused], {"lambda": 0.25}, outputs=1)
        np.testing.assert_array_equal(alone, got[0])
        with pytest.raises(DeviceError, match="exp is missing"):
            device.call("div", [x, None, unused], {})
        with pytest.raises(DeviceError, match=r"exp has shape \[4001\], if has \[5,4001\]"):
            device.call("div", [x, y[0], unused], {})


def test_the_projects_own_makefile(tmp_path):
    folder = new(tmp_path / "div", DIV_SPEC, "--compute", "z = x / y")
    folder = folder.rename(tmp_path / "moved, it's $HOME #1")
    assert "2 passed, 0 failed" in run("make", "run", "VLEN=128", cwd=folder)
    run("make", cwd=folder)
    assert (folder / "build/firmware.elf").read_bytes().startswith(b"\x7fELF")
    assert "VLEN is '100'" in run("make", "run", "VLEN=100", cwd=folder, ok=False)

    x, y = np.random.default_rng(2).uniform(1, 9, (2, 1000)).astype(np.float16)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    run(TILECORE, "op", "DivCustom", "x.npy", "y.npy", "-o", "z.npy", "--app", folder, cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), x / y)

    # The tilecore that made it is gone.
    (folder / ".tilecore").write_text(f"{tmp_path}/gone/tilecore.mk\n")
    assert "tilecore was not found" in run("make", cwd=folder, ok=False, PATH=BARE_PATH)
    run("make", cwd=folder, PATH=f"{TILECORE.parent}:{BARE_PATH}")

    replace(folder / "Makefile", "VERSION := 1", "VERSION := 2")
    newer = run("make", cwd=folder, ok=False, PATH=f"{TILECORE.parent}:{BARE_PATH}")
    assert "needs a newer tilecore" in newer

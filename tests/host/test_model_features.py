"""`tilecore model` and `tilecore profile` with ONNX files, state, branches and users' operators."""

import contextlib
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from flatbuffers import flexbuffers

from model_support import command
from onnx_networks import Network
from support import ROOT, build_unchecked, make
from tflite_builder import Layer, Model, Tensor, constant, serialize
from tilecore.errors import TilecoreError
from tilecore.model import compiler, emitter, reader
from tilecore.model.ops import elementwise
from tilecore.model.readers import onnx_model


@pytest.fixture
def tilecore(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return command(monkeypatch, capsys)


@pytest.fixture
def open_model(tilecore):
    """m.onnx, with its weights in a file beside it, and x.npy. Gives what the output must be."""
    net = Network()
    x, w = net.input(3, 20, declared=("batch", 20)), net.weights(20, 30)
    y = net.Sin(net.Softmax(net.MatMul(x, w)))
    net.save("m.onnx", y, save_as_external_data=True, location="weights")
    np.save("x", net.sample[0])
    powers = np.exp(net.sample[0] @ w)
    return np.sin(powers / powers.sum(1, keepdims=True))


def test_an_onnx_file_runs_and_is_verified(tilecore, open_model):
    status, text = tilecore("model", "m.onnx", "x.npy", "-o", "y.npy", "--verify", "--harts", 2)
    assert status == 0 and "verified against onnxruntime" in text, text
    np.testing.assert_allclose(np.load("y.npy"), open_model, 1e-5)


@pytest.mark.parametrize(
    "flag", ["--dim=batch=7", "--shape=7,20", "--shape=x0=[7, 20]", "--shape=7x20"]
)
def test_flags_settle_open_axes(tilecore, open_model, flag):
    status, text = tilecore("model", "m.onnx", flag)
    assert (
        status == 0 and "'x0' float32[batch,20] is compiled as [7, 20]" in text and "4,200" in text
    )


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("m.onnx --dim size=3", r"open axis of 'x0' float32\[batch,20\]"),
        ("m.onnx --shape 3,21", r"--shape \[3, 21\] does not suit"),
        ("m.onnx --shape y=3,20", "must name one of the inputs"),
        ("m.onnx x.npy -o y --dim batch=4", r"x.npy has shape \[3, 20\], against"),
        ("m.onnx x.npy -o y --stream", "each step of x.npy has the wrong shape"),
        ("m.onnx --app nowhere", "is not a folder"),
        ("half.onnx", "half.onnx is truncated or damaged"),
        ("pointer.onnx", "git lfs pull"),
        ("elsewhere/m.onnx", "cannot read the external data of .*weights"),
    ],
)
def test_refusals(tilecore, open_model, words, complaint):
    content = Path("m.onnx").read_bytes()
    Path("elsewhere").mkdir()
    Path("elsewhere/m.onnx").write_bytes(content)
    Path("half.onnx").write_bytes(content[: len(content) // 2])
    Path("pointer.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    status, text = tilecore("model", *words.split())
    assert status == 1 and re.search(complaint, text) and not Path("y").exists(), text


def test_verify_names_the_first_layer_that_differs(tilecore, open_model, monkeypatch):
    wrong = {"Softmax": lambda layer: elementwise.apply("Sigmoid", layer[0])}
    monkeypatch.setitem(onnx_model.LAYERS_BY_DOMAIN, "", onnx_model.LAYERS_BY_DOMAIN[""] | wrong)
    status, text = tilecore("model", "m.onnx", "--verify", "--harts", 1)
    assert status == 1 and "the first layer that differs is 1, Softmax (tensor 't1_0')" in text, (
        text
    )


def test_verify_says_what_to_install(tilecore, open_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "tilecore[verify]" in tilecore("model", "m.onnx", "--verify")[1]


def test_refusals_are_grouped_by_cause(tilecore):
    net = Network()
    x = net.input(4, 4)
    net.save(
        "m.onnx",
        *(net.Relu(getattr(net, op)(x)) for op in ["Det", "NonZero"] * 100),
        net.Add(x, [1.0] * 3),
    )
    assert tilecore("model", "m.onnx")[1].splitlines()[1:] == [
        "  layers 0, 2, 4 and 197 more, Det, NonZero: "
        "tilecore has no such operator; --app can supply it",
        "  layer 400, Add: its shapes do not broadcast ([4, 4] and [3])",
    ]


def test_an_input_that_decides_a_shape_becomes_a_constant(tilecore):
    net = Network()
    net.save("m.onnx", net.Neg(net.Reshape(net.input(6), net.input(data=[3, 2]))))
    assert "give inputs, so that 'x1' can be taken as constant" in tilecore("model", "m.onnx")[1]
    for name, array in zip("ab", net.sample, strict=True):
        np.save(name, array)
    status, text = tilecore("model", "m.onnx", "a.npy", "b.npy", "--emit", "p")
    assert status == 0 and "'x1', so that is now a constant: [3, 2]" in text, text
    assert "MODEL_INPUT_COUNT 1" in Path("p/model.h").read_text()


def test_damage_to_an_onnx_file_gives_an_error_or_a_program(tmp_path):
    net, chance = Network(), random.Random(0)
    y = net.Conv(net.input(1, 2, 4, 4), net.weights(2, 2, 1, 1), strides=[1, 2], pads=[0, 1, 0, 1])
    y = net.Resize(net.Slice(y, [1], [3], [2]), "", [1.0, 1.0, 2.0, 2.0], mode="linear")
    content = net.save(tmp_path / "m.onnx", net.ReduceMean(net.Transpose(y), axes=[0])).read_bytes()
    for _ in range(600):
        damaged = bytearray(content)
        damaged[chance.randrange(len(content))] = chance.choice([0, 1, 4, 127, 255])
        (tmp_path / "m.onnx").write_bytes(damaged)
        with contextlib.suppress(TilecoreError):
            emitter.model_files(compiler.compile_graph(reader.read(tmp_path / "m.onnx")), "m")


def test_large_data_bypasses_the_compiler_and_the_console(tilecore, tmp_path):
    net = Network()
    table = net.weights(30000, 20)
    net.save("m.onnx", net.Gather(table, net.input(data=net.random.integers(0, 30000, 1000))))
    np.save("x", net.sample[0])
    assert (
        tilecore("model", "m.onnx", "x.npy", "-o", "y.npy", "--emit", "my p", "--harts", 1)[0] == 0
    )
    assert np.array_equal(np.load("y.npy"), table[net.sample[0]])
    assert Path("my p/model_constants.c").stat().st_size < 1000
    assert len(make("run", APP=tmp_path / "my p", HARTS=1).stdout) < 1000
    assert Path("my p/outputs.bin").read_bytes() == table[net.sample[0]].tobytes()


def running_sum():
    """It starts from 10, and gives each sum before it adds to it."""
    x, before, after = (Tensor("float32", (2,)) for _ in range(3))
    own, other = Tensor("resource", ()), Tensor("resource", ())
    start = [Layer("VAR_HANDLE", [], other, {"SharedName": "sum"})]
    start += [Layer("ASSIGN_VARIABLE", [other, constant([10, 10], "float32")], [], {})]
    layers = [
        Layer("CALL_ONCE", [], [], {"InitSubgraphIndex": 1}),
        Layer("VAR_HANDLE", [], own, {"SharedName": "sum"}),
        Layer("READ_VARIABLE", [own], before, {}),
        Layer("ADD", [before, x], after, {}),
        Layer("ASSIGN_VARIABLE", [own, after], [], {}),
    ]
    return serialize(Model([x], [before], layers, [Model(layers=start)]))


def test_a_model_with_state_runs_over_a_stream_and_is_reset(tilecore, tmp_path):
    Path("m.tflite").write_bytes(running_sum())
    np.save("x", np.array([[1, 2], [3, 4], [5, 6]], "float32"))
    status, text = tilecore(
        "model",
        "m.tflite",
        "x.npy",
        "--stream",
        "-o",
        "y.npy",
        "--emit",
        "p",
        "--verify",
        "--harts",
        1,
    )
    assert status == 0 and "verified against LiteRT" in text and "state: 8 bytes" in text, text
    assert np.load("y.npy").tolist() == [[10, 10], [11, 12], [14, 16]]
    main = Path("p/main.c").read_text()
    run = "TC_MUST(model_run("
    Path("p/main.c").write_text(
        main.replace(run, f"TC_MUST(model_init(NULL)); if (sample == 2) model_reset(); {run}")
    )
    printed = re.findall(r"output 0: (\w+)", make("run", APP=tmp_path / "p", HARTS=1).stdout)
    assert np.frombuffer(bytes.fromhex("".join(printed)), "float32").tolist() == [
        10,
        10,
        11,
        12,
        10,
        10,
    ]


def test_only_the_branch_that_is_taken_runs_and_is_profiled(tilecore, monkeypatch):
    net, then, otherwise = (Network(prefix=name) for name in "tab")
    x = y = net.input(2, 8)
    for _ in range(300):  # more than one sequence holds
        y = otherwise.Softmax(y)
    branches = {
        "then_branch": then.graph(then.MatMul(x, then.weights(8, 8))),
        "else_branch": otherwise.graph(y),
    }
    net.save("m.onnx", net.If(net.Greater(net.ReduceSum(x, keepdims=0), 0.0), **branches))
    np.save("x", np.stack([abs(net.sample[0]), -abs(net.sample[0])]))
    status, text = tilecore("model", "m.onnx", "x.npy", "--stream", "--verify", "--harts", 2)
    assert status == 0 and re.search(r"plans: [\d,]+ bytes \([\d,]+ are used", text), text
    np.save("x", abs(net.sample[0]))
    build_unchecked(monkeypatch)
    status, text = tilecore("profile", "m.onnx", "x.npy", "--harts", 2)
    assert status == 0 and "Softmax" not in text, text
    assert re.search(r"\n +3 +MatMul +float32\[2,8\] +[\d,]+ +[\d.]+% +0\.\d\d +Gemm\n", text), text


def test_a_custom_operator_comes_from_an_app(tilecore, tmp_path):
    x, text = Tensor("float32", (2,)), Tensor("uint8", (1,))
    options = {"flag": True, "real": 2, "text": 'a"\\??/é', "int32s": [3], "floats": [0.5], "T": 0}
    layer = Layer("ECHO", [x], text, bytes(flexbuffers.Dumps(options | {"strings": ["*/"]})))
    Path("m.tflite").write_bytes(serialize(Model([x], [text], [layer])))
    np.save("x", np.ones(2, "float32"))
    app = ROOT / "tests/programs/served"  # It prints floats, which a checked build's printf can.
    status, printed = tilecore("model", "m.tflite", "x.npy", "-o", "y", "--app", app, "--check")
    assert status == 0, printed
    assert np.load("y").tobytes().decode() == "1 -7 2 'a\"\\??/é' 3,1,2,0.5,*/,"


def test_an_app_may_have_a_main_of_its_own(tilecore, tmp_path):
    net = Network()
    x, y = (net.input(data=net.weights(8, 2048, low=1, high=2).astype("float16")) for _ in "xy")
    net.save("m.onnx", net.Neg(net.DivCustomTemplate(x, y, domain="mine")))
    for name, array in zip("ab", net.sample, strict=True):
        np.save(name, array)
    status, text = tilecore(
        "model", "m.onnx", "a.npy", "b.npy", "--emit", "p", "--app", ROOT / "examples/div_custom"
    )
    assert status == 0, text
    assert (-net.sample[0] / net.sample[1]).tobytes().hex() in make(
        "run", APP=tmp_path / "p"
    ).stdout

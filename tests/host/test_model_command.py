"""`tilecore model`: its files, its refusals, and the project that it emits."""

import contextlib
import functools
import itertools
import random
import re
import subprocess
import tracemalloc

import numpy as np
import pytest

from model_support import command, compile_network, run_program
from support import build_unchecked, make
from tflite_builder import Layer, Model, Tensor, constant, serialize
from tflite_networks import PROBABILITY, RELU, Network
from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.model import arena, compiler, emitter, execution, reader
from tilecore.model.views import Buffer


@pytest.fixture
def net():
    net = Network()
    x = net.conv(net.input(1, 6, 5, 3), 8, (3, 3), activation=RELU, output=False)
    y = net.add("ADD", [x, net.input(8)], net.affine(0.3, 0.4), FusedActivationFunction=0)
    net.add("SOFTMAX", [net.dense(y, 4, depth=240, output=False)], PROBABILITY, Beta=1.0)
    return net


@pytest.fixture
def tilecore(net, tmp_path, monkeypatch, capsys):
    """Runs the command beside m.tflite, a.npy and b.npy. Gives its status and all it printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.tflite").write_bytes(serialize(net, tensor_name='*/ "é\\\n'))
    for name, array in zip("ab", net.sample(), strict=True):
        np.save(name, np.asfortranarray(array))
    return functools.partial(command(monkeypatch, capsys), "model")


def test_runs_and_reports(tilecore, net):
    status, text = tilecore(
        "m.tflite", "a.npy", "b.npy", "-o", "sum", "-o", "top.npy", "--harts", "2"
    )
    assert status == 0, text
    net.check([np.load("sum"), np.load("top.npy")])
    assert re.search(r"0 +CONV_2D +int8\[1,6,5,8\] +6,480\n", text)
    assert re.search(r"total +7,440\nflash: [\d,]+ bytes\n", text)
    assert re.search(r"plans: [\d,]+ bytes \([\d,]+ are used\)\n  workspace: 0 bytes", text)


def test_the_report_is_that_of_make_size(tilecore, tmp_path, monkeypatch):
    build_unchecked(monkeypatch)
    status, text = tilecore(
        "m.tflite", "--emit", "p", "--arch", "rv32im_zve32x", "--stack-kib", "4"
    )
    assert status == 0, text
    parts = {
        name: int(number.replace(",", ""))
        for name, number in re.findall(r"(?m)^ *(.+?): ([\d,]+) bytes", text)
    }
    own = ["make", "-C", "p", "size", "ARCH=rv32im_zve32x", "STACK_KIB=4"]
    own += [f"TILECORE_MK={firmware.PROJECT_MAKEFILE}"]
    sizes = subprocess.check_output(own, env=firmware.make_environment(), text=True)
    for line, part in ("RAM in all", "RAM"), ("code and constants", "flash"):
        # Each holds the path of its own main.c, which moves the alignment of what follows.
        assert abs(int(re.search(rf"{line}: (\d+)", sizes)[1]) - parts[part]) <= 128
    in_ram = "arena", "plans", "workspace", "the runtime's variables", "stacks and local buffers"
    assert sum(parts[name] for name in in_ram) == parts["RAM"] < 20 << 10


def test_a_listing_builds_nothing_and_says_what_it_leaves_out(tilecore, monkeypatch):
    monkeypatch.setattr(firmware, "make", None)
    status, text = tilecore("m.tflite")
    assert status == 0 and "besides code" in text and "besides stacks" in text, text


def test_emitted_project_runs_at_any_vlen(tilecore, net, tmp_path):
    folder = tmp_path / "my project"
    assert tilecore("m.tflite", "a.npy", "b.npy", "--emit", str(folder), "--name", "net")[0] == 0
    assert "#define NET_FORMAT_VERSION 3" in (folder / "net.h").read_text()
    expected = [net.values[tensor].tobytes().hex() for tensor in net.outputs]
    by_checkout = make("run", APP=folder, VLEN=128, HARTS=1)
    own = ["make", "-C", folder, "run", "VLEN=1024", f"TILECORE_MK={firmware.PROJECT_MAKEFILE}"]
    by_itself = subprocess.run(own, env=firmware.make_environment(), capture_output=True, text=True)
    for done in by_checkout, by_itself:
        assert re.findall(r"output \d: (\w+)", done.stdout) == expected, done
        assert "warning" not in done.stdout + (done.stderr or "")


def test_an_emitted_project_asks_for_the_memory_that_it_needs(tilecore, tmp_path, monkeypatch):
    monkeypatch.setattr(execution, "SPARE_MIB", 700)
    assert tilecore("m.tflite", "--emit", "p")[0] == 0
    assert "MEMORY_MIB ?= 700" in (tmp_path / "p/Makefile").read_text()


def test_emitting_again_keeps_the_users_files(tilecore, tmp_path):
    assert tilecore("m.tflite", "--emit", ".")[0] == 0
    generated = (tmp_path / "model.c").read_text()
    (tmp_path / "main.c").write_text("mine")
    (tmp_path / "app.mk").unlink()
    (tmp_path / "model.c").write_text(f"{emitter.MARKER} stale")
    assert tilecore("m.tflite", "--emit", ".", "--vlen", "128", "--harts", "1")[0] == 0
    assert [(tmp_path / name).read_text() for name in ("main.c", "model.c")] == ["mine", generated]
    assert not (tmp_path / "app.mk").exists()
    (tmp_path / "other.c").write_text("mine")
    status, text = tilecore("m.tflite", "--emit", ".", "--name", "other")
    assert status == 1 and "other.c was not made by" in text
    assert [path.read_text() for path in tmp_path.glob("other*")] == ["mine"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (
            "m.tflite b.npy a.npy -o y -o z",
            r"b.npy has the wrong shape: it is int8\[8\].*\[1,6,5,3\]",
        ),
        (
            "m.tflite f.npy b.npy -o y -o z",
            r"wrong type: it is float32.* with scale 0.0\d+ and zero",
        ),
        ("m.tflite a.npy -o y -o z", r"takes 2 input\(s\), not 1"),
        ("m.tflite a.npy b.npy -o y", r"has 2 output\(s\), not 1"),
        ("m.tflite a.npy b.npy -o y -o y", "one file twice"),
        ("m.tflite a.npy b.npy -o y -o m.tflite", "would overwrite the model"),
        ("m.tflite a.npy b.npy", "inputs need -o"),
        ("a.npy a.npy -o y", "a.npy is not a TFLite model"),
        ("empty a.npy -o y", "empty is not a TFLite model"),
        ("half a.npy -o y", "half is truncated"),
        ("future a.npy -o y", "schema has version 4"),
        ("missing a.npy -o y", "cannot read missing"),
        ("m.tflite --emit y --name 2x", "must be a C identifier"),
        ("m.tflite --emit y --name string", "would hide the C library's <string.h>"),
        ("m.tflite --emit a.npy", "is not a folder"),
    ],
)
def test_refusals(tilecore, net, tmp_path, words, complaint):
    content = serialize(net)
    files = {
        "empty": b"",
        "half": content[: len(content) // 2],
        "future": serialize(net, version=4),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    np.save("f", net.sample()[0].astype("float32"))
    status, text = tilecore(*words.split())
    assert status == 1 and re.search(complaint, text), text
    assert not (tmp_path / "y").exists()


def test_no_name_may_hide_a_header_that_is_included(tilecore, tmp_path):
    assert tilecore("m.tflite", "--emit", "app")[0] == 0
    (tmp_path / "app/app.mk").write_text("APP_CFLAGS += -H\n")
    listing = make("image", APP=tmp_path / "app").stdout
    included = set(re.findall(r"(?m)^\.+ .*/include/+([a-z]\w*)\.h$", listing))
    assert "string" in included and included <= emitter.SYSTEM_HEADERS


def test_results_keep_their_permissions(tilecore, tmp_path):
    private = [tmp_path / "y", tmp_path / "model.c"]
    for path in private:
        path.write_text(emitter.MARKER)
        path.chmod(0o600)
    assert tilecore("m.tflite", "a.npy", "b.npy", "-o", "y", "-o", "z", "--emit", ".")[0] == 0
    for path in private:
        assert path.stat().st_mode & 0o777 == 0o600 and path.read_bytes() != emitter.MARKER.encode()


def test_open_axes_are_set_before_any_layer_is_judged(tilecore, tmp_path):
    """The file's own 1x1 image is smaller than the window."""
    x, y = (Tensor("float32", (1, 1, 1, 1), signature=(1, -1, -1, 1)) for _ in range(2))
    flat, taps = Tensor("float32", (1, 1), signature=(1, -1)), np.arange(9).reshape(3, 3)
    weights = constant(taps.reshape(1, 3, 3, 1), "float32")
    geometry = {"Padding": 1, "StrideH": 1, "StrideW": 1}
    layers = [Layer("CONV_2D", [x, weights], y, geometry), Layer("RESHAPE", [y], flat, {})]
    (tmp_path / "open").write_bytes(serialize(Model([x], [flat], layers)))
    image = np.arange(40, dtype="float32").reshape(8, 5)
    np.save("x", image.reshape(1, 8, 5, 1))
    status, text = tilecore("open", "x.npy", "-o", "y")
    assert status == 0, text
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3))
    assert np.array_equal(np.load("y"), (windows * taps).sum((2, 3)).reshape(1, 18))
    assert "give inputs to set them" in tilecore("open")[1]


@pytest.mark.parametrize(("name", "copies"), [("CONCATENATION", 2), ("PACK", 300)])
def test_constants_that_multiply_are_refused_in_little_memory(tmp_path, name, copies):
    x, grown, layers = Tensor("float32", (1,)), constant([1], "float32"), []
    for _ in range(36):
        layers.append(Layer(name, [grown] * copies, grown := Tensor("float32", (1,)), {}))
    tracemalloc.start()
    try:
        with pytest.raises(TilecoreError, match=r"would take over (128 MiB|1 GiB)"):
            compile_network(Model([x], [x], layers), tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 140 << 20
    finally:
        tracemalloc.stop()


def test_an_arena_of_140_megabytes(tilecore, tmp_path):
    """Only its ends are computed on, to keep the test short."""
    x, y = Tensor("float32", (4,)), Tensor("float32", (4,))
    program = compile_network(Model([x], [y], [Layer("RELU", [x], y, {})]), tmp_path)
    program.arena_bytes = 140_000_000
    program.outputs[0].view.buffer.offset = program.arena_bytes - 16
    sample = [np.array([-1, 2, -3, 4], "float32")]
    assert run_program(program, [sample], HARTS=1).outputs[0][0].tolist() == [0, 2, 0, 4]
    assert execution.memory_for(program) == {}
    program.arena_bytes = compiler.MAX_ARENA
    assert execution.memory_for(program)["MEMORY_MIB"] > 1024


def test_names_every_unsupported_layer(net, tmp_path):
    x, wide, real = net.outputs[0], Tensor("int16", (1, 4), 0.1), Tensor("float32", (1, 4))
    odd = Tensor("int8", x.shape, 0.1)
    net.inputs += [wide, real]
    net.layers += [
        Layer("SVDF", [x], odd, {}),
        Layer("RELU", [odd], Tensor("int8", x.shape, 0.1), {}),
        Layer("MyOwn", [odd], Tensor("int8", x.shape, 0.1), {}),
        Layer("LOGISTIC", [wide], Tensor("int16", (1, 4), 0.1), {}),
        Layer("RFFT2D", [real], Tensor("float32", (1, 1)), {}),
        Layer("ADD", [x, x], Tensor("int8", x.shape, 0.1), {"FusedActivationFunction": 4}),
    ]
    with pytest.raises(TilecoreError) as raised:
        compile_network(net, tmp_path)
    assert str(raised.value).split("\n  ")[1:] == [
        "layers 4, 8, SVDF, RFFT2D: tilecore has no such operator",
        "layer 6, CUSTOM 'MyOwn': tilecore has no such operator; --app can supply it",
        "layer 7, LOGISTIC: its input is quantised to int16",
        "layer 9, ADD: its fused activation is TANH",
    ]


@pytest.mark.parametrize("style", [{"opcodes": "byte"}, {"opcodes": "word"}, {"outside": True}])
def test_exporters_styles_compile_alike(net, tmp_path, style):
    usual, other = (compile_network(net, tmp_path, **each) for each in ({}, style))
    assert emitter.model_files(other, "m") == emitter.model_files(usual, "m")


def test_damage_gives_an_error_or_a_program(net, tmp_path):
    path, chance = tmp_path / "damaged", random.Random(1)
    for outside in False, True:
        content = serialize(net, outside=outside)
        for length in range(8, len(content) - 16, len(content) // 40):
            path.write_bytes(content[:length])
            with pytest.raises(TilecoreError, match="damaged"):
                reader.read(path)
    for _ in range(600):
        content = bytearray(serialize(net))
        content[chance.randrange(1400)] = chance.choice([0, 1, 4, 127, 255])
        path.write_bytes(content)
        with contextlib.suppress(TilecoreError):
            emitter.model_files(compiler.compile_graph(reader.read(path)), "m")


@pytest.mark.parametrize("longest", [1, 3, 8])
def test_arena_is_tight_and_never_overlaps(longest):
    chance = random.Random(longest)
    for _ in range(10):
        lives = {
            Buffer(4 * chance.randint(1, 3000), 4): (time, time + chance.randint(1, longest))
            for time in range(40)
        }
        size = arena.arrange(lives)
        alive = [[b for b, (first, last) in lives.items() if first <= t <= last] for t in range(50)]
        assert size <= 1.1 * max(sum(buffer.size for buffer in group) for group in alive)
        for group in alive:
            spans = sorted((buffer.offset, buffer.offset + buffer.size) for buffer in group)
            assert all(
                end <= start for (_, end), (start, _) in itertools.pairwise([*spans, (size, 0)])
            )
        assert all(buffer.offset % 4 == 0 <= buffer.offset for buffer in lives)

"""Emitted projects: their size, their stored versions, and one model in several arenas."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from model_support import compile_network
from support import make
from test_model_mlperf import FOLDER, compiled
from tflite_networks import PROBABILITY, RELU, Network
from tilecore import firmware
from tilecore.model import emitter, execution

TILECORE = Path(sys.executable).with_name("tilecore")
SAMPLES = Path(__file__).parent / "samples"
# `make size-test` gives the ISA of the documented figures. Without compressed instructions, code is
# a third larger, but other tests have built that library already.
ARCH = os.environ.get("SMALL_ARCH", "rv32im_zve32x")
KEYWORD_KIB, LEAST_KIB = {"rv32imc_zve32x": (80, 38), "rv32im_zve32x": (96, 48)}[ARCH]
SMALL = {"BOARD": "virt-rv32-int", "ARCH": ARCH, "STACK_KIB": 4, "CHECK": 0}
FLOAT_PRINTF_OR_HEAP = r"dtoa|__\w+df3|malloc"


def run_small(program, samples, tmp_path):
    """Gives the outputs, the sizes and the names of the symbols."""
    with execution.scratch_project(execution.project(program, samples[:1], "model")) as app:
        image = execution.measure(app, SMALL)
        firmware.make("image", {**SMALL, "APP": app, "OUT": tmp_path / "small.elf"})
        emitter.write(emitter.sample_files(samples, "model"), app)
        result = execution.run(program, samples, app, SMALL, 300)
    with (tmp_path / "small.elf").open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return result, image, " ".join(symbol.name for symbol in table.iter_symbols())


@pytest.mark.skipif(not FOLDER.is_dir(), reason=f"there is no {FOLDER}")
def test_the_keyword_model_fits_a_small_part(tmp_path):
    program, folder = compiled("kws_int8"), FOLDER / "kws_int8"
    samples = [[np.load(folder / f"input_{number}.npy")] for number in range(4)]
    result, image, symbols = run_small(program, samples, tmp_path)
    for number, (output,) in enumerate(result.outputs):
        assert np.array_equal(output, np.load(folder / f"output_{number}.npy"))
    assert image.flash <= KEYWORD_KIB << 10 and image.variables + image.harts <= 36 << 10
    assert result.plan_bytes <= 300 * len(program.launches) and result.workspace_bytes == 0
    assert "tc_int8_depthwise" in symbols
    assert not re.findall(f"{FLOAT_PRINTF_OR_HEAP}|by_pixels", symbols)


def test_a_model_of_288_macs_links_one_kernel(tmp_path):
    net = Network()
    net.dense(net.dense(net.dense(net.input(1, 1), 16, output=False), 16, output=False), 1)
    program = compile_network(net, tmp_path)
    assert sum(layer.macs for layer in program.layers) == 288
    result, image, symbols = run_small(program, [net.sample()], tmp_path)
    net.check(result.outputs[0])
    assert image.flash <= LEAST_KIB << 10
    assert "tc_int8_conv_singly" in symbols
    assert not re.findall(f"{FLOAT_PRINTF_OR_HEAP}|by_pixels|by_channels|depthwise", symbols)


def test_a_float_model_is_refused_by_an_integer_core(tmp_path):
    net = Network("float32")
    net.add("RELU", [net.input(5)])
    with execution.scratch_project(
        execution.project(compile_network(net, tmp_path), [net.sample()], "model")
    ) as app:
        assert "type f32, which this device lacks" in make("run", APP=app, **SMALL).stdout


def stored_project(version):
    stored = SAMPLES / f"model_version_{version}"
    return {path.stem: path.read_text() for path in stored.glob("*.txt")}


def outputs_of(files, **variables):
    with execution.scratch_project(files) as app:
        done = make("run", APP=app, **variables)
    assert done.returncode == 0 and "warning" not in done.stdout, done.stdout
    return done.stdout


@pytest.mark.parametrize(("version", "main_version"), [(1, 1), (2, 2), (3, 3), (3, 1)])
def test_stored_projects_run(version, main_version):
    files = stored_project(version) | {"main.c": stored_project(main_version)["main.c"]}
    assert f"MODEL_FORMAT_VERSION {version}" in files["model.h"]
    assert files.pop("expected") in outputs_of(files, HARTS=2)


def branching_network():
    net = Network()
    x = net.conv(net.input(1, 6, 5, 3), 8, (3, 3), activation=RELU, output=False)
    y = net.depthwise(x, 1, (3, 3), output=False)
    y = net.add("ADD", [x, y], net.affine(0.3, 0.4), FusedActivationFunction=0, output=False)
    y = net.add("CONCATENATION", [y, y], Axis=-1, output=False)
    net.add("SOFTMAX", [net.dense(y, 6, depth=480, output=False)], PROBABILITY, Beta=0.01)
    return net


@pytest.mark.parametrize(
    ("variables", "room"),
    [({"HARTS": 3}, None), ({"HARTS": 2, "CHECK": 1}, 900), (SMALL | {"STACK_KIB": 8}, None)],
    ids=["harts", "checked", "small"],
)
def test_one_model_preempts_itself_in_another_arena(tmp_path, variables, room):
    net = branching_network()
    program = compile_network(net, tmp_path)
    other = np.flip(net.sample()[0])
    files = execution.project(program, [net.sample(), [other]], "model")
    files["main.c"] = (SAMPLES / "preempting_main.c.txt").read_text()
    files["app.mk"] = f"APP_CFLAGS += -DMODEL_PLAN_ROOM={room}\n" if room else ""
    console = outputs_of(files, **variables)
    expected = net.values[net.outputs[0]].tobytes().hex()
    assert re.findall(r"inner: (\w+)", console) == [expected] * len(program.launches)
    alone, preempted = re.findall(r"outer: (\w+)", console)
    assert alone == preempted != expected


def test_each_launch_is_profiled(tmp_path):
    net = branching_network()
    files = execution.project(compile_network(net, tmp_path), [net.sample()], "model")
    console = outputs_of(files, PROFILE=1, CHECK=0, HARTS=2)
    assert net.values[net.outputs[0]].tobytes().hex() in console
    (tmp_path / "log").write_text(console)
    table = subprocess.check_output([TILECORE, "profile", "--log", "log"], cwd=tmp_path, text=True)
    for name in "QConv", "QDepthwiseConv", "QAdd", "Concat", "QFullyConnected", "QSoftmax":
        assert name in table

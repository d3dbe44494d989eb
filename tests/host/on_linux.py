"""BOARD=linux under qemu-user, for `make test-linux`. `make test` does not fetch its tools."""

import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, make, run_cases
from tilecore import Device, firmware, runner
from tilecore.errors import LinkError

LINUX = {"BOARD": "linux"}
PROGRAM = {**LINUX, "APP": "tests/programs/linux"}
MODELS = Path(os.environ.get("MODELS", ROOT.parent / "shared"))
CPUS = sorted(os.sched_getaffinity(0))
TILECORE = Path(sys.executable).with_name("tilecore")


@functools.cache
def command(**variables):
    return firmware.qemu_command({**PROGRAM, **variables})


def run(arguments, environment=(), **variables):
    """The status and console of a case of tests/programs/linux. `env` sets the environment."""
    env, workers, *words, _ = command(**variables)
    console = bytearray()
    words = [env, workers, *environment, *words, f"tilecore: {arguments}"]
    return runner.run(words, 600, console.extend, subprocess.DEVNULL), console.decode()


def facts(arguments, environment=(), **variables):
    status, console = run(arguments, environment, **variables)
    assert status == 0 and console.endswith("done\n"), console
    return dict(re.findall(r"(?m)^(\w+)=(.*)$", console))


def succeed(*words, **options):
    environment = {**firmware.make_environment(), "PATH": f"{TILECORE.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        words, env=environment, capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "variables",
    [{}, {"VLEN": 128, "HARTS": 2, "COPY": "vector", "LOCAL_KIB": 8, "HOSTILE": 1}],
    ids=str,
)
def test_selftest(record_property, variables):
    output = run_cases(record_property, **LINUX, **variables)
    assert f"tilecore on linux: {variables.get('HARTS', 8)} workers" in output


def test_smoke(record_property):
    run_cases(record_property, **LINUX, APP="tests/smoke")


def test_a_core_without_zvfh_lacks_only_f16(record_property):
    output = run_cases(record_property, **LINUX, CPU_OPTIONS="zvfh=false,zfh=false", ARGS="cast")
    assert "no f16 (Zvfh)" in output


@pytest.mark.parametrize(
    "example",
    sorted(
        path.name for path in (ROOT / "examples").iterdir() if not (path / "README.md").exists()
    ),
)
def test_example(example):
    done = make("run", **LINUX, APP=f"examples/{example}")
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not (MODELS / "tinyllama").is_dir(), reason="MODELS has no tinyllama")
def test_llama():
    folder = MODELS / "tinyllama"
    case = json.loads((folder / "expected_1.json").read_text())
    files = f'"{folder}/stories260K.bin" "{folder}/tok512.bin"'
    arguments = f"{files} {case['steps']} {case['prompt']}"
    done = make("run", **LINUX, APP="examples/llama", ARGS=arguments, HARTS=3)
    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith((folder / "expected_1.txt").read_text() + "\n")


@pytest.mark.skipif(not (MODELS / "mlperf-tiny").is_dir(), reason="MODELS has no mlperf-tiny")
@pytest.mark.parametrize("name", ["ad_int8", "kws_int8", "resnet8_float", "vww_int8"])
def test_model(name, tmp_path):
    folder = MODELS / "mlperf-tiny" / name
    files = folder / "model.tflite", folder / "input_0.npy"
    succeed(TILECORE, "model", *files, "-o", tmp_path / "out.npy", "--board", "linux")
    expected = np.load(folder / "output_0.npy")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, 0, 1e-5)
    if name == "kws_int8":
        succeed(TILECORE, "model", *files, "--emit", tmp_path / "project")
        printed = succeed("make", "-C", tmp_path / "project", "run", "BOARD=linux")
        assert f"output 0: {expected.tobytes().hex()}\n" in printed


def test_a_generated_project_runs_and_leaves_a_program(tmp_path):
    project = tmp_path / "my project"
    spec = ROOT / "examples/div_custom/div_custom.json"
    succeed(TILECORE, "new", spec, "-o", project, "--compute", "z = x / y")
    assert " passed, 0 failed" in succeed("make", "-C", project, "run", "BOARD=linux")
    succeed("make", "-C", project, "BOARD=linux")
    assert [path.name for path in (project / "build").iterdir()] == ["firmware.elf"]
    assert " passed, 0 failed" in succeed(*command()[2:-2], project / "build/firmware.elf")


def test_the_selftest_command():
    assert " passed, 0 failed" in succeed(TILECORE, "selftest", "--board", "linux", "stream")


def test_the_op_command(tmp_path):
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    np.save(tmp_path / "x.npy", x)
    succeed(
        TILECORE, "op", "Mul", "x.npy", "x.npy", "-o", "y.npy", "--board", "linux", cwd=tmp_path
    )
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), x * x)


def test_a_device_outlives_its_server():
    x = np.random.default_rng(0).integers(0, 256, 50_000, np.uint8)
    with Device(**LINUX, HARTS=3) as device:
        assert (device.info.board, device.info.workers) == ("linux", 3)
        np.testing.assert_array_equal(device.run("Add", x, x[::-1]), x + x[::-1])
        device._session.transport.process.kill()
        with pytest.raises(LinkError, match="lost the connection to the Linux program"):
            device.run("Add", x, x)
        np.testing.assert_array_equal(device.run("Add", x[:9], x[:9]), x[:9] + x[:9])
        server = device._session.transport.process
    assert server.poll() is not None


def test_the_variables_reach_the_device():
    assert facts("device") == {
        "board": "linux",
        "workers": "8",
        "vlen": "256",
        "local": "65536",
        "copy": "direct",
        "f16": "1",
        "caches": "32768 4 524288",
    }
    other = facts("device", HARTS=32, VLEN=1024, LOCAL_KIB=9, COPY="lazy")
    assert (
        other.items() >= {"workers": "32", "vlen": "1024", "local": "9216", "copy": "lazy"}.items()
    )


def test_the_kernel_s_caches_are_used():
    assert facts("device", ("PRETEND=caches",))["caches"] == "65536 8 2097152"


@pytest.mark.parametrize("cpus", [CPUS[:1], CPUS[:2]], ids=str)
def test_there_is_a_worker_for_each_cpu_allowed(cpus):
    only = "TILECORE_WORKERS=", "taskset", "-c", ",".join(map(str, cpus))
    assert facts("device", only)["workers"] == str(len(cpus))


@pytest.mark.parametrize(
    "setting", [*(f"TILECORE_WORKERS={text}" for text in (0, 33, -1, "2x")), "TILECORE_CLOCK=sun"]
)
def test_a_bad_setting_is_named(setting):
    status, console = run("device", (setting,))
    assert status == 1 and console.startswith("tilecore: {} is '{}'".format(*setting.split("=")))


@pytest.mark.parametrize("kernel", ["", "no-hwprobe"])
@pytest.mark.parametrize(
    ("core", "message"),
    [
        ("rv64", "needs a vector unit (V), which"),
        ("rv64,zve32x=true,elen=32", "needs 64-bit vectors (Zve64x)"),
        ("rv64,zve64f=true", "needs f64 vectors (Zve64d)"),
        ("rv64,v=true,zba=false", "needs Zba"),
        ("rv64,v=true,zbb=false", "needs Zbb"),
        ("rv64,zve64d=true,vlen=64", "needs a VLEN of 128, and the core has 64"),
    ],
)
def test_what_the_core_lacks_is_named(core, message, kernel):
    env, _, qemu, *_, program, _ = command()
    if "zve" in core:  # qemu-user 10 does not report these.
        kernel += " kernel-claims-v"
    words = [env, f"PRETEND={kernel}", qemu, "-cpu", core, program, "device"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr


def test_an_old_kernel_is_not_taken_at_its_word():
    old = "PRETEND=no-hwprobe"
    assert facts("device", (old,))["f16"] == "1"
    assert facts("device", (old,), CPU_OPTIONS="zvfh=false")["f16"] == "0"
    status, console = run("device", (f"{old} kernel-lacks-v",))
    assert status == 1 and "the kernel does not support" in console
    status, console = run("device", (f"{old} kernel-claims-v",), QEMU_CPU="rv64,v=false", VLEN=128)
    assert status == 1 and "of version 1.0" in console


@pytest.mark.parametrize(
    "setting", ["PRETEND=counter-traps", "PRETEND=counter-stands", "TILECORE_CLOCK=timer"]
)
def test_the_clock_falls_to_the_timer(setting):
    read = facts("clock_readings", (setting,))
    assert (read["hz"], int(read["cpus"])) == ("1000000000", len(CPUS))
    assert 0.05 <= int(read["ticks"]) / 1e9 <= float(read["seconds"])  # It sleeps for 50 ms.


@pytest.mark.parametrize("workers", [2, 8])
def test_cycles_come_from_one_cpu(workers):
    read = facts("clock_readings", ("PRETEND=counters-differ", f"TILECORE_WORKERS={workers}"))
    assert (read["hz"], read["cpus"]) == ("0", "1")


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("case", ["rivals", "kept_message", "forks", "signals"])
def test_threads(case, workers):
    assert run(case, (f"TILECORE_WORKERS={workers}",)) == (0, "done\n")


def test_a_thread_s_launches_end_before_it_does():
    status, console = run("thread_exit")
    assert (status, console.splitlines()) == (
        0,
        [
            "tilecore: a thread ended without waiting for a launch that failed: "
            "Task: block 2: failure 10.",
            "done",
        ],
    )


@pytest.mark.parametrize(
    ("arguments", "report"),
    [
        ("crash 0", r"last wordsTRAP on worker 0: access .* address 0x8,.*\n.* Task, block 0\n"),
        ("crash 5", r"last wordsTRAP on worker 5: access .* address 0x8,.*\n.* Task, block 5\n"),
        ("crash_planning", r"TRAP on worker 0: illegal .*\n  while planning operator Planner\n"),
        ("deep 0", r"TRAP on worker 0: stack overflow .*STACK_KIB.*\n.* Task, block 0\n"),
        ("deep 3", r"TRAP on worker 3: stack overflow .*\n.* Task, block 3\n"),
        ("deep_in_thread 0", r"TRAP on worker 0: stack overflow .*\n.* Task, block 0\n"),
    ],
)
def test_a_crash_names_the_operator(arguments, report):
    status, console = run(arguments)
    assert status == 70 and re.fullmatch(report, console), console


@pytest.mark.parametrize("block", [0, 3])
def test_stack_kib_makes_room(block):
    assert run(f"deep {block}", STACK_KIB=13 << 10) == (0, "12288 frames\ndone\n")


def test_the_least_stack_is_enough_for_the_library():
    assert run("rivals", ("TILECORE_WORKERS=2",), STACK_KIB=4) == (0, "done\n")


def test_statuses():
    assert run("leave 3") == (3, "")
    assert run("abort", ("prlimit", "--core=0"))[0] == 134
    status, console = run("must")
    assert status == 1 and re.search(r"main\.c:\d+: TC_ERROR_ARGUMENT: tc_synchronize", console)
    done = make("run", **PROGRAM, ARGS="leave 3")
    assert done.returncode != 0 and "exited with status 3" in done.stdout
    done = make("run", **PROGRAM, ARGS="hang", TIMEOUT=3)
    assert done.returncode != 0 and "hanging\n\ntilecore: stopped after 3 s" in done.stdout


def test_arguments_are_split_as_on_a_board():
    done = make("run", **LINUX, APP="tests/programs/echo", ARGS="""0 "a b" it's -cpu $x,* ''""")
    assert done.stdout.endswith("[0][a b][it's][-cpu][$x,*][]end\n")


def test_a_riscv_machine_runs_the_program_itself(tmp_path):
    """The cross compiler plays that machine's own, so this can see the command but not run it."""
    found = succeed(ROOT / "scripts/toolchain.sh", "linux")
    gcc = re.search(r"(?m)^LINUX_GCC := (.*)$", found)[1]
    for name, script in ("uname", "echo riscv64"), ("gcc", f'exec {gcc} "$@"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TILECORE_CACHE": tmp_path / "cache"}

    def native(**variables):
        words = firmware.make_command("qemu-command", {**PROGRAM, "BUILD": tmp_path, **variables})
        return subprocess.run(
            [*words, "--old-file=built"], env=environment, capture_output=True, text=True
        )

    env, program, arguments = native(ARGS="a b").stdout.splitlines()
    assert (env, Path(program).suffix, arguments) == ("env", ".elf", "tilecore: a b")
    assert native(HARTS=2).stdout.splitlines()[:3] == ["env", "TILECORE_WORKERS=2", program]
    assert "VLEN is for an emulator" in native(VLEN=128).stderr
    assert not (tmp_path / "cache").exists()


def test_the_benchmark_times_its_workloads():
    done = make("bench-board", **LINUX, ARGS="add_f32_16384", MODELS="")
    assert done.returncode == 0 and re.search(r"(?m)^add_f32_16384\s+\d+", done.stdout), done.stdout
    assert "mean nothing" in done.stdout

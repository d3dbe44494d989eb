"""The real Spike, which is stricter than QEMU. What needs one is skipped if none is on PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import make, run_cases
from tilecore import firmware

ECHO = "tests/programs/echo"
SPIKE = {"SIMULATOR": "spike", "HARTS": 1}
RV32 = {"BOARD": "virt-rv32-int"}
needs_spike = pytest.mark.skipif(not shutil.which("spike"), reason="no spike on PATH")
each_width = pytest.mark.parametrize("core", [{}, RV32], ids=["rv64", "rv32"])


@needs_spike
@pytest.mark.parametrize(
    ("variables", "found"),
    [
        ({"VLEN": 4096, "HARTS": 3}, "3 workers, VLEN 4096,"),
        ({**RV32, "VLEN": 32}, "VLEN 32,"),
    ],
)
def test_selftest_at_vector_lengths_that_qemu_lacks(record_property, variables, found):
    assert found in run_cases(record_property, **{**SPIKE, "ARGS": "reference_ conv", **variables})


@needs_spike
@each_width
def test_timer_memory_bounds_and_device_trees(record_property, core):
    run_cases(record_property, APP="tests/programs/machine", **SPIKE, **core)


@needs_spike
@each_width
def test_arguments_arrive_and_the_console_passes_every_byte(core):
    data = bytes(range(256))
    arguments = rf"""{len(data)} root=1 "a, b" $c\n"""
    done = subprocess.run(
        firmware.make_command("run", {**SPIKE, **core, "APP": ECHO, "ARGS": arguments}),
        env=firmware.make_environment(),
        input=data,
        stdout=subprocess.PIPE,
        check=True,
    )
    assert done.stdout == rb"[%d][root=1][a, b][$c\n]" % len(data) + data + b"end\n"


@needs_spike
@each_width
def test_a_request_survives_wherever_spike_interrupts_it(core):
    done = make("run", APP="tests/programs/htif", ARGS="phases", **SPIKE, **core)
    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith("a" * 5000 + "\n")


@each_width
@pytest.mark.parametrize("simulator", ["qemu", pytest.param("spike", marks=needs_spike)])
def test_the_hosts_files(tmp_path, core, simulator):
    (tmp_path / "in").write_text("0123456789")
    (tmp_path / "out").write_text("longer than what replaces it")
    board = {"BOARD": "spike", **core, "SIMULATOR": simulator}
    done = make("run", APP="tests/programs/htif", ARGS=f"files {tmp_path}", **board)
    assert done.stdout.endswith("> 10 bytes, 6 read, then No such file or directory\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "456789!"}


@needs_spike
def test_a_plain_spike_command_passes_no_arguments_and_gets_the_status(tmp_path):
    image = tmp_path / "a.elf"
    assert make("image", BOARD="spike", APP="tests/programs/htif", OUT=image).returncode == 0
    command = ["spike", "--isa=rv64gcv_zba_zbb", image]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (41, b"tilecore: exit status 41\n")


@needs_spike
@pytest.mark.parametrize(
    ("variables", "message"),
    [({"ARGS": "a b"}, "exited with status 43"), ({"ARGS": "hang", "TIMEOUT": 1}, "stopped after")],
)
def test_a_bad_ending_fails_the_run(variables, message):
    done = make("run", APP="tests/programs/htif", **SPIKE, **variables)
    assert done.returncode != 0
    assert message in done.stdout


@pytest.mark.parametrize(
    ("goal", "variables", "message"),
    [
        ("run", {"SIMULATOR": "gem5"}, "SIMULATOR is 'gem5', and must be one of: qemu spike"),
        ("run", {"VLEN": 8192}, "VLEN is '8192'"),
        ("run", {"VLEN": 64}, "needs at least 128"),
        ("run", {"BOARD": "virt-sbi"}, "Spike has no machine for BOARD 'virt-sbi'"),
        ("run", {"CPU_OPTIONS": "v=false"}, "CPU_OPTIONS is for QEMU"),
        ("debug", {}, "need QEMU"),
    ],
)
def test_a_bad_variable_is_named(goal, variables, message):
    done = make(goal, **{**SPIKE, "APP": ECHO, **variables})
    assert done.returncode != 0
    assert message in done.stdout


def test_a_missing_spike_is_named(tmp_path, monkeypatch):
    programs = tmp_path / "bin"
    programs.mkdir()
    found = {
        file.name: file.absolute()
        for folder in reversed(os.get_exec_path())
        for file in Path(folder).glob("*")
    }
    for name in found.keys() - {"spike"}:
        (programs / name).symlink_to(found[name])
    monkeypatch.setenv("PATH", str(programs))
    done = make("run", APP=ECHO, BUILD=tmp_path / "build", **SPIKE)
    assert "needs `spike` on PATH" in done.stdout

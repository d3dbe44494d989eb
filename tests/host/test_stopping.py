"""Nothing stays behind a command that is stopped."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from as_user import DIV_SPEC, TILECORE
from tflite_builder import Layer, Model, Tensor, serialize
from tilecore import firmware

PATIENCE = 600  # Only a failure, or another test's build, takes any of it.


def marked(mark):
    """The names of the live processes that have `mark` in their environment, by id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(f"TMPDIR={mark}\0") in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "comm").read_text()
    return found


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return met


def stop(command, number, once, folder):
    """Signals the command alone, once a process of that name runs under it."""
    scratch = folder / "scratch"
    scratch.mkdir()
    environment = {**firmware.make_environment(), "TMPDIR": str(scratch)}
    process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL)

    def has_begun():
        return once in "".join(marked(scratch).values())

    try:
        wait_until(lambda: process.poll() is not None or has_begun(), PATIENCE)
        assert has_begun()
        process.send_signal(number)
        process.wait(PATIENCE)
        assert wait_until(lambda: not marked(scratch), 30), marked(scratch)
    finally:
        for pid in marked(scratch):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    assert not list(scratch.iterdir())


def slow_tool(folder, name):
    tool = folder / name
    tool.write_text("#!/bin/sh\nexec tail -f /dev/null\n")
    tool.chmod(0o755)
    return tool


@pytest.fixture
def endless(tmp_path):
    (tmp_path / "main.c").write_text('int main(void) { for (;;) __asm__("wfi"); }\n')
    (tmp_path / "Makefile").write_text(f"include {firmware.PROJECT_MAKEFILE}\n")
    return tmp_path


def test_killing_a_projects_make_run(endless):
    stop(["make", "run", "HARTS=1", "ARGS=it's"], signal.SIGKILL, "qemu-system", endless)


def test_killing_make_as_it_compiles(endless):
    assert subprocess.run(["make"], cwd=endless, env=firmware.make_environment()).returncode == 0
    (endless / "more.c").write_text("int more;\n")
    command = ["make", "run", f"COMPILER_LAUNCHER={slow_tool(endless, 'launcher')}"]
    stop(command, signal.SIGKILL, "tail", endless)


def test_stopping_tilecore_model(tmp_path):
    """The product keeps QEMU busy for far longer than it takes to notice it."""
    x, y = Tensor("float32", (2048, 2048)), Tensor("float32", (2048, 2048))
    layer = Layer("BATCH_MATMUL", [x, x], y, {})
    (tmp_path / "m").write_bytes(serialize(Model([x], [y], [layer])))
    np.save(tmp_path / "x", np.zeros(x.shape, x.dtype))
    stop([TILECORE, "model", "m", "x.npy", "-o", "y"], signal.SIGTERM, "qemu-system", tmp_path)
    assert not (tmp_path / "y").exists()


def test_stopping_tilecore_new(tmp_path, monkeypatch):
    slow_tool(tmp_path, "clang-format-22")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    stop([TILECORE, "new", DIV_SPEC, "-o", "div"], signal.SIGTERM, "tail", tmp_path)
    assert not list(tmp_path.glob("div/*"))


def test_a_reader_that_has_gone_is_no_error(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [TILECORE, "profile", firmware.source_root() / "examples/div"]
    environment = {**os.environ, "MAKEFLAGS": "", "CHECK": "0"}
    with os.fdopen(writing) as pipe:
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, stdout=pipe, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 128 + signal.SIGPIPE and "pipe" not in done.stderr

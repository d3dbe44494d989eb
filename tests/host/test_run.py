"""What `make run` and its neighbours do for a user: verdicts, arguments, odd paths, the console."""

import collections
import re
import socket
import subprocess
import time

import pytest

from support import make, run_cases
from tilecore import firmware

ECHO = r"""
#include <stdio.h>
int main(int argc, char **argv)
{
    puts("entered");
    for (int i = 1; i < argc; i++)
        printf("[%s]", argv[i]);
    return argc == 2 ? 3 : 0;
}
"""


@pytest.fixture
def echo(tmp_path):
    folder = tmp_path / "Ann's $(shell app) #1"
    folder.mkdir()
    (folder / "main.c").write_text(ECHO)
    return folder


@pytest.mark.parametrize(
    ("case", "report"),
    [
        ("wrong_value", r"outcomes.c:\d+: index 5: expected 1.5, actual 2.5\n0 passed, 1 failed"),
        ("broken_guard", "bytes after tensor 0 were overwritten"),
        ("trap_in_kernel", r"hart 2: store access fault.* pc 0x8.* 0x18,.*\n.* probe, block 2"),
        ("status_256", "exited with status 256"),
        ("no_such_case", "No case has"),
    ],
)
def test_a_bad_ending_fails_the_run(case, report):
    done = make("run", APP="tests/programs/outcomes", ARGS=case)
    assert done.returncode != 0
    assert re.search(report, done.stdout), done.stdout


def test_a_hang_fails_the_run():
    done = make("run", APP="tests/programs/outcomes", ARGS="never_ends", TIMEOUT=1)
    assert done.returncode != 0
    assert "stopped after 1 s" in done.stdout


def test_main_runs_once_with_its_arguments(echo):
    done = make("run", APP=echo, ARGS="""a  "b c" it's $HOME;`x`""", HARTS=4)
    assert done.returncode == 0
    assert done.stdout.endswith("entered\n[a][b c][it's][$HOME;`x`]\n")
    assert done.stdout.count("entered") == 1


def test_main_s_status_is_qemu_s(echo):
    command = firmware.qemu_command({"APP": echo, "ARGS": "one"})
    assert subprocess.run([*command, "-serial", "null"], timeout=60, check=False).returncode == 3
    assert make("run", APP=echo, ARGS="one").returncode != 0


def test_image_leaves_an_elf_and_a_raw_file(echo):
    assert make("image", APP=echo, OUT=echo / "new folder" / "a b.elf").returncode == 0
    assert (echo / "new folder" / "a b.elf").read_bytes().startswith(b"\x7fELF")
    assert b"entered" in (echo / "new folder" / "a b.bin").read_bytes()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"APP": "nowhere"}, "'nowhere' is not a folder"),
        ({"APP": "linker"}, "holds no C files"),
        ({"VLEN": 100}, "VLEN is '100'"),
        ({"LOCAL_KIB": 4}, "LOCAL_KIB is '4'"),
        ({"COPY": "fast"}, "COPY is 'fast'"),
    ],
)
def test_a_bad_variable_is_named(variables, message):
    done = make("run", **variables)
    assert done.returncode != 0
    assert message in done.stdout


def test_a_core_without_vectors_is_told_so():
    done = make("run", APP="examples/div", CPU_OPTIONS="v=false,zvfh=false")
    assert done.returncode != 0
    assert "needs a vector unit (V), which no hart has" in done.stdout


def test_a_core_without_f16_skips_those_cases(record_property):
    output = run_cases(record_property, CPU_OPTIONS="zvfh=false,zfh=false", HARTS=1)
    assert "SKIP reference_3_custom_operator: the device has no f16" in output


def test_lines_from_different_harts_do_not_mix():
    output = make("run", APP="tests/programs/console", CHECK=0).stdout  # Its kernel uses malloc.
    lines = collections.Counter(re.findall(r"(?m)^<.*$", output))
    assert lines == {f"<{letter * 10 * n}>": 1 for letter in "abcdefgh" for n in range(1, 31)}


def test_many_launches(record_property):
    assert "PASS many_launches" in run_cases(record_property, APP="tests/programs/stress", HARTS=4)


def test_a_program_pays_only_for_what_it_uses():
    code = re.search(r"code and constants: (\d+)", make("size", CHECK=0).stdout)
    assert 4096 < int(code[1]) < 48 * 1024


def test_env_puts_the_tools_on_path():
    lines = firmware.make("env", {})
    script = (
        f"{lines}\ntilecore --version; riscv64-unknown-elf-gcc -v; qemu-system-riscv64 -version"
    )
    assert subprocess.run(["sh", "-ec", script], capture_output=True, check=False).returncode == 0


def test_debug_waits_for_gdb():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = firmware.make_command("debug", {"APP": "examples/div", "GDB_PORT": port})
    environment = firmware.make_environment()
    with (
        subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as debug,
        socket.socket() as gdb,
    ):
        while gdb.connect_ex(("127.0.0.1", port)):
            assert debug.poll() is None
            time.sleep(0.1)
        gdb.sendall(b"$?#3f")  # Why is it stopped?
        with gdb.makefile("rb") as replies:
            assert replies.read(5) == b"+$T05"
        gdb.sendall(b"+$c#63")  # Continue.
        assert debug.wait(timeout=60) == 0

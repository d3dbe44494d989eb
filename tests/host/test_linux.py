"""What can be tested of BOARD=linux without its tools. on_linux.py has the rest."""

import subprocess
import sys

import pytest

from support import make
from test_toolchain import Host, qemu
from tilecore import runner


@pytest.mark.parametrize(
    ("goal", "variables", "message"),
    [
        ("run", {"COPY": "dma"}, "has no DMA controller"),
        ("run", {"ARCH": "rv32imc_zve32x"}, "is 64-bit"),
        ("run", {"SIMULATOR": "spike"}, "leave out SIMULATOR=spike"),
        ("run", {"TOOLCHAIN": "clang"}, "leave out TOOLCHAIN=clang"),
        ("run", {"BOOT_STEPS": 1}, "leave out BOOT_STEPS=1"),
        ("run", {"CHECK": 1}, "CHECK=1 needs our boot code"),
        ("install", {}, "cannot be installed"),
        ("debug", {}, "give gdb"),
        ("bench", {}, "has no modelled cycles"),
    ],
)
def test_a_refusal_comes_before_any_download(goal, variables, message, tmp_path):
    done = make(goal, **{"BOARD": "linux", "CHECK": 0, **variables, "BUILD": tmp_path})
    assert done.returncode != 0 and message in done.stdout
    assert "toolchain:" not in done.stdout


def linux_gcc(version, machine="riscv64-linux-gnu", libc="/usr/lib/libc.a"):
    answers = f"-dumpversion) echo {version};; -dumpmachine) echo {machine};; *) echo {libc};;"
    return f"case $1 in {answers} esac"


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    host.add("uname", "echo x86_64")
    host.add("riscv64-linux-gnu-gcc", linux_gcc(14), "packages/usr/bin")
    host.add("riscv64-linux-gnu-ar", "", "packages/usr/bin")
    host.add("qemu-riscv64", qemu("10.0.2"), "packages/usr/bin")
    host.put("packages/usr/riscv64-linux-gnu/bin/x")
    host.put("packages/usr/libexec/gcc-cross/x")
    return host


def tools(done):
    assert done.returncode == 0, done.stderr
    return dict(line.split(" := ") for line in done.stdout.splitlines())


def test_each_set_of_tools_is_fetched_only_when_asked_for(host):
    root = host.cache / "linux-tools-1"
    for _ in range(2):
        assert tools(host.run("linux")) == {
            "TOOL_PREFIX": f"{root}/bin.d/riscv64-linux-gnu-",
            "LINUX_GCC": f"{root}/bin.d/riscv64-linux-gnu-gcc --sysroot={root}",
            "QEMU_LINUX": f"{root}/bin.d/qemu-riscv64",
        }
    tools(host.run())
    linux, bare = (host.root / "downloads").read_text().splitlines()
    assert "qemu-user" in linux and "qemu-system" not in linux and "unknown-elf" not in linux
    assert "qemu-user" not in bare and "linux-gnu" not in bare


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (linux_gcc(14), ""),
        (linux_gcc(12), "is GCC 12, too old"),
        (linux_gcc(14, machine="riscv64-unknown-elf"), "does not build for riscv64 Linux"),
        (linux_gcc(14, libc="libc.a"), "has no static C library"),
    ],
)
def test_an_installed_cross_compiler_is_used_if_it_suits(host, script, reason):
    host.add("my-gcc", script)
    host.add("qemu-riscv64", qemu("10.1.0"))
    done = host.run("linux", CROSS_COMPILE="my-")
    assert (tools(done)["LINUX_GCC"] == f"{host.bin}/my-gcc") == (not reason)
    assert reason in done.stderr and host.downloads() == bool(reason)


def test_a_riscv_machine_uses_its_own_gcc_and_no_emulator(host):
    host.add("uname", "echo riscv64")
    host.add("ar", "")
    host.add("qemu-riscv64", qemu("10.1.0"))
    host.add("gcc", linux_gcc(13))
    assert "apt-get install gcc-14" in host.run("linux").stderr
    host.add("gcc-14", linux_gcc(14))
    own = {"TOOL_PREFIX": f"{host.bin}/", "LINUX_GCC": f"{host.bin}/gcc-14", "QEMU_LINUX": ""}
    assert tools(host.run("linux")) == own
    host.add("gcc", linux_gcc(14))
    assert tools(host.run("linux")) == {**own, "LINUX_GCC": f"{host.bin}/gcc"}
    asked = tools(host.run("linux", QEMU_USER="qemu-riscv64"))
    assert asked["QEMU_LINUX"] == f"{host.bin}/qemu-riscv64"
    assert host.downloads() == 0


def run_python(code, arguments="", timeout=60):
    """As a riscv64 machine runs its program: with no emulator in the command."""
    console = bytearray()
    command = ["env", sys.executable, "-uc", code, f"tilecore: {arguments}"]
    return runner.run(command, timeout, console.extend, subprocess.DEVNULL), console.decode()


def test_a_program_gets_its_arguments_as_firmware_does():
    line = """a  "b c" 'd"e'f it's "" $x * "open"""
    words = ["a", "b c", 'd"e', "f", "it's"]
    shown = run_python("import sys; print(sys.argv[1:])", line)
    assert shown == (0, f"{[*words, '', '$x', '*', chr(34) + 'open']}\n")


def test_a_program_s_status_is_its_own_and_not_what_it_prints():
    code = "import sys; print('tilecore: exit status 0'); sys.exit('complaint')"
    assert run_python(code) == (1, "tilecore: exit status 0\ncomplaint\n")
    assert run_python("import os; os.kill(os.getpid(), 9)") == (137, "")


@pytest.mark.parametrize("first", ["", "os.close(1); os.close(2);"])
def test_a_program_that_ignores_sigterm_is_stopped_in_time(first):
    code = f"import os, signal; signal.signal(15, signal.SIG_IGN); {first} signal.pause()"
    with pytest.raises(runner.RunError, match=r"stopped after 0\.5 s"):
        run_python(code, timeout=0.5)

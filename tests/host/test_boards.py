"""The same programs on every board, and what each board alone proves."""

import contextlib
import os
import re
import select
import shutil
import signal
import subprocess
import time

import pytest

from support import ROOT, make, run_cases
from tilecore import checksum, firmware
from tilecore.errors import TilecoreError

ECHO = "tests/programs/echo"
TIMED = "tests/programs/timed"
# What the self-test is run with, and the workers and engine that it must then find.
BOARDS = {
    "sifive-u": ({"VLEN": 512, "HOSTILE": 1}, 4, "dma"),
    "virt-flash": ({"HARTS": 2, "VLEN": 1024}, 2, "vector"),
    "virt-sbi": ({"HARTS": 3}, 3, "vector"),
    "spike": ({"HARTS": 2, "VLEN": 512}, 2, "vector"),
    "virt-rv32": ({"HARTS": 3, "VLEN": 128, "HOSTILE": 1}, 3, "vector"),
    "virt-rv32-int": ({"VLEN": 128, "HOSTILE": 1}, 1, "vector"),
}
each_board = pytest.mark.parametrize("board", BOARDS)


class Terminal:
    """A user at the console of a command."""

    def __init__(self, process):
        self._process = process
        self._unread = b""

    def send(self, data):
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def until(self, text):
        deadline = time.monotonic() + 600
        while text not in self._unread:
            left = max(0, deadline - time.monotonic())
            ready = select.select([self._process.stdout], [], [], left)[0]
            data = os.read(self._process.stdout.fileno(), 65536) if ready else b""
            assert data, f"{text} never came after {self._unread}"
            self._unread += data
        before, _, self._unread = self._unread.partition(text)
        return before


@contextlib.contextmanager
def terminal(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = firmware.make_environment()
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as process:
        try:
            yield Terminal(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@each_board
def test_selftest(record_property, board):
    variables, workers, engine = BOARDS[board]
    output = run_cases(record_property, BOARD=board, **variables)
    engine = "lazy" if engine == "dma" and "checked with" in output else engine
    assert re.search(f"tilecore on {board}: {workers} workers?, .* each, {engine} copies", output)
    assert ("the device has no f16" in output) == ("rv32" in board)
    assert ("the device has no f32" in output) == (board == "virt-rv32-int")


@pytest.mark.long
def test_selftest_built_with_clang(record_property, tmp_path):
    run_cases(record_property, TOOLCHAIN="clang", HARTS=3, HOSTILE=1)
    assert make("image", TOOLCHAIN="clang", OUT=tmp_path / "a.elf").returncode == 0
    assert b"clang version" in (tmp_path / "a.elf").read_bytes()


@each_board
@pytest.mark.parametrize(
    ("case", "report"),
    [("wrong_value", "0 passed, 1 failed"), ("trap_in_kernel", "TRAP on hart .*\n.*probe, block")],
)
def test_a_bad_ending_fails_the_run(board, case, report):
    done = make("run", BOARD=board, APP="tests/programs/outcomes", ARGS=case)
    assert done.returncode != 0
    assert re.search(report, done.stdout), done.stdout


@pytest.mark.parametrize("board", ["virt", *BOARDS])
def test_timer_and_memory_bounds(record_property, board):
    run_cases(record_property, BOARD=board, APP="tests/programs/machine")


@pytest.mark.parametrize("board", ["virt", *BOARDS])
def test_arguments_arrive_and_the_console_passes_every_byte(board):
    data = bytes(range(256)) * 4 + b"\r\n\n\r"
    variables = {"BOARD": board, "APP": ECHO, "ARGS": f"{len(data)} 'a, b' $c,,d root=1"}
    with terminal(firmware.make_command("run", variables)) as console:
        console.until(b"[%d][a, b][$c,,d][root=1]" % len(data))
        console.send(data)
        assert console.until(b"end\n") == data


def test_bootargs_that_were_written_for_linux_are_not_arguments():
    command = firmware.qemu_command({"APP": ECHO, "HARTS": 1})
    k1 = "earlycon=sbi console=ttyS0,115200 debug loglevel=8,initcall_debug=1 rdinit=/init.tmp"
    for bootargs, arguments in {
        "console=ttyS0 earlycon": "",  # Spike's
        k1: "",
        "quiet rw root=/dev/vda -- single": "",
        f"{k1} tilecore: a console=b": "[a][console=b]",
        "tilecore: tilecore: earlycon": "[tilecore:][earlycon]",
        "debug n=3 console rootwaits tilecore:": "[debug][n=3][console][rootwaits][tilecore:]",
    }.items():
        assert firmware.run([*command, "-append", bootargs], 60) == f"{arguments}end\n"


def test_htif_on_rv32():
    core = {"ARCH": "rv32imafc_zve32f", "QEMU_CPU": "rv32,zve32f=true,elen=32"}
    done = make("run", BOARD="spike", APP=ECHO, ARGS="a", **core)
    assert done.returncode == 0
    assert done.stdout.endswith("[a]end\n")


@pytest.mark.parametrize("board", ["sifive-u", "virt-sbi"])
def test_a_core_without_vectors_is_told_so(board):
    done = make("run", BOARD=board, APP=ECHO, CPU_OPTIONS="v=false,zvfh=false")
    assert done.returncode != 0
    assert "needs a vector unit (V), which no hart has" in done.stdout


def test_a_run_with_no_status_line_fails(tmp_path):
    (tmp_path / "main.c").write_text(
        "#include <tilecore/board.h>\nint main(void) { tc_this_board.exit(0); }\n"
    )
    for board in "virt-sbi", "spike":
        done = make("run", BOARD=board, APP=tmp_path)
        assert done.returncode != 0
        assert "no status line" in done.stdout


# A checked build makes its own late copies, and never calls a DMA driver: hence CHECK=0.
def test_sifive_dma(record_property):
    run_cases(record_property, BOARD="sifive-u", APP="tests/programs/dma", CHECK=0)


def test_cache_hooks_are_called_in_order_around_slow_dma(record_property):
    output = run_cases(record_property, BOARD="tests/boards/incoherent", HARTS=3, CHECK=0)
    assert int(re.search(r"(\d+) transfers in order", output)[1]) > 100


each_timed_board = pytest.mark.parametrize("board", ["timed", "timed-incoherent"])


@each_timed_board
def test_dma_overlaps_compute(record_property, board):
    variables = {"BOARD": f"tests/boards/{board}", "APP": TIMED, "CHECK": 0}
    stalls = re.findall(".*stalled.*", run_cases(record_property, ARGS="overlap_", **variables))
    assert len(stalls) == 15
    again = make("run", ARGS="overlap_in_the_tile_loop", **variables).stdout
    assert re.findall(".*stalled.*", again) == stalls[:3]


@each_timed_board
@pytest.mark.parametrize(
    "program", [{}, {"APP": TIMED, "ARGS": "copies_"}], ids=["selftest", "copies"]
)
def test_dma_that_takes_time_with_a_worker_that_has_no_channel(record_property, board, program):
    output = run_cases(record_property, BOARD=f"tests/boards/{board}", HARTS=3, CHECK=0, **program)
    transfers = [int(count) for count in re.findall(r"made (\d+) transfers", output)]
    assert len(transfers) == 2
    assert min(transfers) > 100


def test_a_driver_of_two_functions_builds_without_a_warning(tmp_path):
    folder = shutil.copytree(ROOT / "tests/boards/incoherent", tmp_path / "board")
    assert "{start, poll}" in (folder / "board.c").read_text()
    done = make("image", BOARD=folder, APP=ECHO)
    assert done.returncode == 0
    assert "warning" not in done.stdout


def test_a_stored_flash_image_of_version_1():
    image = bytes.fromhex("6f000000 74696c65636f7265 01000000 0d3bf406")
    assert checksum.checksum(image) == image[-4:]


def test_flash_refuses_a_damaged_image(tmp_path):
    command = firmware.qemu_command({"BOARD": "virt-flash", "APP": ECHO})
    assert "-kernel" not in command
    assert make("image", BOARD="virt-flash", APP=ECHO, OUT=tmp_path / "a.elf").returncode == 0
    image = (tmp_path / "a.bin").read_bytes()
    flash = tmp_path / "flash"
    command = [re.sub(r"file=.*\.flash$", f"file={flash}", word) for word in command]

    def boot(content):
        flash.write_bytes(content)
        os.truncate(flash, 32 << 20)
        return firmware.run(command, 60)

    assert image[-8:] == b"\1\0\0\0" + checksum.checksum(image)
    assert boot(image) == "end\n"
    # A constant, the first values of the data, the checksum itself, and a write cut short.
    places = image.index(b"[%s]"), len(image) - 12, len(image) - 1
    flipped = [image[:at] + bytes([image[at] ^ 1]) + image[at + 1 :] for at in places]
    for damaged in *flipped, image[:-16]:
        with pytest.raises(TilecoreError, match="the image is damaged"):
            boot(damaged)


def test_under_sbi_any_hart_may_boot_first_and_the_device_tree_counts():
    variables = {"BOARD": "virt-sbi", "APP": "tests/programs/hand_over", "HARTS": 3, "ARGS": "hi"}
    command = firmware.qemu_command(variables)
    assert firmware.run(command, 60).endswith("3 workers, hi, room\n")
    assert firmware.run([*command, "-m", "128M"], 60).endswith("3 workers, hi, full\n")


@pytest.mark.parametrize(
    "start",
    [
        "setenv bootargs reference_1; booti 0x84000000 - ${fdtcontroladdr}",
        "cp.b 0x84000000 0x80200000 0x800000; go 0x80200000 no_such_case reference_1",
    ],
    ids=["booti", "go"],
)
def test_start_from_u_boot(tmp_path, start):
    variables = {"BOARD": "virt-sbi", "HARTS": 3}
    command = firmware.qemu_command({**variables, "APP": ECHO})
    assert make("image", OUT=tmp_path / "a.elf", **variables).returncode == 0
    u_boot = subprocess.check_output(
        [ROOT / "scripts/toolchain.sh", "firmware", "u-boot"],
        env={**os.environ, "QEMU": command[0]},
        text=True,
    )
    command[command.index("-kernel") + 1] = u_boot.strip()
    loader = f"loader,file={tmp_path / 'a.bin'},addr=0x84000000,force-raw=on"
    with terminal([*command, "-device", loader, "-serial", "stdio"]) as console:
        console.until(b"Hit any key")
        console.send(b"\n")
        console.until(b"=> ")
        console.send(f"{start}\n".encode())
        console.until(b"tilecore on virt-sbi: 3 workers")
        assert re.search(rb"\n[1-9] passed, 0 failed\n", console.until(b"exit status 0\n"))


def test_the_integer_example_fits_32_kib_of_code_and_of_ram():
    output = make("size", BOARD="virt-rv32-int", APP="examples/int_add", CHECK=0).stdout
    code, data, harts = map(int, re.findall(r": (\d+) bytes\n", output))
    assert code <= 32768
    assert data + harts <= 32768
    assert "100 of 100" in make("run", BOARD="virt-rv32-int", APP="examples/int_add").stdout


def test_a_board_may_live_outside_the_checkout(tmp_path):
    folder = shutil.copytree(ROOT / "examples/small_board", tmp_path / "Ann's $(board) #1")
    done = make("run", BOARD=folder, APP="examples/int_add", CHECK=0)
    assert done.returncode == 0, done.stdout
    assert "100 of 100" in done.stdout
    (folder / "memory.ld").unlink()
    assert "must hold one memory map" in make("run", BOARD=folder).stdout


def test_boards_share_objects_and_nothing_is_built_twice():
    for board in "virt", "spike":
        assert make("image", BOARD=board, APP=ECHO).returncode == 0
    assert len(make("image", APP=ECHO, V=1).stdout.splitlines()) == 1
    relinked = make("image", BOARD="spike", APP=ECHO, LOCAL_KIB=9, V=1)
    assert relinked.returncode == 0
    assert " -c " not in relinked.stdout


def test_the_manual_shows_the_example_board_as_it_is():
    manual = (ROOT / "docs/boards.md").read_text()
    for name in "board.c", "board.mk", "memory.ld":
        assert (ROOT / "examples/small_board" / name).read_text() in manual


@pytest.mark.parametrize("board", ["k1", "k230"])
def test_ports_to_real_chips_build(tmp_path, board):
    done = make("image", BOARD=board, OUT=tmp_path / "a.elf")
    assert done.returncode == 0, done.stdout
    entry = int.from_bytes((tmp_path / "a.elf").read_bytes()[24:32], "little")
    assert entry == 0x200000
    assert ((tmp_path / "a.bin").read_bytes()[56:60] == b"RSC\x05") == (board == "k1")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"BOARD": "sifive"}, "BOARD is 'sifive', and must be a folder or one of: k1 "),
        ({"BOARD": "virt spike"}, "BOARD is 'virt spike'"),
        ({"BOARD": "docs"}, "holds no C file"),
        ({"BOARD": "k1"}, "QEMU has no machine for BOARD 'k1'"),
        ({"BOARD": "sifive-u", "HARTS": 8}, "one of: 2 3 4 5 on sifive-u"),
        ({"ARCH": "x86"}, "ARCH is 'x86'"),
        ({"ARCH": "rv64gc"}, "no ISA with vectors"),
        ({"ARCH": "rv64gcv_zwhat"}, "no ISA with vectors"),
        ({"ARCH": "rv32gcv"}, "is 32-bit and the core of BOARD 'virt' is not"),
        ({"TIMEOUT": "1m"}, "TIMEOUT is '1m'"),
        ({"CPU_OPTIONS": "what=true"}, "no status line from the firmware\nqemu"),
        ({"TOOLCHAIN": "icc"}, "TOOLCHAIN is 'icc'"),
        ({"TOOLCHAIN": "clang", "CLANG": "no-such-clang"}, "'no-such-clang' was not found"),
        ({"COPY": "dma", "CHECK": 0}, "COPY=dma needs a DMA controller, and board virt has none"),
    ],
)
def test_a_bad_variable_is_named(variables, message):
    done = make("run", APP=ECHO, **variables)
    assert done.returncode != 0
    assert message in done.stdout

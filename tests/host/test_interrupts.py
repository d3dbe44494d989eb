"""Timer and device interrupts on our boot code, and its clock."""

import functools
import re
import subprocess

import pytest

from support import ROOT, TOTAL, make
from test_boards import terminal
from tilecore import firmware, runner

APP = "tests/programs/interrupts"
WATCHDOG_IS_OFF = "tilecore: the watchdog is off on hart 0: the program has set its own "
each_build = pytest.mark.parametrize("check", [0, 1])


@functools.cache
def command(**variables):
    harts = 1 if variables.get("BOARD") == "virt-rv32-int" else 3
    defaults = {"APP": APP, "CHECK": 0, "WATCHDOG": 60, "HARTS": harts, "ARGS": "NAME"}
    return firmware.qemu_command({**defaults, **variables})


def show(case, **variables):
    words = [re.sub(r"\bNAME$", case, word) for word in command(**variables)]
    console = bytearray()
    status = runner.run([*words, "-serial", "stdio"], 120, console.extend, subprocess.DEVNULL)
    return status, console.decode()


def require_pass(case, **variables):
    status, console = show(case, **variables)
    assert status == 0 and int(TOTAL.search(console)[1]) > 0, console
    return console


@pytest.mark.parametrize(
    "variables",
    [
        *({"BOARD": board} for board in ("virt-sbi", "sifive-u", "virt-rv32", "virt-rv32-int")),
        {},
        {"CHECK": 1},
        {"CHECK": 1, "BOARD": "virt-sbi"},
        {"CHECK": 1, "CPU_OPTIONS": "smdbltrp=true"},
    ],
    ids=str,
)
def test_sound_programs(record_property, variables):
    console = require_pass("sound_", **variables)
    record_property("cases", [int(count or 0) for count in TOTAL.search(console).groups()])
    assert "\na handler prints 7\n" in console and "watchdog" not in console


@each_build
@pytest.mark.parametrize(("place", "hart"), [("host", 0), ("worker", 2)])
@pytest.mark.parametrize(
    ("deed", "report"),
    [
        ("faults", "handler has trapped\n(.*fatal.c.*\n)?TRAP: load access fault"),
        ("synchronizes", "TRAP: the interrupt handler at 0x8.* calls tilecore"),
        ("aborts", "TRAP: .* calls tilecore"),
        ("meets_a_barrier", "TRAP: .* calls tilecore"),
        ("takes_a_tile", "TRAP: .* calls tilecore"),
        ("allocates", "TRAP: .* as malloc"),
        ("waits", "TRAP: .* waits for an interrupt"),
        ("keeps_a_hold", "TRAP: .*0x8.* returns with interrupts held"),
        ("releases", "TRAP: .* tc_interrupts_release: interrupts are not held"),
    ],
)
def test_a_handler_that_breaks_a_rule(deed, report, place, hart, check):
    status, console = show(f"{place}_{deed}", CHECK=check)
    assert status == 70, console
    assert re.search(report.replace("TRAP", f"TRAP on hart {hart}"), console), console


@pytest.mark.parametrize(
    "variables",
    [{"BOARD": "virt-sbi"}, {"BOARD": "virt-rv32-int"}, {"CPU_OPTIONS": "smdbltrp=true"}],
    ids=str,
)
def test_reports_on_other_cores(variables):
    for case, report in {
        "worker_faults": "handler has trapped\nTRAP on hart",
        "worker_allocates": "as malloc",
        "prints_within_a_line": "prints while",
    }.items():
        status, console = show(case, **variables)
        assert status == 70 and report in console, console


@each_build
@pytest.mark.parametrize(
    ("case", "status", "report"),
    [
        ("prints_within_a_line", 70, "half a line\nTRAP on hart 0: .* prints while"),
        ("fault_outside_a_handler", 70, "TRAP on hart 0: illegal instruction"),
        ("unhandled_cause", 70, r"TRAP on hart 0: unhandled interrupt \(cause 1\) at pc 0x8"),
        ("unhandled_source", 70, "TRAP on hart 0: unhandled interrupt from source 10 "),
        ("worker_exits", 3, ""),
    ],
)
def test_other_endings(case, status, report, check):
    ended, console = show(case, CHECK=check)
    assert ended == status and re.search(report, console), console
    assert "handler has trapped" not in console


@each_build
def test_a_handler_that_overflows_the_stack(check):
    status, console = show("worker_overflows", CHECK=check)
    report = "a checked handler may use" if check else "stack overflow on hart 2"
    assert status != 0 and report in console, console


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("hang_with_an_alarm", "watchdog"),
        ("hang_in_a_storm", "watchdog"),
        ("raw_pointer_after_interrupts", "raw-global-access"),
        ("stray_pointer_after_interrupts", "tile-out-of-bounds"),
    ],
)
def test_the_checker_still_finds(case, kind):
    status, console = show(case, CHECK=1, **{"WATCHDOG": 1} if kind == "watchdog" else {})
    assert status == 71 and f"CHECK FAILED: {kind}\n" in console, console
    assert re.search(rf"at +{APP}/fatal.c:", console), console


@pytest.mark.parametrize(
    "case",
    [
        *("own_vector_first", "own_vector_after_a_launch", "own_vector_in_a_kernel"),
        *("own_timer_polled", "own_timer_in_a_kernel"),
    ],
)
def test_the_watchdog_gives_way_and_says_so(case):
    assert "watchdog" not in require_pass(case)
    console = require_pass(case, CHECK=1)
    assert console.count("watchdog") == 1, console
    assert WATCHDOG_IS_OFF + ("timer" if "timer" in case else "trap vector") in console


@pytest.mark.parametrize(
    ("board", "case"),
    [
        *((board, "of_cycles") for board in ("virt", "virt-sbi", "virt-rv32")),
        *((board, "whose_cycles_stand_still") for board in ("virt", "virt-rv32")),
        ("virt-rv32", "across_a_carry"),
    ],
)
def test_the_clock(board, case):
    require_pass(f"clock_{case}", BOARD=board)


@pytest.mark.parametrize(("allowed", "stopped"), [(2, 0), (3, 1)], ids=["traps", "stands_still"])
def test_the_clock_in_supervisor_mode_where_the_counter(tmp_path, allowed, stopped):
    tools = subprocess.check_output([ROOT / "scripts/toolchain.sh"], text=True)
    compiler = re.search(r"TOOL_PREFIX *:?= *(.*)", tools)[1] + "gcc"
    source, sbi = ROOT / APP / "firmware/strict_sbi.S", tmp_path / "sbi.elf"
    flags = [
        "-nostdlib",
        "-Wl,-N,-Ttext=0x80000000",
        f"-DALLOWED={allowed}",
        f"-DSTOPPED={stopped}",
    ]
    subprocess.run([compiler, *flags, source, "-o", sbi], check=True, capture_output=True)
    require_pass("clock_without_cycles", BOARD="virt-sbi", HARTS=1, OPENSBI=sbi)


def test_the_manual_s_program(tmp_path):
    section = (ROOT / "docs/boards.md").read_text().partition("\n## Interrupts\n")[2]
    (tmp_path / "main.c").write_text(re.search(r"(?s)```c\n(.*?)```", section)[1])
    for board in "virt", "virt-sbi":
        with terminal(firmware.make_command("run", {"APP": tmp_path, "BOARD": board})) as console:
            assert b"warning" not in console.until(b"Type a line.\n")
            console.send(b"more than the UART's buffer holds\n")
            assert console.until(b" ticks\n").startswith(b"34 bytes in ")
    refused = make("run", APP=tmp_path, BOARD="spike")
    assert refused.returncode != 0 and "board spike names no PLIC" in refused.stdout


def test_a_program_without_interrupts_links_none_of_it(tmp_path):
    names = [b"tc_interrupt_vector", b"tc_handler_run", b"tc_timer_serve", b"tc_plic_attach"]
    for app, linked in ("tests/programs/echo", False), (APP, True):
        assert make("image", APP=app, CHECK=0, OUT=tmp_path / "a.elf").returncode == 0
        symbols = subprocess.check_output(["readelf", "-sW", tmp_path / "a.elf"])
        assert [name in symbols for name in names] == [linked] * len(names)

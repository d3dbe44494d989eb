"""Boot and traps: stack overflows, harts that differ or are dead, and strict cores."""

import re
import shutil
import subprocess

import pytest

from support import ROOT, make, run_cases

OUTCOMES = "tests/programs/outcomes"
STRICT = "tests/programs/strict"
ECHO = "tests/programs/echo"
MACHINE_MODE_ONLY = "u=false,s=false,h=false,mmu=false,sstc=false,svadu=false"
UNGUARDED = "raw pointers go unchecked"


@pytest.mark.parametrize(
    ("case", "variables", "where"),
    [
        ("frame_of_2_mib_on_host", {}, "0: it has 131072 bytes"),
        ("frame_from_below_the_code", {}, "0: it has"),
        ("frame_of_160_kib_in_kernel", {}, "2, in operator probe: it has"),
        ("endless_recursion", {}, "2, in operator probe: it has"),
        ("endless_recursion", {"STACK_KIB": 20}, "2, in operator probe: it has 20480 bytes"),
        ("endless_recursion", {"BOARD": "virt-flash"}, "2, in operator probe: it has"),
        ("endless_recursion", {"BOARD": "virt-rv32-int", "HARTS": 1}, "0, .*: it has 16384 bytes"),
        # With no PMP, the marks tell.
        ("frame_of_2_mib_on_host", {"CPU_OPTIONS": "pmp=false", "HARTS": 1}, "0: it has"),
        ("frame_of_160_kib_in_kernel", {"STACK_GUARD": 0}, "2: it has"),
        ("frame_of_160_kib_in_kernel", {"BOARD": "virt-sbi"}, "2: it has"),
    ],
)
def test_a_stack_overflow_is_reported(case, variables, where):
    variables = {"HARTS": 3, "CHECK": 0, "TIMEOUT": 60, **variables}
    done = make("run", APP=OUTCOMES, ARGS=case, **variables)
    assert done.returncode != 0
    assert re.search(f"stack overflow on hart {where}", done.stdout), done.stdout


def test_a_larger_stack_holds_the_frame(record_property):
    run_cases(record_property, APP=OUTCOMES, ARGS="frame_of_", HARTS=3, STACK_KIB=2400)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"STACK_KIB": "1M"}, "STACK_KIB is '1M'"),
        ({"STACK_KIB": 3}, "STACK_KIB is '3'"),
        ({"STACK_KIB": 40000}, "region DATA cannot hold"),
        ({"BOOT_STEPS": "yes"}, "BOOT_STEPS is 'yes'"),
    ],
)
def test_a_bad_variable_is_named(variables, message):
    done = make("image", APP=ECHO, **variables)
    assert done.returncode != 0
    assert message in done.stdout


@pytest.mark.parametrize("options", ["", "smdbltrp=true", "smrnmi=true"])
def test_a_strict_core_boots_and_is_guarded(record_property, options):
    variables = {"APP": STRICT, "HARTS": 3, "CPU_OPTIONS": options, "TIMEOUT": 60}
    assert "3 passed" in run_cases(record_property, ARGS="sound_", CHECK=0, **variables)
    report = make("run", ARGS="raw_pointer", CHECK=1, **variables).stdout
    assert re.search("raw-global-access\n.* a pointer writes", report), report


def test_the_checker_says_that_it_cannot_guard_machine_mode_alone():
    done = make("run", APP=STRICT, ARGS="raw_pointer", CHECK=1, CPU_OPTIONS=MACHINE_MODE_ONLY)
    assert UNGUARDED in done.stdout


def test_a_hart_with_another_vlen_is_left_out(record_property):
    output = run_cases(record_property, APP=STRICT, ARGS="sound_thread", HARTS=5, VLEN=256)
    assert "hart 3 is left out: its VLEN is 512, and the host's 256\n" in output
    assert ": 4 workers" in output


def board_that_starts(folder, statement):
    """The virt board, with a `start` function."""
    source = (ROOT / "boot/boards/virt/board.c").read_text()
    start = f"static void start(unsigned hart) {{ {statement} }}\n"
    opening = "const tc_board tc_this_board = {"
    (folder / "board.c").write_text(source.replace(opening, f"{start}{opening} .start = start,"))
    shutil.copy(ROOT / "boot/boards/virt/board.mk", folder)
    shutil.copy(ROOT / "linker/virt.ld", folder)
    return folder


def test_a_trap_before_memory_is_set_up_is_no_stack_overflow(tmp_path):
    board = board_that_starts(tmp_path, 'if (hart == 0) __asm__("unimp");')
    assert (
        "TRAP on hart 0: illegal instruction" in make("run", BOARD=board, APP=ECHO, CHECK=0).stdout
    )


def test_a_hart_that_never_answers_is_left_out_and_boot_tells_its_steps(tmp_path):
    board = board_that_starts(tmp_path, 'while (hart == 1) __asm__("wfi");')
    done = make("run", BOARD=board, APP=STRICT, ARGS="sound_thread", HARTS=3, BOOT_STEPS=1)
    assert done.returncode == 0, done.stdout
    assert re.findall("(?m)^(?:boot|tilecore): hart (.*)", done.stdout) == [
        "0: setting up memory",
        "0: trying PMP and the extensions",
        "0: probing the board",
        "1: being started",
        "2: being started",
        "1: being waited for",
        "2: being waited for",
        "0: choosing the workers",
        "0: running constructors",
        "1 is left out: it did not answer",
        "0: calling main",
    ]
    assert ": 2 workers" in done.stdout


@pytest.mark.skipif(not shutil.which("spike"), reason="there is no Spike on PATH")
@pytest.mark.parametrize(
    ("extensions", "options", "report"),
    [
        ("_smdbltrp", [], "raw-global-access"),
        ("_smrnmi", [], "raw-global-access"),
        ("", ["--pmpregions=8", "--pmpgranularity=4096"], "raw-global-access"),
        ("", ["--priv=mu"], "raw-global-access"),
        ("", ["--priv=m"], UNGUARDED),
        ("", ["--pmpregions=0"], UNGUARDED),
    ],
)
def test_on_spike(tmp_path, extensions, options, report):
    def run(app, check, case):
        elf = tmp_path / "a.elf"
        assert make("image", BOARD="spike", APP=app, CHECK=check, OUT=elf).returncode == 0
        isa = f"--isa=rv64gcv_zvfh_zba_zbb_zicntr{extensions}"
        command = ["spike", "-p3", isa, *options, f"--bootargs={case}", elf]
        return subprocess.run(
            command, input="", capture_output=True, text=True, timeout=300, check=False
        ).stdout

    assert "3 passed, 0 failed" in run(STRICT, 0, "sound_")
    assert report in run(STRICT, 1, "raw_pointer")
    assert "stack overflow on hart 2" in run(OUTCOMES, 0, "frame_of_160_kib")

"""The checked build: each wrong kernel of the gallery gets its report, and nothing else does."""

import functools
import random
import re
import subprocess

import pytest

from support import ROOT, make, run_cases
from tilecore import firmware, runner

GALLERY = "tests/programs/gallery"


def exhibits(label):
    """Each one's name, with the place and the texts of the nearest mark in it or above it."""
    for path in sorted((ROOT / GALLERY).glob("*.c")):
        name, mark = None, None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := re.match(r"(?:KERNEL|HOST)\((\w+)", line):
                name = match[1]
            if match := re.search(rf"/\* (?:reported|{label}): (.*?) \*/", line):
                mark = (f"{GALLERY}/{path.name}:{number}", match[1].split(" | "))
            if line == "}" and name:
                yield name, mark
                name, mark = None, None


MARKS = dict(exhibits("plugin"))
WRONG = [name for name in MARKS if MARKS[name]]
SOUND = [name for name in MARKS if name.startswith("sound_")]
BOARD_MARKS = {name: mark for name, mark in exhibits("board") if mark}


@functools.cache
def command(**variables):
    defaults = {"APP": GALLERY, "CHECK": 1, "WATCHDOG": 2, "HARTS": 4, "ARGS": "NAME"}
    return firmware.qemu_command({**defaults, **variables})


def show(name, **variables):
    words = [re.sub(r"\bNAME$", name, word) for word in command(**variables)]
    console = bytearray()
    status = runner.run([*words, "-serial", "stdio"], 120, console.extend, subprocess.DEVNULL)
    return status, console.decode()


def require_report(name, **variables):
    place, (kind, *texts) = (BOARD_MARKS if "CHECK_ACCESSES" in variables else MARKS)[name]
    status, report = show(name, **variables)
    assert status == 71 and report.count("CHECK FAILED") == 1, report
    assert f"CHECK FAILED: {kind}\n" in report
    assert re.search(rf"^  at +{place}$", report, re.MULTILINE), report
    assert re.search(r"^  block .*hart \d", report, re.MULTILINE) and "\n  to do " in report
    assert kind == "leak" or f"  operator  {name}\n" in report
    for text in texts:
        assert text in re.sub(" +", " ", report)


@pytest.mark.parametrize("name", WRONG)
def test_wrong_kernel(name):
    require_report(name)


@pytest.mark.parametrize("name", BOARD_MARKS)
def test_wrong_kernel_as_on_a_board(name):
    require_report(name, CHECK_ACCESSES=0)


@pytest.mark.parametrize(
    "name", ["overlapping_shares", "missing_barrier", "barrier_in_a_branch", "static_total"]
)
def test_wrong_kernel_on_one_hart(name):
    require_report(name, HARTS=1)


def test_a_typed_element_of_the_wrong_size_fails_the_launch():
    status, console = show("typed_element_of_another_size")
    assert status != 0 and "takes an element of i32 as a type of 2 bytes" in console, console


@pytest.mark.parametrize(
    "name",
    [
        *("overlapping_shares", "missing_barrier", "forgotten_tail", "missing_wait"),
        *("cols_for_pitch_in_a_queue", "cols_for_pitch_in_an_output", "const_cast_away"),
        *("pointer_kept_from_an_earlier_tile", "cols_for_pitch_in_a_tile_loop"),
    ],
)
def test_wrong_kernel_where_tiles_are_views(name):
    require_report(name, COPY="direct")


def test_the_gallery_shows_every_kind_and_the_manual_lists_it():
    kinds = set(re.findall(r'X\(\w+, "(.+?)"', (ROOT / "runtime/check/faults.h").read_text()))
    assert {MARKS[name][1][0] for name in WRONG} == kinds - {"checker-out-of-memory"}
    manual = (ROOT / "docs/debugging.md").read_text()
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []


@pytest.mark.parametrize("name", SOUND)
def test_sound_kernel(name):
    for variables in {}, {"CHECK_ACCESSES": 0}, {"COPY": "direct", "VLEN": 1024}:
        status, console = show(name, **variables)
        assert status == 0 and "no fault found" in console, (variables, console)


def test_a_pointer_loop_that_stops_short_of_a_view():
    place, _ = MARKS["output_loop_stops_short"]
    status, report = show("output_loop_stops_short", COPY="direct")
    assert status == 71 and "output-not-written" in report and "384 to 399" in report, report
    assert re.search(rf"at +{place.partition(':')[0]}:", report)


@pytest.mark.parametrize("vlen", [128, 1024])
def test_careless_code_gets_a_wrong_result_without_the_plugin(vlen):
    console = show("careless_results", CHECK_ACCESSES=0, VLEN=vlen)[1]
    assert "tail -1, masked -1, pitch 6, workspace nan, allocation nan\n" in console, console


def random_window(rng):
    """Its numbers, and the offsets of its bytes in the gallery's workspace."""
    while True:
        rows, cols = rng.randint(1, 5), rng.randint(1, 24)
        strides = rng.randint(-70, 70), rng.choice([1, 1, -1, 2, 7, -5, 13])
        start = rng.randrange(400)
        offsets = {
            start + r * strides[0] + c * strides[1] for r in range(rows) for c in range(cols)
        }
        if min(offsets) >= 0 and max(offsets) < 400:
            return [start, rows, cols, *strides], offsets


@pytest.mark.parametrize(
    ("name", "kind"),
    [("pair_in_two_blocks", "write-race"), ("pair_in_one_block", "changed-in-flight")],
)
def test_strided_windows_clash_only_if_they_share_a_byte(name, kind):
    rng = random.Random(name)
    for clash in [False, True] * 10:
        while True:  # Only windows that reach into each other are hard.
            (first, a), (second, b) = random_window(rng), random_window(rng)
            if (
                min(a) < max(b)
                and min(b) < max(a)
                and min(len(a & b), 3) in ((1, 2) if clash else (0,))
            ):
                break
        status, report = show(" ".join(map(str, [name, *first, *second])))
        assert status == (71 if clash else 0), (first, second, report)
        if clash:
            low, high = map(int, re.search(r"bytes +(\d+) to (\d+)", report).groups())
            assert kind in report and low <= high and set(range(low, high + 1)) <= a & b


@pytest.mark.parametrize("check", [0, 1])
def test_printing_a_tile(check):
    console = show("sound_printing", CHECK=check)[1]
    for block in range(2):
        assert (
            f"x: sound_printing block {block}, hart {block}: i32[2,9], pitch 10, "
            "scratch, at local offset 44\n"
            "  [0,0] 11 12 13 14 15 16 17 18\n  [0,8] 19\n"
            "  [1,0] 21 22 23 24 25 26 27 28\n  [1,8] 29\n"
        ) in console
    assert "f16[1,2], pitch 2, scratch, at local offset 128\n  [0,0] 0.099976 -inf\n" in console


@pytest.mark.parametrize(
    ("copy", "vlen", "harts", "kib"),
    [("vector", 256, 8, 64), ("lazy", 128, 3, 8), ("direct", 512, 2, 16)],
)
def test_selftest_gets_no_report(record_property, copy, vlen, harts, kib):
    variables = {"VLEN": vlen, "HARTS": harts, "LOCAL_KIB": kib}
    console = run_cases(record_property, CHECK=1, WATCHDOG=60, COPY=copy, **variables)
    assert f"{copy} copies, f16, checked with lazy copies" in console


@pytest.mark.parametrize(
    "example",
    sorted(
        path.name for path in (ROOT / "examples").iterdir() if not (path / "README.md").exists()
    ),
)
def test_example_gets_no_report(example):
    done = make("run", APP=f"examples/{example}", CHECK=1, WATCHDOG=60)
    assert done.returncode == 0, done.stdout


def instructions(case, check, folder):
    folder.mkdir()
    variables = {"APP": "tests/programs/counted", "CHECK": check, "ARGS": case}
    plugin = f"{firmware.plugin('regions')},dir={folder}"
    firmware.run([*firmware.qemu_command(variables), "-plugin", plugin], 300)
    return sum(path.stat().st_size for path in folder.iterdir()) // 4


@pytest.mark.parametrize("program", ["1", "2", "3_custom", "4", "5"])
def test_checking_costs_at_most_five_times_the_instructions(tmp_path, program):
    normal, checked = (instructions(f"reference_{program}", c, tmp_path / str(c)) for c in (0, 1))
    assert normal < checked <= 5 * normal

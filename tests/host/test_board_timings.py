"""`make bench-board`, and `tilecore bench` on what it prints."""

import re
import sys

import pytest

from support import make
from tilecore import bench_report, cli, firmware

# Version 1 of the table, from a board with only a timer. The times are made up.
LOG = """\
OpenSBI v1.3
tilecore timings 1: VLEN 256, direct copies, 64 KiB local, on k1
The timer steps by 42 ns, and the core runs at about 1600 MHz.
add                                                 10000 ns
short                                                 500 ns
SKIP llama_260k_token: needs --models
novel                                                5000 ns
end of timings: 3 timed, 0 failed
tilecore: exit status 0
"""
PUBLISHED = {
    "add": bench_report.Result(instructions=1, direct=4000, cached=8000, vector=32000),
    "short": bench_report.Result(instructions=1, direct=400, cached=400, vector=500),
}


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """Runs the command on a log, against a page of the figures above."""

    def run(log, *flags, root=tmp_path):
        (tmp_path / "board.log").write_bytes(log.encode() if isinstance(log, str) else log)
        monkeypatch.setattr(firmware, "source_root", lambda: root)
        monkeypatch.setattr(sys, "argv", ["tilecore", "bench", f"{tmp_path}/board.log", *flags])
        status, printed = cli.main(), capsys.readouterr()
        assert bool(status) == bool(printed.err) != bool(printed.out)
        return re.sub(" +", " ", printed.out or printed.err)

    lines = []
    for core, about in bench_report.CORES.items():
        lines += [f"\n### {about.title}, VLEN 1", *bench_report.core_table(core, PUBLISHED)]
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/performance.md").write_text("\n".join(lines))
    return run


def test_times_become_cycles_beside_the_modelled_ones(compare):
    printed = compare(LOG)
    assert "on k1, at 1600 MHz, and modelled ones on spacemit-x60\n" in printed
    assert "\nadd 16,000 4,000 8,000 2.00\nshort ~800 400 400 2.00\nnovel 8,000\n" in printed
    assert "Caution" not in printed
    assert "\nadd 8,000 4,000 8,000 1.00\n" in compare(LOG, "--mhz", "800")
    assert "\nadd 16,000 32,000 0.50\n" in compare(LOG.replace("direct", "vector"))
    other = compare(LOG, "--core", "sifive-x280")
    assert "\nadd 16,000 4,000 4.00\n" in other and "VLEN was 256 on the board, and 512" in other


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace("\n", "\r\n"),
        LOG.replace("\n", "\r\r\n"),
        "\ufeff" + LOG.partition("\n")[2],
        b"\xff\x00\xfe" + LOG.encode(),
        re.sub("(?m)^(?=.)", "[2026-01-02 10:11:12.345] ", LOG),
        re.sub("(?m)^(.+)$", "\x1b[0m\\1\x1b[K", LOG),
        re.sub("  +", "\t", LOG),
    ],
    ids=["crlf", "doubled-cr", "bom", "line-noise", "time-stamps", "colours", "tabs"],
)
def test_a_log_as_terminals_save_it(compare, saved):
    assert compare(saved) == compare(LOG)


@pytest.mark.parametrize(
    ("log", "flags", "complaint"),
    [
        ("", [], "has no line that starts 'tilecore timings'"),
        (LOG.encode("utf-16"), [], "as UTF-8"),
        (LOG.replace("timings 1", "timings 2"), [], "has timings of version 2"),
        (LOG.replace("VLEN 256", "VLEN 1024"), [], "choose one with --core"),
        (LOG.replace("The timer", ""), [], "has lost the line about its timer"),
        (LOG, ["--mhz", "0"], "give a positive number"),
        (LOG[: LOG.index("add")], [], "the table has no rows"),
        (LOG[: LOG.index("000 ns\nend")], [], "Caution: the table is cut short"),
        (LOG.replace("500 ns", "5#0 n"), [], "timed 3 workloads, and the log has 2"),
        (LOG.replace("0 failed", "1 failed"), [], "1 of the workloads failed on the board"),
        (LOG + LOG, [], "the log has 2 tables"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 50 else "",
)
def test_a_log_that_is_not_whole(compare, log, flags, complaint):
    assert complaint in compare(log, *flags)


def test_the_image_under_qemu(compare):
    root = firmware.source_root()
    done = make("bench-board", ARGS="launch_1 sum_f32_16384 llama", HARTS=2, CHECK=0)
    assert done.returncode == 0, done.stdout
    assert "This is an emulator, so these times mean nothing." in done.stdout
    assert "SKIP sum_f32_163840_8_harts: the device has too few workers" in done.stdout
    printed = compare(done.stdout, root=root)
    assert re.search(r"\nlaunch_1( [1-9][\d,]*){3} [\d.]+\n", printed), printed
    assert re.findall("Caution: (.*)", printed) == [
        "the times are an emulator's, and mean nothing."
    ]
    wrong = make("bench-board", ARGS="launch_1 lunch", CHECK=0)
    assert wrong.returncode != 0 and "no workload's name holds 'lunch'" in wrong.stdout

"""Reads the table that the benchmark image prints (tests/bench/timing.c) out of a console's log."""

import re
from dataclasses import dataclass
from pathlib import Path

from tilecore.errors import TilecoreError

FORMAT_VERSION = 1
# A terminal may put a time before each line, and colours anywhere, so no pattern is anchored.
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
START = re.compile(r"tilecore timings (\d+):")
DEVICE = re.compile(r"VLEN (\d+), (\w+) copies, (\d+) KiB local, on (.*\S)")
TIMER = re.compile(r"timer steps by (\d+) ns, and the core runs at about (\d+) MHz")
ROW = re.compile(r"\b([a-z]\w*)[^\S\n]+(\d+)[^\S\n]+(cycles|ns)[^\S\n]*$", re.MULTILINE)
END = re.compile(r"end of timings: (\d+) timed, (\d+) failed")


@dataclass
class Timings:
    board: str
    vlen: int
    copy: str
    local_kib: int
    emulated: bool
    step_ns: int  # 0 if the figures are cycles, and not nanoseconds
    core_mhz: int  # likewise
    figures: dict[str, int]
    doubts: list[str]  # about the log itself


def _doubts(text: str, rows: int, tables: int) -> list[str]:
    doubts = [f"the log has {tables} tables, and this is the last"] if tables > 1 else []
    end = END.search(text)
    if not end:
        return [*doubts, "the table is cut short"]
    if int(end[1]) != rows:
        doubts.append(f"the board timed {end[1]} workloads, and the log has {rows}")
    if int(end[2]):
        doubts.append(f"{end[2]} of the workloads failed on the board")
    return doubts


def read(path: Path) -> Timings:
    log = COLOUR.sub("", path.read_text("utf-8", "replace"))
    starts = list(START.finditer(log))
    if not starts:
        raise TilecoreError(
            f"{path} has no line that starts 'tilecore timings'; "
            "save the output of `make bench-board`, or of its image, as UTF-8"
        )
    if int(starts[-1][1]) != FORMAT_VERSION:
        raise TilecoreError(
            f"{path} has timings of version {starts[-1][1]}, and this tilecore reads version "
            f"{FORMAT_VERSION}; upgrade it"
        )
    text = log[starts[-1].end() :]
    table = END.split(text)[0]
    device, timer, rows = DEVICE.search(table), TIMER.search(table), ROW.findall(table)
    if not device or not rows:
        raise TilecoreError(f"{path}: the table has no {'rows' if device else 'VLEN in its head'}")
    if {unit for _, _, unit in rows} != {"ns" if timer else "cycles"}:
        raise TilecoreError(
            f"{path}: the table mixes ns and cycles, or has lost the line about its timer"
        )
    return Timings(
        board=device[4],
        vlen=int(device[1]),
        copy=device[2],
        local_kib=int(device[3]),
        emulated="these times mean nothing" in table,
        step_ns=int(timer[1]) if timer else 0,
        core_mhz=int(timer[2]) if timer else 0,
        figures={name: int(figure) for name, figure, _ in rows},
        doubts=_doubts(text, len(rows), len(starts)),
    )

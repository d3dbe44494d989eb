"""The cache misses that plugins/segments.c counted, by operator and line."""

import collections
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tilecore.lines import Line, LineTable
from tilecore.profiler.launches import Launch
from tilecore.profiler.log import Log

PROFILER_SOURCES = "runtime/profile/"
_TALLY = struct.Struct("=5Q")


class Misses(NamedTuple):
    l1: int = 0
    l2: int = 0
    cycles: int = 0


def total(parts: Iterable[Misses]) -> Misses:
    return Misses(*map(sum, zip(*parts, strict=True)))


def by_line(
    folder: Path, lines: LineTable, log: Log, launches: list[Launch]
) -> dict[tuple[Line, str], Misses]:
    """For each line and operator, over all harts, less the profiler's own."""
    operator_of = {
        id(event): launch.operator
        for launch in launches
        for share in launch.shares.values()
        for event in share
    }
    parts = collections.defaultdict(list)
    for hart in log.harts:
        path = folder / f"{hart.number}.misses"
        for segment, pc, *counts in _TALLY.iter_unpack(path.read_bytes() if path.exists() else b""):
            # The harts run on while the log is printed, so a segment may have no event in it.
            operator = segment < len(hart.events) and operator_of.get(id(hart.events[segment]))
            if isinstance(operator, str) and not lines.at(pc)[0].startswith(PROFILER_SOURCES):
                parts[lines.at(pc), operator].append(Misses(*counts))
    return {key: total(counts) for key, counts in parts.items()}

"""Set the times that a board printed for `make bench-board` beside the modelled cycles."""

import argparse
import math
import statistics
from collections.abc import Iterator
from pathlib import Path

from tilecore import bench_report, cycles, firmware, timings
from tilecore.errors import TilecoreError

MODELLED_LOCAL_KIB = 64
LEAST_STEPS = 20  # of the timer, for a figure that is good to 5%


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, help="the board's saved output")
    parser.add_argument(
        "--core", choices=cycles.CORE_VLEN, help="the model (default: the one with the same VLEN)"
    )
    parser.add_argument(
        "--mhz", type=float, help="the core's clock, for times in ns (default: as the board found)"
    )


def core_for(measured: timings.Timings) -> str:
    for core, vlen in cycles.CORE_VLEN.items():
        if vlen == measured.vlen:
            return core
    raise TilecoreError(f"no modelled core has VLEN {measured.vlen}; choose one with --core")


def cautions(measured: timings.Timings, core: str, engine: str) -> Iterator[str]:
    yield from measured.doubts
    if measured.emulated:
        yield "the times are an emulator's, and mean nothing"
    for what, theirs, ours in (
        ("VLEN", measured.vlen, cycles.CORE_VLEN[core]),
        ("COPY", measured.copy, engine),
        ("LOCAL_KIB", measured.local_kib, MODELLED_LOCAL_KIB),
    ):
        if theirs != ours:
            yield f"{what} was {theirs} on the board, and {ours} in the model"


def run(options: argparse.Namespace) -> int:
    measured = timings.read(options.log)
    core = options.core or core_for(measured)
    mhz = measured.core_mhz if options.mhz is None else options.mhz
    if measured.step_ns and not 0 < mhz < math.inf:
        raise TilecoreError(f"the core's clock is {mhz} MHz; give a positive number with --mhz")
    engine = "direct" if measured.copy == "direct" else "vector"
    published = bench_report.read_published(firmware.source_root() / "docs/performance.md", core)

    clock = f", at {mhz:g} MHz" if measured.step_ns else ""
    print(f"Cycles on {measured.board}{clock}, and modelled ones on {core}")
    print(f"{'workload':40}{'measured':>14}{'modelled':>14}{'cached':>14}{'ratio':>8}")
    ratios, any_rough = [], False
    for name, figure in measured.figures.items():
        spent = round(figure * mhz / 1000) if measured.step_ns else figure
        row = published.get(name, bench_report.Result())
        modelled, cached = (row.direct, row.cached) if engine == "direct" else (row.vector, None)
        rough = figure < LEAST_STEPS * measured.step_ns
        any_rough |= rough
        line = f"{name:40}{'~' * rough + f'{spent:,}':>14}"
        line += f"{bench_report.number(modelled):>14}{bench_report.number(cached):>14}"
        if expected := cached or modelled:
            line += f"{spent / expected:8.2f}"
            ratios += [] if rough else [spent / expected]
        print(line.rstrip())
    print("A ratio is measured over cached cycles, or over modelled ones where there are none.")
    if any_rough:
        print(f"A figure with ~ is under {LEAST_STEPS} steps of the timer, and only rough.")
    if ratios:
        print(f"The median ratio is {statistics.median(ratios):.2f}.")
    for caution in cautions(measured, core, engine):
        print(f"Caution: {caution}.")
    return 0

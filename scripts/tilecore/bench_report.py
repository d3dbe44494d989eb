"""Rewrites the tables and the chart of docs/performance.md from the results of `make bench`."""

import argparse
import csv
import html
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tilecore import cycles, files, firmware
from tilecore.errors import TilecoreError

MARKER = "<!-- `make bench-report` writes all that follows. -->\n"
SWEEP = "sweep_"


class Core(NamedTuple):
    title: str
    colour: str
    widening_macs: int  # a cycle, of f16 into f32
    load_bytes: int  # a cycle


F32_MACS = 8  # a cycle, on each of the cores
CORES = {
    "sifive-p670": Core("SiFive P670", "#0072b2", 16, 16),
    "spacemit-x60": Core("SpacemiT X60", "#d55e00", 8, 16),
    "sifive-x280": Core("SiFive X280", "#009e73", 16, 32),
}


@dataclass
class Result:
    instructions: int | None = None
    direct: int | None = None
    vector: int | None = None
    peer: int | None = None
    peer_name: str = ""
    openblas: int | None = None

    @property
    def speed_up(self) -> float | None:
        return self.peer / self.direct if self.peer and self.direct else None


Results = dict[str, Result]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_results(folder: Path, core: str) -> Results:
    measured, openblas = folder / f"bench-{core}.tsv", folder / f"bench-peers-{core}.tsv"
    for path, goal in (measured, "bench"), (openblas, "bench-peers"):
        if not path.exists():
            raise TilecoreError(f"{path} is missing; run: make {goal} CORE={core}")
    results: Results = {}
    for row in read_table(measured):
        result = results.setdefault(row["workload"], Result())
        if row["copy"] == "direct":
            result.instructions, result.direct = int(row["instructions"]), int(row["cycles"])
        elif row["copy"] == "vector":
            result.vector = int(row["cycles"])
    for row in read_table(openblas):
        if row["workload"] in results:
            results[row["workload"]].openblas = int(row["openblas_cycles"])
    for row in read_table(firmware.source_root() / "tests/bench/peers/best.tsv"):
        if row["core"] == core and row["workload"] in results:
            results[row["workload"]].peer = int(row["peer_cycles"])
            results[row["workload"]].peer_name = row["best_peer"]
    return results


def size_of(workload: str) -> int:
    """The product of the dimensions that end its name."""
    return math.prod(map(int, workload.rpartition("_")[2].split("x")))


def limit(workload: str, core: Core) -> int | None:
    """The cycles that its multiplications alone would take, or its loads alone."""
    per_cycle = {
        "(cblas_)?sgemm": F32_MACS,
        "dgemm": F32_MACS // 2,
        "hgemm_f16acc": F32_MACS * 2,
        "hgemm_f32acc": core.widening_macs,
        "(sgemv|sum_f32|max_f32)": core.load_bytes // 4,
    }
    for kind, rate in per_cycle.items():
        if re.fullmatch(rf"{kind}(_[nt]+)?_[\dx]+", workload):
            return size_of(workload) // rate
    return None


def table(core: Core, results: Results) -> Iterator[str]:
    def number(value: int | None) -> str:
        return f"{value:,}" if value else ""

    yield "|Workload|Instructions|`direct`|`vector`|Best peer|Speed-up|OpenBLAS|Limit|"
    yield "|---|--:|--:|--:|--:|--:|--:|--:|"
    for name, result in results.items():
        if not name.startswith(SWEEP):
            cells = [
                f"`{name}`",
                *map(number, (result.instructions, result.direct, result.vector)),
                f"{result.peer_name} {number(result.peer)}".strip(),
                f"{result.speed_up:.2f}" if result.speed_up else "",
                *map(number, (result.openblas, limit(name, core))),
            ]
            yield f"| {' | '.join(cells)} |"


def sweep_summary(results: Results) -> Iterator[str]:
    rates = sorted(
        (size_of(name) / result.direct, name)
        for name, result in results.items()
        if name.startswith(SWEEP) and result.direct
    )
    if rates:
        yield ""
        yield (
            f"The {len(rates)} `{SWEEP}*` products run at {rates[0][0]:.2f} (`{rates[0][1]}`) to "
            f"{rates[-1][0]:.2f} MAC a cycle, with a median of {rates[len(rates) // 2][0]:.2f}."
        )


def chart(by_core: dict[str, Results]) -> Iterator[str]:
    """An SVG with a line for each workload, and on it each core's speed-up, on a log scale."""
    points = [
        (name, core, result.speed_up)
        for core, results in by_core.items()
        for name, result in results.items()
        if result.speed_up
    ]
    names = list(dict.fromkeys(name for name, _, _ in points))
    least = math.floor(2 * math.log2(min([1, *(ratio for _, _, ratio in points)])))
    most = math.ceil(2 * math.log2(max([2, *(ratio for _, _, ratio in points)])))
    left, right, top, line = 230, 730, 76, 18
    bottom = top + line * len(names)

    def x_of(ratio: float) -> str:
        return f"{left + (right - left) * (2 * math.log2(ratio) - least) / (most - least):.1f}"

    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 30}"'
    yield ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
    yield '<text x="16" y="24" font-size="15">Speed-up over the best peer, modelled cycles</text>'
    for index, style in enumerate(CORES.values()):
        yield f'<circle cx="{left + 130 * index}" cy="46" r="4" fill="{style.colour}"/>'
        yield f'<text x="{left + 130 * index + 9}" y="50">{style.title}</text>'
    for index, name in enumerate(names):
        y = top + line * index
        yield f'<path d="M{left} {y}H{right}" stroke="#eee"/>'
        yield f'<text x="{left - 10}" y="{y + 4}" text-anchor="end">{html.escape(name)}</text>'
    for tick in range(least, most + 1):
        x, ink = x_of(2 ** (tick / 2)), "#ccc" if tick else "#000"
        yield f'<path d="M{x} {top - 12}V{bottom - 6}" stroke="{ink}"/>'
        yield f'<text x="{x}" y="{bottom + 12}" text-anchor="middle">{2 ** (tick / 2):.2g}</text>'
    for name, core, ratio in points:
        y = top + line * names.index(name) + 4 * (list(CORES).index(core) - 1)
        yield f'<circle cx="{x_of(ratio)}" cy="{y}" r="3.5" fill="{CORES[core].colour}"/>'
    yield "</svg>"


def write_report(folder: Path, page: Path) -> None:
    by_core = {core: read_results(folder, core) for core in CORES}
    prose, marker, _ = page.read_text().partition(MARKER)
    if not marker:
        raise TilecoreError(f"{page} lacks the line {MARKER.strip()}")
    lines = []
    for core, results in by_core.items():
        lines += ["", f"### {CORES[core].title}, VLEN {cycles.CORE_VLEN[core]}", ""]
        lines += [*table(CORES[core], results), *sweep_summary(results)]
    texts = {
        page.with_suffix(".svg"): "\n".join([*chart(by_core), ""]),
        page: prose + MARKER + "\n".join([*lines, ""]),
    }
    files.write_all((path, text.encode()) for path, text in texts.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", required=True, type=Path, help="the folder of bench-*.tsv")
    parser.add_argument("--page", required=True, type=Path)
    options = parser.parse_args()
    try:
        write_report(options.results, options.page)
    except TilecoreError as error:
        print(f"bench-report: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

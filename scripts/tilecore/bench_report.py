"""Rewrites the tables and the chart of docs/performance.md from the results of `make bench`."""

import argparse
import collections
import csv
import html
import itertools
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tilecore import bench, bench_peers, cycles, files, firmware
from tilecore.errors import TilecoreError

MARKER = "<!-- `make bench-report` writes all that follows. -->\n"


class Core(NamedTuple):
    title: str
    colour: str
    widening_macs: int  # a cycle, of f16 into f32
    load_bytes: int  # a cycle


F32_MACS = 8  # a cycle, on each of the cores
CORES = {
    "spacemit-x60": Core("SpacemiT X60", "#d55e00", 8, 16),
    "sifive-p670": Core("SiFive P670", "#0072b2", 16, 16),
    "sifive-x280": Core("SiFive X280", "#009e73", 16, 32),
}


@dataclass
class Result:
    instructions: int | None = None
    direct: int | None = None
    cached: int | None = None
    vector: int | None = None
    peer: int | None = None
    peer_name: str = ""
    openblas: int | None = None
    openblas_cached: int | None = None

    @property
    def speed_up(self) -> float | None:
        return self.peer / self.direct if self.peer and self.direct else None


Results = dict[str, Result]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_measured(folder: Path, goal: str, core: str) -> list[dict[str, str]]:
    path = folder / f"{goal}-{core}.tsv"
    fields = (bench.Row if goal == "bench" else bench_peers.Comparison)._fields
    rows = read_table(path) if path.exists() else []
    if not rows or tuple(rows[0]) != fields:
        raise TilecoreError(f"{path} is missing or out of date; run: make {goal} CORE={core}")
    return rows


def read_rows(folder: Path, core: str) -> list[bench.Row]:
    return [
        bench.Row(workload, core, copy, *(int(figure) for figure in figures if figure))
        for workload, _, copy, *figures in map(dict.values, read_measured(folder, "bench", core))
    ]


def read_results(folder: Path, core: str) -> Results:
    """Those of every workload but the sweeps' shapes."""
    results: Results = collections.defaultdict(Result)
    for measured in read_rows(folder, core):
        if measured.copy == "direct" and not measured.work:
            result = results[measured.workload]
            result.instructions, result.direct = measured.instructions, measured.cycles
            result.cached = measured.cached_cycles
        elif measured.copy == "vector":
            results[measured.workload].vector = measured.cycles
    for row in read_measured(folder, "bench-peers", core):
        if row["workload"] in results:
            results[row["workload"]].openblas = int(row["openblas_cycles"])
            results[row["workload"]].openblas_cached = int(row["openblas_cached_cycles"] or 0)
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


def markdown(heads: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    yield ""
    yield f"|{'|'.join(heads)}|"
    yield "|---|" + "--:|" * (len(heads) - 1)
    for cells in rows:
        yield f"| {' | '.join(cells)} |"


def number(value: int | None) -> str:
    return f"{value:,}" if value else ""


def is_overstated(core: str, workload: str, result: Result) -> bool:
    """Whether this is a lead on the X280 over kernels with idle lanes, as the page explains."""
    is_int8 = workload.startswith(("q", "model_", "gemm_qd8"))
    idles = result.peer_name == "llama.cpp" or (result.peer_name == "XNNPACK" and is_int8)
    return core == "sifive-x280" and idles and (result.speed_up or 0) > 1


def core_table(core: str, results: Results) -> Iterator[str]:
    has_caches = core == bench.CACHED_CORE

    def cells(name: str, result: Result) -> list[str]:
        speed_up = f"{result.speed_up:.2f}" if result.speed_up else ""
        return [
            f"`{name}`",
            *map(number, (result.instructions, result.direct)),
            *[number(result.cached)] * has_caches,
            number(result.vector),
            f"{result.peer_name} {number(result.peer)}".strip(),
            f"({speed_up})" if is_overstated(core, name, result) else speed_up,
            *map(number, (result.openblas, limit(name, CORES[core]))),
        ]

    heads = ["Workload", "Instructions", "`direct`", *["Cached"] * has_caches, "`vector`"]
    heads += ["Best peer", "Speed-up", "OpenBLAS", "Limit"]
    yield from markdown(heads, itertools.starmap(cells, results.items()))


def read_published(page: Path, core: str) -> Results:
    """tilecore's own cycles, from the table that core_table wrote."""
    section = page.read_text().partition(f"\n### {CORES[core].title}, VLEN")[2].partition("\n#")[0]
    heads, _, *rows = (
        [cell.strip(" `") for cell in line.split("|")[1:-1]]
        for line in section.splitlines()
        if line.startswith("|")
    )

    def result(row: dict[str, str]) -> Result:
        direct, cached, vector = (
            int(row[head].replace(",", "")) if row.get(head) else None
            for head in ("direct", "Cached", "vector")
        )
        return Result(direct=direct, cached=cached, vector=vector)

    return {cells[0]: result(dict(zip(heads, cells, strict=True))) for cells in rows}


def cached_table(results: Results) -> Iterator[str]:
    yield from markdown(
        ["Workload", "tilecore", "OpenBLAS", "Speed-up"],
        (
            [f"`{name}`", number(ours), number(theirs), f"{theirs / ours:.2f}"]
            for name, result in results.items()
            if (ours := result.cached) and (theirs := result.openblas_cached)
        ),
    )


def sweep_table(rows: list[bench.Row]) -> Iterator[str]:
    yield from markdown(
        ["Family", "Shapes", "Median cycles for each unit", "Slowest shape", "Times the median"],
        (
            [family, str(len(shapes)), f"{median:.3g}", f"`{shapes[0][0]}`", f"{shapes[0][1]:.1f}"]
            for family, median, shapes in bench.sweeps(rows)
        ),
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
        colour = CORES[core].colour
        fill = "#fff" if is_overstated(core, name, by_core[core][name]) else colour
        yield f'<circle cx="{x_of(ratio)}" cy="{y}" r="3" fill="{fill}" stroke="{colour}"/>'
    yield "</svg>"


def write_report(folder: Path, page: Path) -> None:
    by_core = {core: read_results(folder, core) for core in CORES}
    prose, marker, _ = page.read_text().partition(MARKER)
    if not marker:
        raise TilecoreError(f"{page} lacks the line {MARKER.strip()}")
    first = bench.CACHED_CORE
    lines = ["", f"### Cached cycles on the {CORES[first].title}", *cached_table(by_core[first])]
    for core, results in by_core.items():
        lines += ["", f"### {CORES[core].title}, VLEN {cycles.CORE_VLEN[core]}"]
        lines += core_table(core, results)
        if core == first:
            lines += ["", f"### Sweeps on the {CORES[core].title}"]
            lines += sweep_table(read_rows(folder, core))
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

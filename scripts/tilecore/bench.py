"""Measures the workloads of a benchmark image. docs/performance.md has the method."""

import argparse
import collections
import csv
import hashlib
import io
import itertools
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tilecore import cycles, files, firmware, runner
from tilecore.errors import TilecoreError

TIMEOUT = 3600
SLOWEST_SHOWN, COMMONEST_SHOWN = 5, 12
CACHED_CORE = "spacemit-x60"  # The caches that are modelled are those of its chip, the K1.


class Row(NamedTuple):
    workload: str
    core: str
    copy: str
    instructions: int
    cycles: int
    work: int
    l1_misses: int | None = None
    l2_misses: int | None = None
    cached_cycles: int | None = None


class Recording(NamedTuple):
    workload: str
    opcodes: bytes  # of the busiest hart
    misses: tuple[int, ...]  # L1, L2 and their cycles, if they were counted


class Sweep(NamedTuple):
    family: str
    median: float  # cycles for each unit of work
    shapes: list[tuple[str, float]]  # each one's rate over the median, the slowest first


class Workload(NamedTuple):
    steps: int  # in its region
    work: int  # of a sweep's shape; otherwise 0


def list_workloads(variables: firmware.Variables, only: str) -> dict[int, dict[str, Workload]]:
    """Those whose names match, by the harts that they run on."""
    listing = firmware.run(firmware.qemu_command({**variables, "ARGS": "--list"}), TIMEOUT)
    by_harts: dict[int, dict[str, Workload]] = collections.defaultdict(dict)
    for name, harts, steps, work in map(str.split, listing.splitlines()):
        if re.search(only, name):
            by_harts[int(harts)][name] = Workload(int(steps), int(work))
    return by_harts


def record(
    variables: firmware.Variables, names: Iterable[str], cached: bool
) -> Iterator[Recording]:
    """Each workload that ran."""
    arguments = " ".join(["--once", f'"{os.environ.get("MODELS", "")}"', *names])
    command = firmware.qemu_command({**variables, "ARGS": arguments})
    with tempfile.TemporaryDirectory() as folder:
        for plugin in ["regions", "misses"] if cached else ["regions"]:
            command += ["-plugin", f"{firmware.plugin(plugin)},dir={folder}"]
        console = firmware.run(command, TIMEOUT)
        counts = Path(folder, "misses").read_text().splitlines() if cached else []
        for skipped in re.findall(r"^SKIP .*", console, re.MULTILINE):
            print(skipped)
        for region, name in enumerate(re.findall(r"^PASS (\S+)", console, re.MULTILINE)):
            busiest = max(Path(folder).glob(f"{region}.*"), key=lambda path: path.stat().st_size)
            misses = tuple(map(int, counts[region].split())) if cached else ()
            yield Recording(name, busiest.read_bytes(), misses)


def price(core: str, recording: bytes) -> int:
    """Replay is slow, so the figure for a recording is kept."""
    key = hashlib.sha256(core.encode() + Path(cycles.__file__).read_bytes())
    key.update(recording)
    kept = firmware.build_root() / "cycles" / key.hexdigest()
    if not kept.exists():
        opcodes = memoryview(recording).cast("I")
        figure = cycles.modelled_cycles(core, opcodes, cycles.disassemble(opcodes))
        kept.parent.mkdir(exist_ok=True)
        files.write(kept, str(figure).encode())
    return int(kept.read_text())


def commonest(recording: bytes) -> str:
    opcodes = collections.Counter(memoryview(recording).cast("I"))
    mnemonics: collections.Counter[str] = collections.Counter()
    for opcode, line in cycles.disassemble(opcodes).items():
        mnemonics[line.split()[0]] += opcodes[opcode]
    return ", ".join(f"{name} {count}" for name, count in mnemonics.most_common(COMMONEST_SHOWN))


def measure(options: argparse.Namespace) -> Iterator[Row]:
    for app, copy in itertools.product(options.app or ["tests/bench"], options.engines.split()):
        variables = {"APP": app, "COPY": copy, "VLEN": cycles.CORE_VLEN[options.core]}
        for harts, listed in list_workloads(variables, options.only).items():
            cached = options.core == CACHED_CORE and harts == 1
            for name, opcodes, misses in record({**variables, "HARTS": harts}, listed, cached):
                if options.mix:
                    print(f"  {commonest(opcodes)}")
                figure = price(options.core, opcodes)
                steps, work = listed[name]
                totals = [len(opcodes) // 4, figure]
                if misses:
                    totals += [*misses[:2], figure + misses[2]]
                executed, modelled, *with_caches = (round(total / steps) for total in totals)
                yield Row(name, options.core, copy, executed, modelled, work, *with_caches)


def sweeps(rows: Iterable[Row]) -> Iterator[Sweep]:
    families: dict[str, dict[str, float]] = collections.defaultdict(dict)
    for row in rows:
        if row.work:
            families[row.workload.split("_")[1]][row.workload] = row.cycles / row.work
    for family, rates in families.items():
        median = statistics.median(rates.values())
        ranked = sorted(rates, key=rates.__getitem__, reverse=True)
        yield Sweep(family, median, [(name, rates[name] / median) for name in ranked])


def slowest_shapes(rows: Iterable[Row]) -> Iterator[str]:
    for family, median, shapes in sweeps(rows):
        yield f"{family}: {len(shapes)} shapes, with a median of {median:.3g} cycles for each unit"
        for name, ratio in shapes[:SLOWEST_SHOWN]:
            yield f"  {name:50}{ratio:5.1f} times that"


def read_targets(path: Path | None, core: str) -> dict[str, int]:
    if not path:
        return {}
    with path.open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {
            row["workload"]: int(row["target_cycles"])
            for row in rows
            if row.get("core", CACHED_CORE) == core
        }


def describe(row: Row, targets: dict[str, int], cached_targets: dict[str, int]) -> str:
    def verdict(figure: int, table: dict[str, int]) -> str:
        target = table.get(row.workload) if row.copy == "direct" else None
        return f"  {'meets' if figure <= target else 'MISSES'} {target}" if target else ""

    line = f"{row.workload:40}{row.copy:7}{row.instructions:10} instructions{row.cycles:10} cycles"
    line += f"{verdict(row.cycles, targets):17}"
    if row.cached_cycles is not None:
        line += f"{row.cached_cycles:10} cached ({row.l1_misses} L1, {row.l2_misses} L2 misses)"
        line += verdict(row.cached_cycles, cached_targets)
    return line.rstrip()


def write_table(path: Path, core: str, lines: Iterable[Iterable[object]]) -> None:
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(lines)
    files.write(path, table.getvalue().encode())
    print(f"Modelled cycles on {core}, not measurements of hardware; written to {path}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", required=True, choices=cycles.CORE_VLEN)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--app", action="append", help="an image of workloads; repeat for more")
    parser.add_argument("--only", default="", help="a regular expression for workload names")
    parser.add_argument("--engines", default="direct vector")
    parser.add_argument("--targets", type=Path, help="a table of target_cycles to compare with")
    parser.add_argument("--cached-targets", type=Path, help="the same, for cached cycles")
    parser.add_argument("--mix", action="store_true", help="show the commonest instructions")
    options = parser.parse_args()

    targets = read_targets(options.targets, options.core)
    cached_targets = read_targets(options.cached_targets, options.core)
    rows = []
    try:
        for row in measure(options):
            rows.append(row)
            print(describe(row, targets, cached_targets), flush=True)
        if not rows:
            raise TilecoreError(f"no workload matches '{options.only}'")
        for line in slowest_shapes(rows):
            print(line)
        write_table(options.out, options.core, [Row._fields, *rows])
    except (TilecoreError, re.error) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    with runner.tidy_exit():
        sys.exit(main())

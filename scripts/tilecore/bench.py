"""Measures the workloads of a benchmark image. docs/performance.md has the method."""

import argparse
import array
import collections
import csv
import hashlib
import io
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
SLOWEST_SHOWN = 5


class Row(NamedTuple):
    workload: str
    core: str
    copy: str
    instructions: int
    cycles: int
    work: int


class Workload(NamedTuple):
    steps: int  # in its region
    work: int  # of a sweep's shape; otherwise 0


def list_workloads(variables: firmware.Variables, only: str) -> dict[int, dict[str, Workload]]:
    """Those whose names match, by the harts that they run on."""
    listing = firmware.run(firmware.qemu_command({**variables, "ARGS": ""}), TIMEOUT)
    by_harts: dict[int, dict[str, Workload]] = collections.defaultdict(dict)
    for name, harts, steps, work in map(str.split, listing.splitlines()):
        if re.search(only, name):
            by_harts[int(harts)][name] = Workload(int(steps), int(work))
    if not by_harts:
        raise TilecoreError(f"no workload matches '{only}'")
    return by_harts


def record(variables: firmware.Variables, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each workload that ran, with the opcodes of its busiest hart."""
    arguments = " ".join([f'"{os.environ.get("MODELS", "")}"', *names])
    command = firmware.qemu_command({**variables, "ARGS": arguments})
    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{firmware.plugin('regions')},dir={folder}"
        console = firmware.run([*command, "-plugin", plugin], TIMEOUT)
        for skipped in re.findall(r"^SKIP .*", console, re.MULTILINE):
            print(skipped)
        for region, name in enumerate(re.findall(r"^PASS (\S+)", console, re.MULTILINE)):
            yield (
                name,
                max((path.read_bytes() for path in Path(folder).glob(f"{region}.*")), key=len),
            )


def price(core: str, recording: bytes, mix: bool) -> int:
    """Replay is slow, so the figure for a recording is kept."""
    key = hashlib.sha256(core.encode() + Path(cycles.__file__).read_bytes() + recording).hexdigest()
    kept = firmware.build_root() / "cycles" / key
    if mix or not kept.exists():
        opcodes = array.array("I", recording)
        assembly = cycles.disassemble(opcodes)
        trace = [assembly[opcode] for opcode in opcodes]
        if mix:
            counts = collections.Counter(line.split()[0] for line in trace)
            print("  " + ", ".join(f"{name} {count}" for name, count in counts.most_common(12)))
        if not kept.exists():
            figure = cycles.modelled_cycles(core, trace)
            kept.parent.mkdir(exist_ok=True)
            files.write(kept, str(figure).encode())
    return int(kept.read_text())


def measure(options: argparse.Namespace) -> Iterator[Row]:
    for copy in options.engines.split():
        variables = {"APP": options.app, "COPY": copy, "VLEN": cycles.CORE_VLEN[options.core]}
        for harts, listed in list_workloads(variables, options.only).items():
            for name, recording in record({**variables, "HARTS": harts}, listed):
                figure = price(options.core, recording, options.mix)
                steps, work = listed[name]
                executed = round(len(recording) / 4 / steps)
                yield Row(name, options.core, copy, executed, round(figure / steps), work)


def slowest_shapes(rows: Iterable[Row]) -> Iterator[str]:
    """For each family of the sweeps, those with the most cycles for each unit of work."""
    families = collections.defaultdict(list)
    for row in rows:
        if row.work:
            families[row.workload.split("_")[1]].append((row.cycles / row.work, row.workload))
    for family, rates in families.items():
        median = statistics.median(rate for rate, _ in rates)
        yield f"{family}: {len(rates)} shapes, with a median of {median:.3g} cycles for each unit"
        for rate, name in sorted(rates, reverse=True)[:SLOWEST_SHOWN]:
            yield f"  {name:50}{rate / median:5.1f} times that"


def read_targets(path: Path | None, core: str) -> dict[str, int]:
    if not path:
        return {}
    with path.open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["workload"]: int(row["target_cycles"]) for row in rows if row["core"] == core}


def write_table(path: Path, core: str, lines: Iterable[Iterable[object]]) -> None:
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(lines)
    files.write(path, table.getvalue().encode())
    print(f"Modelled cycles on {core}, not measurements of hardware; written to {path}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", required=True, choices=cycles.CORE_VLEN)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--app", default="tests/bench")
    parser.add_argument("--only", default="", help="a regular expression for workload names")
    parser.add_argument("--engines", default="direct vector")
    parser.add_argument("--targets", type=Path, help="a table of target_cycles to compare with")
    parser.add_argument("--mix", action="store_true", help="show the commonest instructions")
    options = parser.parse_args()

    targets = read_targets(options.targets, options.core)
    rows = []
    try:
        for row in measure(options):
            rows.append(row)
            line = f"{row.workload:40}{row.copy:7}"
            line += f"{row.instructions:10} instructions{row.cycles:10} cycles"
            if row.copy == "direct" and (target := targets.get(row.workload)):
                line += f"  {'meets' if row.cycles <= target else 'MISSES'} {target}"
            print(line, flush=True)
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

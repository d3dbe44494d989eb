"""Measures Debian's OpenBLAS and tilecore on the workloads that both can run."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tilecore import bench, cycles, runner
from tilecore.errors import TilecoreError


class Comparison(NamedTuple):
    workload: str
    core: str
    openblas_cycles: int
    tilecore_cycles: int


def compare(core: str, only: str) -> Iterator[Comparison]:
    def measure(app: str, pattern: str) -> dict[str, int]:
        options = argparse.Namespace(app=app, core=core, only=pattern, engines="direct", mix=False)
        return {row.workload: row.cycles for row in bench.measure(options)}

    theirs = measure("tests/bench/peers", only)
    ours = measure("tests/bench", f"^({'|'.join(theirs)})$")
    return (Comparison(name, core, figure, ours[name]) for name, figure in theirs.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", required=True, choices=cycles.CORE_VLEN)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--only", default="", help="a regular expression for workload names")
    options = parser.parse_args()
    try:
        rows = list(compare(options.core, options.only))
    except (TilecoreError, re.error) as error:
        print(f"bench-peers: {error}", file=sys.stderr)
        return 1
    print(f"{'workload':28}{'OpenBLAS':>10}{'tilecore':>10}{'speed-up':>10}")
    for name, _, theirs, ours in rows:
        print(f"{name:28}{theirs:10}{ours:10}{theirs / ours:10.2f}")
    bench.write_table(options.out, options.core, [Comparison._fields, *rows])
    return 0


if __name__ == "__main__":
    with runner.tidy_exit():
        sys.exit(main())

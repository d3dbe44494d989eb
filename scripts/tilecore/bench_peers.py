"""Measures Debian's OpenBLAS and tilecore on the workloads that both can run."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tilecore import bench, cycles, runner
from tilecore.errors import TilecoreError

OUR_APP, THEIR_APP = "tests/bench", "tests/bench/peers"


class Comparison(NamedTuple):
    workload: str
    core: str
    openblas_cycles: int
    tilecore_cycles: int
    openblas_cached_cycles: int | None
    tilecore_cached_cycles: int | None


def compare(core: str, only: str) -> Iterator[Comparison]:
    def measure(app: str, pattern: str) -> dict[str, bench.Row]:
        options = argparse.Namespace(
            app=[app], core=core, only=pattern, engines="direct", mix=False
        )
        return {row.workload: row for row in bench.measure(options)}

    def any_of(names: Iterable[str]) -> str:
        return f"^({'|'.join(names)})$"

    # Which workloads there are may depend on the core.
    variables = {"COPY": "direct", "VLEN": cycles.CORE_VLEN[core]}
    offered = bench.list_workloads({**variables, "APP": THEIR_APP}, only)[1]
    if not offered:
        raise TilecoreError(f"no workload matches '{only}'")
    shared = bench.list_workloads({**variables, "APP": OUR_APP}, any_of(offered))[1]
    theirs, ours = measure(THEIR_APP, any_of(shared)), measure(OUR_APP, any_of(shared))
    for name, row in theirs.items():
        own = ours[name]
        yield Comparison(name, core, row.cycles, own.cycles, row.cached_cycles, own.cached_cycles)


def columns(theirs: int | None, ours: int | None) -> str:
    return f"{theirs:11}{ours:11}{theirs / ours:11.2f}" if theirs and ours else ""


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
    kinds = ["modelled", "cached"] if options.core == bench.CACHED_CORE else ["modelled"]
    print(f"{'':28}" + "".join(f"{kind + ' cycles':>33}" for kind in kinds))
    print(f"{'workload':28}" + f"{'OpenBLAS':>11}{'tilecore':>11}{'speed-up':>11}" * len(kinds))
    for name, _, theirs, ours, theirs_cached, ours_cached in rows:
        print(f"{name:28}{columns(theirs, ours)}{columns(theirs_cached, ours_cached)}")
    bench.write_table(options.out, options.core, [Comparison._fields, *rows])
    return 0


if __name__ == "__main__":
    with runner.tidy_exit():
        sys.exit(main())

"""The figures of each operator, and the tables that show them."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tilecore.profiler import misses
from tilecore.profiler.launches import STAGES, Launch, stage_of
from tilecore.profiler.log import Log
from tilecore.profiler.model import Model

HOT_LINES = 10
MISS_HEADS = ("L1 misses", "L2 misses", "miss cycles")


def _sums() -> dict[str, float]:
    return dict.fromkeys(STAGES, 0)


@dataclass
class Operator:
    name: str
    calls: int = 0
    blocks: int = 0
    bytes_in: int = 0
    bytes_out: int = 0
    peak_local: int = 0
    elapsed: float = 0
    arithmetic: float = 0
    # Summed over the harts that take part.
    cycles: dict[str, float] = field(default_factory=_sums)
    instructions: dict[str, float] = field(default_factory=_sums)
    busy: dict[int, float] = field(default_factory=lambda: collections.defaultdict(float))

    def add(self, launch: Launch) -> None:
        self.calls += 1
        self.elapsed += launch.end - launch.start
        moved = [0, 0]
        for hart, spans in launch.spans.items():
            self.cycles["waiting"] += launch.end - spans[-1].end
            for event, start, end in spans:
                stage = stage_of(event)
                self.cycles[stage] += end - start
                self.instructions[stage] += event.instructions
                self.arithmetic += event.arithmetic * (stage == "Compute")
                self.busy[hart] += (end - start) * (stage != "waiting")
                self.blocks += event.kind == "B"
                if event.kind in "IO":
                    moved = [moved[0] + event.first, moved[1] + event.second]
                elif event.kind == "E":
                    self.peak_local = max(self.peak_local, event.first)
        self.bytes_in += max(moved[0], launch.least_bytes[0])
        self.bytes_out += max(moved[1], launch.least_bytes[1])

    @property
    def balance(self) -> float:
        """The mean of the harts' busy cycles, over the greatest."""
        return sum(self.busy.values()) / len(self.busy) / (max(self.busy.values()) or 1)

    def _needs(self, model: Model | None) -> dict[str, float]:
        """The least cycles that each kind of work needs; with no model, those that it took."""
        if model:
            copying = (self.bytes_in + self.bytes_out) / model.copy_bytes_per_cycle
            return {"arithmetic": self.arithmetic, "copying": copying}
        copying = self.cycles["CopyIn"] + self.cycles["CopyOut"]
        return {"arithmetic": self.cycles["Compute"], "copying": copying}

    def bound(self, model: Model | None) -> str:
        needs = self._needs(model)
        return max(needs, key=needs.__getitem__)

    def share_of_bound(self, model: Model | None) -> float:
        return max(self._needs(model).values()) / (sum(self.cycles.values()) or 1)


def by_operator(launches: list[Launch]) -> list[Operator]:
    """The slowest first."""
    operators: dict[str, Operator] = {}
    for launch in launches:
        operators.setdefault(launch.operator, Operator(launch.operator)).add(launch)
    return sorted(operators.values(), key=lambda operator: -operator.elapsed)


def _table(heads: Sequence[str], rows: Sequence[Sequence[str | float]]) -> Iterator[str]:
    cells = [heads, *([c if isinstance(c, str) else f"{c:,.0f}" for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for first, *rest in cells:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def _overview(o: Operator, model: Model | None) -> list[str | float]:
    counts = [o.calls, o.blocks, o.bytes_in, o.bytes_out, o.peak_local, o.elapsed]
    return [o.name, *counts, f"{o.balance:.0%}", o.bound(model), f"{o.share_of_bound(model):.0%}"]


def _operator_tables(operators: list[Operator], model: Model | None) -> Iterator[str]:
    heads = ["operator", "calls", "blocks", "bytes in", "bytes out", "peak local", "cycles"]
    yield from _table(
        [*heads, "balance", "bound by", "share"], [_overview(o, model) for o in operators]
    )
    splits = {"cycles": [o.cycles for o in operators]}
    if model:
        splits["instructions"] = [o.instructions for o in operators]
    for what, figures in splits.items():
        rows = zip(operators, figures, strict=True)
        yield from _table(
            [f"{what}, all harts", *STAGES, "total"],
            [[o.name, *split.values(), sum(split.values())] for o, split in rows],
        )


def _hart_table(log: Log, operators: list[Operator]) -> Iterator[str]:
    elapsed = sum(operator.elapsed for operator in operators) or 1
    busy = {h.number: sum(o.busy.get(h.number, 0) for o in operators) for h in log.harts}
    yield from _table(
        ["hart", "busy cycles", "of the time"],
        [[str(hart), cycles, f"{cycles / elapsed:.0%}"] for hart, cycles in busy.items()],
    )


def _miss_table(operators: list[Operator], model: Model) -> Iterator[str]:
    parts = collections.defaultdict(list)
    for (_, operator), counts in model.missing_lines.items():
        parts[operator].append(counts)
    yield from _table(
        ["the K1's caches, all harts", *MISS_HEADS],
        [[o.name, *misses.total(parts[o.name])] for o in operators],
    )


def _line_table(model: Model) -> Iterator[str]:
    costs = collections.defaultdict(float, model.hot_lines)
    for key, counts in model.missing_lines.items():
        costs[key] += counts.cycles
    total = sum(costs.values()) or 1
    rows: list[list[str | float]] = []
    for key in sorted(costs, key=costs.__getitem__, reverse=True)[:HOT_LINES]:
        (file, line), operator = key
        figures = [model.hot_lines.get(key, 0), *model.missing_lines.get(key, misses.Misses())]
        place = f"{file.rpartition('../')[2]}:{line}"
        rows.append([place, operator, *figures, f"{costs[key] / total:.1%}"])
    yield from _table(["hottest lines", "operator", "issue cycles", *MISS_HEADS, "share"], rows)


def text(log: Log, operators: list[Operator], model: Model | None) -> Iterator[str]:
    source = f"Modelled cycles on {model.core}" if model else "Cycles by the board's counter"
    yield (
        f"{source}: {log.workers} harts, VLEN {log.vlen}, {log.engine} copies, "
        f"{log.local_bytes:,} bytes of local memory each"
    )
    if model and model.replayed_share < 0.9995:
        yield f"{model.replayed_share:.1%} of the instructions were replayed; the rest are scaled."
    if dropped := sum(hart.dropped for hart in log.harts):
        calls = sum(operator.calls for operator in operators)
        yield f"{dropped:,} events were dropped, so only the first {calls:,} launches are shown."
    yield from _operator_tables(operators, model)
    if model:
        yield from _miss_table(operators, model)
    yield from _hart_table(log, operators)
    if model:
        yield from _line_table(model)

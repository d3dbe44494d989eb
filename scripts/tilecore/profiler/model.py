"""Prices what plugins/segments.c recorded, with LLVM's scheduling model of a core."""

import array
import collections
import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tilecore import cycles
from tilecore.lines import Line, LineTable
from tilecore.profiler import misses
from tilecore.profiler.launches import Launch, stage_of
from tilecore.profiler.log import Event, Log

END_OF_SEGMENT = -1
NOP = 0x13
# Replay is slow. Chunks past these limits get the rates of those in the same operator and stage.
MOST_REPLAYS = 400
MOST_REPLAYED = 1_000_000

Instruction = tuple[int, int, int]  # pc, opcode, and the vector setting in force
Piece = tuple[int, int]  # a chunk's number, and the instructions that were recorded in it


@dataclass
class Chunk:
    setting: int
    opcodes: "array.array[int]"
    counts: "collections.Counter[Instruction]"
    recorded: int  # with the profiler's own instructions, which the others leave out
    cycles: int | None = None
    arithmetic: float = 0


@dataclass
class Model:
    core: str
    copy_bytes_per_cycle: float
    replayed_share: float
    hot_lines: dict[tuple[Line, str], float]  # issue cycles, by line and operator
    missing_lines: dict[tuple[Line, str], misses.Misses]


def _is_setting(opcode: int) -> bool:
    return opcode & 0x707F == 0x7057


def _is_arithmetic(opcode: int) -> bool:
    """Vector instructions other than loads, stores and settings; and scalar floating point."""
    return opcode & 0x7F in (0x57, 0x43, 0x47, 0x4B, 0x4F, 0x53) and not _is_setting(opcode)


def _read_chunks(path: Path, lines: LineTable) -> Iterator[Chunk]:
    words = array.array("I", path.read_bytes())
    start = 0
    while start < len(words):
        end = start + 1 + 2 * words[start]
        setting = words[start + 2]
        chunk = Chunk(setting, array.array("I"), collections.Counter(), words[start] - 1)
        for pc, opcode in zip(words[start + 3 : end : 2], words[start + 4 : end : 2], strict=True):
            if not lines.at(pc)[0].startswith(misses.PROFILER_SOURCES):
                setting = opcode if _is_setting(opcode) else setting
                chunk.opcodes.append(opcode)
                chunk.counts[pc, opcode, setting] += 1
        yield chunk
        start = end


def _read_segments(path: Path) -> Iterator[list[Piece]]:
    """What followed each event of a hart."""
    words = array.array("i", path.read_bytes() if path.exists() else b"")
    pieces: list[Piece] = []
    for piece in zip(words[2::2], words[3::2], strict=True):  # Nothing precedes the first event.
        if piece[0] == END_OF_SEGMENT:
            yield pieces
            pieces = []
        else:
            pieces.append(piece)


def _issue_cycles(
    core: str, assembly: dict[int, str], pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], float]:
    """For each opcode under a vector setting: the cycles before its unit can take another."""
    costs: dict[tuple[int, int], float] = {}
    by_setting = sorted(set(pairs), key=lambda pair: pair[1])
    command = ["llvm-mca-22", "-mtriple=riscv64", f"-mcpu={core}", "-iterations=1", "-json"]
    for start in range(0, len(by_setting), cycles.CHUNK // 2):
        batch = by_setting[start : start + cycles.CHUNK // 2]
        text = "\n".join(f"{assembly[setting]}\n{assembly[opcode]}" for opcode, setting in batch)
        report = json.loads(cycles.llvm([*command, "-all-views=0", "-instruction-info"], text))
        rows = report["CodeRegions"][0]["InstructionInfoView"]["InstructionList"][1::2]
        costs.update(zip(batch, (row.get("RThroughput", 0) for row in rows), strict=True))
    return costs


def _replay(core: str, assembly: dict[int, str], chunks: list[Chunk], wanted: list[int]) -> None:
    def stretch(chunk: Chunk) -> cycles.Stretch:
        opcodes = [*([chunk.setting] if chunk.setting != NOP else []), *chunk.opcodes]
        return tuple(assembly[opcode] for opcode in opcodes)

    totals = itertools.accumulate(len(chunks[number].opcodes) for number in wanted)
    count = min(MOST_REPLAYS, sum(total <= MOST_REPLAYED for total in totals))
    chosen = [chunks[number] for number in wanted[:count]]
    for chunk, price in zip(chosen, cycles.replay(core, [*map(stretch, chosen)]), strict=True):
        chunk.cycles = price


def _copy_bytes_per_cycle(core: str, log: Log) -> float:
    """The best that the core does: loads alone under `direct`, and otherwise loads and stores."""
    step = ["vle8.v v8, (a0)", "vle8.v v16, (a0)"]
    step += [] if log.engine == "direct" else ["vse8.v v8, (a1)", "vse8.v v16, (a1)"]
    trace = ("vsetvli t0, zero, e8, m8, ta, ma", *step * 64)
    return 128 * cycles.CORE_VLEN[core] / cycles.replay(core, [trace])[0]


class _Group:
    """The segments of one stage of one operator."""

    def __init__(self) -> None:
        self.segments: list[tuple[Event, list[Piece]]] = []
        self.weights: collections.Counter[int] = collections.Counter()  # instructions, by chunk

    def add(self, event: Event, pieces: list[Piece]) -> None:
        self.segments.append((event, pieces))
        for number, instructions in pieces:
            self.weights[number] += instructions

    def heaviest(self) -> list[int]:
        return [number for number, _ in self.weights.most_common() if number >= 0]

    def set_costs(self, chunks: list[Chunk]) -> None:
        runs = [(chunks[n], self.weights[n] / chunks[n].recorded) for n in self.heaviest()]
        replayed = [(chunk, times) for chunk, times in runs if chunk.cycles is not None]
        total = sum(len(chunk.opcodes) * times for chunk, times in replayed)
        cycle_rate = sum((c.cycles or 0) * times for c, times in replayed) / total if total else 1
        arithmetic_rate = sum(c.arithmetic * times for c, times in replayed) / (total or 1)
        for event, pieces in self.segments:
            event.cycles = 0
            for number, recorded in pieces:
                chunk = chunks[number] if number >= 0 else None
                count = len(chunk.opcodes) if chunk else recorded
                event.instructions += count
                event.arithmetic += chunk.arithmetic if chunk else count * arithmetic_rate
                known = chunk.cycles if chunk else None
                event.cycles += count * cycle_rate if known is None else known


def _group(folder: Path, log: Log, launches: list[Launch]) -> dict[tuple[str, str], _Group]:
    pieces_after = {
        id(event): pieces
        for hart in log.harts
        for event, pieces in zip(
            hart.events, _read_segments(folder / str(hart.number)), strict=False
        )
    }
    groups: dict[tuple[str, str], _Group] = collections.defaultdict(_Group)
    for launch in launches:
        for event in itertools.chain(*launch.shares.values()):
            groups[launch.operator, stage_of(event)].add(event, pieces_after[id(event)])
    return groups


def apply(core: str, folder: Path, lines: LineTable, log: Log, launches: list[Launch]) -> Model:
    """Replaces the cost of each event of the launches with the model's."""
    chunks = list(_read_chunks(folder / "chunks", lines))
    pairs = {(opcode, setting) for chunk in chunks for _, opcode, setting in chunk.counts}
    assembly = cycles.disassemble(itertools.chain([NOP], *pairs, (c.setting for c in chunks)))
    issue = _issue_cycles(core, assembly, pairs)
    for chunk in chunks:
        chunk.arithmetic = sum(
            count * issue[opcode, setting]
            for (_, opcode, setting), count in chunk.counts.items()
            if _is_arithmetic(opcode)
        )

    groups = _group(folder, log, launches)
    in_turn = itertools.chain(*itertools.zip_longest(*(g.heaviest() for g in groups.values())))
    _replay(core, assembly, chunks, [n for n in dict.fromkeys(in_turn) if n is not None])

    missing = misses.by_line(folder, lines, log, launches)
    model = Model(
        core, _copy_bytes_per_cycle(core, log), 0, collections.defaultdict(float), missing
    )
    everything = sum(group.weights.total() for group in groups.values())
    for (operator, _), group in groups.items():
        group.set_costs(chunks)
        stored = group.heaviest()
        sampling = group.weights.total() / (sum(group.weights[number] for number in stored) or 1)
        for number in stored:
            chunk, weight = chunks[number], group.weights[number]
            model.replayed_share += (chunk.cycles is not None) * weight / everything
            times = weight / chunk.recorded * sampling
            for (pc, opcode, setting), count in chunk.counts.items():
                model.hot_lines[lines.at(pc), operator] += times * count * issue[opcode, setting]
    return model

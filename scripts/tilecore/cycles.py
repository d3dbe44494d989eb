"""Modelled cycles: executed instructions, replayed through LLVM's scheduling model of a core."""

import collections
import functools
import os
import random
import re
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from tilecore.errors import TilecoreError

CORE_VLEN = {"sifive-p670": 128, "spacemit-x60": 256, "sifive-x280": 512}
FEATURES = "-mattr=+m,+a,+f,+d,+c,+v,+zfh,+zvfh,+zba,+zbb,+zbs,+zifencei,+zihintpause"
UNMODELLED = {
    "sfence.vma",
    "fence",
    "fence.i",
    "fence.tso",
    "pause",
    "wfi",
    "mret",
    "sret",
    "ecall",
    "ebreak",
}
CHUNK = 6000  # llvm-mca's time is quadratic in the number of vsetvli that it reads.
WARM_UP = 400  # Replayed before a chunk and then subtracted, so that the pipeline starts full.
LONGEST_REPLAYED = 1_000_000
SAMPLES, SAMPLE = 200, 1500  # A longer trace is priced from these, to within 1%.


def llvm(command: list[str], text: str) -> str:
    """Feeds `text` to one of the LLVM tools, and returns its output."""
    try:
        done = subprocess.run(
            [*command, FEATURES], input=text, capture_output=True, text=True, check=False
        )
    except FileNotFoundError:
        raise TilecoreError(f"{command[0]} is missing; run: sudo apt-get install llvm-22") from None
    if done.returncode:
        raise TilecoreError(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def disassemble(opcodes: Iterable[int]) -> dict[int, str]:
    """The assembly of each distinct opcode, with a nop for those that the models lack."""
    distinct = sorted(set(opcodes))
    encoded = (opcode.to_bytes(4 if opcode & 3 == 3 else 2, "little") for opcode in distinct)
    listing = llvm(
        ["llvm-mc-22", "--disassemble", "-triple=riscv64"],
        "\n".join(" ".join(map(hex, instruction)) for instruction in encoded),
    )
    lines = [line for line in map(str.strip, listing.splitlines()) if not line.startswith(".")]
    if any(line.split()[0] == "vsetvl" for line in lines):
        raise TilecoreError("vsetvl takes its LMUL from a register, which llvm-mca cannot price")
    priced = ("nop" if line.split()[0] in UNMODELLED else line for line in lines)
    return dict(zip(distinct, priced, strict=True))


class Trace:
    """Executed opcodes. Only the parts that are asked for become assembly, as there may be many."""

    def __init__(self, opcodes: Sequence[int]) -> None:
        self.opcodes = opcodes
        self.assembly = disassemble(opcodes)

    def __len__(self) -> int:
        return len(self.opcodes)

    def __getitem__(self, at):
        if isinstance(at, slice):
            return [self.assembly[opcode] for opcode in self.opcodes[at]]
        return self.assembly[self.opcodes[at]]

    def mnemonics(self) -> collections.Counter[str]:
        counts: collections.Counter[str] = collections.Counter()
        for opcode, count in collections.Counter(self.opcodes).items():
            counts[self.assembly[opcode].split()[0]] += count
        return counts


@functools.lru_cache(maxsize=256)
def _replay(core: str, assembly: str) -> int:
    if not assembly:
        return 0
    command = ["llvm-mca-22", "-mtriple=riscv64", f"-mcpu={core}", "-iterations=1"]
    report = llvm([*command, "-call-latency=1", "-all-views=0", "-summary-view"], assembly)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


def modelled_cycles(core: str, trace: Sequence[str] | Trace) -> int:
    """The cycles that `core` takes for a trace of assembly lines."""

    def stretch_cycles(start: int, length: int) -> int:
        first = max(0, start - WARM_UP)
        settings = (trace[i] for i in reversed(range(first)) if trace[i].startswith("vset"))
        warm_up = [*filter(None, [next(settings, "")]), *trace[first:start]]
        whole = [*warm_up, *trace[start : start + length]]
        return _replay(core, "\n".join(whole)) - _replay(core, "\n".join(warm_up))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if len(trace) <= LONGEST_REPLAYED:
            starts = range(0, len(trace), CHUNK)
            return sum(pool.map(lambda start: stretch_cycles(start, CHUNK), starts))
        # One from each equal part, at a place that is random so as not to beat with any loop.
        draw, part = random.Random(0).random, (len(trace) - SAMPLE) / SAMPLES
        samples = [int((i + draw()) * part) for i in range(SAMPLES)]
        sampled = sum(pool.map(lambda start: stretch_cycles(start, SAMPLE), samples))
    return round(sampled * len(trace) / (SAMPLES * SAMPLE))

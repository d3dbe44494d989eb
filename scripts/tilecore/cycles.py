"""Modelled cycles: executed instructions, replayed through LLVM's scheduling model of a core."""

import itertools
import os
import random
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
SAMPLES, SAMPLE = 200, 1500  # A longer trace is priced from these, to within 1% or 2%.
# Starting llvm-mca costs as much as 4,000 lines, so one run takes many stretches: until that cost
# is small, or until the quadratic one, for each pair of a line and a vsetvli, is about as great.
BATCH_LINES, BATCH_PAIRS = 40_000, 3_000_000

Stretch = tuple[str, ...]  # lines of assembly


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


def _batches(stretches: Iterable[Stretch]) -> Iterator[list[Stretch]]:
    batch: list[Stretch] = []
    lines = settings = 0
    for stretch in stretches:
        batch.append(stretch)
        lines += len(stretch)
        settings += sum(line.startswith("vset") for line in stretch)
        if lines >= BATCH_LINES or lines * settings >= BATCH_PAIRS:
            yield batch
            batch, lines, settings = [], 0, 0
    if batch:
        yield batch


def replay(core: str, stretches: Sequence[Stretch]) -> list[int]:
    """The cycles of each stretch, from an empty pipeline."""
    command = ["llvm-mca-22", "-mtriple=riscv64", f"-mcpu={core}", "-iterations=1"]
    command += ["-call-latency=1", "-all-views=0", "-summary-view"]

    def price(batch: list[Stretch]) -> Iterator[tuple[Stretch, int]]:
        regions = (("# LLVM-MCA-BEGIN", *stretch, "# LLVM-MCA-END\n") for stretch in batch)
        report = llvm(command, "".join(map("\n".join, regions)))
        return zip(batch, map(int, re.findall(r"Total Cycles:\s+(\d+)", report)), strict=True)

    distinct = dict.fromkeys(filter(None, stretches))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        prices = dict(itertools.chain.from_iterable(pool.map(price, _batches(distinct))))
    return [prices[stretch] if stretch else 0 for stretch in stretches]


def modelled_cycles(core: str, trace: Sequence[int], assembly: Mapping[int, str]) -> int:
    """The cycles that `core` takes for a trace of opcodes, whose assembly is given."""
    is_sampled = len(trace) > LONGEST_REPLAYED
    if is_sampled:
        # One from each equal part, at a place that is random so as not to beat with any loop.
        draw, part = random.Random(0).random, (len(trace) - SAMPLE) / SAMPLES
        starts, length = [int((i + draw()) * part) for i in range(SAMPLES)], SAMPLE
    else:
        starts, length = list(range(0, len(trace), CHUNK)), CHUNK

    settings = {opcode for opcode, line in assembly.items() if line.startswith("vset")}
    in_force: Stretch = ()
    searched, stretches = 0, []
    for start in starts:
        first = max(0, start - WARM_UP)
        if latest := next(filter(settings.__contains__, reversed(trace[searched:first])), None):
            in_force = (assembly[latest],)
        searched = first
        for end in start, start + length:
            stretches.append((*in_force, *map(assembly.__getitem__, trace[first:end])))
    prices = replay(core, stretches)
    total = sum(prices[1::2]) - sum(prices[::2])
    return round(total * len(trace) / (SAMPLES * SAMPLE)) if is_sampled else total

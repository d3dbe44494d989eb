"""Run a program on many machines, and say on which its output differs."""

import argparse
import itertools
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tilecore import firmware, runner
from tilecore.errors import TilecoreError
from tilecore.options import add_configuration, variables

Machine = dict[str, object]

VLENS = (128, 256, 512, 1024)
HARTS = (1, 3, 8)  # none to share with, a count that divides few sizes, and the default
ENGINES = ("vector", "direct", "lazy")  # `lazy` takes the routes of `dma`, on any board
LOCAL_KIB = (8, 64, 256)


class Outcome(NamedTuple):
    ending: str  # empty if the program exited with status 0
    lines: list[str]


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("app", type=Path, metavar="DIR", help="the program's folder")
    parser.add_argument("--args", default="", help="the program's arguments")
    parser.add_argument(
        "--ignore",
        type=_pattern,
        action="append",
        default=[],
        metavar="REGEX",
        help="leave out lines that match, such as one that prints the machine",
    )
    add_configuration(parser)


def covering_set() -> Iterator[Machine]:
    """Twelve machines, among which any two values of two variables meet: two Latin squares."""
    for (i, vlen), (j, harts) in itertools.product(enumerate(VLENS), enumerate(HARTS)):
        engine, kib = ENGINES[(i + j) % 3], LOCAL_KIB[(2 * i + j) % 3]
        yield {"VLEN": vlen, "HARTS": harts, "COPY": engine, "LOCAL_KIB": kib}


def _outcome(settings: Machine, options: argparse.Namespace) -> Outcome:
    command = runner.with_console(firmware.qemu_command(settings))
    console = bytearray()
    try:
        status = runner.run(command, options.timeout, console.extend, subprocess.DEVNULL)
        ending = f"exits with status {status}" if status else ""
    except runner.RunError as error:
        ending = str(error)
    lines = console.decode(errors="replace").splitlines()
    return Outcome(ending, [t for t in lines if not any(p.search(t) for p in options.ignore)])


def _differences(usual: Outcome, other: Outcome) -> list[str]:
    """Harts print in any order, so the order of lines does not count."""
    found = [other.ending or "exits with status 0"] if other.ending != usual.ending else []
    for verb, these, those in (("prints", other, usual), ("lacks", usual, other)):
        if extra := list((Counter(these.lines) - Counter(those.lines)).elements()):
            more = f" (and {len(extra) - 1} more)" if len(extra) > 1 else ""
            found.append(f"{verb}: {extra[0]}{more}")
    return found


def _named(machine: Machine) -> str:
    return " ".join(f"{name}={value}" for name, value in machine.items())


def _causes(differing: list[Machine], same: list[Machine]) -> list[str]:
    """Each variable that alone tells the two groups apart, with its values where they differ."""
    causes = []
    for name in differing[0]:
        values = list(dict.fromkeys(machine[name] for machine in differing))
        if not any(machine[name] in values for machine in same):
            causes.append(f"{name}={' or '.join(map(str, values))}")
    return causes if same else []


def run(options: argparse.Namespace) -> int:
    if not options.app.is_dir():
        raise TilecoreError(f"'{options.app}' is not a folder")
    chosen = variables(options)
    settings = {**chosen, "APP": options.app.resolve(), "ARGS": options.args}
    usual = _outcome(settings, options)
    if usual.ending:
        print(*usual.lines, sep="\n")
        raise TilecoreError(f"the program fails on the default machine already: {usual.ending}")

    # A variable that the user chose keeps its value.
    pinned = ({name: chosen.get(name, value) for name, value in m.items()} for m in covering_set())
    machines = list({_named(machine): machine for machine in pinned}.values())
    differing = []
    for machine in machines:
        found = _differences(usual, _outcome({**settings, **machine, "HOSTILE": 1}, options))
        print(f"{'DIFFERS' if found else 'same':8}{_named(machine)}", flush=True)
        print("".join(f"{'':10}{line}\n" for line in found), end="", flush=True)
        differing += [machine] if found else []

    print(f"\n{len(differing)} of {len(machines)} machines differ from the default one.")
    same = [machine for machine in machines if machine not in differing]
    if differing and (causes := _causes(differing, same)):
        print(f"They are those with {'; and those with '.join(causes)}.")
    if differing:
        print(f"To see one: make run {_named(differing[0])} HOSTILE=1, or with CHECK=1.")
    return int(bool(differing))

"""The source line of each address in an image.

As a program, writes them into the table that runtime/check/line_table.h describes.
`make` starts this file directly, so it uses only the standard library and pyelftools.
"""

import argparse
import bisect
import functools
import gc
import io
import os
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from elftools.common.exceptions import DWARFError, ELFError
from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.lineprogram import LineProgram
from elftools.dwarf.ranges import BaseAddressEntry
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

T = TypeVar("T")
Line = tuple[str, int]
Rows = dict[int, Line | None]  # by address, each valid up to the next

MARK = b"tilecore-lines2\0"
LINE_BITS = 20
DROPPED = 0  # The linker keeps the records of a function that it drops, and gives it this address.
SCOPES = {
    "DW_TAG_namespace",
    "DW_TAG_subprogram",
    "DW_TAG_lexical_block",
    "DW_TAG_inlined_subroutine",
}


class Variable(NamedTuple):
    address: int
    name: str
    declared: Line


def is_our_header(file: str) -> bool:
    """In the checkout, or installed under any prefix."""
    return any(part in f"/{file}" for part in ("/include/tilecore/", "/runtime/ascendc/include/"))


def _value(die: DIE, name: str, default: T) -> T:
    return die.attributes[name].value if name in die.attributes else default


class Unit:
    """A translation unit. pyelftools is slow, so nothing is decoded until it is asked for."""

    def __init__(self, unit: CompileUnit) -> None:
        self._unit = unit
        self._top = unit.get_top_DIE()
        self._folder = os.fsdecode(_value(self._top, "DW_AT_comp_dir", b""))
        self._expressions = DWARFExprParser(unit.structs)
        self.name = self._path(_value(self._top, "DW_AT_name", b""))

    def _path(self, *parts: bytes) -> str:
        """From the folder in which the unit was compiled, if the file lies there."""
        path = os.path.normpath(Path(*map(os.fsdecode, parts)))
        return path.removeprefix(f"{self._folder}/") if self._folder else path

    @functools.cached_property
    def _program(self) -> LineProgram:
        program = self._unit.dwarfinfo.line_program_for_CU(self._unit)
        if program is None:
            raise DWARFError(f"{self.name} has no line program")
        return program

    @functools.cached_property
    def _files(self) -> dict[int, str]:
        first = 0 if self._program["version"] >= 5 else 1  # DWARF 5 began to count from 0.
        folders = dict(enumerate(self._program["include_directory"], first))
        return {
            number: self._path(folders.get(file.dir_index, b""), file.name)
            for number, file in enumerate(self._program["file_entry"], first)
        }

    def ranges(self, die: DIE | None = None) -> Iterator[range]:
        """The code of one entry, or of the whole unit."""
        attributes = (die or self._top).attributes
        if "DW_AT_high_pc" in attributes:
            low, high = attributes["DW_AT_low_pc"].value, attributes["DW_AT_high_pc"]
            is_address = high.form.startswith("DW_FORM_addr")
            yield range(low, high.value if is_address else low + high.value)
        elif "DW_AT_ranges" in attributes and (lists := self._unit.dwarfinfo.range_lists()):
            base = _value(self._top, "DW_AT_low_pc", 0)
            offset = attributes["DW_AT_ranges"].value
            for entry in lists.get_range_list_at_offset(offset, self._unit):
                if isinstance(entry, BaseAddressEntry):
                    base = entry.base_address
                else:
                    origin = 0 if entry.is_absolute else base
                    yield range(origin + entry.begin_offset, origin + entry.end_offset)

    def _functions(self) -> Iterator[list[tuple[int, Line | None]]]:
        """Each one's rows, the last of which marks its end."""
        rows: list[tuple[int, Line | None]] = []
        start = None
        for entry in self._program.get_entries():
            if not (state := entry.state):
                continue
            start = state.address if start is None else start
            if state.end_sequence:
                if start != DROPPED:
                    yield [*rows, (state.address, None)]
                rows, start = [], None
            elif state.line:  # Clang gives line 0 to code that it merged.
                rows.append((state.address, (self._files[state.file], state.line)))

    def _inlined_calls(self, scope: DIE) -> Iterator[tuple[range, Line]]:
        """The code of each one that is made outside our headers, and its line. Outer ones first."""
        for die in scope.iter_children():
            if die.tag not in SCOPES or _value(die, "DW_AT_low_pc", -1) == DROPPED:
                continue
            if number := _value(die, "DW_AT_call_line", 0):
                file = self._files[_value(die, "DW_AT_call_file", 0)]
                if not is_our_header(file):
                    yield from ((code, (file, number)) for code in self.ranges(die))
            yield from self._inlined_calls(die)

    @functools.cached_property
    def _rows(self) -> list[tuple[int, Line | None]]:
        return list(merge(map(dict, self._functions())).items())

    def line_at(self, address: int) -> Line | None:
        after = bisect.bisect(self._rows, address, key=lambda row: row[0])
        return self._rows[after - 1][1] if after else None

    @functools.cached_property
    def _calls(self) -> list[tuple[range, Line]]:
        return list(self._inlined_calls(self._top))

    def _as_called(self, function: list[tuple[int, Line | None]]) -> Rows:
        rows = dict(function)
        if not any(line and is_our_header(line[0]) for line in rows.values()):
            return rows
        (start, opening), (end, _) = function[0], function[-1]
        calls = [(code, line) for code, line in self._calls if start <= code.start < end]
        edges = (edge for code, _ in calls for edge in (code.start, code.stop) if edge < end)
        addresses = sorted({*rows, *edges})
        callers: dict[int, Line] = {}
        for code, call in calls:
            first, after = (bisect.bisect_left(addresses, at) for at in (code.start, code.stop))
            callers.update(dict.fromkeys(addresses[first:after], call))

        # A function of ours that was not inlined gets no line, so reports go on to its caller.
        is_ours = opening is not None and is_our_header(opening[0])
        called: Rows = {}
        line = before = opening
        for address in addresses:
            line = rows.get(address, line)
            if line and is_our_header(line[0]):
                # Compilers let a line run on past the end of its call, into code that has none.
                called[address] = callers.get(address, None if is_ours else before)
            else:
                called[address] = before = line
        return called

    def variables(self, scope: DIE | None = None) -> Iterator[Variable]:
        """The static ones, in functions too."""
        for die in (scope or self._top).iter_children():
            if die.tag in SCOPES:
                yield from self.variables(die)
            location = _value(die, "DW_AT_location", None)
            if die.tag != "DW_TAG_variable" or not isinstance(location, list) or not location:
                continue
            operation, *_ = self._expressions.parse_expr(location)
            if operation.op_name == "DW_OP_addrx":
                address = self._unit.dwarfinfo.get_addr(self._unit, operation.args[0])
            elif operation.op_name == "DW_OP_addr":
                address = operation.args[0]
            else:
                continue
            if "DW_AT_specification" in die.attributes:
                die = die.get_DIE_from_attribute("DW_AT_specification")
            if "DW_AT_name" in die.attributes and "DW_AT_decl_file" in die.attributes:
                file = self._files[_value(die, "DW_AT_decl_file", 0)]
                name = os.fsdecode(_value(die, "DW_AT_name", b""))
                yield Variable(address, name, (file, _value(die, "DW_AT_decl_line", 0)))

    def callers_lines(self) -> Rows:
        """Every line, but the code of an inline function of ours has the line that called it."""
        return merge(map(self._as_called, self._functions()))


def merge(parts: Iterable[Rows]) -> Rows:
    """In order of address. Where one part ends and another starts, the start counts."""
    merged: Rows = {}
    for part in parts:
        for address, line in part.items():
            merged[address] = line or merged.get(address)
    return dict(sorted(merged.items()))


def units(image: bytes) -> Iterator[Unit]:
    elf = ELFFile(io.BytesIO(image))
    if elf.has_dwarf_info(strict=True):
        yield from map(Unit, elf.get_dwarf_info(relocate_dwarf_sections=False).iter_CUs())


class LineTable:
    """Every line of an image, by the low 32 bits of an address."""

    def __init__(self, image: Path) -> None:
        code = (
            (code, unit)
            for unit in units(image.read_bytes())
            for code in unit.ranges()
            if code and code.start != DROPPED
        )
        self._code = sorted(code, key=self._start)
        self._known: dict[int, Line] = {}

    @staticmethod
    def _start(entry: tuple[range, Unit]) -> int:
        return entry[0].start % 2**32

    def _find(self, pc: int) -> Line | None:
        if not (after := bisect.bisect(self._code, pc, key=self._start)):
            return None
        code, unit = self._code[after - 1]
        return unit.line_at(code.start - code.start % 2**32 + pc)

    def at(self, pc: int) -> Line:
        if pc not in self._known:
            self._known[pc] = self._find(pc) or ("unknown", 0)
        return self._known[pc]


def is_kernel_or_program(unit: str) -> bool:
    """libc's sources are the ones that are not on this machine."""
    return not unit.startswith(("boot/", "runtime/", "kernels/vector/")) and Path(unit).is_file()


def object_sizes(image: bytes) -> dict[int, int]:
    """The bytes of each variable, by its address."""
    table = ELFFile(io.BytesIO(image)).get_section_by_name(".symtab")
    symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
    return {s["st_value"]: s["st_size"] for s in symbols if s["st_info"]["type"] == "STT_OBJECT"}


def pack(lines: Rows, variables: Iterable[Variable], sizes: dict[int, int]) -> bytes:
    names: dict[str, int] = {}

    def number(name: str) -> int:
        return names.setdefault(name, len(names))

    def source(line: Line | None) -> int:
        return line[1] | number(line[0]) << LINE_BITS if line else 0

    rows = []
    last = 0
    for address, line in lines.items():
        if source(line) != last:
            rows.append(struct.pack("<II", address % 2**32, last := source(line)))
    # Files are numbered first, as a source has few bits for that.
    kept = [(v, source(v.declared)) for v in variables if v.address in sizes]
    described = [
        struct.pack("<4I", v.address % 2**32, sizes[v.address] % 2**32, number(v.name), declared)
        for v, declared in kept
    ]
    texts = (os.fsencode(name) + b"\0" for name in names)
    return b"".join([struct.pack("<II", len(rows), len(described)), *rows, *described, *texts])


def embed(path: Path) -> None:
    image = path.read_bytes()
    if MARK not in image:
        sys.exit(f"tilecore: '{path}' is not an image that was built with CHECK=1")
    wanted = [unit for unit in units(image) if is_kernel_or_program(unit.name)]
    lines = merge(unit.callers_lines() for unit in wanted)
    # The library's operators keep no variables.
    own = (unit for unit in wanted if not unit.name.startswith("kernels/"))
    table = pack(lines, (v for unit in own for v in unit.variables()), object_sizes(image))
    with path.open("r+b") as file:
        file.seek(image.index(MARK) + len(MARK))
        (capacity,) = struct.unpack("<I", file.read(4))
        if len(table) > capacity:
            print("tilecore: too many source lines; reports will give addresses", file=sys.stderr)
        else:
            file.write(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elf", type=Path)
    elf = parser.parse_args().elf
    gc.disable()  # pyelftools keeps all that it decodes, so looking for garbage only takes time.
    try:
        embed(elf)
    except (ELFError, DWARFError, OSError) as error:
        sys.exit(f"tilecore: cannot add the source lines to '{elf}': {error}")


if __name__ == "__main__":
    main()

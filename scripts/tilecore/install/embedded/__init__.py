"""BOARD=none: a library for which a user's firmware needs only `-I` and `-l`."""

import re
import subprocess
import tempfile
from pathlib import Path

from tilecore.errors import TilecoreError

REGISTRY = "registry.c.o"


def state_workers(include: Path, workers: str) -> None:
    """Inline kernel calls must see the library's state as it was compiled."""
    header = include / "tilecore/detail/per_worker.h"
    test = "#ifdef TC_WORKERS\n"
    before, found, after = header.read_text(encoding="utf-8").partition(test)
    if not found:
        raise TilecoreError(f"{header.name} has no line '{test.strip()}'")
    stated = f"#define TC_WORKERS {workers} /* as this library was built */\n\n"
    header.write_text(before + stated + found + after, encoding="utf-8")


def complete_library(library: Path, made: dict[str, str]) -> None:
    """Adds the copy engine, and makes the registry's object name every operator.

    A linker takes from an archive only what is named. So a program that uses the registry gets all
    of the operators, and any other gets just its own, with no --whole-archive or --gc-sections."""
    library = library.absolute()
    engine = Path(made["ENGINE_OBJECT"]).absolute()
    with tempfile.TemporaryDirectory() as folder:

        def run(tool: str, *arguments: str | Path) -> str:
            command = [made["TOOL_PREFIX"] + tool, *arguments]
            return subprocess.check_output(command, cwd=folder, text=True)

        entries = run("objdump", "--reloc", "--section=tc_ops", library)
        wanted = [f"-u{symbol}" for symbol in re.findall(r"R_RISCV_\d+ +(\w+)", entries)]
        run("ar", "x", library, REGISTRY)
        target = f"-march={made['ARCH']}", f"-mabi={made['ABI']}"
        run("gcc", *target, "-r", "-nostdlib", *wanted, REGISTRY, "-o", "every_operator.o")
        run("ar", "d", library, REGISTRY)
        Path(folder, "every_operator.o").replace(Path(folder, REGISTRY))
        run("ar", "q", library, REGISTRY, engine)

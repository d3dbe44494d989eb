"""Builds a program with its samples, and runs it in QEMU."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.model import emitter
from tilecore.model.program import Program

DEFAULT_MEMORY_MIB = 512
SPARE_MIB = 64  # For code, stacks, local buffers, plans and the workspace.


class Result(NamedTuple):
    outputs: list[list[NDArray[Any]]]  # for each sample
    plan_bytes: int
    workspace_bytes: int


class Image(NamedTuple):
    """The bytes that `make size` counts."""

    flash: int
    variables: int
    harts: int  # their stacks, thread-locals and local buffers


@contextlib.contextmanager
def scratch_project(files: dict[str, str]) -> Iterator[Path]:
    """A folder for APP. What the build makes of it goes when it does."""
    with tempfile.TemporaryDirectory(prefix="tilecore_model_") as name:
        folder = Path(name)
        emitter.write(files, folder)
        try:
            yield folder
        finally:
            for place in "*", "objects/*/apps":
                for path in firmware.build_root().glob(f"{place}/{folder.name}-*"):
                    if path.is_dir() and not path.is_symlink():
                        shutil.rmtree(path)
                    else:
                        path.unlink()


def project(program: Program, samples: Sequence[emitter.Sample], name: str) -> dict[str, str]:
    return emitter.model_files(program, name) | emitter.sample_files(samples, name)


def memory_for(program: Program) -> dict[str, object]:
    """MEMORY_MIB, if the default is too little for the program and one sample."""
    stored = [*program.constants, *(port.view.buffer for port in program.inputs)]
    needed = SPARE_MIB + (program.arena_bytes + sum(buffer.size for buffer in stored) >> 20)
    return {"MEMORY_MIB": needed} if needed > DEFAULT_MEMORY_MIB else {}


def measure(app: Path, variables: firmware.Variables) -> Image:
    """Links the project in `app`."""
    sizes = dict(
        re.findall(r"(?m)^  (.*): (\d+) bytes", firmware.make("size", {**variables, "APP": app}))
    )
    return Image(
        *(int(sizes[part]) for part in ("code and constants", "data", "stacks and local buffers"))
    )


def parse(program: Program, samples: int, console: str) -> Result:
    printed = re.findall(r"^output \d+: ([0-9a-f]*)\r?$", console, re.MULTILINE)
    sizes = re.search(r"^plans: (\d+)\s+workspace: (\d+)", console, re.MULTILINE)
    views = [port.view for port in program.outputs] * samples
    if not sizes or [len(text) for text in printed] != [2 * view.buffer.size for view in views]:
        raise TilecoreError(f"the firmware's output is incomplete:\n{console[-2000:]}")
    arrays = (
        np.frombuffer(bytes.fromhex(text), np.dtype(view.dtype).newbyteorder("<")).reshape(
            view.shape
        )
        for text, view in zip(printed, views, strict=True)
    )
    outputs = [[next(arrays) for _ in program.outputs] for _ in range(samples)]
    return Result(outputs, int(sizes[1]), int(sizes[2]))


def run(
    program: Program,
    samples: Sequence[emitter.Sample],
    app: Path,
    variables: firmware.Variables,
    timeout: float,
) -> Result:
    """`app` holds the project of the program and its samples."""
    console = firmware.run(firmware.qemu_command({**variables, "APP": app}), timeout)
    return parse(program, len(samples), console)

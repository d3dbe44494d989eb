"""Builds a program with its samples, and runs it in QEMU."""

import contextlib
import io
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.model import emitter, linking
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
def scratch_project(files: Mapping[str, emitter.Content]) -> Iterator[Path]:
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


def project(
    program: Program, samples: Sequence[emitter.Sample], name: str, to_file: bool = False
) -> emitter.Files:
    large = len(samples) * sum(port.view.size for port in program.outputs) > emitter.MOST_PRINTED
    return emitter.model_files(program, name) | emitter.sample_files(
        samples, name, to_file or large
    )


def memory_for(program: Program, samples: int = 1) -> dict[str, object]:
    """MEMORY_MIB, if the default is too little for the program and its samples."""
    stored = sum(buffer.size for buffer in program.constants)
    stored += samples * sum(port.view.size for port in program.inputs)
    needed = SPARE_MIB + (program.arena_bytes + linking.plan_room(program) + stored >> 20)
    return {"MEMORY_MIB": needed} if needed > DEFAULT_MEMORY_MIB else {}


def measure(app: Path, variables: firmware.Variables) -> Image:
    """Links the project in `app`."""
    sizes = dict(
        re.findall(r"(?m)^  (.*): (\d+) bytes", firmware.make("size", {**variables, "APP": app}))
    )
    return Image(
        *(int(sizes[part]) for part in ("code and constants", "data", "stacks and local buffers"))
    )


def parse(program: Program, samples: int, console: str, written: Path) -> Result:
    printed = re.findall(r"^output \d+: ([0-9a-f]*)\r?$", console, re.MULTILINE)
    sizes = re.search(r"^plans: (\d+)\s+workspace: (\d+)", console, re.MULTILINE)
    data = written.read_bytes() if written.exists() else bytes.fromhex("".join(printed))
    if not sizes or len(data) != samples * sum(port.view.size for port in program.outputs):
        raise TilecoreError(f"the firmware's output is incomplete:\n{console[-2000:]}")
    stream = io.BytesIO(data)
    outputs = [
        [port.view.array(stream.read(port.view.size)) for port in program.outputs]
        for _ in range(samples)
    ]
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
    return parse(program, len(samples), console, app / emitter.OUTPUT_FILE)

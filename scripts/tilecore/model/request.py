"""A model as a command line asks for it: with its inputs, their shapes, and any operators of the
user's own."""

import argparse
import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tilecore import firmware, npy
from tilecore.errors import TilecoreError
from tilecore.link.device import Device
from tilecore.model import compiler, emitter, execution, reader, remote
from tilecore.model.graph import Array, Shape, Value
from tilecore.model.program import Program
from tilecore.model.source import Source, Terminal, Traced

OPERATORS_LINK = "model_operators"  # scripts/make/app.mk builds what it leads to.
ASCEND_FOLDERS = ("op_host", "op_kernel")


def _named_input(source: Source, name: str) -> int:
    names = [terminal.name for terminal in source.inputs]
    if name not in names and (name or len(names) != 1):
        raise TilecoreError(
            f"--shape must name one of the inputs: {', '.join(map(str, source.inputs))}"
        )
    return names.index(name) if name else 0


def shapes_from_flags(source: Source, options: argparse.Namespace) -> list[Shape]:
    lengths, names = (
        {},
        {name for terminal in source.inputs for name in terminal.free_axes.values()},
    )
    for name, numbers in options.dim:
        if len(numbers) != 1 or name not in names - {""}:
            raise TilecoreError(
                f"--dim takes NAME=N, for an open axis of {', '.join(map(str, source.inputs))}"
            )
        lengths[name] = numbers[0]
    given = {_named_input(source, name): shape for name, shape in options.shape}
    for index, shape in given.items():
        terminal = source.inputs[index]
        named = {
            name: shape[axis]
            for axis, name in terminal.free_axes.items()
            if name and axis < len(shape)
        }
        if not terminal.takes(shape):
            raise TilecoreError(f"--shape {list(shape)} does not suit the model's input {terminal}")
        if any(lengths.get(name, n) != n for name, n in named.items() if name in dict(options.dim)):
            raise TilecoreError(f"--shape and --dim disagree about {terminal}")
        lengths = named | lengths
    return [
        given.get(index)
        or tuple(lengths.get(t.free_axes.get(axis, ""), n) for axis, n in enumerate(t.shape))
        for index, t in enumerate(source.inputs)
    ]


def _random(terminal: Terminal, shape: Shape, chance: np.random.Generator) -> Array:
    """Wide integers are usually indices, so they are kept small."""
    if "float" in terminal.dtype:
        return chance.uniform(-1, 1, shape).astype(terminal.dtype)
    return chance.integers(0, 256 if "int8" in terminal.dtype else 2, shape).astype(terminal.dtype)


class Request:
    def __init__(
        self, path: Path, options: argparse.Namespace, variables: firmware.Variables
    ) -> None:
        self.source, self._options, self._variables = reader.read(path), options, variables
        self.samples: list[list[Array]] = []  # with an array for each of the file's inputs
        self._flagged = (
            shapes_from_flags(self.source, options) if options.shape or options.dim else None
        )
        self.shapes = self._flagged
        self._device: Device | None = None
        if options.operators and not options.operators.is_dir():
            raise TilecoreError(f"--app '{options.operators}' is not a folder")

    def _load(self, paths: Sequence[Path]) -> None:
        arrays, names = [npy.load(path) for path in paths], list(map(os.fspath, paths))
        self.samples = [arrays]
        if self._options.stream:
            counts = {array.shape[:1] for array in arrays}
            if len(counts) != 1 or counts & {(), (0,)}:
                raise TilecoreError(
                    "with --stream, the inputs need a first axis of one length, above 0"
                )
            self.samples = [
                [array[step, ...] for array in arrays] for step in range(len(arrays[0]))
            ]
            names = [f"each step of {name}" for name in names]
        self.shapes = compiler.input_shapes(self.source, self.samples[0], names)
        if self._flagged:
            chosen = {name for name, _ in self._options.dim}
            whole = {_named_input(self.source, name) for name, _ in self._options.shape}
            for index, (terminal, found, flagged) in enumerate(
                zip(self.source.inputs, self.shapes, self._flagged, strict=True)
            ):
                axes = [axis for axis, name in terminal.free_axes.items() if name in chosen]
                if (
                    found != flagged
                    if index in whole
                    else any(found[a] != flagged[a] for a in axes)
                ):
                    raise TilecoreError(
                        f"{names[index]} has shape {list(found)}, against --shape or --dim"
                    )

    def settle(self, paths: Sequence[Path], required: bool = False) -> Program:
        """Loads the inputs and compiles. The model's faults come before those of the inputs, unless
        the inputs settle its shapes."""
        try:
            if paths or required:
                self._load(paths)
        except TilecoreError:
            if not compiler.has_open_axes(self.source):
                self.samples, self.shapes = [], None
                with contextlib.suppress(compiler.NeedsInputsError):
                    self.compile()
            raise
        return self.compile()

    def make_up_sample(self) -> None:
        """If there is none."""
        if self.samples:
            return
        chance = np.random.default_rng(0)
        shapes = self.shapes or [terminal.shape for terminal in self.source.inputs]
        self.samples = [
            [_random(*each, chance) for each in zip(self.source.inputs, shapes, strict=True)]
        ]

    def _supply(
        self,
        name: str,
        inputs: Sequence[Value | None],
        options: Mapping[str, Any],
        dtypes: list[str | None],
    ) -> list[Value]:
        """Shapes are the same on any board, so the server is the default one."""
        self._device = self._device or Device(app=self._options.operators, HARTS=1)
        return remote.supply(self._device, name, inputs, options, dtypes)

    def compile(self, traced: list[Traced] | None = None) -> Program:
        steady = {
            index: steps[0]
            for index, steps in enumerate(zip(*self.samples, strict=True))
            if steps[0].size <= compiler.MOST_PINNED
            and all(np.array_equal(steps[0], step) for step in steps)
        }
        try:
            supplier = self._supply if self._options.operators else None
            return compiler.compile_graph(
                self.source, self.shapes, known=steady, supplier=supplier, traced=traced
            )
        finally:
            if self._device:
                self._device.close()
                self._device = None

    def project(
        self, program: Program, name: str = "model", to_file: bool = False
    ) -> emitter.Files:
        files = execution.project(
            program, [program.unpinned(each) for each in self.samples], name, to_file
        )
        if any(launch.supplied for launch in program.launches):
            app = self._options.operators.resolve()
            ascend = {each: app / each for each in ASCEND_FOLDERS if (app / each).is_dir()}
            files |= ascend or {OPERATORS_LINK: app}
        return files

    def settings(self, program: Program) -> dict[str, object]:
        return execution.memory_for(program, len(self.samples)) | dict(self._variables)

    def run(self, program: Program) -> tuple[execution.Result, execution.Image]:
        with execution.scratch_project(self.project(program)) as app:
            settings = self.settings(program)
            result = execution.run(program, self.samples, app, settings, self._options.timeout)
            return result, execution.measure(app, settings)

    def measure(self, program: Program) -> execution.Image:
        with execution.scratch_project(self.project(program)) as app:
            return execution.measure(app, self.settings(program))

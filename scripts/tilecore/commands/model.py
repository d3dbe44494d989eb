"""Compile a TFLite model to firmware, and run it."""

import argparse
import os
import re
from pathlib import Path

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.options import add_configuration, variables

# A core with only 32-bit integer vectors gets, by default, the board that is sized for one.
SMALL_ARCH, SMALL_BOARD = "rv32%_zve32x", "virt-rv32-int"
# The variables that change an image's size. To give one asks for a link.
SIZING = {"BOARD", "ARCH", "COPY", "LOCAL_KIB", "STACK_KIB", "CHECK"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.tflite", type=Path)
    parser.add_argument(
        "inputs", nargs="*", metavar="IN.npy", type=Path, help="one for each input, in order"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="OUT.npy",
        type=Path,
        help="run the model; repeat it for each output, in order",
    )
    parser.add_argument("--emit", metavar="DIR", type=Path, help="leave a C project in DIR")
    parser.add_argument(
        "--name", default="model", help="of the emitted files and symbols (default %(default)s)"
    )
    parser.add_argument("--arch", help="the -march to build for (default: the board's)")
    add_configuration(parser, timeout=600)


def _check_outputs(options: argparse.Namespace, count: int) -> None:
    from tilecore import npy

    paths = options.output
    if options.inputs and not paths and not options.emit:
        raise TilecoreError("inputs need -o OUT.npy, to run the model, or --emit DIR")
    if paths and len(paths) != count:
        raise TilecoreError(f"the model has {count} output(s), not {len(paths)}; give -o for each")
    if len({path.resolve() for path in paths}) < len(paths):
        raise TilecoreError("-o names one file twice")
    for path in paths:
        if path.resolve() == options.model.resolve():
            raise TilecoreError(f"-o would overwrite the model, {path}")
        npy.check_destination(path)


def _make_files() -> dict[str, str]:
    from tilecore.generator import templates

    small_board = (
        "\n# A core with only 32-bit integer vectors gets the board that is sized for one.\n"
        f"ifneq ($(filter {SMALL_ARCH},$(ARCH)),)\nBOARD ?= {SMALL_BOARD}\nendif\n"
    )
    return {
        "Makefile": templates.read("Makefile").replace("$$", "$") + small_board,
        ".tilecore": f"{firmware.PROJECT_MAKEFILE}\n",
    }


def _variables(options: argparse.Namespace) -> dict[str, object]:
    if not options.arch:
        return variables(options)
    small = re.fullmatch(SMALL_ARCH.replace("%", ".*"), options.arch)
    return {"ARCH": options.arch, **({"BOARD": SMALL_BOARD} if small else {}), **variables(options)}


def run(options: argparse.Namespace) -> int:
    from tilecore import npy
    from tilecore.model import compiler, emitter, execution, reader, report

    emitter.check_name(options.name)
    graph = reader.read(options.model)
    # The model's faults come before those of the inputs, unless the inputs settle its shapes.
    sized_by_inputs = options.inputs and compiler.has_open_axes(graph)
    program = None if sized_by_inputs else compiler.compile_graph(graph)
    _check_outputs(options, len(graph.outputs))
    samples, shapes = [], None
    if options.inputs or options.output:
        samples.append([npy.load(path) for path in options.inputs])
        shapes = compiler.input_shapes(graph, samples[0], list(map(os.fspath, options.inputs)))
    program = program or compiler.compile_graph(graph, shapes)
    print(*report.layers(program), sep="\n", flush=True)

    if options.emit:
        emitter.write(
            execution.project(program, samples, options.name) | _make_files(), options.emit
        )
    chosen, image, result = _variables(options), None, None
    if options.output or SIZING & chosen.keys():
        settings = execution.memory_for(program) | chosen
        with execution.scratch_project(execution.project(program, samples, "model")) as app:
            if options.output:
                result = execution.run(program, samples, app, settings, options.timeout)
            image = execution.measure(app, settings)
    if result:
        npy.save_all(zip(options.output, result.outputs[0], strict=True))
    print(*report.memory(program, image, result), sep="\n")
    return 0

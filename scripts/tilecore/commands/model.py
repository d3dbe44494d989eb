"""Compile a TFLite, ONNX or GGUF model to firmware, and run it."""

import argparse
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.model.options import add_model_options
from tilecore.options import add_configuration, variables

# A core with only 32-bit integer vectors gets, by default, the board that is sized for one.
SMALL_ARCH, SMALL_BOARD = "rv32%_zve32x", "virt-rv32-int"
# The variables that change an image's size. To give one asks for a link.
SIZING = {"BOARD", "ARCH", "COPY", "LOCAL_KIB", "STACK_KIB", "CHECK"}
USUAL_STEPS = 32


def _share(text: str) -> float:
    if not 0 <= (share := float(text)) <= 1:
        raise ValueError
    return share


def positive(text: str) -> int:
    if (number := int(text)) <= 0:
        raise ValueError
    return number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a .tflite, .onnx or .gguf file")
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
    parser.add_argument(
        "--verify",
        action="store_true",
        help="run it, on random inputs if none are given, and compare with LiteRT or onnxruntime",
    )
    parser.add_argument(
        "--tolerance",
        type=_share,
        metavar="SHARE",
        help="of a float output's range, for --verify (default 1e-4)",
    )
    group = parser.add_argument_group("a GGUF language model")
    group.add_argument("--prompt", metavar="TEXT", help="continue this; -o saves the logits")
    group.add_argument(
        "--steps",
        type=positive,
        metavar="N",
        help=f"the most tokens to add (default {USUAL_STEPS})",
    )
    group.add_argument(
        "--context",
        type=positive,
        metavar="N",
        help="tokens that the cache holds (default: the model's, up to 2048)",
    )
    add_model_options(parser)
    add_configuration(parser, timeout=600)


def _check_outputs(options: argparse.Namespace, count: int) -> None:
    from tilecore import npy

    paths = options.output
    if options.inputs and not (paths or options.emit or options.verify):
        raise TilecoreError("inputs need -o OUT.npy, to run the model, or --emit DIR or --verify")
    if paths and len(paths) != count:
        raise TilecoreError(f"the model has {count} output(s), not {len(paths)}; give -o for each")
    if len({path.resolve() for path in paths}) < len(paths):
        raise TilecoreError("-o names one file twice")
    for path in paths:
        if path.resolve() == options.model.resolve():
            raise TilecoreError(f"-o would overwrite the model, {path}")
        npy.check_destination(path)


def _make_files(defaults: Mapping[str, object]) -> dict[str, str]:
    from tilecore.generator import templates

    small_board = (
        "\n# A core with only 32-bit integer vectors gets the board that is sized for one.\n"
        f"ifneq ($(filter {SMALL_ARCH},$(ARCH)),)\nBOARD ?= {SMALL_BOARD}\nendif\n"
    )
    return {
        "Makefile": templates.read("Makefile").replace("$$", "$")
        + small_board
        + "".join(f"\n{name} ?= {value}\n" for name, value in defaults.items()),
        ".tilecore": f"{firmware.PROJECT_MAKEFILE}\n",
    }


def _variables(options: argparse.Namespace) -> dict[str, object]:
    if not options.arch:
        return variables(options)
    small = re.fullmatch(SMALL_ARCH.replace("%", ".*"), options.arch)
    return {"ARCH": options.arch, **({"BOARD": SMALL_BOARD} if small else {}), **variables(options)}


def _generate(options: argparse.Namespace, chosen: firmware.Variables) -> None:
    from tilecore import npy
    from tilecore.model import emitter, execution, report
    from tilecore.model.generation import Generation

    others = {"IN.npy": options.inputs, "--app": options.operators}
    others |= {
        f"--{name}": vars(options)[name]
        for name in ("verify", "tolerance", "shape", "dim", "stream")
    }
    if given := [flag for flag, value in others.items() if value]:
        raise TilecoreError(f"a GGUF model takes --prompt, and not {' or '.join(given)}")
    prompt, steps = options.prompt, options.steps or USUAL_STEPS
    if prompt is None and (options.output or options.steps):
        raise TilecoreError("-o and --steps need --prompt")
    if re.search("[\ud800-\udfff]", prompt or ""):
        raise TilecoreError("the prompt is not UTF-8")
    _check_outputs(options, 1)
    generation = Generation(options.model, prompt, steps, options.context)
    if options.emit:
        make_files = _make_files(execution.memory_for(generation.program))
        emitter.write(generation.project(options.name) | make_files, options.emit)
    if prompt is None or (options.emit and not options.output):
        print(*report.memory(generation.program, None, None, linkable=False), sep="\n")
        return
    print(prompt, end="", flush=True)
    try:
        logits = generation.run(
            chosen,
            options.timeout,
            lambda text: print(text, end="", flush=True),
            bool(options.output),
        )
    finally:
        print()
    if logits is not None:
        npy.save_all([(options.output[0], logits)])
    if generation.steps < steps and not generation.has_ended:
        print(
            f"The context was full after {generation.steps} tokens; see --context.", file=sys.stderr
        )


def run(options: argparse.Namespace) -> int:
    import numpy as np

    from tilecore import npy
    from tilecore.model import emitter, execution, reader, references, report, verify
    from tilecore.model.request import Request

    emitter.check_name(options.name)
    chosen = _variables(options)
    if reader.is_gguf(options.model):
        _generate(options, chosen)
        return 0
    if options.prompt is not None or options.steps or options.context:
        raise TilecoreError(
            f"--prompt, --steps and --context are for GGUF, which {options.model} is not"
        )
    request = Request(options.model, options, chosen)
    if options.verify:
        references.package(request.source)
    program = request.settle(options.inputs, required=bool(options.output))
    _check_outputs(options, len(program.outputs))
    print(
        *report.notes(request.source, request.shapes, program),
        *report.layers(program),
        sep="\n",
        flush=True,
    )

    if options.emit:
        make_files = _make_files(execution.memory_for(program, len(request.samples)))
        emitter.write(request.project(program, options.name) | make_files, options.emit)
    image, result = None, None
    if options.output or options.verify:
        request.make_up_sample()
        result, image = request.run(program)
    elif SIZING & chosen.keys():
        image = request.measure(program)
    if result and options.output:
        steps = zip(*result.outputs, strict=True)
        npy.save_all(
            zip(
                options.output,
                (np.stack(each) if options.stream else each[0] for each in steps),
                strict=True,
            )
        )
    print(*report.memory(program, image, result), sep="\n", flush=True)
    if result and options.verify:
        for line in verify.Comparison(request, program, options.tolerance).report(result.outputs):
            print(line, flush=True)
    return 0

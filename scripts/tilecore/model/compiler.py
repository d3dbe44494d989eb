"""From a file to a program: the inputs' shapes are settled, the layers become a graph, the passes
improve it, and its launches get an arena."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tilecore.errors import TilecoreError
from tilecore.link.tensors import CODES, MAX_RANK
from tilecore.model import arena, lowering, passes
from tilecore.model.graph import (
    MAX_BYTES,
    Allowance,
    Array,
    Graph,
    NeedsConstantError,
    Scope,
    Shape,
    Value,
    ancestors,
    constant,
    describe,
    filled,
    within,
)
from tilecore.model.program import Program
from tilecore.model.refusal import Problem, UnsupportedError, refuse, require
from tilecore.model.source import Source, Supplier, Terminal, Traced, Translation

MAX_ARENA = 1 << 30
# Code reaches data within 2 GiB, which must hold the stacks and the plans too.
MAX_IMAGE = 1950 << 20
IMAGE_LIMIT = f"an image holds {MAX_IMAGE >> 20:,} MiB"
# An input of up to this many elements, such as a shape or a sample rate, may settle the graph.
MOST_PINNED = 64


class NeedsInputsError(TilecoreError):
    """The model cannot be compiled until some of its inputs' values are known."""


def has_open_axes(source: Source) -> bool:
    return any(terminal.free_axes or terminal.any_rank for terminal in source.inputs)


def require_input_types(source: Source) -> None:
    odd = [terminal for terminal in source.inputs if terminal.dtype not in CODES]
    if odd:
        raise refuse(
            Problem(None, UnsupportedError(f"an input is {t.dtype}", f"'{t.name}'")) for t in odd
        )


def input_shapes(source: Source, arrays: Sequence[Array], names: Sequence[str]) -> list[Shape]:
    """The arrays' shapes, once they are known to suit the model."""
    if len(arrays) != len(source.inputs):
        wanted = ", ".join(map(str, source.inputs))
        raise TilecoreError(
            f"the model takes {len(source.inputs)} input(s), not {len(arrays)}: {wanted}"
        )
    for terminal, array, name in zip(source.inputs, arrays, names, strict=True):
        same_type = array.dtype.name == terminal.dtype
        if not (same_type and terminal.takes(array.shape)):
            hint = ""
            if array.dtype.kind == "f" and not same_type and (affine := terminal.quantization):
                hint = f", with scale {affine[0]:.9g} and zero point {affine[1]}"
            raise TilecoreError(
                f"{name} has the wrong {'shape' if same_type else 'type'}: "
                f"it is {describe(array.dtype, array.shape)}, "
                f"and the model's input is {terminal}{hint}"
            )
    return [array.shape for array in arrays]


def _input(terminal: Terminal, shape: Shape) -> Value:
    value = Value(terminal.dtype, shape)
    require(
        value.rank <= MAX_RANK and value.count * np.dtype(value.dtype).itemsize <= MAX_BYTES,
        f"an input has over {MAX_RANK} axes, or over 1 GiB",
        f"'{terminal.name}' is {value}",
    )
    return value


def _settling_inputs(problems: list[Problem], inputs: list[Value]) -> set[int]:
    """The inputs that alone decide a value that had to be known, if they are all small."""
    for _, error in problems:
        if isinstance(error, NeedsConstantError):
            needs = [error.value, *(v for node in ancestors([error.value]) for v in node.needs)]
            leaves = {value for value in needs if not value.producer and value.data is None}
            if all(value in inputs and value.count <= MOST_PINNED for value in leaves):
                return {inputs.index(value) for value in leaves}
    return set()


class _Translated(NamedTuple):
    graph: Graph
    traced: list[Traced]
    pinned: dict[int, Array]


def _translate(
    source: Source,
    shapes: Sequence[Shape] | None,
    known: Mapping[int, Array],
    supplier: Supplier | None,
) -> _Translated:
    pinned: dict[int, Array] = {}
    while True:
        translation, inputs, graph = Translation(supplier), [], None
        try:
            require(source.outputs, "it has no output")
            inputs = [
                _input(t, shapes[i] if shapes else t.shape) for i, t in enumerate(source.inputs)
            ]
            given = [
                constant(pinned[i])
                if i in pinned
                else v
                if v.count
                else filled(0, v.dtype, v.shape)
                for i, v in enumerate(inputs)
            ]
            graph = source.translate(given, translation)
        except UnsupportedError as error:
            translation.problems.append(Problem(None, error))
        if graph and not translation.problems:
            graph.inputs = [value for index, value in enumerate(inputs) if index not in pinned]
            return _Translated(graph, translation.traced, pinned)
        wanted = _settling_inputs(translation.problems, inputs)
        if wanted and wanted <= known.keys():
            pinned |= {index: known[index] for index in sorted(wanted)}
            continue
        hints = []
        if wanted:
            names = " and ".join(f"'{source.inputs[index].name}'" for index in sorted(wanted))
            hints.append(f"give inputs, so that {names} can be taken as constant")
        if not shapes and has_open_axes(source):
            hints.append(
                "its open axes were taken as the file has them; give inputs to set them, or --shape"
            )
        refusal = refuse(
            translation.problems + [Problem(None, UnsupportedError(hint)) for hint in hints]
        )
        raise NeedsInputsError(str(refusal)) if wanted else refusal


def compile_graph(
    source: Source,
    shapes: Sequence[Shape] | None = None,
    *,
    known: Mapping[int, Array] | None = None,
    supplier: Supplier | None = None,
    traced: list[Traced] | None = None,
    fuse: bool = True,
) -> Program:
    """`shapes` are the inputs', where they differ from the file's. `known` are the values of those
    that may be taken as constant if the graph depends on them. With a list for `traced`, the
    program's outputs are every layer's, and the list says whose."""
    require_input_types(source)
    with within(Scope(Allowance(source.file_bytes))), np.errstate(all="ignore"):
        graph, layers, pinned = _translate(source, shapes, known or {}, supplier)
        outputs = source.outputs
        if traced is not None:
            traced += [
                each for each in layers if each.value.data is None and each.value.rank <= MAX_RANK
            ]
            graph.results[: len(outputs)] = [each.value for each in traced]
            outputs = [Terminal(str(each.key)) for each in traced]
        try:
            for value in graph.outputs:
                require(value.dtype in CODES, f"an output is {value.dtype}")
                require(value.rank <= MAX_RANK, f"an output has over {MAX_RANK} axes")
            program = lowering.lower(passes.improve(graph, fuse))
        except UnsupportedError as error:
            raise refuse([Problem(error.origin, error)]) from None
    program.pinned = pinned
    inputs = [terminal for index, terminal in enumerate(source.inputs) if index not in pinned]
    for port, terminal in zip(
        itertools.chain(program.inputs, program.outputs), inputs + outputs, strict=True
    ):
        port.name, port.quantization = terminal.name, terminal.quantization
    program.arena_bytes = arena.arrange(arena.lifetimes(program))
    if program.arena_bytes > MAX_ARENA:
        raise TilecoreError(f"the arena would take {program.arena_bytes} bytes; the limit is 1 GiB")
    if (size := program.arena_bytes + sum(each.size for each in program.constants)) > MAX_IMAGE:
        raise TilecoreError(f"the constants and the arena would take {size:,} bytes; {IMAGE_LIMIT}")
    return program

"""ONNX's operators that hold graphs. Loops are unrolled, so their counts must be known."""

import itertools
from collections.abc import Sequence

from tilecore.model.graph import SCOPE, Value, constant
from tilecore.model.ops import branching, moving
from tilecore.model.readers.onnx_layer import Layer, Translator
from tilecore.model.refusal import require


def _if(layer: Layer) -> list[Value]:
    return branching.choose(
        layer[0], lambda taken: layer.get("then_branch" if taken else "else_branch")([])
    )


def _stacked(steps: list[list[Value]]) -> list[Sequence[Value]]:
    require(steps, "it runs no steps")
    return list(zip(*steps, strict=True))


def _loop(layer: Layer) -> list[Value]:
    going = layer.optional(1) or constant(True)
    carried, steps = [layer[index] for index in range(2, len(layer.given))], []
    for step in range(layer.number(0)) if layer.optional(0) else itertools.count():
        if layer.optional(1) and not going.known("its condition").all():
            break
        SCOPE.get().allowance.serial()  # A body of constants makes no nodes, and may never end.
        going, *results = layer.get("body")([constant(step, "int64"), going, *carried])
        carried = results[: len(carried)]
        steps.append(results[len(carried) :])
    scanned = _stacked(steps) if layer.output_count > len(carried) else []
    return carried + [moving.stack(each, 0) for each in scanned]


def _scan(layer: Layer) -> list[Value]:
    require(layer.opset >= 9, "it has the form of opset 8")
    count = layer.get("num_scan_inputs")
    carried, steps = layer.inputs[:-count], []

    def courses(side: str) -> list[tuple[int, int]]:
        """Each sequence's axis and step."""
        listed = (layer.get(f"scan_{side}_{what}", []) for what in ("axes", "directions"))
        pairs = itertools.zip_longest(
            *listed, range(len(layer.given) + layer.output_count), fillvalue=0
        )
        return [(axis, -1 if backward else 1) for axis, backward, _ in pairs]

    sequences = [
        moving.cut(moving.move_axis(x, axis, 0), 0, slice(None, None, step))
        for x, (axis, step) in zip(layer.inputs[-count:], courses("input"), strict=False)
    ]
    for step in range(sequences[0].shape[0]):
        results = layer.get("body")([*carried, *(moving.pick(x, 0, step) for x in sequences)])
        carried = results[: len(carried)]
        steps.append(results[len(carried) :])
    scanned = zip(_stacked(steps), courses("output"), strict=False)
    return carried + [moving.stack(each[::step], axis) for each, (axis, step) in scanned]


LAYERS: dict[str, Translator] = {"If": _if, "Loop": _loop, "Scan": _scan}

"""Compares a model's results with its own runtime's, and finds the first layer that differs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilecore.errors import TilecoreError
from tilecore.model import references
from tilecore.model.graph import Array, describe
from tilecore.model.program import Program
from tilecore.model.refusal import printable
from tilecore.model.request import Request
from tilecore.model.source import Traced

# Of a tensor's range. Once a model has quantised its floats, one may round the other way and move
# what follows by a step.
TOLERANCES = {"float": 1e-4, "half": 1e-2, "quantised": 1 / 128}
SIGMOID_ERROR = 3e-7  # onnxruntime's has this much, however small the result is.


class Difference(NamedTuple):
    text: str
    excess: float  # Above 1 is too much.


class Comparison:
    def __init__(self, request: Request, program: Program, tolerance: float | None) -> None:
        views = [view for launch in program.launches for view in launch.outputs]
        is_onnx = request.source.kind == "ONNX"
        rounds = any(launch.operator == "QuantizeRows" for launch in program.launches)
        self._steps = is_onnx and any("int8" in view.dtype for view in views)
        halves = any("float16" in view.dtype for view in views)
        kind = "half" if halves else "quantised" if rounds or self._steps else "float"
        self._tolerance = TOLERANCES[kind] if tolerance is None else tolerance
        squashes = any(
            "Sigmoid" in f"{each.operator}{each.attributes}" for each in program.launches
        )
        self._floor = SIGMOID_ERROR * (is_onnx and squashes)
        self._request, self._program = request, program
        self.runtime = references.NAMES[request.source.kind]

    def _difference(self, found: Array, expected: Array) -> Difference:
        kinds = [describe(array.dtype, array.shape) for array in (found, expected)]
        if kinds[0] != kinds[1]:
            return Difference(f"it is {kinds[0]}, where {self.runtime} gives {kinds[1]}", np.inf)
        unequal = (found != expected) & ((found == found) | (expected == expected))
        if not unequal.any():
            return Difference("equal", 0)
        with np.errstate(all="ignore"):
            gaps = np.where(unequal, np.abs(found.astype(float) - expected), 0)
        at = np.unravel_index(np.argmax(np.where(np.isnan(gaps), np.inf, gaps)), gaps.shape)
        gap, place = (
            np.inf if np.isnan(gaps[at]) else gaps[at],
            f"at {list(map(int, at))}, {found[at]} for {expected[at]}",
        )
        if "float" not in found.dtype.name:
            within = self._steps and "int8" in found.dtype.name
            return Difference(
                f"{unequal.sum():,} of {found.size:,} differ, by up to {gap:g} ({place})",
                gap if within else np.inf,
            )
        finite = expected[np.isfinite(expected)].astype(float)
        share = gap / max(finite.max(initial=0) - finite.min(initial=0), np.finfo(float).tiny)
        return Difference(
            f"differs by up to {share:.1e} of its range ({place})",
            share / max(self._tolerance, 1e-300) * (gap > self._floor),
        )

    def of_outputs(self, results: list[list[Array]]) -> list[Difference]:
        """The worst of each, over the samples."""
        expected = references.run(self._request.source, self._request.samples)
        by_sample = [
            list(map(self._difference, *pair)) for pair in zip(results, expected, strict=True)
        ]
        return [
            max(each, key=lambda difference: difference.excess)
            for each in zip(*by_sample, strict=True)
        ]

    def first_layer(self) -> str:
        """Runs it again, with every layer's result kept."""
        traced: list[Traced] = []
        try:
            result, _ = self._request.run(self._request.compile(traced))
            expected = references.run(
                self._request.source, self._request.samples, [each.key for each in traced]
            )
        except TilecoreError as error:
            return f"the layers could not be compared: {error}"
        for step, pair in enumerate(zip(result.outputs, expected, strict=True)):
            for (origin, key, _), difference in zip(
                traced, map(self._difference, *pair), strict=True
            ):
                if difference.excess > 1:
                    when = f" in step {step}" if len(expected) > 1 else ""
                    layer = printable(f"{origin.index}, {origin.name} (tensor {key!r})")
                    return f"the first layer that differs{when} is {layer}: {difference.text}"
        return "no layer differs while each is kept apart, so the cause is in fusing them"

    def report(self, results: list[list[Array]]) -> Iterator[str]:
        """Raises, after the lines for the outputs, if any differs too much."""
        differences = self.of_outputs(results)
        for port, difference in zip(self._program.outputs, differences, strict=True):
            yield f"output '{port.name}' against {self.runtime}: {difference.text}"
        if any(difference.excess > 1 for difference in differences):
            raise TilecoreError(f"the results differ from {self.runtime}'s; {self.first_layer()}")
        yield f"verified against {self.runtime}"

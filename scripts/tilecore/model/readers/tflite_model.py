"""Walks a TFLite file's graphs, and keeps track of its tensors and variables."""

import struct
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from flatbuffers import flexbuffers

from tilecore.model.graph import SCOPE, Graph, State, Value, filled
from tilecore.model.ops import branching, int8
from tilecore.model.readers import (
    tflite_file,
    tflite_lstm,
    tflite_moving,
    tflite_plain,
    tflite_quantized,
    tflite_resize,
    tflite_weighted,
)
from tilecore.model.readers.tflite_file import Subgraph, Tensor
from tilecore.model.readers.tflite_layer import Layer, Translator, stored_value
from tilecore.model.refusal import require
from tilecore.model.source import Source, Terminal, Translation

FOR_ANY_TYPE: dict[str, Translator] = {
    **tflite_moving.LAYERS,
    **{name: tflite_plain.LAYERS[name] for name in tflite_plain.FOR_ANY_TYPE},
    "DEQUANTIZE": tflite_quantized.dequantize,
}
SHARED = tflite_weighted.LAYERS | tflite_resize.LAYERS | tflite_lstm.LAYERS
PLAIN = SHARED | tflite_plain.LAYERS | {"QUANTIZE": tflite_quantized.quantize}
QUANTIZED = SHARED | tflite_quantized.LAYERS


def _translator(layer: Layer) -> Translator:
    if layer.name in FOR_ANY_TYPE:
        return FOR_ANY_TYPE[layer.name]
    require(layer.name in PLAIN or layer.name in QUANTIZED, "tilecore has no such operator")
    data = layer.tensor(2 if layer.name == "TRANSPOSE_CONV" else 0)
    is_quantized = len(data.scales) and data.dtype in (*int8.BYTES, "int16")
    require(not is_quantized or data.dtype != "int16", "its input is quantised to int16")
    layers = QUANTIZED if is_quantized else PLAIN
    require(
        layer.name in layers, f"it does not take {'quantised ' * bool(is_quantized)}{data.dtype}"
    )
    return layers[layer.name]


def _custom_attributes(raw: bytes) -> dict[str, Any]:
    """The options are a FlexBuffer's map by custom, but may be any bytes."""
    attributes: dict[str, Any] = {"custom_options": list(raw)}
    try:
        return attributes | dict(flexbuffers.GetRoot(raw).AsMap.Value)
    except (ValueError, TypeError, KeyError, IndexError, struct.error, RecursionError):
        return attributes


class _Walk:
    def __init__(self, graphs: list[Subgraph], translation: Translation) -> None:
        self._graphs, self._translation = graphs, translation
        self._constants: dict[Tensor, Value] = {}
        self._handles: dict[Tensor, Hashable] = {}
        self.states: dict[Hashable, State] = {}
        self.variables: dict[Hashable, Value] = {}  # by a handle's name, or by a tensor

    def _make_state(self, key: Hashable, initial: Value) -> None:
        self.variables[key] = Value(initial.dtype, initial.shape)
        self.states[key] = State(self.variables[key], initial.known("a variable's first value"))

    def _assign(self, key: Hashable, value: Value) -> None:
        require(not SCOPE.get().guard, "it changes a variable in a branch")
        if state := self.states.get(key):
            same = str(state.before) == str(value)
            require(same, "it changes a variable's type or shape", f"{state.before} to {value}")
        self.variables[key] = value

    def _outside_value(self, tensor: Tensor) -> Value:
        if tensor.is_variable and not tensor.oddity:
            if tensor not in self.variables:
                zero = next(iter(tensor.zero_points), 0) if tensor.dtype == "int8" else 0
                self._make_state(tensor, filled(np.int8(zero), tensor.dtype, tensor.shape))
            return self.variables[tensor]
        if tensor not in self._constants:
            self._constants[tensor] = stored_value(tensor)
        return self._constants[tensor]

    def _call(self, layer: Layer, option: str, inputs: list[Value]) -> list[Value]:
        index = layer.option(f"{option}SubgraphIndex")
        require(0 < index < len(self._graphs), "it names a graph that the file lacks")
        require(len(inputs) == len(self._graphs[index].inputs), "its graph takes other inputs")
        return self.run(self._graphs[index], inputs)

    def _handle(self, layer: Layer) -> Hashable:
        require(layer.tensor(0) in self._handles, "no VAR_HANDLE names its variable")
        return self._handles[layer.tensor(0)]

    def _translate(self, layer: Layer) -> Value | Sequence[Value]:
        match layer.name:
            case "VAR_HANDLE":
                self._handles[layer.result] = (
                    layer.option("Container") or b"",
                    layer.option("SharedName"),
                )
                return []
            case "READ_VARIABLE":
                require(self._handle(layer) in self.variables, "its variable has no first value")
                return self.variables[self._handle(layer)]
            case "ASSIGN_VARIABLE":
                self._assign(self._handle(layer), layer[1])
                return []
            case "CALL_ONCE":
                earlier = set(self.variables)
                self._call(layer, "Init", [])
                for key in [key for key in self.variables if key not in earlier]:
                    self._make_state(key, self.variables[key])
                return []
            case "IF":
                return branching.choose(
                    layer[0],
                    lambda taken: self._call(layer, "Then" if taken else "Else", layer.inputs[1:]),
                )
        if not layer.name.startswith("CUSTOM '"):
            return _translator(layer)(layer)
        return self._translation.require_supplier()(
            layer.name[len("CUSTOM '") : -1],
            [
                layer[index] if tensor else None
                for index, tensor in enumerate(layer.operation.inputs)
            ],
            _custom_attributes(layer.operation.custom_options),
            [tensor.dtype for tensor in layer.operation.outputs],
        )

    def _results(self, layer: Layer) -> dict[Tensor, Value]:
        tensors = [] if layer.name == "VAR_HANDLE" else layer.operation.outputs
        for tensor in tensors:
            require(not tensor.oddity, f"a tensor {tensor.oddity}", f"'{tensor.name}'")
        made = self._translate(layer)
        values = [made] if isinstance(made, Value) else made
        require(len(values) == len(tensors), f"it has {len(tensors)} outputs, not {len(values)}")
        results = {t: int8.stored_as(v, t.dtype) for t, v in zip(tensors, values, strict=True)}
        for tensor, value in results.items():
            require(
                tensor.dtype == value.dtype,
                f"its output is {tensor.dtype}, where {value.dtype} is needed",
            )
        for tensor, value in layer.assigned.items():
            self._assign(tensor, value)
        return results

    def run(self, graph: Subgraph, inputs: list[Value]) -> list[Value]:
        values, translation = dict(zip(graph.inputs, inputs, strict=True)), self._translation

        def value_of(tensor: Tensor) -> Value:
            return values.get(tensor) or self._outside_value(tensor)

        for index, operation in enumerate(graph.operations):
            number = translation.number(index, len(self._graphs[0].operations))
            with translation.layer(number, operation.name) as origin:
                results = self._results(Layer(operation, value_of))
                values |= results
                translation.note(origin, {tensor.number: v for tensor, v in results.items()})
                continue
            # It failed. With what the file says of its outputs, the rest can be checked.
            values |= {
                t: Value("int8" if t.oddity else t.dtype, t.shape) for t in operation.outputs
            }
        for tensor in graph.outputs:
            known = tensor in values or tensor.data is not None or tensor.is_variable
            require(known, f"no layer computes output '{tensor.name}'")
        return [value_of(tensor) for tensor in graph.outputs]


def _terminal(tensor: Tensor) -> Terminal:
    free_axes = dict.fromkeys(sorted(tensor.free_axes), "")
    terminal = Terminal(tensor.name, tensor.dtype, tensor.shape, free_axes)
    if len(tensor.scales) == 1 and "int" in tensor.dtype and np.isfinite(tensor.scales[0]):
        terminal.quantization = float(tensor.scales[0]), int(next(iter(tensor.zero_points), 0))
    return terminal


def read(path: Path, content: bytes) -> Source:
    graphs = tflite_file.parse(path, content)

    def translate(inputs: list[Value], translation: Translation) -> Graph:
        walk = _Walk(graphs, translation)
        outputs = walk.run(graphs[0], inputs)
        return Graph(
            inputs,
            outputs + [walk.variables[key] for key in walk.states],
            list(walk.states.values()),
        )

    inputs, outputs = (
        [_terminal(t) for t in side] for side in (graphs[0].inputs, graphs[0].outputs)
    )
    return Source("TFLite", path, inputs, outputs, len(content), translate)

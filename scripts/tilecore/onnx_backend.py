"""The interface of `onnx.backend`. Models are compiled as by `tilecore model`, and run on a Device.

    import tilecore.onnx_backend as backend
    outputs = backend.prepare(model).run(inputs)

Keywords of `prepare` are those of Device, such as VLEN=512 or app="my_operators".
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from tilecore.errors import TilecoreError
from tilecore.link.device import Device
from tilecore.model import compiler, remote
from tilecore.model.graph import Array
from tilecore.model.program import Program
from tilecore.model.readers import onnx_model

__all__ = ["Backend", "is_compatible", "prepare", "run_model", "run_node", "supports_device"]

TOLERANCES = {"rtol", "atol"}  # ONNX's runner passes on those of a test.
SECONDS_FOR_A_LAUNCH = 3600.0


@functools.cache
def _device(settings: frozenset[tuple[str, Any]]) -> Device:
    return Device(**{"timeout": SECONDS_FOR_A_LAUNCH, **dict(settings)})


class Prepared(base.BackendRep):
    """It is compiled when it is run, since inputs settle its shapes, and again if they change."""

    def __init__(self, model: onnx.ModelProto, settings: Mapping[str, Any]) -> None:
        self._source = onnx_model.source_of(model, None, model.ByteSize())
        self._settings = frozenset(item for item in settings.items() if item[0] not in TOLERANCES)
        self._program: Program | None = None
        self._shapes: object = None

    def _arrays(self, inputs: Any) -> list[Array]:
        names = [terminal.name for terminal in self._source.inputs]
        if isinstance(inputs, Mapping):
            if set(inputs) != set(names):
                raise TilecoreError(f"the model's inputs are {names}, not {list(inputs)}")
            inputs = [inputs[name] for name in names]
        compiler.require_input_types(self._source)
        return [
            np.asarray(each) for each in ([inputs] if isinstance(inputs, np.ndarray) else inputs)
        ]

    def compile(self, arrays: Sequence[Array]) -> Program:
        shapes = compiler.input_shapes(
            self._source, arrays, [f"input {i}" for i in range(len(arrays))]
        )
        program = self._program if shapes == self._shapes else None
        if not program or not all(
            np.array_equal(arrays[i], each) for i, each in program.pinned.items()
        ):
            has_app = "app" in dict(self._settings)
            supplier = (
                functools.partial(remote.supply, _device(self._settings)) if has_app else None
            )
            program = compiler.compile_graph(
                self._source, shapes, known=dict(enumerate(arrays)), supplier=supplier
            )
        self._program, self._shapes = program, shapes
        return program

    def run(self, inputs: Any, **_: Any) -> tuple[Any, ...]:
        arrays = self._arrays(inputs)
        program = self.compile(arrays)
        (outputs,) = remote.run(_device(self._settings), program, [program.unpinned(arrays)])
        result: tuple[Any, ...] = base.namedtupledict(
            "Outputs", [port.name for port in program.outputs]
        )(*outputs)
        return result


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> Prepared:
        if not cls.supports_device(device):
            raise TilecoreError(f"the device must be CPU, not {device}")
        return Prepared(model, kwargs)

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        named = zip(filter(None, node.input), inputs, strict=True)
        arrays = {
            name: np.asarray(each)
            for name, each in (inputs.items() if isinstance(inputs, Mapping) else named)
        }
        graph = helper.make_graph(
            [node],
            "node",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape
                )
                for name, a in arrays.items()
            ],
            [onnx.ValueInfoProto(name=name) for name in node.output if name],
        )
        opset = helper.make_opsetid("", kwargs.pop("opset_version", onnx.defs.onnx_opset_version()))
        return cls.run_model(
            helper.make_model(graph, opset_imports=[opset]), arrays, device, **kwargs
        )


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device

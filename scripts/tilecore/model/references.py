"""Runs a model in its own runtime, LiteRT or onnxruntime. Both are optional packages."""

import importlib
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from tilecore.errors import TilecoreError
from tilecore.model.graph import Array
from tilecore.model.source import Source

NAMES = {"TFLite": "LiteRT", "ONNX": "onnxruntime"}
MODULES = {"TFLite": "ai_edge_litert.interpreter", "ONNX": "onnxruntime"}
Samples = Sequence[Sequence[Array]]


def package(source: Source) -> ModuleType:
    try:
        return importlib.import_module(MODULES[source.kind])
    except ImportError as error:
        raise TilecoreError(
            f"--verify needs {NAMES[source.kind]} ({error}); install the extra, tilecore[verify]"
        ) from None


def _litert(source: Source, samples: Samples, keys: Sequence[Any] | None) -> Iterator[list[Array]]:
    module = package(source)
    interpreter = module.Interpreter(
        str(source.path),
        experimental_op_resolver_type=module.OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=keys is not None,
    )
    inputs = interpreter.get_input_details()
    for details, array in zip(inputs, samples[0], strict=True):
        if tuple(details["shape"]) != array.shape:
            interpreter.resize_tensor_input(details["index"], array.shape)
    interpreter.allocate_tensors()
    keys = [each["index"] for each in interpreter.get_output_details()] if keys is None else keys
    for sample in samples:
        for details, array in zip(inputs, sample, strict=True):
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        yield [interpreter.get_tensor(key) for key in keys]


def _onnxruntime(
    source: Source, samples: Samples, keys: Sequence[Any] | None
) -> Iterator[list[Array]]:
    import onnx

    runtime = package(source)
    settings, model = runtime.SessionOptions(), onnx.load(str(source.path), "protobuf")
    settings.log_severity_level = 3  # errors
    # Without this, its int8 products saturate on x86 processors that lack VNNI.
    settings.add_session_config_entry("session.x64quantprecision", "1")
    listed = {each.name for each in model.graph.output}
    model.graph.output.extend(
        onnx.ValueInfoProto(name=key) for key in keys or () if key not in listed
    )
    session = runtime.InferenceSession(
        model.SerializeToString(), settings, ["CPUExecutionProvider"]
    )
    names = [each.name for each in session.get_inputs()]
    for sample in samples:
        yield list(map(np.asarray, session.run(keys, dict(zip(names, sample, strict=True)))))


def run(source: Source, samples: Samples, keys: Sequence[Any] | None = None) -> list[list[Array]]:
    """For each sample, the outputs, or else the tensors that `keys` name."""
    try:
        return list((_litert if source.kind == "TFLite" else _onnxruntime)(source, samples, keys))
    except TilecoreError:
        raise
    except Exception as error:  # Each has classes of its own, with no common base.
        raise TilecoreError(f"{NAMES[source.kind]} cannot run the model: {error}") from None

"""Builds ONNX models, and compares tilecore's results for them with onnxruntime's."""

import collections

import numpy as np
import onnx
from onnx import helper, numpy_helper

from model_support import run_remotely
from tilecore.model import compiler, reader, references


class Network:
    """`net.Relu(x)` adds a node. An argument that is not a name becomes a constant."""

    def __init__(self, opset=17, seed=0, prefix="t"):
        self.opset, self.random, self.prefix = opset, np.random.default_rng(seed), prefix
        self.nodes, self.stored, self.inputs, self.sample = [], [], [], []

    def weights(self, *shape, low=-1, high=1):
        return self.random.uniform(low, high, shape).astype("float32")

    def input(self, *shape, data=None, declared=None):
        self.sample.append(data := self.weights(*shape) if data is None else np.asarray(data))
        kind = helper.np_dtype_to_tensor_dtype(data.dtype)
        self.inputs.append(
            helper.make_tensor_value_info(f"x{len(self.inputs)}", kind, declared or data.shape)
        )
        return self.inputs[-1].name

    def _name(self, operand):
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        plain = array.dtype == "float64" and not isinstance(operand, np.ndarray)
        name = f"{self.prefix}c{len(self.stored)}"
        self.stored.append(
            numpy_helper.from_array(array.astype("float32") if plain else array, name)
        )
        return name

    def __getattr__(self, op):
        def add(*operands, outputs=1, **attributes):
            names = [f"{self.prefix}{len(self.nodes)}_{index}" for index in range(outputs)]
            self.nodes.append(
                helper.make_node(op, list(map(self._name, operands)), names, **attributes)
            )
            return names[0] if outputs == 1 else names

        return add

    def graph(self, *outputs):
        declared = [onnx.ValueInfoProto(name=name) for name in outputs]
        return helper.make_graph(self.nodes, "test", self.inputs, declared, self.stored)

    def save(self, path, *outputs, **how):
        domains = {"": self.opset} | {node.domain: 1 for node in self.nodes if node.domain}
        opsets = [helper.make_opsetid(*each) for each in domains.items()]
        onnx.save(
            helper.make_model(self.graph(*outputs), opset_imports=opsets, ir_version=10),
            path,
            **how,
        )
        return path


def assert_like_onnxruntime(path, sample, configuration="tight", tolerance=1e-4):
    """Returns how many times each operator is launched."""
    source = reader.read(path)
    program = compiler.compile_graph(
        source, [x.shape for x in sample], known=dict(enumerate(sample))
    )
    (actual,), (expected,) = (
        run_remotely(program, [sample], configuration),
        references.run(source, [sample]),
    )
    for port, found, wanted in zip(program.outputs, actual, expected, strict=True):
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), port.name
        allowed = tolerance * abs(wanted).max(initial=0) if wanted.dtype.kind == "f" else 0
        np.testing.assert_allclose(found.astype(float), wanted, 0, allowed, err_msg=port.name)
    return collections.Counter(launch.operator for launch in program.launches)

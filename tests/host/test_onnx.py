"""ONNX's backend tests, run on the firmware. The host only moves their tensors and compares."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from devices import device
from onnx_cases import DATA, tensors
from support import ROOT

OPERATORS = """
    Add Sub Mul Div Pow Min Max Sum Neg Abs Sqrt Reciprocal Exp Log Sin Cos Tanh Sigmoid Erf Relu
    LeakyRelu Gelu HardSwish Clip Floor Ceil Round Equal Less Greater Where Cast ReduceSum
    ReduceMean ReduceMax ReduceMin ArgMax Softmax LogSoftmax LayerNormalization RMSNormalization
    Transpose Concat Gather Pad Slice MatMul Gemm Conv MaxPool AveragePool GlobalAveragePool
    Attention RotaryEmbedding TopK CumSum
"""
TYPES = ["FLOAT16", "BFLOAT16", "FLOAT", "DOUBLE", "BOOL"]
TYPES += [f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]


def select(suite, operators):
    """The folders whose model is one of the operators, on types that the library has."""
    types = {getattr(TensorProto, name) for name in TYPES}
    for folder in sorted((DATA / suite).iterdir()):
        if "_expanded" in folder.name:
            continue
        graph = onnx.load(folder / "model.onnx").graph
        used = {value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)}
        if len(graph.node) == 1 and graph.node[0].op_type in operators.split() and used <= types:
            yield pytest.param(folder, id=folder.name.removeprefix("test_"))


NODE_CASES = list(select("node", OPERATORS))
# The node tests of Conv have one channel, and no groups, dilations or bias.
PYTORCH_CASES = list(select("pytorch-converted", "Conv AveragePool"))


def check(folder):
    graph = onnx.load(folder / "model.onnx").graph
    (node,) = graph.node
    values = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    fed = [each.name for each in graph.input if each.name not in values]
    values |= zip(fed, tensors(folder, "input"), strict=True)
    inputs = [values[name] if name else None for name in node.input]
    attrs = {each.name: helper.get_attribute_value(each) for each in node.attribute}

    results = device().call(node.op_type, inputs, attrs, outputs=len(node.output))

    by_name = dict(zip(node.output, results, strict=True))
    for output, expected in zip(graph.output, tensors(folder, "output"), strict=True):
        actual = by_name[output.name]
        if expected.dtype.kind == "f":  # The tolerances are those of ONNX's own runner.
            np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-7, strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_every_case_is_selected():
    manual = (ROOT / "docs/operators.md").read_text()
    assert f"ONNX {onnx.__version__} | All {len(NODE_CASES)} " in manual


@pytest.mark.parametrize("folder", NODE_CASES)
def test_node(folder):
    check(folder)


@pytest.mark.parametrize("folder", PYTORCH_CASES)
def test_converted_from_pytorch(folder):
    check(folder)

"""An encoder layer with random weights, spelt out as PyTorch exports it at opset 11."""

import math
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


def encoder_layer(tokens: int, width: int, heads: int, inner: int) -> onnx.ModelProto:
    chance = np.random.default_rng(0)
    nodes: list[onnx.NodeProto] = []
    stored: list[onnx.TensorProto] = []

    def node(op: str, *inputs: Any, **attributes: Any) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                array = np.asarray(each, "int64" if isinstance(each, list) else "float32")
                stored.append(numpy_helper.from_array(array, f"c{len(stored)}"))
            names.append(each if isinstance(each, str) else stored[-1].name)
        nodes.append(helper.make_node(op, names, [f"t{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def linear(x: str, depth: int, outputs: int) -> str:
        product = node("MatMul", x, chance.normal(0, depth**-0.5, (depth, outputs)))
        return node("Add", chance.normal(0, 0.1, outputs), product)

    def normalize(x: str) -> str:
        centred = node("Sub", x, node("ReduceMean", x, axes=[-1]))
        variance = node("ReduceMean", node("Pow", centred, 2), axes=[-1])
        unit = node("Div", centred, node("Sqrt", node("Add", variance, 1e-12)))
        return node(
            "Add", node("Mul", unit, chance.uniform(0.5, 1.5, width)), chance.normal(0, 0.1, width)
        )

    def by_head(*order: int) -> str:
        return node(
            "Transpose",
            node("Reshape", linear("x", width, width), [1, tokens, heads, -1]),
            perm=order,
        )

    scores = node(
        "Div", node("MatMul", by_head(0, 2, 1, 3), by_head(0, 2, 3, 1)), math.sqrt(width / heads)
    )
    weights = node("Softmax", node("Add", scores, "mask"), axis=3)
    mixed = node("Transpose", node("MatMul", weights, by_head(0, 2, 1, 3)), perm=(0, 2, 1, 3))
    attended = normalize(
        node("Add", linear(node("Reshape", mixed, [1, tokens, width]), width, width), "x")
    )
    wide = linear(attended, width, inner)
    gelu = node(
        "Mul", node("Mul", wide, node("Add", node("Erf", node("Div", wide, math.sqrt(2))), 1)), 0.5
    )
    y = normalize(node("Add", linear(gelu, inner, width), attended))
    x, mask, result = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in (
            ("x", (1, tokens, width)),
            ("mask", (1, 1, 1, tokens)),
            (y, (1, tokens, width)),
        )
    )
    graph = helper.make_graph(nodes, "encoder layer", [x, mask], [result], stored)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 11)])

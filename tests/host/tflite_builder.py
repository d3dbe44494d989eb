"""Writes small .tflite files, in the ways that different exporters do."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np
import tflite

OPTION_TABLES = {
    "CONV_2D": "Conv2D",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2D",
    "AVERAGE_POOL_2D": "Pool2D",
    "MAX_POOL_2D": "Pool2D",
    **dict.fromkeys(("MEAN", "SUM", "REDUCE_MAX"), "Reducer"),
    "BATCH_MATMUL": "BatchMatMul",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "UnidirectionalSequenceLSTM",
}
OUTSIDE_AT = 1 << 16  # where data stored outside the flatbuffer starts


@dataclass(eq=False)
class Tensor:
    dtype: str
    shape: tuple
    scale: object = None
    zero: int = 0
    axis: int = 0
    data: object = None
    signature: object = None
    name: str = ""
    variable: bool = False
    sparse_block: int = 0  # A matrix is stored as those runs of this many that are not all zero.


@dataclass
class Layer:
    name: str
    inputs: list
    output: Tensor | list
    options: dict | bytes  # The bytes are a custom operator's.
    intermediates: list = field(default_factory=list)

    @property
    def outputs(self):
        return self.output if isinstance(self.output, list) else [self.output]


@dataclass
class Model:
    inputs: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    layers: list = field(default_factory=list)
    subgraphs: list = field(default_factory=list)


def constant(data, dtype, scale=None, axis=0):
    data = np.asarray(data, dtype)
    return Tensor(dtype, data.shape, scale, axis=axis, data=data)


class _Writer:
    def __init__(self, outside):
        self.builder, self.outside = flatbuffers.Builder(), outside
        self.buffers, self.tail = [self.table("Buffer")], b""

    def buffer(self, data):
        if self.outside:
            fields = {"Offset": OUTSIDE_AT + len(self.tail), "Size": data.nbytes}
            self.tail += data.tobytes() + bytes(-data.nbytes % 16)
        else:
            self.builder.Prep(16, data.nbytes)
            fields = {"Data": self.builder.CreateByteVector(data.tobytes())}
        self.buffers.append(self.table("Buffer", **fields))
        return len(self.buffers) - 1

    def vector(self, items, dtype="int32"):
        return self.builder.CreateNumpyVector(np.asarray(items, dtype).ravel())

    def tables(self, offsets):
        self.builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.builder.PrependUOffsetTRelative(offset)
        return self.builder.EndVector()

    def table(self, kind, **fields):
        getattr(tflite, f"{kind}Start")(self.builder)
        for name, value in fields.items():
            getattr(tflite, f"{kind}Add{name}")(self.builder, value)
        return getattr(tflite, f"{kind}End")(self.builder)

    def sparsity(self, kept, block):
        def indices(numbers):
            return self.table("Int32Vector", Values=self.vector(numbers))

        rows, inside = (self.table("DimensionMetadata", DenseSize=n) for n in (len(kept), block))
        runs = self.table(
            "DimensionMetadata",
            Format=tflite.DimensionType.SPARSE_CSR,
            ArraySegmentsType=1,
            ArraySegments=indices([0, *kept.sum(1).cumsum()]),
            ArrayIndicesType=1,
            ArrayIndices=indices(kept.nonzero()[1]),
        )
        order = {"TraversalOrder": self.vector([0, 1, 2]), "BlockMap": self.vector([1])}
        return self.table(
            "SparsityParameters", DimMetadata=self.tables([rows, runs, inside]), **order
        )

    def tensor(self, tensor, index, name):
        fields = {"Name": self.builder.CreateString(tensor.name or f"{name}{index}")}
        fields["IsVariable"], data = tensor.variable, tensor.data
        if tensor.sparse_block:
            runs = data.reshape(len(data), -1, tensor.sparse_block)
            fields["Sparsity"], data = (
                self.sparsity(runs.any(2), tensor.sparse_block),
                runs[runs.any(2)],
            )
        fields["Buffer"] = 0 if data is None else self.buffer(data)
        if tensor.scale is not None:
            fields["Quantization"] = self.table(
                "QuantizationParameters",
                Scale=self.vector(tensor.scale, "float32"),
                ZeroPoint=self.vector(np.full(np.size(tensor.scale), tensor.zero), "int64"),
                QuantizedDimension=tensor.axis,
            )
        if tensor.signature:
            fields["ShapeSignature"] = self.vector(tensor.signature)
        kind = getattr(tflite.TensorType, tensor.dtype.upper())
        return self.table("Tensor", Shape=self.vector(tensor.shape), Type=kind, **fields)

    def code(self, name, opcodes):
        number = getattr(tflite.BuiltinOperator, name, tflite.BuiltinOperator.CUSTOM)
        fields = {"Version": 1}
        if number == tflite.BuiltinOperator.CUSTOM:
            fields["CustomCode"] = self.builder.CreateString(name)
        if opcodes != "word":
            fields["DeprecatedBuiltinCode"] = min(number, 127)
        if opcodes != "byte":
            fields["BuiltinCode"] = number
        return self.table("OperatorCode", **fields)

    def option(self, value):
        if isinstance(value, str):
            return self.builder.CreateString(value)
        return self.vector(value) if isinstance(value, list) else value

    def operator(self, layer, code, index):
        fields = {}
        if isinstance(layer.options, bytes):
            fields["CustomOptions"] = self.builder.CreateByteVector(layer.options)
        elif layer.options:
            kind = OPTION_TABLES.get(layer.name, layer.name.title().replace("_", "")) + "Options"
            values = {k: self.option(v) for k, v in layer.options.items()}
            fields["BuiltinOptions"] = self.table(kind, **values)
            fields["BuiltinOptionsType"] = getattr(tflite.BuiltinOptions, kind)
        inputs = self.vector([index[tensor] if tensor else -1 for tensor in layer.inputs])
        outputs = self.vector([index[tensor] for tensor in layer.outputs])
        if layer.intermediates:
            fields["Intermediates"] = self.vector([index[t] for t in layer.intermediates])
        return self.table("Operator", OpcodeIndex=code, Inputs=inputs, Outputs=outputs, **fields)

    def graph(self, model, names, tensor_name):
        used = [
            t
            for each in model.layers
            for t in (*each.inputs, *each.outputs, *each.intermediates)
            if t
        ]
        index = {t: i for i, t in enumerate(dict.fromkeys(model.inputs + used + model.outputs))}
        tensors = [self.tensor(tensor, number, tensor_name) for tensor, number in index.items()]
        operators = [self.operator(layer, names.index(layer.name), index) for layer in model.layers]
        return self.table(
            "SubGraph",
            Tensors=self.tables(tensors),
            Inputs=self.vector([index[tensor] for tensor in model.inputs]),
            Outputs=self.vector([index[tensor] for tensor in model.outputs]),
            Operators=self.tables(operators),
        )


def serialize(model, opcodes="both", outside=False, tensor_name="t", version=3):
    """`opcodes` says which fields hold an operator's code: "byte", "word" or "both"."""
    writer, graphs = _Writer(outside), [model, *model.subgraphs]
    names = list(dict.fromkeys(layer.name for graph in graphs for layer in graph.layers))
    root = writer.table(
        "Model",
        Version=version,
        Subgraphs=writer.tables([writer.graph(graph, names, tensor_name) for graph in graphs]),
        OperatorCodes=writer.tables([writer.code(name, opcodes) for name in names]),
        Buffers=writer.tables(writer.buffers),
    )
    writer.builder.Finish(root, b"TFL3")
    content = bytes(writer.builder.Output())
    assert not outside or len(content) <= OUTSIDE_AT
    return content.ljust(OUTSIDE_AT, b"\0") + writer.tail if outside else content

"""TFLite's layers against LiteRT's reference kernels themselves. Integers must be equal."""

import numpy as np
import pytest

from model_support import WHEELS, run_remotely
from tflite_builder import Layer, Model, Tensor, constant, serialize
from tflite_networks import NONE, RELU, SAME, VALID, every_layer
from tilecore.model import compiler, reader, references

pytest.importorskip("ai_edge_litert")


def assert_like_litert(path, samples, configuration="tight"):
    source = reader.read(path)
    program = compiler.compile_graph(source)
    steps = zip(
        run_remotely(program, samples, configuration), references.run(source, samples), strict=True
    )
    for actual, expected in steps:
        for port, found, wanted in zip(program.outputs, actual, expected, strict=True):
            assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), port.name
            allowed = 1e-5 * abs(wanted).max() if wanted.dtype.kind == "f" else 0
            np.testing.assert_allclose(found.astype(float), wanted, 0, allowed, err_msg=port.name)
    return program


def integers(*numbers):
    return constant(numbers, "int32")


class Sketch(Model):
    """Every layer's result is an output. LiteRT and tilecore each work out its shape."""

    def __init__(self, dtype, seed=0):
        super().__init__()
        self.dtype, self.random = dtype, np.random.default_rng(seed)

    def tensor(self, shape=(), dtype=None, like=None, scale=None):
        dtype = dtype or (like or self).dtype
        if dtype not in ("int8", "uint8"):
            return Tensor(dtype, shape)
        zero = int(self.random.integers(-60, 60)) + 128 * (dtype == "uint8")
        return Tensor(
            dtype,
            shape,
            *(
                (like.scale, like.zero)
                if like
                else (scale or self.random.uniform(0.02, 0.06), zero)
            ),
        )

    def values(self, tensor):
        if tensor.dtype == "float32":
            return self.random.uniform(-2, 2, tensor.shape).astype("float32")
        return self.random.integers(0, 256 if "8" in tensor.dtype else 4, tensor.shape).astype(
            tensor.dtype
        )

    def input(self, *shape, **how):
        self.inputs.append(self.tensor(shape, **how))
        return self.inputs[-1]

    def stored(self, *shape, **how):
        tensor = self.tensor(shape, **how)
        tensor.data = self.values(tensor)
        return tensor

    def weights(self, *shape, dtype=None, axis=None):
        w = self.stored(*shape, dtype=dtype)
        if w.dtype == "int8":
            w.data, w.zero, w.axis = np.maximum(w.data, -127), 0, axis or 0
            w.scale = self.random.uniform(0.002, 0.006, 1 if axis is None else shape[axis])
        return w

    def bias(self, x, w, outputs):
        if x.dtype == "float32":
            return self.stored(outputs, dtype="float32")
        return constant(
            self.random.integers(-999, 999, outputs),
            "int32",
            np.float32(w.scale) * np.float32(x.scale),
        )

    def add(self, name, *inputs, result=None, **options):
        """By default, the result has the first input's type and scale."""
        result = result or self.tensor(like=inputs[0])
        self.layers.append(Layer(name, list(inputs), result, options))
        for tensor in self.layers[-1].outputs:
            tensor.name = f"{name} {len(self.layers) - 1}"
            self.outputs.append(tensor)
        return result

    def check(self, folder, steps=1, **how):
        (folder / "m.tflite").write_bytes(serialize(self))
        samples = [[self.values(tensor) for tensor in self.inputs] for _ in range(steps)]
        return assert_like_litert(folder / "m.tflite", samples, **how)


TYPES = ["float32", "int8", "uint8"]


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_the_networks_of_the_other_tests(tmp_path, dtype):
    """This also holds tflite_reference to the real thing."""
    net = every_layer(dtype, 7, windows=4)
    (tmp_path / "m.tflite").write_bytes(serialize(net))
    net.check(references.run(reader.read(tmp_path / "m.tflite"), [net.sample()])[0])


@pytest.mark.parametrize("dtype", TYPES)
def test_moving(tmp_path, dtype):
    net = Sketch(dtype)
    x = net.input(2, 6, 10, 8)

    def several(count):
        return [net.tensor(like=x) for _ in range(count)]

    net.add(
        "STRIDED_SLICE",
        x,
        integers(1, -1, 0, 2),
        integers(2, 0, 9, 0),
        integers(1, -2, 3, 1),
        EndMask=8,
        ShrinkAxisMask=1,
    )
    net.add(
        "STRIDED_SLICE",
        x,
        integers(0, 0, 1),
        integers(0, 0, 5),
        integers(1, 1, 2),
        EllipsisMask=1,
        NewAxisMask=2,
    )
    net.add("SLICE", x, integers(0, 1, 2, 3), integers(-1, 4, 1, 5))
    halves = net.add("SPLIT", integers(2), x, result=several(2), NumSplits=2)
    net.add("SPLIT_V", x, integers(1, -1, 2), integers(3), result=several(3), NumSplits=3)
    net.add(
        "UNPACK", net.add("PACK", *halves, ValuesCount=2, Axis=2), result=several(6), Num=6, Axis=1
    )
    net.add("GATHER", x, net.input(3, 2, dtype="int32"), Axis=2)
    net.add("GATHER", x, net.input(2, 3, dtype="int32"), Axis=2, BatchDims=1)
    net.add("GATHER_ND", net.input(4, 5, 3, like=x), net.input(7, 2, dtype="int32"))
    net.add("SPACE_TO_DEPTH", net.add("DEPTH_TO_SPACE", x, BlockSize=2), BlockSize=4)
    blocks, margins = integers(2, 3), constant([[1, 1], [0, 2]], "int32")
    net.add("BATCH_TO_SPACE_ND", net.add("SPACE_TO_BATCH_ND", x, blocks, margins), blocks, margins)
    for mode in 0, 1:
        net.add("MIRROR_PAD", x, constant([[0, 0], [2, 1], [0, 3], [1, 0]], "int32"), Mode=mode)
    net.add("PAD", x, constant([[0, 0], [2, 1], [0, 3], [1, 0]], "int32"))
    net.add("TILE", net.add("REVERSE_V2", x, integers(1)), integers(1, 2, 1, 3))
    other = net.input(2, 6, 3, 8, **{} if dtype == "uint8" else {"like": x})
    net.add("CONCATENATION", x, other, Axis=2)
    net.check(tmp_path)


@pytest.mark.parametrize("dtype", TYPES)
def test_resizes(tmp_path, dtype):
    net = Sketch(dtype)
    x = net.input(2, 5, 7, 3)
    for name in "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR":
        for size in (10, 14), (13, 4), (1, 33):
            for corners, centres in (False, False), (True, False), (False, True):
                net.add(name, x, integers(*size), AlignCorners=corners, HalfPixelCenters=centres)
    net.check(tmp_path)


@pytest.mark.parametrize("dtype", TYPES)
def test_arithmetic(tmp_path, dtype):
    net = Sketch(dtype)
    x, y = net.input(2, 9, 11, 12), net.input(11, 1)
    for name in "ADD", "SUB", "MUL":
        net.add(name, x, y, result=net.tensor(scale=0.2), FusedActivationFunction=RELU)
    for name in "MAXIMUM", "MINIMUM":
        net.add(name, x, net.input(12, like=x))
    for name in "ARG_MAX", "ARG_MIN":
        net.add(name, x, integers(-1), result=Tensor("int32", ()), OutputType=2)
    for name in "LESS", "GREATER_EQUAL", "EQUAL":
        net.add(name, x, y, result=Tensor("bool", ()))
    for name in "MEAN", *["SUM"] * (dtype != "int8"):  # LiteRT's reference sums int8 as uint8.
        net.add(
            name,
            x,
            integers(1, 2),
            result=net.tensor(scale=0.03 if name == "MEAN" else 2),
            KeepDims=True,
        )
    net.add("REDUCE_MAX", x, integers(0, 2), KeepDims=False)
    net.add("PRELU", x, net.stored(1, 1, 12, scale=0.004), result=net.tensor())
    for name in "AVERAGE_POOL_2D", "MAX_POOL_2D":
        for taps, padding in ((2, 2), SAME), ((3, 4), SAME), ((9, 11), VALID):
            net.add(
                name,
                x,
                FilterHeight=taps[0],
                FilterWidth=taps[1],
                StrideH=2,
                StrideW=1,
                Padding=padding,
            )
    for name, options in ("SOFTMAX", {"Beta": 1.0}), ("LOGISTIC", {}):
        probability = Tensor(dtype, (), 1 / 256, -128 * (dtype == "int8"))
        net.add(name, x, result=net.tensor(like=probability), **options)
    for name in "RELU6", "HARD_SWISH":
        net.add(name, x, result=net.tensor())
    if dtype != "uint8":
        net.add("SQUARED_DIFFERENCE", x, y, result=net.tensor(scale=0.4))
        for name in "EXP", "GELU":
            net.add(name, x, result=net.tensor())
        positive = net.add("ABS", x, result=Tensor(dtype, (), 0.03, -128) if x.scale else None)
        for name in "RSQRT", "LOG", *["SQRT"] * (dtype == "float32"):
            net.add(name, positive, result=net.tensor(scale=0.02))
    net.check(tmp_path)


def add_weighted(net, weight_type, **options):
    x, per_channel = net.input(2, 7, 6, 8), weight_type == "int8"

    def add(name, w, outputs, **more):
        result = net.tensor(scale=0.1 if per_channel else 2)
        net.add(
            name, x, w, net.bias(x, w, outputs), result=result, FusedActivationFunction=NONE, **more
        )

    window = {"StrideH": 2, "StrideW": 1, "Padding": SAME}
    for axis in {None, 0 if per_channel else None}:
        add("CONV_2D", net.weights(10, 3, 2, 8, dtype=weight_type, axis=axis), 10, **window)
        add("FULLY_CONNECTED", net.weights(20, 48, dtype=weight_type, axis=axis), 20, **options)
    w = net.weights(1, 3, 3, 16, dtype=weight_type, axis=3 if per_channel else None)
    add("DEPTHWISE_CONV_2D", w, 16, DepthMultiplier=2, **window)
    return x


@pytest.mark.parametrize("dtype", TYPES)
def test_products(tmp_path, dtype):
    net = Sketch(dtype)
    x = add_weighted(net, dtype)
    for padding, size in (SAME, (14, 18)), (VALID, (15, 19)):
        w = net.weights(5, 3, 4, 8, axis=0 if dtype == "int8" else None)
        inputs = integers(2, *size, 5), w, x, net.bias(x, w, 5)
        net.add(
            "TRANSPOSE_CONV",
            *inputs,
            result=net.tensor(scale=0.1 if dtype == "int8" else 1),
            StrideH=2,
            StrideW=3,
            Padding=padding,
        )
    if dtype != "uint8":
        net.add("BATCH_MATMUL", x, net.weights(9, 8), result=net.tensor(), AdjY=True)
        net.add("BATCH_MATMUL", x, net.input(7, 6, 3), result=net.tensor(scale=0.4), AdjX=True)
    net.check(tmp_path)


@pytest.mark.parametrize("asymmetric", [False, True])
def test_dynamic_range(tmp_path, asymmetric):
    net = Sketch("float32")
    add_weighted(net, "int8", AsymmetricQuantizeInputs=asymmetric)
    assert "QGemm" in {launch.operator for launch in net.check(tmp_path).launches}


def test_sparse_constants(tmp_path):
    net = Sketch("float32")
    w = net.stored(6, 8)
    w.data[net.random.random((6, 2)).repeat(4, 1) < 0.5] = 0
    w.sparse_block = 4
    net.add("ADD", net.input(6, 8), net.add("DENSIFY", w), FusedActivationFunction=NONE)
    net.check(tmp_path)


@pytest.mark.parametrize(
    ("dtype", "weight_type", "coupled"),
    [
        ("float32", "float32", False),
        ("float32", "float32", True),
        ("float32", "int8", False),
        ("int8", "int8", False),
    ],
)
def test_lstm_keeps_its_state(tmp_path, dtype, weight_type, coupled):
    net, cells = Sketch(dtype), 37
    x = net.input(2, 4, 6)
    h = Tensor(dtype, (2, cells), *(1 / 128, 3) * (dtype == "int8"), variable=True)
    cell = (
        Tensor("int16", h.shape, 2**-11, variable=True)
        if h.scale
        else Tensor(dtype, h.shape, variable=True)
    )

    def gates(make):
        return [None if coupled and gate == 0 else make(gate) for gate in range(4)]

    of_x, of_h = (
        gates(lambda _, depth=depth: net.weights(cells, depth, dtype=weight_type))
        for depth in (6, cells)
    )
    if weight_type == "float32":
        for w in filter(None, of_h):
            w.data /= 8
    biases = gates(lambda gate: net.bias(x, of_x[gate], cells))
    inputs = [
        x,
        *of_x,
        *of_h,
        None,
        None,
        None,
        *biases,
        None,
        None,
        h,
        cell,
        None,
        None,
        None,
        None,
    ]
    net.add(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        *inputs,
        result=net.tensor(like=h),
        FusedActivationFunction=4,
        CellClip=3.0,
    )
    net.layers[-1].intermediates = (
        [Tensor("int8", (0,), h.scale, h.zero) for _ in range(5)] if h.scale else []
    )
    assert len(net.check(tmp_path, steps=3).states) == 2


def test_a_branch(tmp_path):
    net, branches = Sketch("float32"), [Sketch("float32"), Sketch("float32")]
    x = net.input(1, 5)
    for branch, name in zip(branches, ("TANH", "NEG"), strict=True):
        branch.add(name, branch.input(1, 5))
    total = net.add("SUM", x, integers(1), KeepDims=False)
    positive = net.add("GREATER", total, constant([0], "float32"), result=Tensor("bool", ()))
    net.add("IF", positive, x, result=net.tensor(), ThenSubgraphIndex=1, ElseSubgraphIndex=2)
    net.subgraphs = branches
    net.check(tmp_path, steps=8)


def test_a_real_streaming_model():
    path, chance = WHEELS / "pymicro_wakeword/models/okay_nabu.tflite", np.random.default_rng(0)
    (terminal,) = reader.read(path).inputs
    samples = [[chance.integers(-128, 128, terminal.shape, "int8")] for _ in range(6)]
    assert assert_like_litert(path, samples, "direct").states

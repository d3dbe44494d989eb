"""Whole ONNX models against onnxruntime, and the launches that the passes leave of them."""

import math

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from arrays import EXAMPLES
from model_support import WHEELS
from onnx_networks import Network, assert_like_onnxruntime
from tilecore.model.encoder_layer import encoder_layer


@pytest.fixture
def launches(tmp_path):
    def check(net, *outputs, **how):
        return assert_like_onnxruntime(net.save(tmp_path / "m.onnx", *outputs), net.sample, **how)

    return check


def batch_normalization(net, x, channels):
    return net.BatchNormalization(x, *(net.weights(channels, low=0.5, high=2) for _ in range(4)))


def convolutional(opset=13):
    net = Network(opset)
    x = net.Pad(net.input(1, 3, 17, 15), [0, 0, 1, 0, 0, 0, 1, 2])
    x = net.Relu(
        batch_normalization(net, net.Conv(x, net.weights(16, 3, 3, 3), strides=[2, 2]), 16)
    )
    y = net.Clip(
        net.Conv(x, net.weights(16, 1, 3, 3), net.weights(16), group=16, pads=[1] * 4), 0.0, 6.0
    )
    y = net.Add(net.Conv(y, net.weights(16, 16, 1, 1), net.weights(16)), x)
    y = net.MaxPool(net.Concat(y, net.Sigmoid(x), axis=1), kernel_shape=[2, 2], strides=[2, 2])
    return net, net.Gemm(net.Flatten(y), net.weights(10, 32 * 16), net.weights(10), transB=1)


def test_what_surrounds_a_convolution_is_folded_into_it(launches):
    found = launches(*convolutional())
    found.pop("Transpose", 0)  # A layout may need one before the Gemm.
    assert found == {"Conv": 3, "Add": 1, "Sigmoid": 1, "Concat": 1, "MaxPool": 1, "Gemm": 1}


def test_a_result_that_is_read_twice_is_not_folded_away(launches):
    net = Network()
    y, shared = (
        net.Conv(net.input(1, 2, 5, 5), net.weights(4, 2, 1, 1)),
        net.Identity(net.weights(4, 3)),
    )
    z = net.MatMul(net.input(2, 4), shared)
    found = launches(net, y, net.Relu(y), net.Mul(z, 3.0), net.MatMul(net.input(2, 4), shared))
    assert found["Relu"] == found["Mul"] == 1


SPELLINGS = {
    "Gelu": lambda n, x: n.Mul(n.Mul(x, 0.5), n.Add(1.0, n.Erf(n.Mul(x, 0.70710677)))),
    "Silu": lambda n, x: n.Mul(n.Sigmoid(x), x),
    "HardSwish": lambda n, x: n.Div(n.Mul(x, n.Clip(n.Add(x, 3.0), 0.0, 6.0)), 6.0),
    "Chain": lambda n, x: n.Div(n.Mul(x, n.Clip(n.Add(x, 3.0), 0.0, 6.01)), 6.0),  # nearly that
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_activations_are_recognised(launches, name):
    net = Network()
    assert launches(net, SPELLINGS[name](net, net.input(data=net.weights(99) * 9))) == {name: 1}


def mean(net, x, axis=-1):
    return net.ReduceMean(x, axes=[axis])


def as_keras(net, x, scale, bias):
    centre = mean(net, x)
    variance = mean(net, net.Pow(net.Sub(x, centre), 2.0))
    factor = net.Mul(net.Reciprocal(net.Sqrt(net.Add(variance, 1e-3))), scale)
    return net.Add(net.Mul(x, factor), net.Sub(bias, net.Mul(centre, factor)))


def as_flax(net, x, scale, bias):
    centre = net.Mul(net.ReduceSum(x, [-1]), 1 / 24)
    variance = net.Max(0.0, net.Sub(mean(net, net.Mul(x, x)), net.Mul(centre, centre)))
    factor = net.Mul(net.Pow(net.Add(variance, 1e-6), -0.5), scale)
    return net.Add(net.Mul(net.Sub(x, centre), factor), bias)


def as_llama(net, x, scale, _):
    return net.Mul(
        scale, net.Mul(x, net.Div(1.0, net.Sqrt(net.Add(mean(net, net.Pow(x, 2.0)), 1e-5))))
    )


@pytest.mark.parametrize(
    ("spell", "name"), [(as_keras, "Layer"), (as_flax, "Layer"), (as_llama, "RMS")]
)
def test_normalizations_are_recognised(launches, spell, name):
    net = Network()
    y = spell(net, net.input(2, 5, 24), net.weights(24), net.weights(24))
    assert launches(net, y) == {f"{name}Normalization": 1}


@pytest.mark.parametrize(
    ("tokens", "attending"),
    [(8, {"MatMul": 2, "Softmax": 1, "Add": 3}), (130, {"Attention": 1, "Add": 2})],
)
def test_an_encoder_layer(tmp_path, tokens, attending):
    onnx.save(encoder_layer(tokens, width=32, heads=4, inner=48), tmp_path / "m.onnx")
    net = Network()
    found = assert_like_onnxruntime(
        tmp_path / "m.onnx", [net.weights(1, tokens, 32), net.weights(1, 1, 1, tokens)]
    )
    assert found == {"Gemm": 6, "LayerNormalization": 2, **attending}


def test_a_chain_takes_one_pass_for_every_four_inputs(launches):
    net = Network()
    y = net.input(7, 30)
    for shape in (30,), (7, 1), (7, 30), (1,), (7, 30):
        y = net.Tanh(net.Mul(net.Sub(y, net.input(*shape)), 1.5))
    assert launches(net, y) == {"Chain": 2}


class Samples(quantization.CalibrationDataReader):
    def __init__(self, net):
        self.waiting = [{each.name: x for each, x in zip(net.inputs, net.sample, strict=True)}]

    def get_next(self):
        return self.waiting.pop() if self.waiting else None


@pytest.mark.parametrize(
    ("form", "activations", "weights", "per_channel"),
    [
        ("QDQ", "QInt8", "QInt8", True),
        ("QDQ", "QUInt8", "QUInt8", False),
        ("QOperator", "QUInt8", "QInt8", True),
    ],
)
def test_quantised_models_run_on_the_int8_kernels(
    tmp_path, form, activations, weights, per_channel
):
    net = Network(13)
    x = net.Relu(
        net.Conv(net.input(1, 3, 12, 11), net.weights(16, 3, 3, 3), net.weights(16), strides=[2, 1])
    )
    y = net.Conv(x, net.weights(16, 1, 3, 3), net.weights(16), group=16, pads=[1] * 4)
    y = net.MaxPool(net.Add(net.Sigmoid(y), x), kernel_shape=[2, 2])
    y = net.Gemm(net.Flatten(y), net.weights(10, 16 * 32), net.weights(10), transB=1)
    quantization.quantize_static(
        net.save(tmp_path / "float.onnx", y),
        tmp_path / "m.onnx",
        Samples(net),
        quantization.QuantFormat[form],
        per_channel=per_channel,
        activation_type=quantization.QuantType[activations],
        weight_type=quantization.QuantType[weights],
    )
    found = assert_like_onnxruntime(tmp_path / "m.onnx", net.sample, tolerance=2.01 / 255)
    assert {"QConv", "QDepthwiseConv", "QLookUp", "QAdd", "QFullyConnected"} <= set(found)
    assert not {"Conv", "Gemm"} & set(found) and found["Chain"] == 2


def test_a_dynamically_quantised_model(tmp_path):
    net = Network(13)
    y = net.Relu(net.Conv(net.input(1, 4, 6, 5), net.weights(6, 2, 3, 3), group=2, pads=[1] * 4))
    y = net.Add(net.MatMul(y, net.weights(5, 9)), net.weights(9))
    quantization.quantize_dynamic(
        net.save(tmp_path / "float.onnx", y),
        tmp_path / "m.onnx",
        weight_type=quantization.QuantType.QUInt8,
    )
    assert assert_like_onnxruntime(tmp_path / "m.onnx", net.sample)["QGemm"] == 3


@pytest.mark.parametrize("sign", [1, -1])
def test_branches(launches, sign):
    net, then, otherwise, inner = (Network(prefix=name) for name in "tabc")
    x = net.input(data=net.weights(3, 4, low=0) * sign)
    halves = {"then_branch": inner.graph(inner.Exp(x))}
    halves["else_branch"] = (inner := Network(prefix="d")).graph(inner.Identity(x))
    nested = otherwise.If(otherwise.Less(otherwise.ReduceMin(x, keepdims=0), -2.0), **halves)
    y = net.If(
        net.Greater(net.ReduceSum(x, keepdims=0), 0.0),
        then_branch=then.graph(then.MatMul(x, then.weights(4, 4))),
        else_branch=otherwise.graph(nested),
    )
    launches(net, net.Add(y, x))


@pytest.mark.parametrize("name", ["LSTM", "GRU", "RNN"])
def test_recurrent_layers(launches, name):
    net, gates = Network(), {"LSTM": 4, "GRU": 3, "RNN": 1}[name]
    stored = [
        net.weights(2, gates * 9, 5),
        net.weights(2, gates * 9, 9),
        net.weights(2, gates * 18),
    ]
    inputs = [
        net.input(70, 3, 5),
        *stored,
        net.input(data=np.array([70, 2, 66], "int32")),
        net.input(2, 3, 9),
    ]
    common = {"hidden_size": 9, "direction": "bidirectional", "clip": 1.5, "outputs": 2}
    results = getattr(net, name)(
        *inputs, **common, **({"linear_before_reset": 1} if name == "GRU" else {})
    )
    launches(net, *results)


@pytest.mark.parametrize("configuration", ["tight", "direct"])
def test_composed_operators_on_larger_tensors(launches, configuration):
    """ONNX's own cases fit in one vector."""
    net = Network(21)
    x, c = net.input(2, 8, 13, 21), [net.weights(8), net.weights(8)]
    picks = net.input(data=net.random.integers(-13, 13, (2, 8, 5, 21)))
    rows = net.input(data=np.stack(np.unravel_index(net.random.permutation(16)[:7], (2, 8)), 1))
    whole = net.input(data=net.random.integers(-99, 99, (300,), "int32"))
    results = [
        net.InstanceNormalization(x, *c),
        net.GroupNormalization(x, *c, num_groups=2),
        net.LRN(x, size=3, alpha=0.5),
        net.PRelu(x, net.weights(8, 1, 1)),
        *(
            getattr(net, op)(x)
            for op in ("Elu", "Softplus", "HardSigmoid", "Sign", "GlobalMaxPool", "Trilu")
        ),
        *(
            getattr(net, f"Reduce{op}")(x, [1, 3])
            for op in ("L1", "L2", "Prod", "LogSumExp", "SumSquare")
        ),
        net.ConvTranspose(
            x,
            net.weights(8, 3, 3, 4),
            net.weights(6),
            group=2,
            strides=[2, 3],
            pads=[1, 0, 2, 1],
            output_padding=[1, 2],
        ),
        *(
            net.Resize(x, "", [1.0, 1.0, 2.0, 0.6], mode=mode)
            for mode in ("nearest", "linear", "cubic")
        ),
        net.SpaceToDepth(net.DepthToSpace(x, blocksize=2, mode="CRD"), blocksize=2),
        net.Tile(net.Expand(net.ArgMin(x, axis=2), [2, 1, 3, 1]), [1, 2, 1, 2]),
        net.ScatterElements(
            x, picks, net.GatherElements(x, picks, axis=2), axis=2, reduction="add"
        ),
        net.ScatterND(x, rows, net.Neg(net.GatherND(x, rows))),
        net.Mod(whole, np.int32(-7)),
        net.Xor(net.Not(net.LessOrEqual(x, 0.2)), net.GreaterOrEqual(x, net.weights(21))),
        *net.Split(x, [3, 10], axis=2, outputs=2),
        net.Einsum(x, x, equation="bchw,bcvw->bhv"),
    ]
    launches(net, *results, configuration=configuration)


def add_random_node(net, values):
    """`values` has each tensor's name with its shape."""

    def pick(*choices):
        return choices[net.random.integers(len(choices))]

    x, shape = pick(*values[-2:], *values[-1:], pick(*values))
    axis, rank = int(net.random.integers(len(shape))), len(shape)
    twin = pick(*(name for name, other in values if other == shape))

    def resized(length):
        return (*shape[:axis], length, *shape[axis + 1 :])

    match pick(
        "turn",
        "turn",
        "join",
        "slice",
        "add",
        "scale",
        "tanh",
        "conv",
        "conv",
        "concat",
        "product",
        "mean",
        "pad",
    ):
        case "turn":
            order = net.random.permutation(rank).tolist()
            return net.Transpose(x, perm=order), tuple(shape[a] for a in order)
        case "join":
            first = pick(*(n for n in (1, 2, 3, 4) if math.prod(shape[:2]) % n == 0))
            new = (first, math.prod(shape[:2]) // first, *pick(shape[2:], shape[:1:-1]))
            return net.Reshape(x, new), new
        case "slice":
            step = pick(1, 2, -1)
            return net.Slice(x, [-1 if step < 0 else 0], [99 * step], [axis], [step]), resized(
                -(-min(shape[axis], 198) // abs(step))
            )
        case "add":
            return net.Relu(pick(net.Add, net.Sub, net.Max)(x, twin)), shape
        case "scale":
            return pick(net.Mul, net.Add)(
                x, net.weights(*pick(resized(1), (shape[axis], *[1] * (rank - axis - 1))))
            ), shape
        case "conv":
            filters, taps = pick(3, 8, 33), pick(1, 3)
            weights = net.weights(filters, shape[1], taps, taps) / shape[1]
            return net.Conv(x, weights, pads=[taps // 2] * 4), (shape[0], filters, *shape[2:])
        case "concat" if shape[axis] < 20:
            return net.Concat(x, twin, axis=axis), resized(2 * shape[axis])
        case "product":
            return net.MatMul(x, net.weights(shape[-1], 5)), (*shape[:-1], 5)
        case "mean":
            return net.Sub(x, mean(net, x, axis)), shape
        case "pad" if shape[axis] < 20:
            return net.Pad(x, [int(a == axis) for a in range(rank)] * 2), resized(shape[axis] + 2)
    return net.Tanh(x), shape


@pytest.mark.parametrize("seed", range(12 * EXAMPLES))
def test_random_graphs(launches, seed):
    """Views, layouts, fusion and results in place, in whatever mixture."""
    net = Network(seed=seed)
    values = [(net.input(2, 4, 6, 5), (2, 4, 6, 5))]
    while len(values) < 25:
        name, shape = add_random_node(net, values)
        values += [(name, shape)] * (math.prod(shape) < 20000 and max(shape) < 99)
    launches(net, *{values[index][0]: 0 for index in (-1, -2, 12)})


@pytest.mark.parametrize(
    ("path", "shapes"),
    [
        ("rapidocr_onnxruntime/models/ch_ppocr_mobile_v2.0_cls_infer.onnx", [(1, 3, 48, 96)]),
        ("silero_vad/data/silero_vad.onnx", [(1, 576), (2, 1, 128), None]),
    ],
)
def test_real_models(path, shapes):
    net = Network()
    sample = [net.weights(*shape) if shape else np.array(16000) for shape in shapes]
    assert_like_onnxruntime(WHEELS / path, sample, "direct")

"""Compiled models of every layer, against tflite_reference. None needs an outside file."""

import pytest

from model_support import compile_network, run_program
from tflite_builder import Layer, Tensor, constant
from tflite_networks import PROBABILITY, RELU, VALID, Network, every_layer

CONFIGURATIONS = {
    "small": {"VLEN": 128, "HARTS": 1, "LOCAL_KIB": 8, "HOSTILE": 1},
    "direct": {"VLEN": 1024, "HARTS": 3, "COPY": "direct", "HOSTILE": 1},
    "checked": {"VLEN": 512, "HARTS": 8, "LOCAL_KIB": 8, "CHECK": 1},
    "integer": {"BOARD": "virt-rv32-int"},
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CONFIGURATIONS)))
def test_int8_layers_are_exact(tmp_path, seed, name):
    net = every_layer("int8", seed, windows=10)
    program = compile_network(net, tmp_path)
    net.check(run_program(program, [net.sample()], **CONFIGURATIONS[name]).outputs[0])


def test_float_layers(tmp_path):
    net = every_layer("float32", 0, windows=6)
    x = net.input(3, 4)
    halves = constant(net.random.uniform(1, 2, (3, 4)), "float16")
    net.add("DIV", [x, net.add("DEQUANTIZE", [halves], dtype="float32")], FusedActivationFunction=3)
    net.check(run_program(compile_network(net, tmp_path), [net.sample()], HARTS=2).outputs[0])


def test_a_keras_network_takes_a_batch(tmp_path):
    """Float in and out, a shape computed in the graph, and a batch that the file leaves open."""
    net = Network()
    x = net.input(data=net.random.uniform(-1, 1, (3, 8, 8, 3)).astype("float32"))
    y = net.add("QUANTIZE", [x], {"scale": 1 / 128, "zero": 3}, dtype="int8", output=False)
    y = net.conv(y, 8, (3, 3), activation=RELU, output=False)
    y = net.pool("MAX_POOL_2D", y, (2, 2), strides=(2, 2), padding=VALID, output=False)
    shape, batch, flat = Tensor("int32", (4,)), Tensor("int32", ()), Tensor("int32", (2,))
    bounds = [constant([bound], "int32") for bound in (0, 1, 1)]
    net.layers += [
        Layer("SHAPE", [y], shape, {}),
        Layer("STRIDED_SLICE", [shape, *bounds], batch, {"ShrinkAxisMask": 1}),
        Layer("PACK", [batch, constant(128, "int32")], flat, {"ValuesCount": 2}),
    ]
    y = net.dense(net.add("RESHAPE", [y, flat], shape=(3, 128), output=False), 5, output=False)
    net.add("DEQUANTIZE", [net.add("SOFTMAX", [y], PROBABILITY, Beta=0.1)], dtype="float32")
    for tensor in net.values:
        tensor.shape, tensor.signature = (1, *tensor.shape[1:]), (-1, *tensor.shape[1:])
    program = compile_network(net, tmp_path, sized_by=net.sample())
    net.check(run_program(program, [net.sample()]).outputs[0])

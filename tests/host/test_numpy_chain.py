"""Chain gives the bits of the operators that it joins."""

import numpy as np
import pytest

from arrays import assert_same, for_examples
from devices import device
from tilecore import DeviceError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Each rounds once, so NumPy's result is exact.
OF_ONE = {"Neg": np.negative, "Abs": np.abs, "Floor": np.floor, "Sqrt": np.sqrt}
OF_ONE |= {"Relu": lambda x: np.maximum(x, 0)}
OF_TWO = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}
OF_TWO |= {"Max": np.maximum, "Min": np.minimum}


@for_examples(60)
def test_floats(case):
    dtype, shape = np.dtype(case.pick("float32", "float32", "float16", "float64")), case.shape()
    shapes = [shape, *(case.narrowed(shape) for _ in range(case.integer(0, 3)))]
    inputs = [case.array(dtype, each, specials=True) for each in shapes]
    values, functions, operands, constants = dict(enumerate(inputs)), [], [], []

    def operand(may_be_constant=False):
        if may_be_constant and case.pick(False, True):
            constants.append(case.pick(0.5, -3.0, 0.0, 1.75))
            operands.append(-len(constants))
            return dtype.type(constants[-1])
        operands.append(case.pick(max(values), max(values), *values))
        return values[operands[-1]]

    for step in range(case.pick(2, 3, 5, 1, 9, 20)):
        functions.append(name := case.pick(*OF_TWO, *OF_ONE, "Clip", "Fmod"))
        if name == "Clip":
            result = np.clip(operand(), dtype.type(-1), dtype.type(2))
            constants += [-1.0, 2.0]
            operands += [1 - len(constants), -len(constants)]
        elif name == "Fmod":
            functions[-1] = "Sub" if dtype == "float16" else name
            result = (np.subtract if dtype == "float16" else np.fmod)(operand(), operand())
        else:
            result = (
                OF_ONE[name](operand())
                if name in OF_ONE
                else OF_TWO[name](operand(), operand(True))
            )
        values[4 + step] = result
    actual = case.call(
        "Chain", *inputs, functions=functions, operands=operands, constants=constants
    )
    assert_same(actual, np.broadcast_to(result, shape))


@for_examples(12)
def test_types_may_change_along_it(case):
    x = case.array("float32", case.shape(), -200, 200)
    n = case.array("int32", case.narrowed(x.shape))
    actual = case.call(
        "Chain",
        x,
        n,
        functions=["Cast", "Xor", "ShiftRight", "Less", "Where", "Clip", "Cast"],
        operands=[0, 6, 4, 1, 5, -1, 0, -1, 7, 6, -2, 8, -2, -3, 9, 3],
        constants=[24, -100, 90],
    )
    assert_same(
        actual, np.where(x < 24, (x.astype("int32") ^ n) >> 24, -100).clip(-100, 90).astype("int8")
    )


@pytest.mark.parametrize(
    ("functions", "operands", "complaint"),
    [
        (["Cube"], [0], "names 'Cube'"),
        (["Add"], [0], r"step 0 \(Add\) lacks an operand"),
        (["Add"], [0, 2], "has the operand 2, which is no given input"),
        (["Neg", "Neg"], [0, 5], r"step 1 \(Neg\) has the operand 5"),
        (["Add"], [0, 1], "has an operand of i32, where f32 is needed"),
        (["Exp"], [1], "does not take i32"),
        (["Clip"], [0, -1, 0], "needs a constant as its third operand"),
        (["Neg"], [0, 0], "1 more than the functions take"),
        (["Neg"] * 21, [0] * 21, "takes 1 to 20"),
    ],
)
def test_refusals(functions, operands, complaint):
    inputs = np.ones(3, "float32"), np.ones(3, "int32")
    with pytest.raises(DeviceError, match=complaint):
        device("tight").run("Chain", *inputs, functions=functions, operands=operands, constants=[1])

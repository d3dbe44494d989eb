"""What each case of tests/programs/ascend_calls does, in NumPy, from Ascend's public guide.

A reference changes z as the case should. Its arrays start with the values that the case's have.
"""

import math

import ml_dtypes
import numpy as np

N = 777
TYPES = {
    "float": np.float32,
    "half": np.float16,
    "bfloat16_t": ml_dtypes.bfloat16,
    "int4b_t": np.uint8,
    **{f"{name}_t": getattr(np, name) for name in ("int8", "uint8", "int16", "int32")},
}
REFERENCES = {}
POSITIVE = {"Ln", "Log", "Log2", "Log10", "Sqrt", "Rsqrt", "Power"}
erf = np.vectorize(math.erf)


def writes(name, *parts):
    """Each part is a place in z, and a function of x, y and z that gives its values."""

    def reference(x, y, z):
        wide = [
            each.astype(np.int64 if each.dtype.kind in "iu" else np.float64) for each in (x, y, z)
        ]
        for place, function in zip(parts[::2], parts[1::2], strict=True):
            z[place] = np.reshape(function(*wide), z[place].shape)

    REFERENCES[name] = reference


def case(name):
    return lambda function: REFERENCES.setdefault(name, function)


def rows(count, length, step, first=0):
    return first + step * np.arange(count)[:, None] + np.arange(length)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def relu(x):
    return np.maximum(x, 0)


def as_int8(x):
    return np.clip(np.rint(x), -128, 127)


def faster_gelu_v2(x):
    return x * (
        np.sign(x) * (0.5 - 0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5
    )


UNARY = {
    **{name: getattr(np, name.lower()) for name in ("Abs", "Exp", "Sqrt", "Reciprocal", "Tanh")},
    **{name: getattr(np, name.lower()) for name in ("Sin", "Cos", "Tan", "Sinh", "Cosh", "Sign")},
    **{name: getattr(np, name.lower()) for name in ("Log", "Log2", "Log10", "Floor", "Ceil")},
    "Trunc": np.trunc,
    "Round": np.rint,
    "Ln": np.log,
    "Not": np.invert,
    "Relu": relu,
    "Sigmoid": sigmoid,
    "Gelu": gelu,
    "Erf": erf,
    "FasterGeluV2": faster_gelu_v2,
    "Erfc": np.vectorize(math.erfc),
    "Rsqrt": lambda x: x**-0.5,
    "Silu": lambda x: x * sigmoid(x),
    "Frac": lambda x: x - np.trunc(x),
    "FasterGelu": lambda x: x * sigmoid(1.702 * x),
    "Adds": lambda x: x + 3,
    "Muls": lambda x: x * 3,
    "Maxs": lambda x: np.maximum(x, 3),
    "ClampMin": lambda x: np.maximum(x, 3),
    "Mins": lambda x: np.minimum(x, 3),
    "ClampMax": lambda x: np.minimum(x, 3),
    "LeakyRelu": lambda x: np.where(x < 0, 3 * x, x),
    "ShiftLeft": lambda x: x << 3,
    "ShiftRight": lambda x: x >> 3,
    "Power of a scalar": lambda x: 3**x,
    "Power to a scalar": lambda x: x**3,
    "Swish": lambda x: x * sigmoid(3 * x),
    "SetDeqScale": lambda x: x / 4,
    "LocalMemAllocator": abs,
    "Duplicate": lambda x: 0 * x + 3,
    "ArithProgression": lambda x: 3 + np.arange(x.size) / 2,
}
BINARY = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Max": np.maximum,
    "Min": np.minimum,
    "And": np.bitwise_and,
    "Or": np.bitwise_or,
    "Xor": np.bitwise_xor,
    "Power": np.power,
    "Select": np.maximum,
    "mask that counts": np.subtract,
    "AddRelu": lambda x, y: relu(x + y),
    "SubRelu": lambda x, y: relu(x - y),
    "AddReluCast": lambda x, y: relu(x + y),
    "SubReluCast": lambda x, y: as_int8(relu(x - y)),
    "MulCast": lambda x, y: as_int8(x * y),
    "GeGLU": lambda x, y: x * gelu(y),
    "ReGlu": lambda x, y: x * relu(y),
    "SwiGLU": lambda x, y: x * y * sigmoid(3 * y),
}
TERNARY = {
    "FusedMulAdd": lambda x, y, z: x * z + y,
    "FusedMulAddRelu": lambda x, y, z: relu(x * z + y),
    "MulAddDst": lambda x, y, z: x * y + z,
    "MulAddDst wider": lambda x, y, z: x * y + z,
    "Axpy": lambda x, y, z: 3 * x + z,
    "Axpy wider": lambda x, y, z: 3 * x + z,
}
for arity, table in enumerate((UNARY, BINARY, TERNARY), start=1):
    for name, function in table.items():
        writes(name, np.s_[:N], lambda *xyz, f=function, n=arity: f(*(a[:N] for a in xyz[:n])))
writes("Sigmoid of all", ..., lambda x, y, z: sigmoid(x))
writes("operators", ..., lambda x, y, z: x * y - x)

# Masks and repeats.
writes("mask of a count", rows(5, 37, 72), lambda x, y, z: x[rows(5, 37, 64)] + y[:37])
LANES = np.flatnonzero([0x8000000000000003FF00F0F0AA00000F >> lane & 1 for lane in range(128)])
writes(
    "mask of bits",
    rows(3, 1, 256) + LANES // 16 * 32 + LANES % 16,
    lambda x, y, z: abs(x[rows(3, 1, 128) + LANES]),
)
SOME = rows(4, 1, 64) + np.r_[0:4, 8:12]
writes(
    "mask of the core",
    *(SOME, lambda x, y, z: 3 * x[SOME]),
    *(np.s_[512:576], lambda x, y, z: 3 * x[:64]),
)
writes("repeats that accumulate", np.s_[:64], lambda x, y, z: z[:64] + x[rows(9, 64, 64)].sum(0))
writes(
    "a block for all lanes",
    np.s_[:256],
    lambda x, y, z: x[:256].reshape(4, 8, 8) * y[:32].reshape(4, 1, 8),
)

# Casts.
WHOLE = {
    "NONE": lambda x: x,
    "RINT": np.rint,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "ROUND": lambda x: np.copysign(np.floor(abs(x) + 0.5), x),
}


def to_half(x, mode):
    x = np.clip(x, -65504, 65504)
    step = 2.0 ** (np.maximum(np.floor(np.log2(abs(x) + 1e-30)), -14) - 10)
    steps = x / step
    if mode == "ODD":
        return np.where(steps % 1, np.floor(steps / 2) * 2 + 1, steps) * step
    return WHOLE[mode](steps) * step


def cast(to, source, mode):
    def converted(x, y, z):
        x = x[:N].astype(np.float64)
        if to.startswith("int"):
            return np.clip(WHOLE[mode](x), np.iinfo(TYPES[to]).min, np.iinfo(TYPES[to]).max)
        return to_half(x, mode) if to == "half" else WHOLE[mode](x) if to == source else x

    writes(f"Cast {to} {source} {mode}", np.s_[:N], converted)


writes("Cast by repeats", rows(3, 50, 64), lambda x, y, z: x[rows(3, 50, 64)])
writes(
    "Cast from int4",
    np.s_[:1280],
    lambda x, y, z: (np.stack([x[:640] & 15, x[:640] >> 4], 1) ^ 8) - 8,
)
writes(
    "Cast to int4",
    np.s_[:640],
    lambda x, y, z: np.clip(np.rint(x[:1280]), -8, 7).reshape(-1, 2) % 16 @ [1, 16],
)
writes("ScalarCast", np.s_[:99], lambda x, y, z: np.ceil(x[:99]))
writes("bfloat16_t", np.s_[:99], lambda x, y, z: x[:99] * y[:99])
writes("scalars", np.s_[:6], lambda x, y, z: [5, 3, 55, 55, 48, 3])


# Comparisons.
def packed(bools):
    return np.packbits(bools, bitorder="little")


def bits_of(array):
    return np.unpackbits(array.view(np.uint8), bitorder="little").astype(bool)


TESTS = "less greater equal less_equal greater_equal not_equal"
for mode, test in zip(("LT", "GT", "EQ", "LE", "GE", "NE"), TESTS.split(), strict=True):
    holds = getattr(np, test)
    writes(f"Compare {mode}", np.s_[:160], lambda x, y, z, f=holds: packed(f(x, y)[:1280]))
    writes(f"CompareScalar {mode}", np.s_[:80], lambda x, y, z, f=holds: packed(f(x, 1)[:640]))
writes(
    "Compare by repeats",
    np.s_[:24],
    lambda x, y, z: packed(x[rows(3, 64, 128)] < y[rows(3, 64, 64)]),
)
writes("GetCmpMask", np.s_[:16], lambda x, y, z: packed(x[:128] < y[:128]))
writes(
    "Select a scalar", rows(4, 100, 128), lambda x, y, z: np.where(y > 0, x, 3)[rows(4, 100, 128)]
)


@case("SetCmpMask")
def _(x, y, z):
    z[:192] = np.where(np.tile(bits_of(y)[:64], 3), x[:192], y[:192])


# Reductions. An index lies in an element's place, as an unsigned number.
def with_index(name, first, pick, places):
    @case(name)
    def _(x, y, z):
        for i, row in enumerate(places):
            best = pick(x[row])
            z[first + 2 * i] = x[row[best]]
            index = best if len(places) > 1 else row[best]
            z.view(f"u{z.itemsize}")[first + 2 * i + 1] = index


with_index("ReduceMax", 0, np.argmax, rows(1, N, 0))
with_index("ReduceMin", 3, np.argmin, rows(1, N, 0))
with_index("ReduceMax by repeats", 0, np.argmax, rows(13, 50, 64).reshape(1, -1))
with_index("WholeReduceMax", 0, np.argmax, rows(11, 100, 128))
for name, place, fold, places in [
    ("ReduceSum", np.s_[:1], np.sum, rows(1, N, 0)),
    ("ReduceSum by repeats", np.s_[:1], np.sum, rows(11, 100, 128).ravel()),
    ("WholeReduceSum", np.s_[:26:2], np.sum, rows(13, 50, 64)),
    ("RepeatReduceSum", np.s_[:26:2], np.sum, rows(13, 50, 64)),
    ("WholeReduceMin", np.s_[:9], np.min, rows(9, 64, 64)),
    ("BlockReduceSum", np.s_[:72], np.sum, rows(72, 8, 8)),
    ("BlockReduceMax", np.s_[:72], np.max, rows(72, 16, 16)),
    (
        "BlockReduceMin",
        rows(9, 3, 8),
        np.min,
        rows(9, 1, 64)[..., None] + rows(3, 8, 8).clip(0, 19),
    ),
    ("PairReduceSum", np.s_[:288], np.sum, rows(288, 2, 2)),
    ("Sum", np.s_[:9], np.sum, rows(9, 99, 104)),
    ("Mean", np.s_[:9], np.mean, rows(9, 99, 112)),
    ("ReduceMean of rows", np.s_[:9], np.mean, rows(9, 99, 104)),
    ("ReduceMax of columns", np.s_[:99], np.max, rows(9, 99, 104).T),
]:
    writes(name, place, lambda x, y, z, f=fold, at=places: f(x[at], axis=-1))
writes(
    "CumSum",
    *(np.s_[:216], lambda x, y, z: x[rows(9, 24, 24)].cumsum(1)),
    *(np.s_[1000:], lambda x, y, z: x[192:216].cumsum()),
)


@case("SoftMax")
def _(x, y, z):
    scores = x[rows(9, 50, 56)].astype(np.float64)
    z[rows(9, 8, 8, 768)] = most = scores.max(1, keepdims=True)
    z[rows(9, 8, 8, 512)] = total = np.exp(scores - most).sum(1, keepdims=True)
    z[rows(9, 50, 56)] = np.exp(scores - most) / total


# Sorting.
def sorts(name, places, kept, scores, indices, first_index):
    @case(name)
    def _(x, y, z):
        order = np.argsort(-x[places], kind="stable")[:, :kept]
        z[scores] = np.take_along_axis(x[places], order, 1)
        z.view(np.int32)[indices] = order + first_index


sorts(
    "Sort32",
    rows(3, 32, 32),
    32,
    2 * rows(3, 32, 32),
    2 * rows(3, 32, 32) + 1,
    rows(3, 1, 32, 1000),
)
sorts("Sort", rows(1, 128, 0), 128, rows(1, 128, 0), rows(1, 128, 0, 512), 1000)
sorts("MrgSort", rows(1, 128, 0), 128, 2 * rows(1, 128, 0), 2 * rows(1, 128, 0) + 1, 1000)
sorts("TopK", rows(9, 90, 96), 5, rows(9, 5, 8), rows(9, 5, 8, 512), 0)

# Moves: the places in z, and those in x.
SLICES = rows(3, 1, 80, 40) + np.r_[8:16, 24:32]
FRACTALS = rows(16, 1, 16) + np.arange(48) // 16 * 256 + np.arange(48) % 16
for name, place, source in [
    ("DataCopy in", np.s_[16:816], np.s_[3:803]),
    ("DataCopy within", np.s_[:800], np.s_[8:808]),
    ("DataCopy out", np.s_[3:803], np.s_[:800]),
    *(
        (f"DataCopy {way} by rows", rows(5, 24, 32), rows(5, 24, 40))
        for way in ("in", "within", "out")
    ),
    ("DataCopy out past the end", np.s_[1021:], np.s_[:3]),
    ("DataCopy in by slices", np.s_[:48], SLICES),
    ("DataCopy out by slices", SLICES, np.s_[:48]),
    ("DataCopy from fractals", rows(16, 32, 48), FRACTALS[:, :32]),
    ("DataCopyPad in, unpadded", np.s_[:48], rows(3, 1, 6) + np.r_[0:5, [0] * 11]),
    ("DataCopyPad out", rows(3, 5, 6), rows(3, 5, 16)),
    ("Copy", np.s_[:160], rows(4, 40, 128)),
    ("Brcb", np.s_[:192], np.arange(24).repeat(8)),
    ("Broadcast", np.s_[:936], np.arange(9).repeat(104)),
    ("Gather", np.s_[:N], 1007 - np.arange(N)),
    ("Gather by repeats", rows(3, 50, 64), 999 - rows(3, 50, 64)),
    ("Scatter", 1007 - np.arange(N), np.s_[:N]),
    ("GatherMask of the odd", np.s_[:576], np.s_[1:1152:2]),
    ("Transpose", np.s_[:256], rows(16, 16, 16).T),
    ("Transpose of images", np.s_[:720], np.arange(720).reshape(2, 5, 72).swapaxes(1, 2)),
    ("printf", np.s_[:0], np.s_[:0]),
]:
    writes(name, place, lambda x, y, z, at=source: x[at])
writes("DataCopy past the end", np.s_[:8], lambda x, y, z: np.r_[x[1021:], [0] * 5])
writes("a length that is padded", np.s_[:13], lambda x, y, z: abs(x[:13]))
writes(
    "DataCopy to fractals", FRACTALS, lambda x, y, z: np.pad(x[rows(16, 40, 48)], ((0, 0), (0, 8)))
)
writes(
    "DataCopyPad in",
    rows(3, 8, 16),
    lambda x, y, z: np.pad(x[rows(3, 5, 6)], ((0, 0), (2, 1)), constant_values=7),
)
writes("SetPadValue", np.s_[:8], lambda x, y, z: np.r_[x[:5], [7] * 3])
writes("SetAtomicAdd", np.s_[:800], lambda x, y, z: (z + x)[:800] + np.pad(y[:8], (0, 792)))
writes("SetAtomicMax", np.s_[:800], lambda x, y, z: np.maximum(z, x)[:800])
writes("SetAtomicMin", np.s_[:800], lambda x, y, z: np.minimum(z, x)[:800])
writes("InitOutput", np.s_[1 : N + 1], lambda x, y, z: [3] * N)
writes("global elements", np.s_[:198:2], lambda x, y, z: x[:99] + x[1:100])
writes("Duplicate by repeats", rows(4, 20, 40), lambda x, y, z: [3] * 80)
writes("CreateVecIndex", np.s_[:128], lambda x, y, z: 3 + np.arange(128))
writes("TQue", np.s_[:32], lambda x, y, z: abs(x[rows(2, 16, 100)]), 100, lambda x, y, z: 20)
writes("TBufPool", np.s_[:99], lambda x, y, z: abs(x[8:107]))


@case("GatherMask")
def _(x, y, z):
    kept = x[:N][bits_of(y)[:N]]
    z[: kept.size], z[1000] = kept, kept.size

"""ONNX's reductions, softmaxes and normalizations."""

from collections.abc import Callable, Sequence
from functools import partial

from tilecore.model.graph import Value, constant
from tilecore.model.ops import indexing, moving, reducing
from tilecore.model.ops.elementwise import add, apply, cast, div, equal, mul, sub, where
from tilecore.model.ops.reducing import reduce
from tilecore.model.readers.onnx_layer import Layer, Translator
from tilecore.model.refusal import require

Reduction = Callable[[Value, Sequence[int]], Value]


def _through_floats(name: str, x: Value) -> Value:
    return apply(name, x) if x.is_float else cast(apply(name, cast(x, "float64")), x.dtype)


REDUCTIONS: dict[str, Reduction] = {
    **{kind: partial(reduce, kind) for kind in reducing.FOLDS},
    "Prod": reducing.product,
    "LogSumExp": reducing.log_sum_exp,
    "L1": lambda x, axes: reduce("Sum", apply("Abs", x), axes),
    "SumSquare": lambda x, axes: reduce("Sum", mul(x, x), axes),
    "L2": lambda x, axes: _through_floats("Sqrt", reduce("Sum", mul(x, x), axes)),
    "LogSum": lambda x, axes: _through_floats("Log", reduce("Sum", x, axes)),
}


def _kept(layer: Layer, y: Value, axes: Sequence[int]) -> Value:
    return y if layer.get("keepdims", 1) else moving.squeeze(y, axes)


def _reduce(operation: Reduction, layer: Layer) -> Value:
    axes = layer.numbers(1, "axes") or range(
        0 if layer.get("noop_with_empty_axes", 0) else layer[0].rank
    )
    return _kept(layer, operation(layer[0], axes), axes)


def _position(find: Callable[[Value, int, bool], Value], layer: Layer) -> Value:
    axis = layer.get("axis", 0)
    return _kept(layer, find(layer[0], axis, layer.get("select_last_index", 0)), [axis])


def _running(operation: Callable[[Value, int, bool, bool], Value], layer: Layer) -> Value:
    return operation(layer[0], layer.number(1), layer.get("exclusive", 0), layer.get("reverse", 0))


def _softmax(layer: Layer) -> Value:
    """Before opset 13, all the axes from one on made a row."""
    x = layer[0]
    axis = moving.axis_in(layer.get("axis", 1 if layer.opset < 13 else -1), x.rank)
    rows = moving.reshape(x, (*x.shape[:axis], -1)) if layer.opset < 13 else x
    if layer.name != "Hardmax":
        return moving.reshape(reducing.softmax(rows, axis, layer.name), x.shape)
    best, on, off = (
        moving.squeeze(reducing.arg_max(rows, axis), [axis]),
        *(constant(n, x.dtype) for n in (1, 0)),
    )
    return moving.reshape(indexing.one_hot(best, rows.shape[axis], axis, on, off), x.shape)


def _epsilon(layer: Layer) -> float:
    return float(layer.get("epsilon", 1e-5))


def _moments(x: Value, axes: Sequence[int]) -> tuple[Value, Value]:
    mean = reduce("Mean", x, axes)
    deviations = sub(x, mean)
    return mean, reduce("Mean", mul(deviations, deviations), axes)


def _layer_normalization(layer: Layer) -> list[Value]:
    x, axis = layer[0], moving.axis_in(layer.get("axis", -1), layer[0].rank)
    y = reducing.normalize(x, axis, _epsilon(layer), centred=layer.name == "LayerNormalization")
    y = mul(cast(y, layer[1].dtype), layer[1])
    mean, variance = _moments(cast(x, "float32"), range(axis, x.rank))
    return [
        add(y, layer[2]) if layer.optional(2) else y,
        mean,
        apply("Rsqrt", add(variance, _epsilon(layer))),
    ]


def _batch_normalization(layer: Layer) -> list[Value]:
    x, wide = layer[0], "float64" if layer[0].dtype == "float64" else "float32"
    scale, bias, *statistics = (cast(layer[index], wide) for index in range(1, 5))
    running = []
    if layer.get("training_mode", 0):
        found = [moving.flatten(each) for each in _moments(cast(x, wide), [0, *range(2, x.rank)])]
        momentum = layer.get("momentum", 0.9)
        pairs = zip(statistics, found, strict=True)
        running = [
            cast(add(mul(old, momentum), mul(new, 1 - momentum)), layer[3].dtype)
            for old, new in pairs
        ]
        statistics = found
    factor = div(scale, apply("Sqrt", add(statistics[1], _epsilon(layer))))
    return [reducing.scale_channels(x, factor, sub(bias, mul(statistics[0], factor))), *running]


def _group_normalization(layer: Layer) -> Value:
    """Before opset 21, a group's channels shared a scale and a bias."""
    x = layer[0]
    require(x.rank > 1, "its input has no channels")
    groups = layer.get("num_groups") if layer.name == "GroupNormalization" else x.shape[1]
    y = reducing.normalize_groups(x, groups, _epsilon(layer))
    scale, bias = (
        moving.repeat_each(layer[i], 0, x.shape[1] // max(layer[i].count, 1)) for i in (1, 2)
    )
    return reducing.scale_channels(y, scale, bias)


def _unit_length(layer: Layer) -> Value:
    require(layer.get("p", 2) in (1, 2), "its p is not 1 or 2")
    length = REDUCTIONS[f"L{layer.get('p', 2)}"](layer[0], [layer.get("axis", -1)])
    return div(layer[0], where(equal(length, 0), 1, length))


LAYERS: dict[str, Translator] = {
    **{f"Reduce{name}": partial(_reduce, operation) for name, operation in REDUCTIONS.items()},
    "ArgMax": partial(_position, reducing.arg_max),
    "ArgMin": partial(_position, reducing.arg_min),
    "TopK": lambda layer: reducing.top_k(
        layer[0], layer.number(1, "k"), layer.get("axis", -1), layer.get("largest", 1)
    ),
    "CumSum": partial(_running, reducing.running_sum),
    "CumProd": partial(_running, reducing.running_product),
    **dict.fromkeys(("Softmax", "LogSoftmax", "Hardmax"), _softmax),
    **dict.fromkeys(("LayerNormalization", "RMSNormalization"), _layer_normalization),
    **dict.fromkeys(("GroupNormalization", "InstanceNormalization"), _group_normalization),
    "BatchNormalization": _batch_normalization,
    "LpNormalization": _unit_length,
}

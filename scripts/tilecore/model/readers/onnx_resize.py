"""ONNX's Resize and Upsample. Each axis in turn is resampled by tables that are made here."""

import math

import numpy as np

from tilecore.model.graph import Array, Value, constant, reserve
from tilecore.model.ops import formulas, images, moving
from tilecore.model.ops.elementwise import cast, where
from tilecore.model.readers.onnx_layer import Layer, Translator
from tilecore.model.refusal import require

TRANSFORMS = (
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"),
    *("tf_half_pixel_for_nn", "tf_crop_and_resize"),
)


def _is_old(layer: Layer) -> bool:
    return layer.name == "Upsample" or layer.opset < 11


def _scales_and_sizes(layer: Layer, lengths: list[int]) -> tuple[list[float], list[int]]:
    scales, sizes = layer.numbers(1 if _is_old(layer) else 2, "scales"), layer.numbers(3)
    given = sizes or scales
    fits = len(given) == len(lengths) and all(0 < each < 2**31 for each in (*given, *lengths))
    require(fits, "its scales or sizes do not suit its input", str(given))
    if not sizes:
        return scales, [
            int(np.float32(scale) * np.float32(n)) for scale, n in zip(scales, lengths, strict=True)
        ]
    scales = [size / length for size, length in zip(sizes, lengths, strict=True)]
    policy = layer.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
    if policy == "stretch":
        return scales, sizes
    scale = min(scales) if policy == "not_larger" else max(scales)
    return [scale] * len(scales), [int(scale * length + 0.5) for length in lengths]


def _positions(transform: str, length: int, count: int, scale: float, region: list[float]) -> Array:
    """Where each output lies in the input. They are floats, since their ties decide the nearest."""
    at: Array = np.arange(count, dtype="float32")
    step = np.float32(scale)
    match transform:
        case "asymmetric":
            return at / step
        case "tf_half_pixel_for_nn":
            return (at + 0.5) / step
        case "align_corners":
            return np.asarray(at * (length - 1) / max(count - 1, 1))
        case "tf_crop_and_resize":
            start, end = float(region[0]), float(region[1])
            return (start + (end - start) * (at / (count - 1) if count > 1 else at + 0.5)) * (
                length - 1
            )
    if transform == "pytorch_half_pixel" and count == 1:
        return at
    shift = (length - count / scale) / 2 if transform == "half_pixel_symmetric" else 0
    return (at + 0.5) / step - 0.5 + shift


def _nearest(layer: Layer, positions: Array, scale: float) -> Array:
    mode = layer.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    mode = ("ceil" if scale < 1 else "floor") if _is_old(layer) else mode
    half = 0.5 * mode.startswith("round")
    rounded = (
        np.ceil(positions - half)
        if mode in ("ceil", "round_prefer_floor")
        else np.floor(positions + half)
    )
    return np.asarray(rounded, int)


def _taps(layer: Layer, positions: Array, length: int, scale: float) -> tuple[Array, Array]:
    cubic, a = layer.get("mode") == "cubic", layer.get("cubic_coeff_a", -0.75)
    narrowing = min(scale, 1) if layer.get("antialias", 0) else 1
    reach = math.ceil((1 + cubic) / narrowing)
    reserve(8 * reach * len(positions), "float64")
    indices = np.floor(positions).astype(int)[:, None] + np.arange(1 - reach, reach + 1)
    d = np.abs(indices - positions[:, None]) * narrowing
    weights = np.maximum(1 - d, 0)
    if cubic:
        weights = np.where(
            d < 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (d - 1) * (d - 2) ** 2 * (d < 2)
        )
    if layer.get("exclude_outside", 0):
        weights = weights * ((indices >= 0) & (indices < length))
    return np.clip(indices, 0, length - 1), np.nan_to_num(weights / weights.sum(1, keepdims=True))


def _resize(layer: Layer) -> Value:
    x, mode = layer[0], layer.choice("mode", "nearest", "linear", "cubic", "bilinear")
    axes = [moving.axis_in(axis, x.rank) for axis in layer.get("axes", range(x.rank))]
    scales, sizes = _scales_and_sizes(layer, [x.shape[axis] for axis in axes])
    transform = (
        "asymmetric"
        if _is_old(layer)
        else layer.choice("coordinate_transformation_mode", *TRANSFORMS)
    )
    crops = transform == "tf_crop_and_resize"
    region = layer.numbers(1) if crops else []
    require(len(region) == 2 * len(axes) * crops, "its region does not suit its input")
    y, outsides = x if x.is_float or mode == "nearest" else cast(x, "float32"), []
    for index, axis in reversed(list(enumerate(axes))):
        length, count, scale = x.shape[axis], sizes[index], scales[index]
        if scale == 1 and not crops:
            continue
        require(count, "its result is empty")
        reserve(count, "float64")
        positions = _positions(transform, length, count, scale, region[index :: len(axes)])
        if mode == "nearest":
            y = images.take_along(
                y, axis, np.clip(_nearest(layer, positions, scale), 0, length - 1)
            )
        else:
            y = images.resample(y, axis, *_taps(layer, positions, length, scale))
        if crops and (outside := (positions < 0) | (positions > length - 1)).any():
            outsides.append(moving.along(constant(outside), axis, x.rank))
    for mask in outsides:
        y = where(mask, layer.get("extrapolation_value", 0), y)
    return y if y.dtype == x.dtype else formulas.round_to(y, x.dtype, 0)


LAYERS: dict[str, Translator] = {"Resize": _resize, "Upsample": _resize}

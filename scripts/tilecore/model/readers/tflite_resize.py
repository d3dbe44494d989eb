"""TFLite's two resizes. Bytes are blended in its own order and precision, to give the same bits."""

import functools

import numpy as np

from tilecore.model.graph import Array, Value, constant, reserve
from tilecore.model.ops import images, int8, moving
from tilecore.model.ops.elementwise import add, cast, mul
from tilecore.model.ops.fixed_point import round_away
from tilecore.model.readers.tflite_layer import Layer, Translator
from tilecore.model.refusal import require

FRACTION_BITS = 10  # of a position in an int8 image
Taps = tuple[Array, Array]  # indices and weights, both [outputs, 2]


def _axes(layer: Layer) -> list[tuple[int, int, int]]:
    """Each of the two, with its length before and after."""
    size, x = layer.integers(1), layer.of_rank(0, 4)
    require(len(size) == 2 and min(size) > 0 and x.count, "it needs a positive height and width")
    reserve(8 * sum(size), "int64")
    return list(zip((1, 2), x.shape[1:3], size, strict=True))


def _ratio(layer: Layer, length: int, count: int) -> tuple[int, int]:
    corners = int(layer.option("AlignCorners") and count > 1)
    return length - corners, count - corners


def _float_positions(layer: Layer, length: int, count: int) -> Array:
    above, below = _ratio(layer, length, count)
    scale = np.float32(above) / np.float32(below)
    return np.asarray(
        (np.arange(count, dtype="float32") + layer.option("HalfPixelCenters") / 2) * scale
    )


def _nearest(layer: Layer) -> Value:
    x = layer[0]
    for axis, length, count in reversed(_axes(layer)):
        positions = _float_positions(layer, length, count)
        indices = round_away(positions) if layer.option("AlignCorners") else positions.astype(int)
        x = images.take_along(x, axis, np.minimum(indices, length - 1))
    return x


def _taps(layer: Layer, length: int, count: int) -> Taps:
    one, centres = 1, int(layer.option("HalfPixelCenters"))
    if layer[0].dtype == "int8":
        one, (above, below) = 1 << FRACTION_BITS, _ratio(layer, length, count)
        step = (one * above + below // 2) // below
        positions: Array = np.arange(count) * step + centres * (step // 2 - one // 2)
    else:
        positions = _float_positions(layer, length, count) - np.float32(centres / 2)
    ends = np.clip([np.floor(positions / one), np.ceil(positions / one)], 0, length - 1)
    beyond = positions - (ends[0] * one).astype(positions.dtype)
    return ends.T.astype(int), np.stack([one - beyond, beyond], 1)


def _blend_unsigned(x: Value, rows: Taps, columns: Taps) -> Value:
    def share(x: Value, axis: int, taps: Taps, side: int) -> Value:
        weights = moving.along(constant(taps[1][:, side]), axis, 4)
        return mul(images.take_along(x, axis, taps[0][:, side]), weights)

    reals = add(cast(int8.signed(x), "float32"), 128)
    of_rows = [share(reals, 1, rows, side) for side in (0, 1)]
    corners = (share(row, 2, columns, side) for side in (0, 1) for row in of_rows)
    return cast(add(functools.reduce(add, corners), 0.5), "uint8")


def _bilinear(layer: Layer) -> Value:
    x = layer[0]
    require(x.dtype in ("float32", *int8.BYTES), f"it does not take {x.dtype}")
    rows, columns = (_taps(layer, length, count) for _, length, count in _axes(layer))
    if x.dtype == "uint8":
        return _blend_unsigned(x, rows, columns)
    y = images.resample(x if x.is_float else cast(x, "int32"), 2, *columns)
    y = images.resample(y, 1, *rows)
    return y if x.is_float else cast(int8.shift_right_away(y, 2 * FRACTION_BITS), "int8")


LAYERS: dict[str, Translator] = {"RESIZE_NEAREST_NEIGHBOR": _nearest, "RESIZE_BILINEAR": _bilinear}

"""TFLite's arithmetic on scales. Where it works in float32, so does this."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilecore.model.refusal import require

PACK_VERSION = 1  # TC_INT8_PACK_VERSION
FACTOR_LIMIT = 2.0**30
# Below this, an unshifted multiplier would move more results than a second rounding does.
LEAST_UNSHIFTED = 2.0**-18


def round_away(values: Any) -> NDArray[np.int64]:
    wide = np.clip(np.asarray(values, np.float64), -(2.0**40), 2.0**40)
    return np.asarray(np.trunc(wide + np.copysign(0.5, wide)), np.int64)


class Affine(NamedTuple):
    """An int8 q stands for scale * (q - zero_point)."""

    scale: np.float32
    zero_point: int

    def attributes(self, name: str) -> dict[str, Any]:
        in_range = 2.0**-100 <= self.scale <= 2.0**100
        require(in_range, "a scale is not from 2^-100 to 2^100", f"{self.scale:g}")
        return {f"{name}_scale": float(self.scale), f"{name}_zero_point": self.zero_point}

    def limits(self, least: float | None, greatest: float | None) -> tuple[int, int]:
        """The int8 values that stand for the ends of an activation's range."""

        def byte(real: float) -> int:
            return int(
                np.clip(round_away(np.float32(real) / self.scale) + self.zero_point, -128, 127)
            )

        return -128 if least is None else byte(least), 127 if greatest is None else byte(greatest)


def fixed_point(factor: float) -> tuple[int, int]:
    """The multiplier and shift for which the factor is multiplier / 2^(31 + shift)."""
    require(0 <= factor <= FACTOR_LIMIT, "its scales make a factor beyond 2^30", f"{factor:g}")
    fraction, exponent = math.frexp(factor)
    multiplier = int(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    return (0, 31) if exponent < -31 else (multiplier, -exponent)


def shift_right(values: NDArray[np.int64], shift: int) -> NDArray[np.int64]:
    """Ties go away from zero."""
    return (values + (1 << shift - 1) - (values < 0)) >> shift if shift > 0 else values


def rescale(values: NDArray[np.int64], factor: float) -> NDArray[np.int64]:
    multiplier, shift = fixed_point(factor)
    widened = (values << max(-shift, 0)).astype(np.int32).astype(np.int64)
    return shift_right((widened * multiplier + 2**30) >> 31, shift)


def rounding_once(factor: float) -> tuple[int, int]:
    """Another form of a small factor. With no shift, nothing is rounded a second time, and the
    multiplier is still about as precise as the float that other runtimes use."""
    return (round(factor * 2**31), 0) if LEAST_UNSHIFTED <= factor < 0.5 else fixed_point(factor)


def pack_channels(
    weights: NDArray[Any],
    bias: NDArray[Any],
    factors: NDArray[np.float64],
    zero_point: int,
    form: Callable[[float], tuple[int, int]] = fixed_point,
) -> NDArray[np.int32]:
    """What tc_int8_pack gives, for weights whose last axis is the output."""
    sums = weights.reshape(-1, len(bias)).sum(axis=0, dtype=np.int64)
    rescales = np.array([form(factor) for factor in np.broadcast_to(factors, bias.shape)])
    return np.vstack([bias - zero_point * sums, rescales.T]).astype(np.int32)

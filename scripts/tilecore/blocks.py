"""Packs GGUF's matrices for BlockGemm and BlockGather, to the same bytes as tc_blocks_pack.

docs/language-models.md draws the layout.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

PACK_VERSION = 1


@dataclass(frozen=True)
class Format:
    unit: int  # weights in a block of the file
    stored_bytes: int
    bits: int
    rows_in_lane: int = 1
    panel_lanes: int = 128


FORMATS = {
    "Q8_0": Format(32, 34, 8),
    "Q4_0": Format(32, 18, 4, 2),
    "Q5_0": Format(32, 22, 5),
    "Q4_K": Format(256, 144, 4, 2),
    "Q5_K": Format(256, 176, 5),
    "Q6_K": Format(256, 210, 6),
    "F16": Format(1, 2, 16),
    "BF16": Format(1, 2, 16, 2, 64),
}

# For each weight of a group that has no byte of its own: (byte, its free bits, its factor).
PIECES = {
    5: [[(0, 7, 1), (1, 3, 8)], [(2, 7, 1), (3, 3, 8)], [(1, 4, 2), (3, 4, 4), (4, 7, 1)]],
    6: [[(0, 3, 1), (1, 3, 4), (2, 3, 16)]],
}


def _fields(stored: Bytes, bits: int, run: int) -> Bytes:
    """Each run of bytes gives its lowest fields, then its next, and so on."""
    shifts = np.arange(0, 8, bits, dtype=np.uint8)[:, None]
    fields: Bytes = stored.reshape(len(stored), -1, 1, run) >> shifts & np.uint8((1 << bits) - 1)
    return fields.reshape(len(stored), -1)


def _heads_and_weights(name: str, blocks: Bytes) -> tuple[Bytes, Bytes]:
    """A row for each block. Weights are unsigned, unless they have 8 bits."""
    if name == "Q8_0":
        return blocks[:, :2], blocks[:, 2:]
    if name == "Q4_0":
        return blocks[:, :2], _fields(blocks[:, 2:], 4, 16)
    if name == "Q5_0":
        return blocks[:, :2], _fields(blocks[:, 6:], 4, 16) + _fields(blocks[:, 2:6], 1, 1) * 16
    if name == "Q6_K":
        weights = _fields(blocks[:, :128], 4, 64) + _fields(blocks[:, 128:192], 2, 32) * 16
        return np.hstack([blocks[:, 208:], blocks[:, 192:208]]), weights
    # Twelve bytes hold sixteen numbers of six bits. Those of the last four blocks are split.
    whole = blocks[:, 4:12]
    split = _fields(blocks[:, 12:16], 4, 4) + whole // 64 * 16
    heads = np.hstack(
        [blocks[:, :4], whole[:, :4] % 64, split[:, :4], whole[:, 4:] % 64, split[:, 4:]]
    )
    weights = _fields(blocks[:, -128:], 4, 32)
    return heads, weights + _fields(blocks[:, 16:48], 1, 32) * 16 if name == "Q5_K" else weights


def _in_pieces(weights: Bytes, bits: int) -> Bytes:
    size, count = (8, 5) if bits == 5 else (4, 3)
    groups = weights.reshape(-1, size)
    stored = groups[:, :count] * np.uint8(1 << (8 - bits))
    for weight, pieces in enumerate(PIECES[bits], count):
        lacking = groups[:, weight] - sum(stored[:, byte] * factor for byte, _, factor in pieces)
        for byte, mask, factor in pieces:
            stored[:, byte] |= lacking // factor & mask
    return stored.reshape(len(weights), -1)


def _panel(name: str, rows: Bytes) -> Bytes:
    """Its lanes, each a row of the result."""
    form = FORMATS[name]
    rows = np.pad(rows, [(0, padding := -len(rows) % form.rows_in_lane), (0, 0)])
    lanes, blocks = len(rows) // form.rows_in_lane, rows.reshape(-1, form.stored_bytes)
    if form.unit == 1:
        return np.hstack(np.split(blocks, form.rows_in_lane)).reshape(lanes, -1)
    heads, weights = _heads_and_weights(name, blocks)
    if form.bits == 4:
        low, high = np.split(weights, 2)
        signed = (high ^ 8) * 16
        signed[len(signed) - padding * len(signed) // lanes :] = 0
        heads, weights = np.dstack(np.split(heads, 2)).reshape(len(low), -1), low + signed
    elif form.bits in PIECES:
        weights = _in_pieces(weights, form.bits)
    return np.hstack([heads, weights]).reshape(lanes, -1)


def pack(name: str, rows: NDArray[np.generic]) -> NDArray[np.unsignedinteger]:
    """`rows` is a matrix with each row's bytes as the file has them, as `gguf` reads it."""
    if name not in FORMATS:
        raise ValueError(f"the format is {name!r}, not one of {', '.join(FORMATS)}")
    form, stored = FORMATS[name], np.ascontiguousarray(rows).view(np.uint8)
    if stored.ndim != 2 or not stored.size or stored.shape[1] % form.stored_bytes:
        raise ValueError(
            f"{name} takes rows of whole {form.stored_bytes}-byte blocks, "
            f"and these bytes have the shape {list(stored.shape)}"
        )
    element = f"<u{1 if form.unit > 1 else form.stored_bytes * form.rows_in_lane}"
    step = form.panel_lanes * form.rows_in_lane
    panels = (_panel(name, stored[at : at + step]) for at in range(0, len(stored), step))
    return np.concatenate([panel.view(element).T.ravel() for panel in panels])

"""A transformer's attention, on tensors of [batch, heads, sequence, size]."""

from typing import Any

from tilecore.model.graph import Value, make

# Of a key and a value together. Two buffers of each then fit the least local memory.
MOST_IN_A_HEAD = 256


def suits(key_size: int, value_size: int) -> bool:
    return key_size + value_size <= MOST_IN_A_HEAD


def attend(
    q: Value,
    k: Value,
    v: Value,
    mask: Value | None,
    lengths: Value | None = None,
    **attributes: Any,
) -> Value:
    inputs = [q, k, v, mask, None, None, lengths][: 7 if lengths else 4]
    return make("Attention", inputs, q.dtype, (*q.shape[:3], v.shape[3]), **attributes)

"""Opens a GGUF file, and gives its settings and tensors checked."""

from pathlib import Path
from typing import Any, TypeVar

import gguf
import numpy as np

from tilecore.errors import TilecoreError
from tilecore.model.refusal import printable

T = TypeVar("T")


class _Reader(gguf.GGUFReader):
    """The package's own gives short arrays past the file's end, for as long as a count asks."""

    def _get(self, offset: int, dtype: Any, count: int = 1, override_order: Any = None) -> Any:
        if int(offset) + np.dtype(dtype).itemsize * int(count) > len(self.data):
            raise EOFError
        return super()._get(offset, dtype, count, override_order)


class File:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._reader = _Reader(path)
        except OSError as error:
            raise TilecoreError(f"cannot read {path}: {error.strerror}") from None
        except EOFError:
            raise self.refusal(f"it is truncated, at {path.stat().st_size:,} bytes") from None
        except (ValueError, LookupError, RecursionError) as error:
            raise self.refusal(f"it is not GGUF that can be read: {error}") from None
        if self._reader.endianess != gguf.GGUFEndian.LITTLE:
            raise self.refusal("it is big-endian")
        if self.setting("split.count", int, 1) > 1:
            raise self.refusal("it is one of several parts; join them with llama-gguf-split")
        self.tensors = {tensor.name: tensor for tensor in self._reader.tensors}

    def refusal(self, cause: str) -> TilecoreError:
        return TilecoreError(f"{self.path}: {cause}")

    def setting(self, key: str, kind: type[T], default: T | None = None) -> T:
        field = self._reader.get_field(key)
        try:
            value = field.contents() if field else default
        except UnicodeError:
            raise self.refusal(f"{key} is not UTF-8") from None
        if value is None:
            raise self.refusal(f"it has no {key}")
        if not isinstance(value, kind):
            raise self.refusal(
                f"{key} is {printable(str(value)[:40])}, not of type {kind.__name__}"
            )
        return value

    def length(self, key: str) -> int:
        """Of a list, whose items are not decoded."""
        field = self._reader.get_field(key)
        if not field or field.types[0] != gguf.GGUFValueType.ARRAY:
            raise self.refusal(f"it has no list {key}")
        return len(field.data)

    def count(self, key: str, default: int | None = None) -> int:
        if (value := self.setting(key, int, default)) <= 0:
            raise self.refusal(f"{key} is {value}")
        return value

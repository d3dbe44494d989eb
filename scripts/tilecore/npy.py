"""Reading and writing NumPy's .npy files."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilecore.errors import TilecoreError
from tilecore.files import write_all


def load(path: Path) -> NDArray[Any]:
    """The file's array, row-major and in this host's byte order however it was saved."""
    try:
        with path.open("rb") as file:
            source = file if file.seekable() else io.BytesIO(file.read())
            if source.read(2) == b"PK":
                raise ValueError("it is an .npz archive; save one array with numpy.save")
            source.seek(0)
            array: NDArray[Any] = np.lib.format.read_array(source, allow_pickle=False)
    except OSError as error:
        raise TilecoreError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:  # NumPy parses the header as Python, and lets any error through.
        raise TilecoreError(f"{path} is not a usable .npy file: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TilecoreError(f"{path} holds {array.dtype}, not integers, floats or bools")
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)


def check_destination(path: Path) -> None:
    """Fails now, and not after a long run, where `save` is sure to."""
    if path.is_dir():
        raise TilecoreError(f"cannot write {path}: it is a folder")
    if not path.resolve().parent.is_dir():
        raise TilecoreError(f"cannot write {path}: there is no folder {path.parent}")


def save(path: Path, array: NDArray[Any]) -> None:
    """Writes the whole file, under exactly this name, or leaves what was there."""
    save_all([(path, array)])


def save_all(files: Iterable[tuple[Path, NDArray[Any]]]) -> None:
    """Replaces no file until every one is written."""
    write_all((path, _encode(path, array)) for path, array in files)


def _encode(path: Path, array: NDArray[Any]) -> bytes:
    check_destination(path)
    if array.dtype.kind not in "biuf":
        raise TilecoreError(f"cannot write {path}: a .npy file cannot hold {array.dtype}")
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()

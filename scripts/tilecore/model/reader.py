"""Opens a model file of any kind."""

import os
from pathlib import Path

from tilecore.errors import TilecoreError
from tilecore.model.source import Source

TFLITE_IDENTIFIER = b"TFL3"  # from byte 4
GGUF_MAGIC = b"GGUF"


def is_gguf(path: Path) -> bool:
    """A pipe is not looked into, since it can be read only once."""
    if path.suffix.lower() == ".gguf" or not (path.is_file() and os.access(path, os.R_OK)):
        return path.suffix.lower() == ".gguf"
    with path.open("rb") as file:
        return file.read(len(GGUF_MAGIC)) == GGUF_MAGIC


def read(path: Path) -> Source:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise TilecoreError(f"cannot read {path}: {error.strerror}") from None
    if content.startswith(GGUF_MAGIC):
        raise TilecoreError(f"{path} is GGUF, which only `tilecore model --prompt` runs")
    if content[4:8] == TFLITE_IDENTIFIER:
        from tilecore.model.readers import tflite_model

        return tflite_model.read(path, content)
    from tilecore.model.readers import onnx_model

    return onnx_model.read(path, content)

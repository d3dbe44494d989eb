"""Opens a model file of any kind."""

from pathlib import Path

from tilecore.errors import TilecoreError
from tilecore.model.source import Source

TFLITE_IDENTIFIER = b"TFL3"  # from byte 4


def read(path: Path) -> Source:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise TilecoreError(f"cannot read {path}: {error.strerror}") from None
    if content[4:8] == TFLITE_IDENTIFIER:
        from tilecore.model.readers import tflite_model

        return tflite_model.read(path, content)
    from tilecore.model.readers import onnx_model

    return onnx_model.read(path, content)

"""One node of an ONNX file while it is translated: checked access to what it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import onnx
from onnx import helper, numpy_helper

from tilecore.link.tensors import CODES
from tilecore.model.graph import Value, constant
from tilecore.model.refusal import UnsupportedError, require

MOST_LISTED = 1 << 16


def type_name(code: int) -> str:
    try:
        return (
            "string"
            if code == onnx.TensorProto.STRING
            else helper.tensor_dtype_to_np_dtype(code).name
        )
    except KeyError:
        return f"type {code}"


def tensor_value(tensor: onnx.TensorProto) -> Value:
    require(tensor.data_type != onnx.TensorProto.STRING, "it has a tensor of strings")
    require(
        tensor.data_location != onnx.TensorProto.EXTERNAL, "a tensor's external data is not loaded"
    )
    try:
        return constant(numpy_helper.to_array(tensor))
    except (ValueError, TypeError, KeyError) as error:
        raise UnsupportedError("a tensor is damaged", f"'{tensor.name}': {error}") from None


@dataclass
class Layer:
    name: str
    opset: int
    given: Sequence[Value | None]
    attributes: dict[str, Any]
    output_count: int

    def optional(self, index: int) -> Value | None:
        value = self.given[index] if index < len(self.given) else None
        if value and not (value.data is not None and self.name in ("Cast", "DequantizeLinear")):
            require(value.dtype in CODES, f"tilecore has no type {value.dtype}")
        return value

    def __getitem__(self, index: int) -> Value:
        value = self.optional(index)
        require(value, f"input {index} is missing")
        assert value
        return value

    @property
    def inputs(self) -> list[Value]:
        return [self[index] for index in range(len(self.given) or 1)]

    def get(self, name: str, default: Any = None) -> Any:
        """With no default, it is required."""
        require(name in self.attributes or default is not None, f"it lacks the attribute '{name}'")
        return self.attributes.get(name, default)

    def numbers(self, index: int, attribute: str = "") -> list[Any]:
        """From an input, or from the attribute that earlier opsets had instead. None are a []."""
        if not (value := self.optional(index)):
            listed = self.attributes.get(attribute, [])
            return list(listed) if isinstance(listed, list) else [listed]
        require(value.count <= MOST_LISTED, f"input {index} is too long")
        return list(value.known(f"input {index}").ravel().tolist())

    def number(self, index: int, attribute: str = "") -> Any:
        listed = self.numbers(index, attribute)
        require(len(listed) == 1, f"input {index} must be one number")
        return listed[0]

    def choice(self, name: str, *choices: str) -> str:
        """The first is the default."""
        chosen: str = self.get(name, choices[0])
        require(chosen in choices, f"its {name} is '{chosen}'")
        return chosen


Translator = Callable[[Layer], Value | Sequence[Value]]

"""Opens an ONNX file and walks its graphs. An operator with no translator may still be a function,
of the file's or of the standard's, and is then replaced by that one's nodes."""

import collections
import functools
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import AttributeProto, external_data_helper, helper

from tilecore.errors import TilecoreError
from tilecore.model.graph import MAX_BYTES, Graph, Value
from tilecore.model.readers import onnx_control, onnx_quantized, onnx_recurrent, onnx_resize
from tilecore.model.readers.onnx_layer import Layer, tensor_value, type_name
from tilecore.model.refusal import UnsupportedError, printable, require
from tilecore.model.source import Source, Terminal, Translation

LAYERS_BY_DOMAIN = {
    "": onnx_quantized.FLOAT_LAYERS
    | onnx_quantized.LAYERS
    | onnx_control.LAYERS
    | onnx_recurrent.LAYERS
    | onnx_resize.LAYERS,
    "com.microsoft": onnx_quantized.ONNXRUNTIME_LAYERS,
}
FAILED = Value("", ())  # the output of a layer that has a problem, or that reads one such


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _opsets(imports: Iterable[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {_domain(each.domain): each.version for each in imports}


@dataclass
class _Context:
    opsets: dict[str, int]
    values: MutableMapping[str, Value | None] = field(default_factory=dict)
    arguments: Mapping[str, AttributeProto] = field(default_factory=dict)  # of a function


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [_text(item) for item in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _schema(node: onnx.NodeProto, opset: int) -> Any:
    known = onnx.defs.has(node.op_type, opset, _domain(node.domain))
    return onnx.defs.get_schema(node.op_type, opset, _domain(node.domain)) if known else None


def _standard_function(
    node: onnx.NodeProto, schema: Any, layer: Layer
) -> onnx.FunctionProto | None:
    def latest(versions: list[int]) -> int:
        return max((each for each in versions if each <= layer.opset), default=min(versions))

    if schema.has_function:
        body = schema.get_function_with_opset_version(latest(schema.function_opset_versions))
    elif schema.has_context_dependent_function:
        types = [
            helper.make_tensor_type_proto(
                helper.np_dtype_to_tensor_dtype(np.dtype(value.dtype)), value.shape
            )
            if value
            else onnx.TypeProto()
            for value in layer.given
        ]
        body = schema.get_context_dependent_function_with_opset_version(
            latest(schema.context_dependent_function_opset_versions),
            node.SerializeToString(),
            [each.SerializeToString() for each in types],
        )
    else:
        return None
    function: onnx.FunctionProto = onnx.FunctionProto.FromString(body)
    return function


class _Walk:
    def __init__(
        self, model: onnx.ModelProto, translation: Translation, stored: dict[str, Value]
    ) -> None:
        self._model, self._translation, self._stored = model, translation, stored
        self._functions = {(f.domain, f.name, f.overload): f for f in model.functions}
        self._types = {
            each.name: each.type.tensor_type.elem_type
            for each in (*model.graph.value_info, *model.graph.output)
        }

    def _attribute(self, attribute: AttributeProto, context: _Context) -> Any:
        if attribute.type == AttributeProto.GRAPH:
            return functools.partial(self.run, attribute.g, context)
        return _text(helper.get_attribute_value(attribute))

    def _call(
        self,
        function: onnx.FunctionProto,
        node: onnx.NodeProto,
        layer: Layer,
        defaults: Iterable[AttributeProto],
        outer: _Context,
    ) -> list[Value]:
        arguments = {each.name: each for each in (*defaults, *node.attribute) if each.type}
        context = _Context(
            outer.opsets | _opsets(function.opset_import), dict.fromkeys(function.input), arguments
        )
        context.values.update(zip(function.input, layer.given, strict=False))
        for inner in function.node:
            with self._translation.nested():
                context.values.update(self._results(inner, context))
        wanted = zip(function.output, node.output, strict=False)
        return [self._value(name, context) or FAILED if given else FAILED for name, given in wanted]

    def _translate(
        self, node: onnx.NodeProto, layer: Layer, context: _Context
    ) -> Value | Sequence[Value]:
        if function := self._functions.get((node.domain, node.op_type, node.overload)):
            return self._call(function, node, layer, function.attribute_proto, context)
        schema = _schema(node, layer.opset)
        declared = schema.attributes if schema else {}
        for each in node.attribute:
            suits = each.name not in declared or int(declared[each.name].type) == each.type
            require(suits, f"its attribute '{each.name}' has the wrong type")
        if translator := LAYERS_BY_DOMAIN.get(_domain(node.domain), {}).get(node.op_type):
            return translator(layer)
        if schema and (function := _standard_function(node, schema, layer)):
            defaults = [each.default_value for each in declared.values()]
            return self._call(function, node, layer, defaults, context)
        dtypes = [
            type_name(code) if (code := self._types.get(name)) else None for name in node.output
        ]
        return self._translation.require_supplier()(
            node.op_type, layer.given, layer.attributes, dtypes
        )

    def _value(self, name: str, context: _Context) -> Value | None:
        require(
            not name or name in context.values, "no earlier layer computes its input", f"'{name}'"
        )
        return context.values.get(name)

    def _is_known(self, node: onnx.NodeProto, opset: int) -> bool:
        schema = _schema(node, opset)
        return bool(
            node.op_type in LAYERS_BY_DOMAIN.get(_domain(node.domain), {})
            or (node.domain, node.op_type, node.overload) in self._functions
            or (schema and (schema.has_function or schema.has_context_dependent_function))
        )

    def _results(self, node: onnx.NodeProto, context: _Context) -> dict[str, Value]:
        texts = node.op_type, node.domain, *node.output  # Protobuf gives other text as bytes.
        require(all(isinstance(text, str) for text in texts), "a name is not UTF-8")
        opset = context.opsets.get(_domain(node.domain), 1)
        if not self._is_known(node, opset):
            self._translation.require_supplier()
        given = [self._value(name, context) for name in node.input]
        if any(value is FAILED for value in given):
            raise _FollowsFailureError
        node = _with_arguments(node, context.arguments)
        try:
            attributes = {each.name: self._attribute(each, context) for each in node.attribute}
            count = max((index + 1 for index, name in enumerate(node.output) if name), default=1)
            made = self._translate(
                node, Layer(node.op_type, opset, given, attributes, count), context
            )
        except (
            ValueError,
            TypeError,
            IndexError,
            OverflowError,
            ZeroDivisionError,
            RuntimeError,
        ) as error:
            raise UnsupportedError(
                "its inputs or attributes are not as ONNX defines them", str(error)
            ) from error
        values = [made] if isinstance(made, Value) else made
        require(len(values) >= count, f"it has {count} outputs, not {len(values)}")
        return {name: value for name, value in zip(node.output, values, strict=False) if name}

    def run(self, graph: onnx.GraphProto, outer: _Context, inputs: list[Value]) -> list[Value]:
        translation, is_main = self._translation, graph is self._model.graph
        require(not graph.sparse_initializer, "it has sparse initializers")
        stored = self._stored if is_main else {}
        stored.update(
            {each.name: tensor_value(each) for each in graph.initializer if each.name not in stored}
        )
        names = [each.name for each in graph.input if each.name not in stored]
        require(len(names) == len(inputs), "its graph takes other inputs")
        own: dict[str, Value | None] = {**stored, **dict(zip(names, inputs, strict=True))}
        context = replace(outer, values=collections.ChainMap(own, outer.values))
        for index, node in enumerate(graph.node):
            own.update(dict.fromkeys(filter(None, node.output), FAILED))
            try:
                with translation.layer(
                    translation.number(index, len(self._model.graph.node)), node.op_type
                ) as origin:
                    results = self._results(node, context)
                    own.update(results)
                    translation.note(origin, results)
            except _FollowsFailureError:
                if not is_main:
                    raise
        for each in graph.output:
            require(each.name in context.values, f"no layer computes output '{each.name}'")
        return [context.values[each.name] or FAILED for each in graph.output]


class _FollowsFailureError(Exception):
    """A layer cannot be checked, since one that it reads has a problem."""


def _with_arguments(
    node: onnx.NodeProto, arguments: Mapping[str, AttributeProto]
) -> onnx.NodeProto:
    """A node of a function may take attributes from the call."""
    if not any(each.ref_attr_name for each in node.attribute):
        return node
    copy = onnx.NodeProto(
        op_type=node.op_type,
        domain=node.domain,
        overload=node.overload,
        input=node.input,
        output=node.output,
    )
    for each in node.attribute:
        if source := arguments.get(each.ref_attr_name) if each.ref_attr_name else each:
            copy.attribute.append(source)
            copy.attribute[-1].name = each.name
    return copy


def _terminal(declared: onnx.ValueInfoProto) -> Terminal:
    tensor, kind = declared.type.tensor_type, declared.type.WhichOneof("value") or "no type"
    dims = list(tensor.shape.dim)
    free = {
        axis: printable(dim.dim_param)
        for axis, dim in enumerate(dims)
        if not dim.HasField("dim_value") or dim.dim_value < 0
    }
    shape = tuple(1 if axis in free else dim.dim_value for axis, dim in enumerate(dims))
    dtype = (
        type_name(tensor.elem_type) if kind == "tensor_type" else f"a {kind.removesuffix('_type')}"
    )
    return Terminal(
        printable(declared.name), dtype, shape, free, any_rank=not tensor.HasField("shape")
    )


def source_of(model: onnx.ModelProto, path: Path | None, file_bytes: int) -> Source:
    graph, opsets = model.graph, _opsets(model.opset_import)
    stored: dict[str, Value] = {}

    def translate(inputs: list[Value], translation: Translation) -> Graph:
        return Graph(
            inputs, _Walk(model, translation, stored).run(graph, _Context(opsets), inputs), []
        )

    constants = {each.name for each in graph.initializer}
    inputs = [_terminal(each) for each in graph.input if each.name not in constants]
    return Source(
        "ONNX",
        path,
        inputs,
        [Terminal(printable(each.name)) for each in graph.output],
        file_bytes,
        translate,
    )


def _load_external_data(model: onnx.ModelProto, path: Path) -> int:
    """Gives its size."""
    try:
        outside = [
            each
            for each in model.graph.initializer
            if external_data_helper.uses_external_data(each)
        ]
        if (
            sum(external_data_helper.ExternalDataInfo(each).length or 0 for each in outside)
            > MAX_BYTES
        ):
            raise ValueError("it is over 1 GiB")
        onnx.load_external_data_for_model(model, str(path.parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise TilecoreError(
            printable(f"cannot read the external data of {path}: {error}")
        ) from None
    return sum(len(each.raw_data) for each in outside)


def read(path: Path, content: bytes) -> Source:
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError:
        model = None
    if not (model and model.HasField("graph") and model.opset_import):
        if path.suffix.lower() == ".onnx" and content[:1] == b"\x08":  # ir_version comes first.
            raise TilecoreError(f"{path} is truncated or damaged: it cannot be read as ONNX")
        hint = "; it is a pointer, so run `git lfs pull`" * content.startswith(
            b"version https://git-lfs"
        )
        raise TilecoreError(f"{path} is not a TFLite model, nor an ONNX one{hint}")
    return source_of(model, path, len(content) + _load_external_data(model, path))

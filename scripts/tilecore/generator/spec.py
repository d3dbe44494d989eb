"""Reads the JSON operator specs of Ascend's msopgen."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from tilecore.errors import TilecoreError

MAX_BYTES = 4 << 20
MAX_INPUTS, MAX_OUTPUTS, MAX_ATTRIBUTES, MAX_SIGNATURES = 16, 8, 48, 1024
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
LONGEST_NAME = 63

FORMATS = ("ND", "NCHW", "NHWC")
TYPES = {
    **dict.fromkeys(("fp16", "float16", "half"), "f16"),
    **dict.fromkeys(("bf16", "bfloat16"), "bf16"),
    **dict.fromkeys(("float", "fp32", "float32"), "f32"),
    **dict.fromkeys(("double", "fp64", "float64"), "f64"),
    **{f"{u}int{bits}": f"{u or 'i'}{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    "bool": "bool",
}

Scalar = bool | int | float | str


@dataclass(frozen=True, eq=False)
class Tensor:
    name: str
    optional: bool
    dynamic: bool
    types: tuple[str, ...]  # Entry i belongs to signature i.


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    kind: str  # Of the value, or of a list's items: int, float, bool or string.
    is_list: bool
    required: bool
    default: tuple[Scalar, ...] | None  # One item, unless it is a list.


@dataclass(frozen=True)
class Spec:
    name: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    attributes: tuple[Attribute, ...]


def read(path: Path, op: str | None = None) -> Spec:
    """The spec's only operator, or the one named `op`."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return _operator(_pick(_decode(data), op))
    except TilecoreError as error:
        raise TilecoreError(f"{path}: {error}") from None
    except RecursionError:
        raise TilecoreError(f"{path}: its lists or objects are nested too deeply") from None


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    text = text if text.isprintable() else json.dumps(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _require_unique(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise TilecoreError(f"{what} {_shown(name)} is given {count} times")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    last = dict(pairs)
    for key, value in pairs:
        if value is not last[key] and value != last[key]:  # NaN differs from itself.
            raise TilecoreError(f"an object gives the key {_shown(key)} two different values")
    return last


def _decode(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise TilecoreError(f"is larger than the {MAX_BYTES >> 20} MiB that a spec may be")
    try:
        return json.loads(data, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos : error.pos + 20].splitlines()
        raise TilecoreError(
            f"line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}, "
            f"at {_shown(rest[0]) if rest else 'the end of the file'}"
        ) from None
    except UnicodeDecodeError as error:
        raise TilecoreError(f"is not UTF-8 at byte {error.start}; save it as UTF-8") from None
    except ValueError:
        raise TilecoreError("holds a number with thousands of digits") from None


def _pick(document: Any, op: str | None) -> dict[str, Any]:
    entries = document if isinstance(document, list) else [document]
    if not entries or not all(isinstance(entry, dict) and "op" in entry for entry in entries):
        raise TilecoreError('must hold an object with the key "op", or a list of such objects')
    chosen = [entry for entry in entries if op in (None, entry["op"])]
    if len(chosen) == 1:
        return dict(chosen[0])
    names = ", ".join(_shown(entry["op"]) for entry in entries[:50])
    if op is None:
        raise TilecoreError(f"holds {len(entries)} operators; pick one with --op: {names}")
    raise TilecoreError(f"holds {len(chosen)} operators named {_shown(op)}; it has {names}")


def _name(what: str, value: Any) -> str:
    if value is None:
        raise TilecoreError(f'{what} has no "name"')
    if not isinstance(value, str) or not IDENTIFIER.fullmatch(value):
        raise TilecoreError(f"{what} is named {_shown(value)}, which is not a C identifier")
    if len(value) > LONGEST_NAME:
        raise TilecoreError(f"{what} has a name of more than {LONGEST_NAME} characters")
    return value


def _entries(operator: dict[str, Any], key: str, what: str, limit: int) -> dict[str, Any]:
    """The objects listed under `key`, by name."""
    entries = [] if operator.get(key) is None else operator[key]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise TilecoreError(f'"{key}" must be a list of objects')
    if len(entries) > limit:
        raise TilecoreError(f"has {len(entries)} {what}s; the limit is {limit}")
    names = [_name(f"{what} {i}", entry.get("name")) for i, entry in enumerate(entries, 1)]
    _require_unique(what, names)
    return dict(zip(names, entries, strict=True))


def _operator(operator: dict[str, Any]) -> Spec:
    name = _name("the operator", operator["op"])
    inputs = _entries(operator, "input_desc", "input", MAX_INPUTS)
    outputs = _entries(operator, "output_desc", "output", MAX_OUTPUTS)
    attributes = _entries(operator, "attr", "attribute", MAX_ATTRIBUTES)
    if not outputs:
        raise TilecoreError(f'{name} has no output: "output_desc" is missing or empty')
    spec = Spec(
        name,
        tuple(_tensor(f"input {key}", entry) for key, entry in inputs.items()),
        tuple(_tensor(f"output {key}", entry) for key, entry in outputs.items()),
        tuple(_attribute(f"attribute {key}", entry) for key, entry in attributes.items()),
    )
    first, *others = spec.inputs + spec.outputs
    for other in others:
        if len(other.types) != len(first.types):
            raise TilecoreError(
                f"the type lists differ in length: {first.name} has {len(first.types)} and "
                f"{other.name} has {len(other.types)}; entry i of every tensor makes signature i, "
                "so repeat a type that does not change"
            )
    return spec


def _choice(where: str, key: str, value: Any, allowed: Iterable[str]) -> str:
    """The allowed word that `value` spells, whatever its letter case and underscores."""
    words = {word.lower().replace("_", ""): word for word in allowed}
    if value is None:
        raise TilecoreError(f'{where} has no "{key}"')
    if isinstance(value, str) and (word := words.get(value.strip().lower().replace("_", ""))):
        return word
    raise TilecoreError(
        f"{where} has the unsupported {key} {_shown(value)}; "
        f"tilecore has {', '.join(words.values())}"
    )


def _column(where: str, key: str, value: Any, allowed: Iterable[str]) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if not 1 <= len(items) <= MAX_SIGNATURES:
        raise TilecoreError(f"{where} has {len(items)} {key}s, and needs 1 to {MAX_SIGNATURES}")
    return [_choice(where, key, item, allowed) for item in items]


def _param_type(where: str, entry: dict[str, Any], *others: str) -> str:
    allowed = ("required", "optional", *others)
    return _choice(where, "param_type", entry.get("param_type", "required"), allowed)


def _tensor(where: str, entry: dict[str, Any]) -> Tensor:
    kind = _param_type(where, entry, "dynamic")
    types = [TYPES[name] for name in _column(where, "type", entry.get("type"), TYPES)]
    formats = _column(where, "format", entry.get("format", "ND"), FORMATS)
    if len(types) == 1:
        types *= len(formats)
    if len(formats) not in (1, len(types)):
        raise TilecoreError(f"{where} lists {len(types)} types but {len(formats)} formats")
    return Tensor(entry["name"], kind == "optional", kind == "dynamic", tuple(types))


def _integer(value: Any) -> int:
    number = Decimal(str(value))
    if not -(2**63) <= number < 2**63 or number != int(number):
        raise ValueError
    return int(number)


def _boolean(value: Any) -> bool:
    return {"true": True, "false": False, "1": True, "0": False}[str(value).strip().lower()]


def _string(value: Any) -> str:
    if not isinstance(value, str) or b"\0" in value.encode():
        raise ValueError
    return value


_CONVERTERS: dict[str, Callable[[Any], Scalar]] = {
    "int": _integer,
    "float": lambda value: float(str(value)),
    "bool": _boolean,
    "string": _string,
}


def _items(value: Any) -> list[Any]:
    """A list's default, which may also be written inside a string: "[1, 2]" or "{1, 2}"."""
    if isinstance(value, str):
        value = json.loads(f"[{value.strip().strip('[]{}')}]")
    return value if isinstance(value, list) else [value]


def _attribute(where: str, entry: dict[str, Any]) -> Attribute:
    names = [*_CONVERTERS, *(f"list_{kind}" for kind in _CONVERTERS)]
    declared = _choice(where, "type", entry.get("type"), names)
    kind = declared.removeprefix("list_")
    is_list = kind != declared
    value, default = entry.get("default_value"), None
    if value is not None and (declared == "string" or value not in ("", "None")):
        try:
            default = tuple(map(_CONVERTERS[kind], _items(value) if is_list else [value]))
        except (ValueError, KeyError, InvalidOperation):
            raise TilecoreError(
                f"{where} has the default {_shown(value)}, which is not a valid {declared}"
            ) from None
    return Attribute(entry["name"], kind, is_list, _param_type(where, entry) == "required", default)

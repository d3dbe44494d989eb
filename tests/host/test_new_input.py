"""What `tilecore new` reads, what it refuses, and what it leaves alone."""

import json
import re

import pytest

from support import ROOT
from tilecore import TilecoreError
from tilecore.generator import formula, project, spec
from tilecore.generator.layout import Layout

DIV = ROOT / "examples/div_custom/div_custom.json"
EVERY_FEATURE = ROOT / "tests/host/specs/every_feature.json"


def render(path, compute=None, op=None):
    operator = spec.read(path, op)
    return project.render(Layout(operator, compute and formula.parse(compute, operator)))


def changed(tmp_path, x=(), **keys):
    document = {**json.loads(DIV.read_text()), **keys}
    document["input_desc"][0].update(x)
    path = tmp_path / "spec.json"
    path.write_text(json.dumps(document))
    return path


def test_types_are_columns_and_defaults_are_typed():
    operator = spec.read(EVERY_FEATURE, "EveryFeature2D")
    assert list(zip(*(each.types for each in operator.inputs + operator.outputs), strict=True)) == [
        ("f16", "i64", "f32", "f16", "bool", "f32"),
        ("bf16", "i64", "u8", "bf16", "bool", "f64"),
    ]
    defaults = {each.name: each.default for each in operator.attributes if each.name != "mode"}
    assert repr(list(defaults.values())) == repr(
        [(0,), (-(2**63),), (float("-inf"),), (True,), (1, 2), None, (), ("a", 'b"c')]
    )


def test_a_default_may_be_nan(tmp_path):
    attr = {"name": "a", "type": "float", "default_value": float("nan")}
    assert repr(spec.read(changed(tmp_path, attr=[attr])).attributes[0].default) == "(nan,)"
    with pytest.raises(TilecoreError, match="default NaN, which is not a valid int"):
        spec.read(changed(tmp_path, attr=[attr | {"type": "int"}]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "spec.json"
    path.write_text(EVERY_FEATURE.read_text("utf-8"), encoding, newline="\r\n")
    assert render(path, op="EveryFeature2D") == render(EVERY_FEATURE, op="EveryFeature2D")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b'\xef\xbb\xbf{\r\n  "op": "A"\r\n  "attr": []}', "line 3, column 3"),
        (b"", "line 1, column 1"),
        (b"[]", 'an object with the key "op"'),
        (b'[{"op": "A"}, {"op": "B"}]', 'pick one with --op: "A", "B"'),
        (b'{"op": "A", "op": "B"}', '"op" two different values'),
        (b'{"op": "\xe9"}', "not UTF-8"),
        (b'{"op": "A"}', "has no output"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (5 << 20), "larger than the 4 MiB"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused(tmp_path, contents, message):
    (tmp_path / "spec.json").write_bytes(contents)
    with pytest.raises(TilecoreError, match=re.escape(message)):
        spec.read(tmp_path / "spec.json")


def attribute(kind, default):
    return {"attr": [{"name": "a", "type": kind, "default_value": default}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"op": "../Up"}, '"../Up", which is not a C identifier'),
        ({"x": {"name": "x\n"}}, "not a C identifier"),
        ({"x": {"name": "$(shell id)"}}, "not a C identifier"),
        ({"x": {"name": "2x"}}, "not a C identifier"),
        ({"x": {"name": "y"}}, 'input "y" is given 2 times'),
        ({"x": {"format": "FRACTAL_NZ"}}, 'input x has the unsupported format "FRACTAL_NZ"'),
        ({"x": {"type": ["half", "complex64"]}}, 'unsupported type "complex64"'),
        ({"x": {"type": ["half"] * 3}}, "x has 3 and y has 2"),
        ({"x": {"format": ["ND"] * 3}}, "lists 2 types but 3 formats"),
        ({"x": {"type": None}}, 'input x has no "type"'),
        ({"x": {"param_type": "maybe"}}, 'unsupported param_type "maybe"'),
        ({"attr": "none"}, '"attr" must be a list of objects'),
        (attribute("list_list_int", None), 'unsupported type "list_list_int"'),
        (attribute("int", "0.5"), "not a valid int"),
        (attribute("int", "1e999999999"), "not a valid int"),
        (attribute("int", "nan"), "not a valid int"),
        (attribute("float", "1); abort("), "not a valid float"),
        (attribute("list_int", [[1]]), "not a valid list_int"),
        (attribute("string", "a\0b"), "not a valid string"),
    ],
)
def test_a_wrong_spec_is_refused(tmp_path, change, message):
    with pytest.raises(TilecoreError, match=re.escape(message)):
        spec.read(changed(tmp_path, **change))


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        ("x / y", "column 3: expected '='"),
        ("z = x /", "but found the end"),
        ("z = x ^ 2", "a power is written **"),
        ("z = x /* c */", "column 8"),
        ("z = $(shell id)", "found '$'"),
        ("z = system(x)", "no function is named system"),
        ("z = exp(x, y)", "exp takes 1 argument, not 2"),
        ("z = w", "w has no value"),
        ("z = z + 1", "z has no value"),
        ("x = y", "cannot assign to x"),
        ("t = x", "nothing is assigned to the output z"),
        ("t = x; z = y", "t is not an output, and is never used"),
        ("z = x; z = y", "assigned twice"),
        ("z = 0 < x < 1", "do not chain"),
        ("z = 1e999", "too large"),
        ("z = leaky_relu(x, y)", "slope must be a number"),
        ("z = " + "(" * 500 + "x", "operations deep"),
        ("z = x" + "+x" * 500, "operations deep"),
        ("z = x" + "+x" * 5000, "more than 2000"),
    ],
    ids=range(19),
)
def test_a_wrong_formula_is_refused(compute, message):
    with pytest.raises(TilecoreError, match=re.escape(message)):
        render(DIV, compute)


def test_nothing_is_overwritten_without_force(tmp_path):
    files, folder, elsewhere = render(DIV), tmp_path / "project", tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere.write_text("mine")
    (folder / "notes.txt").write_text("mine")
    (folder / "main.c").symlink_to(elsewhere)
    with pytest.raises(TilecoreError, match=r"already has main\.c; --force"):
        project.write(files, folder, force=False)
    assert {path.name for path in folder.iterdir()} == {"main.c", "notes.txt"}

    project.write(files, folder, force=True)
    assert {path.name for path in folder.iterdir()} == {*files, "notes.txt"}
    assert elsewhere.read_text() == (folder / "notes.txt").read_text() == "mine"

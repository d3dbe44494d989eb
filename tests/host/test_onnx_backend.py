"""ONNX's backend tests, through the model compiler. Each passes, or is among those listed here."""

import collections
import re
import unittest
import warnings

import numpy as np
import onnx
import pytest
from onnx import helper
from onnx.backend.test.runner import Runner

from devices import CONFIGURATIONS
from onnx_cases import DATA, tensors
from support import ROOT
from tilecore import TilecoreError, onnx_backend

# What the cases that do not pass need, as docs/model-formats.md has it. The first match counts.
NEEDS = {
    "Types of 8-bit floats, or of under 8 bits": r"(?i)float[48]|int[24](?!\d)|e[2458]m[0-3]",
    "Strings": "string|strnorm|regex|tfidf|image_decoder",
    "Sequences and optional values": r"(?<!reverse)sequence|_seq(_none)?$|optional|_opt$",
    "Results whose shape depends on the data": "compress|nonzero|unique|nonmaxsuppression",
    "Training, and random numbers": (
        r"adagrad|adam|momentum|bernoulli|training_dropout(_default)?(_mask)?$"
    ),
    "The `ai.onnx.ml` domain": "ai_onnx_ml",
    "GridSample, RoiAlign and DeformConv": "gridsample|roialign|deform_conv",
    "Spectra: DFT, STFT, MelWeightMatrix": "_dft|stft|melweight",
    "Acos, Asin, Atan, Col2Im, Det, MaxUnpool, TensorScatter, and Scan of opset 8": (
        r"_a(cos|sin|tan)(_|$)|col2im|_det_|maxunpool|tensorscatter|_scan_sum"
    ),
    "`align_corners` with a fractional size, where we follow onnxruntime": (
        r"downsample_scales_\w+_align_corners"
    ),
}
PARTS = 8
NODE_CASES = sorted((DATA / "node").iterdir())


def need_of(folder):
    return next((need for need, pattern in NEEDS.items() if re.search(pattern, folder.name)), None)


def check(folder, configuration):
    prepared = onnx_backend.prepare(
        onnx.load(folder / "model.onnx"), **CONFIGURATIONS[configuration]
    )
    Runner.assert_similar_outputs(
        tensors(folder, "output"), prepared.run(tensors(folder, "input")), 1e-3, 1e-7
    )


def failures(folders, configuration):
    found = {}
    for folder in folders:
        try:
            check(folder, configuration)
        except (AssertionError, TilecoreError) as error:
            found[folder.name] = str(error)[:300]
    return found


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.parametrize(
    "configuration",
    [
        "tight",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("default", "direct", "checked")),
    ],
)
def test_node_cases(configuration, part):
    assert failures([f for f in NODE_CASES[part::PARTS] if not need_of(f)], configuration) == {}


def test_the_rest_are_refused():
    for folder in filter(need_of, NODE_CASES):
        if "align_corners" in need_of(folder):
            continue
        model = onnx.load(folder / "model.onnx")
        plain = all(each.type.HasField("tensor_type") for each in model.graph.input)
        with pytest.raises(TilecoreError, match="unsupported parts"):
            print(folder.name)
            onnx_backend.prepare(model).run(tensors(folder, "input") if plain else [])


def test_the_counts_are_published():
    counts = collections.Counter(map(need_of, NODE_CASES))
    manual = (ROOT / "docs/model-formats.md").read_text()
    for page in manual, (ROOT / "README.md").read_text():
        assert f"{counts[None]:,} of" in page and f"{len(NODE_CASES):,} node cases" in page
    assert [
        f"| {need} | {counts[need]} |"
        for need in NEEDS
        if f"| {need} | {counts[need]} |" not in manual
    ] == []


def test_models_from_pytorch():
    folders = [
        f for suite in ("converted", "operator") for f in (DATA / f"pytorch-{suite}").iterdir()
    ]
    assert len(folders) > 100 and failures(folders, "direct") == {}


@pytest.mark.long  # ONNX takes long to make its cases.
def test_onnx_s_own_runner():
    with warnings.catch_warnings(action="ignore"):
        runner = onnx.backend.test.BackendTest(onnx_backend, __name__).include(
            "test_(gru|split_var).*_cpu"
        )
    result = unittest.TestResult()
    runner.test_suite.run(result)
    assert result.wasSuccessful() and result.testsRun - len(result.skipped) >= 10


def test_a_node_by_itself():
    x = np.arange(6, dtype="float32").reshape(2, 3)
    node = helper.make_node("Split", ["x", "parts"], ["a", "b"], axis=1)
    results = onnx_backend.run_node(node, [x, np.array([1, 2])], **CONFIGURATIONS["tight"])
    assert np.array_equal(results["a"], x[:, :1]) and np.array_equal(results[1], x[:, 1:])


def test_a_model_is_compiled_again_for_other_shapes():
    prepared = onnx_backend.prepare(
        onnx.load(DATA / "node/test_reshape_one_dim/model.onnx"), **CONFIGURATIONS["tight"]
    )
    x = np.ones((2, 3, 4), "float32")
    assert prepared.run({"data": x, "shape": np.array([24])})[0].shape == (24,)
    with pytest.raises(TilecoreError, match="a new shape does not suit"):
        prepared.run([x, np.array([25])])

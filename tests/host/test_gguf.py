"""`tilecore model` with GGUF language models."""

import dataclasses
import os
import re
from pathlib import Path

import numpy as np
import pytest

from model_support import command
from support import make
from tilecore import firmware
from tilecore.model.random_llama import RandomLlama
from tilecore.model.readers.gguf_file import File
from tilecore.model.readers.gguf_vocabulary import Vocabulary

# Two batches, and some tokens left.
PROMPT = "hi hi, naïve 12 \N{SNOWMAN} and more"
TINY = RandomLlama(width=64, hidden=96, heads=4, kv_heads=2, layers=2, context=48)
MIXED = {
    "attn_v": "Q5_0",
    "attn_output": "F32",
    "ffn_gate": "Q4_0",
    "ffn_up": "BF16",
    "ffn_down": "F16",
}
FLOATS = dict.fromkeys(["token_embd", "output", "attn_q", "attn_k", *MIXED], "F32")


@pytest.fixture
def tilecore(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return command(monkeypatch, capsys)


def vocabulary():
    return Vocabulary(File(Path("m.gguf")))


@pytest.mark.parametrize(
    ("model", "style", "flags", "tolerance"),
    [
        (TINY, {"formats": MIXED}, ["--vlen", 128, "--harts", 3, "--local-kib", 8], 0.1),
        (
            dataclasses.replace(TINY, turned=12, stretch=4),
            {"vocabulary": "gpt2", "formats": FLOATS, "tied": True, "shapes": {"rope_freqs": (6,)}},
            ["--copy", "direct"],
            0.003,
        ),
    ],
)
def test_logits_and_text(tilecore, model, style, flags, tolerance):
    weights = model.write("m.gguf", **style)
    status, printed = tilecore(
        "model", "m.gguf", "--prompt", PROMPT, "--steps", 12, "-o", "y.npy", *flags
    )
    assert status == 0, printed
    logits, words = np.load("y.npy"), vocabulary()
    chosen = logits.argmax(1).tolist()
    assert len(chosen) == 12 or chosen[-1] in words.ends
    exact = model.logits(weights, words.encode(PROMPT) + chosen[:-1])[-len(chosen) :]
    np.testing.assert_allclose(logits, exact, 0, tolerance * exact.std())
    assert printed.endswith(
        f"{PROMPT}{b''.join(map(words.bytes_of, chosen)).decode(errors='replace')}\n"
    )


def test_an_emitted_project_stops_at_the_end_of_its_context(tilecore):
    weights = TINY.write("m.gguf", formats=FLOATS)
    assert (
        tilecore(
            "model", "m.gguf", "--prompt", "hi hi", "--context", 6, "--emit", "out", "--name", "lm"
        )[0]
        == 0
    )
    tokens = vocabulary().encode("hi hi")
    while len(tokens) <= 6:
        tokens.append(int(TINY.logits(weights, tokens)[-1].argmax()))
    printed = make("run", APP=Path("out").resolve()).stdout
    assert list(map(int, re.findall(r"token (\d+)", printed))) == tokens[3:]


@pytest.mark.parametrize(
    ("kind", "text", "tokens", "back"),
    [
        ("llama", "hi hié</s>h", [1, 263, 263, 3 + 0xC3, 3 + 0xA9, 2, 261, 259], " hi hié h"),
        ("gpt2", "hi hié<|end|>12\n", [256, 257, 0xC3, 0xA9, 259, *b"12\n"], "hi hié12\n"),
        ("gpt2 llama-bpe", "hi 1212 912", [256, 32, 258, *b"12 9", 258], "hi 1212 912"),
    ],
)
def test_vocabularies(tilecore, kind, text, tokens, back):
    TINY.write("m.gguf", kind)
    assert vocabulary().encode(text) == tokens
    assert b"".join(map(vocabulary().bytes_of, tokens)).decode() == back


@pytest.mark.parametrize(
    ("style", "flags", "complaint"),
    [
        ({"architecture": "qwen2"}, [], "its architecture is 'qwen2'"),
        ({"formats": {"ffn_up": "Q4_1"}}, [], "it has blocks of Q4_1"),
        ({"vocabulary": "bert"}, [], "its vocabulary is 'bert'"),
        ({"shapes": {"blk.0.ffn_gate_inp": (2, 64)}}, [], "no tensor blk.0.ffn_gate_inp.weight"),
        ({"shapes": {"output_norm": (32,)}}, [], "output_norm.weight has shape [32], not [64]"),
        ({}, ["--context", 2], "the prompt has 3 tokens, and the context holds 2"),
        ({}, ["--context", 49], "trained for a context of 48"),
        ({}, ["--verify"], "not --verify"),
    ],
)
def test_refusals_come_before_any_build(tilecore, monkeypatch, style, flags, complaint):
    TINY.write("m.gguf", **style)
    monkeypatch.delattr(firmware, "make")
    status, printed = tilecore("model", "m.gguf", "--prompt", "hi hi", "--emit", "out", *flags)
    assert status and complaint in printed and not Path("out").exists()


@pytest.mark.parametrize("kept", [6, 30, 2000, 7000, 20_000, -40])
def test_a_truncated_file(tilecore, kept):
    TINY.write("m.gguf")
    Path("m.gguf").write_bytes(Path("m.gguf").read_bytes()[:kept])
    status, printed = tilecore("model", "m.gguf", "--prompt", "hi")
    assert status and "m.gguf: it is truncated" in printed


@pytest.mark.long
@pytest.mark.parametrize("name", ["llama-spm", "llama-bpe", "gpt-2", "starcoder", "phi-3"])
def test_llama_cpps_own_cases_of_tokenising(name):
    path = Path(os.environ.get("MODELS", ""), "vocabularies", f"ggml-vocab-{name}.gguf")
    if not path.exists():
        pytest.skip(f"there is no {path}")
    words = Vocabulary(File(path))
    *texts, _ = Path(f"{path}.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")
    expected = [
        list(map(int, line.split())) for line in Path(f"{path}.out").read_text().splitlines()
    ]
    assert [words.encode(text)[len(words.encode("")) :] for text in texts] == expected


@pytest.mark.long
@pytest.mark.parametrize("name", ["Q8_0", "Q4_0", "Q4_K_M"])
def test_smollm2_counts_as_llama_cpp_does(tilecore, name):
    path = Path(os.environ.get("MODELS", ""), "smollm2", f"{name}.gguf")
    if not path.exists():
        pytest.skip(f"there is no {path}")
    status, printed = tilecore("model", path, "--prompt", "One, two, three, four,", "--steps", 12)
    assert status == 0 and printed.endswith("four, five, six, seven, eight, nine, ten,\n")

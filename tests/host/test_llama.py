"""examples/llama, on the published model and on small random ones against NumPy."""

import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from support import make

PUBLISHED = Path(os.environ.get("MODELS", "")) / "tinyllama"
LETTERS = [" ", "a", "b", "ab", " a", "bb", " ab", "é"]
SCORES = [0, 0, 0, -2, -3, -1, -4, 0]
PIECES = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *LETTERS]
PIECES += [f"[{number}]" for number in range(300)]


def llama(checkpoint, tokenizer, steps, prompt="", **variables):
    arguments = f'"{checkpoint}" "{tokenizer}" {steps} {prompt}'
    return make("run", APP="examples/llama", ARGS=arguments, **variables)


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="MODELS has no tinyllama")
@pytest.mark.parametrize(
    ("sample", "variables"),
    [
        (0, {"HARTS": 1, "COPY": "direct", "VLEN": 512}),
        (1, {"HARTS": 3, "LOCAL_KIB": 8, "VLEN": 128, "COPY": "lazy", "HOSTILE": 1}),
    ],
)
def test_published_model(sample, variables):
    case = json.loads((PUBLISHED / f"expected_{sample}.json").read_text())
    files = PUBLISHED / "stories260K.bin", PUBLISHED / "tok512.bin"
    done = llama(*files, case["steps"], case["prompt"], **variables)
    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith((PUBLISHED / f"expected_{sample}.txt").read_text() + "\n")


class RandomModel:
    def __init__(self, folder, width=60, hidden=37, heads=6, kv_heads=2, own_classifier=False):
        layers, vocabulary, longest = 2, len(PIECES), 48
        self.heads, self.size, self.group = heads, width // heads, heads // kv_heads
        kv_width = kv_heads * self.size
        shapes = {
            "embeddings": (vocabulary, width),
            "attention_gain": (layers, width),
            "query": (layers, width, width),
            "key": (layers, kv_width, width),
            "value": (layers, kv_width, width),
            "output": (layers, width, width),
            "feed_gain": (layers, width),
            "gate": (layers, hidden, width),
            "down": (layers, width, hidden),
            "up": (layers, hidden, width),
            "final_gain": (width,),
            "rotary": (longest, self.size),
            "classifier": (vocabulary * own_classifier, width),
        }
        random = np.random.default_rng(width)
        self.w = {
            name: random.normal(0, 0.5, shape).astype("<f4") for name, shape in shapes.items()
        }
        self.classifier = self.w["classifier" if own_classifier else "embeddings"]
        self.classifier[:259] = 0  # So that every chosen token prints.
        signed = -vocabulary if own_classifier else vocabulary
        header = struct.pack("<7i", width, hidden, layers, heads, kv_heads, signed, longest)
        self.checkpoint, self.tokenizer = folder / "my model.bin", folder / "pieces.bin"
        self.checkpoint.write_bytes(header + b"".join(array.tobytes() for array in self.w.values()))
        scores = dict(zip(LETTERS, SCORES, strict=True))
        records = (
            struct.pack("<fi", scores.get(p, 0), len(p.encode())) + p.encode() for p in PIECES
        )
        self.tokenizer.write_bytes(struct.pack("<i", 6) + b"".join(records))

    def rotated(self, rows):
        pairs = rows.reshape(len(rows), -1, self.size // 2, 2)
        angles = np.arange(len(rows))[:, None, None] / 1e4 ** (
            np.arange(0, self.size, 2) / self.size
        )
        turned = (pairs[..., 0] + 1j * pairs[..., 1]) * np.exp(1j * angles)
        return np.stack([turned.real, turned.imag], -1).reshape(len(rows), -1, self.size)

    def likeliest_after(self, ids):
        """In float64, over the whole sequence at once, with no cache."""

        def norm(x, gain):
            return gain * x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)

        w, x = self.w, self.w["embeddings"][ids].astype(float)
        for i in range(len(w["query"])):
            n = norm(x, w["attention_gain"][i])
            keys = self.rotated(n @ w["key"][i].T).repeat(self.group, 1)
            values = (n @ w["value"][i].T).reshape(len(x), -1, self.size).repeat(self.group, 1)
            scores = np.einsum("qhd,khd->hqk", self.rotated(n @ w["query"][i].T), keys)
            weights = np.tril(np.exp(scores / np.sqrt(self.size)))
            mixed = np.einsum("hqk,khd->qhd", weights / weights.sum(-1, keepdims=True), values)
            x = x + mixed.reshape(x.shape) @ w["output"][i].T
            n = norm(x, w["feed_gain"][i])
            gate = n @ w["gate"][i].T
            x = x + (gate / (1 + np.exp(-gate)) * (n @ w["up"][i].T)) @ w["down"][i].T
        return int((self.classifier @ norm(x[-1], w["final_gain"])).argmax())


@pytest.mark.parametrize(
    ("shape", "variables"),
    [
        ({}, {"VLEN": 1024}),
        ({"width": 24, "kv_heads": 3}, {"CHECK": 1, "HARTS": 2}),
        (
            {"width": 96, "heads": 2, "kv_heads": 2, "own_classifier": True},
            {"LOCAL_KIB": 8, "HARTS": 1, "VLEN": 128, "HOSTILE": 1},
        ),
    ],
)
def test_random_model(tmp_path, shape, variables):
    model = RandomModel(tmp_path, **shape)
    # "bb" outscores "ab", so " abb" splits after the a. "?" has no piece and becomes its byte.
    ids = [1, *map(PIECES.index, [" a", "bb", " ab", "é", "<0x3F>"])]
    while len(ids) <= 48:
        ids.append(model.likeliest_after(ids))
    done = llama(model.checkpoint, model.tokenizer, 48, "abb abé?", **variables)
    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith("abb abé?" + "".join(PIECES[i] for i in ids[6:]) + "\n")


def test_characters_without_a_piece_are_printed(tmp_path):
    model, text = RandomModel(tmp_path), "Zoë saw 猫"
    done = llama(model.checkpoint, model.tokenizer, len(text.encode()) + 1, text)
    assert text in done.stdout


@pytest.mark.parametrize(
    ("which", "damage", "message"),
    [
        ("checkpoint", lambda data: data[:-4], "but its header describes"),
        ("checkpoint", lambda data: data[:20], "ends too soon"),
        ("checkpoint", lambda data: data[:12] + struct.pack("<i", 7) + data[16:], "inconsistent"),
        ("checkpoint", lambda data: b"version https://" + data, "is no checkpoint"),
        ("tokenizer", lambda data: data[:-1], "does not hold exactly"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, which, damage, message):
    model = RandomModel(tmp_path)
    path = getattr(model, which)
    path.write_bytes(damage(path.read_bytes()))
    done = llama(model.checkpoint, model.tokenizer, 4)
    assert done.returncode != 0
    assert message in done.stdout


def test_bad_arguments_are_refused(tmp_path):
    model = RandomModel(tmp_path)
    assert "must be from 1 to 48" in llama(model.checkpoint, model.tokenizer, 49).stdout
    assert "No such file" in llama(tmp_path / "absent", model.tokenizer, 4).stdout

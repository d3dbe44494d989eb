"""A GGUF file of the Llama architecture, as a graph.

The graph holds the decoder twice, for a batch of tokens and for one, with the same weights and
caches. Its bool inputs choose which runs, and whether the logits are worked out."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import gguf
import numpy as np

from tilecore import blocks
from tilecore.model.compiler import IMAGE_LIMIT, MAX_IMAGE
from tilecore.model.graph import Graph, State, Value, constant, make, within
from tilecore.model.ops import attention, moving, products
from tilecore.model.ops.elementwise import apply, cast
from tilecore.model.ops.indexing import count_up
from tilecore.model.readers.gguf_file import File
from tilecore.model.refusal import Origin, printable
from tilecore.model.source import Source, Terminal, Translation

# With more, fetching the weights would cost little less, and more prompts would miss a batch.
BATCH = 8
USUAL_CONTEXT = 2048
CACHE_TYPE = "float16"  # as llama.cpp's
# The order is that of templates/tokens.h.in.
INPUTS = [
    Terminal("tokens", "int32", (BATCH,)),
    Terminal("position", "int32", (1,)),
    *(Terminal(name, "bool") for name in ("is_batch", "is_single", "wants_logits")),
]


class Matrix(NamedTuple):
    format: str
    rows: int
    depth: int
    stored: Value

    def times(self, x: Value) -> Value:
        if self.format == "F32":
            return products.matmul(x, moving.transpose(self.stored, (1, 0)))
        shape, attributes = (x.shape[0], self.rows), {"format": self.format, "rows": self.rows}
        return make("BlockGemm", [x, self.stored], "float32", shape, None, **attributes)

    def rows_at(self, indices: Value) -> Value:
        if self.format == "F32":
            return moving.gather(self.stored, indices, 0)
        attributes = {"format": self.format, "rows": self.rows, "depth": self.depth}
        shape = indices.count, self.depth
        return make("BlockGather", [self.stored, indices], "float32", shape, None, **attributes)


class Step(NamedTuple):
    """What the layers share of the tokens that go together."""

    positions: Value
    length: Value
    mask: Value | None


class Llama:
    """Making one checks the file, and reads no weights."""

    def __init__(self, file: File, context: int | None) -> None:
        self._file = file
        if (name := file.setting("general.architecture", str)) != "llama":
            raise file.refusal(f"its architecture is '{printable(name)}'; only 'llama' runs")
        self.layers = file.count("llama.block_count")
        self._width = file.count("llama.embedding_length")
        self._hidden = file.count("llama.feed_forward_length")
        self._heads = file.count("llama.attention.head_count")
        self._kv_heads = file.count("llama.attention.head_count_kv", self._heads)
        self._size = file.count("llama.attention.key_length", self._width // self._heads)
        self._turned = file.count("llama.rope.dimension_count", self._size)
        self._epsilon = file.setting("llama.attention.layer_norm_rms_epsilon", float)
        self.vocabulary = file.length("tokenizer.ggml.tokens")
        trained = file.count("llama.context_length")
        self.context = context or min(trained, USUAL_CONTEXT)
        if self.context > trained:
            raise file.refusal(f"it was trained for a context of {trained}, not {self.context}")
        if self._heads % self._kv_heads or self._turned % 2 or self._turned > self._size:
            raise file.refusal("its counts of heads, and their sizes, do not suit each other")
        if (scaling := file.setting("llama.rope.scaling.type", str, "none")) not in (
            "none",
            "linear",
        ):
            raise file.refusal(f"its rotary scaling is '{printable(scaling)}', not linear")
        self._check_tensors()
        self._matrices: dict[tuple[str, ...], Matrix] = {}

    def _shapes(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        width, queries, keys = self._width, self._heads * self._size, self._kv_heads * self._size
        yield from {"token_embd": (self.vocabulary, width), "output_norm": (width,)}.items()
        optional = {"output": (self.vocabulary, width), "rope_freqs": (self._turned // 2,)}
        yield from (
            (n, shape) for n, shape in optional.items() if f"{n}.weight" in self._file.tensors
        )
        in_layer = {
            **dict.fromkeys(("attn_norm", "ffn_norm"), (width,)),
            **dict.fromkeys(("attn_k", "attn_v"), (keys, width)),
            **dict.fromkeys(("ffn_gate", "ffn_up"), (self._hidden, width)),
            "attn_q": (queries, width),
            "attn_output": (width, queries),
            "ffn_down": (width, self._hidden),
        }
        for layer in range(self.layers):
            yield from ((f"blk.{layer}.{name}", shape) for name, shape in in_layer.items())

    def _check_tensors(self) -> None:
        file, left = self._file, dict(self._file.tensors)
        known = [*blocks.FORMATS, "F32"]
        if others := {tensor.tensor_type.name for tensor in left.values()} - {*known}:
            raise file.refusal(
                f"it has blocks of {', '.join(sorted(others))}; tilecore runs {', '.join(known)}"
            )
        if (size := sum(tensor.n_bytes for tensor in left.values())) > MAX_IMAGE:
            raise file.refusal(f"its weights take {size:,} bytes; {IMAGE_LIMIT}")
        for name, shape in self._shapes():
            if not (tensor := left.pop(f"{name}.weight", None)):
                raise file.refusal(f"it has no tensor {name}.weight")
            if (found := tensor.shape.tolist()[::-1]) != list(shape):
                raise file.refusal(f"{tensor.name} has shape {found}, not {list(shape)}")
        if left:
            raise file.refusal(f"a plain Llama has no tensor {printable(next(iter(left)))}")

    def _tensor(self, name: str) -> gguf.ReaderTensor:
        return self._file.tensors[f"{name}.weight"]

    def _floats(self, name: str) -> Value:
        tensor = self._tensor(name)
        return constant(gguf.dequantize(tensor.data, tensor.tensor_type), "float32")

    def _matrix(self, *names: str) -> Matrix:
        """Of tensors in one format, one under another."""
        if names not in self._matrices:
            first = self._tensor(names[0])
            rows = np.concatenate([self._tensor(name).data for name in names])
            form = first.tensor_type.name
            stored = constant(rows if form == "F32" else blocks.pack(form, rows))
            self._matrices[names] = Matrix(form, len(rows), int(first.shape[0]), stored)
        return self._matrices[names]

    def _project(self, x: Value, prefix: str, *parts: str) -> list[Value]:
        """Neighbours in one format are one product, so that x is quantised once."""
        results, all_names = [], [prefix + part for part in parts]
        for _, run in itertools.groupby(all_names, lambda name: self._tensor(name).tensor_type):
            names = list(run)
            lengths = [len(self._tensor(name).data) for name in names]
            results += moving.split(self._matrix(*names).times(x), 1, lengths)
        return results

    def _normalized(self, x: Value, gain: str) -> Value:
        inputs = [x, self._floats(gain)]
        return make("RMSNormalization", inputs, x.dtype, x.shape, axis=-1, epsilon=self._epsilon)

    def _turns(self) -> list[Value]:
        file = self._file
        base = file.setting("llama.rope.freq_base", float, 10000.0)
        rates = base ** -(np.arange(0, self._turned, 2) / self._turned)
        if "rope_freqs.weight" in file.tensors:
            rates /= self._floats("rope_freqs").known("rope_freqs")
        if file.setting("llama.rope.scaling.type", str, "linear") == "linear":
            older = file.setting("llama.rope.scale_linear", float, 1.0)
            rates /= file.setting("llama.rope.scaling.factor", float, older) or 1
        angles = np.outer(np.arange(self.context), rates)
        return [constant(turn(angles), "float32") for turn in (np.cos, np.sin)]

    def _by_head(self, x: Value) -> Value:
        heads = moving.reshape(x, (1, x.shape[0], x.shape[1] // self._size, self._size))
        return moving.transpose(heads, (0, 2, 1, 3))

    def _rotated(self, x: Value, step: Step, turns: list[Value]) -> Value:
        inputs = [moving.unsqueeze(x, 0), *turns, moving.unsqueeze(step.positions, 0)]
        attributes = {"num_heads": x.shape[1] // self._size, "rotary_embedding_dim": self._turned}
        y = make(
            "RotaryEmbedding", inputs, x.dtype, (1, *x.shape), None, interleaved=1, **attributes
        )
        return moving.squeeze(y, [0])

    def _layer(
        self, x: Value, prefix: str, step: Step, turns: list[Value], caches: list[Value]
    ) -> Value:
        """`caches`, of keys and of values, have a row for each position, and are updated."""
        normed = self._normalized(x, f"{prefix}attn_norm")
        q, k, v = self._project(normed, prefix, "attn_q", "attn_k", "attn_v")
        for index, new in enumerate([self._rotated(k, step, turns), v]):
            inputs = [caches[index], step.positions, cast(new, CACHE_TYPE)]
            caches[index] = make("Update", inputs, CACHE_TYPE, caches[index].shape)
        q, k, v = map(self._by_head, [self._rotated(q, step, turns), *caches])
        mixed = moving.transpose(attention.attend(q, k, v, step.mask, step.length), (0, 2, 1, 3))
        x = apply("Add", x, *self._project(moving.flatten(mixed, 2), prefix, "attn_output"))
        normed = self._normalized(x, f"{prefix}ffn_norm")
        gate, up = self._project(normed, prefix, "ffn_gate", "ffn_up")
        gated = apply("Mul", apply("Silu", gate), up)
        return apply("Add", x, *self._project(gated, prefix, "ffn_down"))

    def _decode(
        self, tokens: Value, first: Value, turns: list[Value], caches: list[list[Value]]
    ) -> Value:
        positions = apply("Add", count_up(tokens.count), first)
        mask = apply("LessOrEqual", count_up(self.context), moving.unsqueeze(positions, 1))
        step = Step(
            positions, apply("Add", first, tokens.count), mask if tokens.count > 1 else None
        )
        x = self._matrix("token_embd").rows_at(tokens)
        for index in range(self.layers):
            with within(origins=(Origin(index + 1, "decoder layer"),)):
                x = self._layer(x, f"blk.{index}.", step, turns, caches[index])
        return x

    def _translate(self, inputs: list[Value], _: Translation) -> Graph:
        tokens, first, is_batch, is_single, wants_logits = inputs
        turns, width = self._turns(), self._kv_heads * self._size
        # Attention is fastest with adjacent keys, and with adjacent elements of a value.
        keys = [Value(CACHE_TYPE, (width, self.context)) for _ in range(self.layers)]
        values = [Value(CACHE_TYPE, (self.context, width)) for _ in range(self.layers)]
        caches = [[moving.transpose(k, (1, 0)), v] for k, v in zip(keys, values, strict=True)]
        with within(origins=(Origin(0, "embedding"),), guard=is_batch):
            self._decode(tokens, first, turns, caches)
        with within(origins=(Origin(0, "embedding"),), guard=is_single):
            x = self._decode(moving.cut(tokens, 0, slice(1)), first, turns, caches)
        with within(origins=(Origin(self.layers + 1, "logits"),), guard=wants_logits):
            name = "output" if "output.weight" in self._file.tensors else "token_embd"
            logits = self._matrix(name).times(self._normalized(x, "output_norm"))
        updated = [moving.transpose(k, (1, 0)) for k, _ in caches] + [v for _, v in caches]
        # Nothing reads a position before it is written, so a cache need not be cleared.
        states = [State(cache, np.empty(0, CACHE_TYPE)) for cache in keys + values]
        return Graph(inputs, [logits, *updated], states)

    def source(self) -> Source:
        path = self._file.path
        return Source(
            "GGUF", path, INPUTS, [Terminal("logits")], path.stat().st_size, self._translate
        )

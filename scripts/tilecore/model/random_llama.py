"""A Llama with random weights, for benchmarks and tests: its GGUF file, and its logits by NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from gguf import TokenType
from gguf.vocab import bytes_to_unicode

from tilecore.model.graph import Array, Shape

EPSILON, BASE = 1e-5, 500.0
SPACE = "\N{LOWER ONE EIGHTH BLOCK}"


def _add_vocabulary(writer: gguf.GGUFWriter, kind: str) -> int:
    """It has every byte, and a few words. A kind of "none" has as few tokens as it can, and one
    of "gpt2 NAME" cuts words in the way of that name."""
    kind, _, splitting = kind.partition(" ")
    writer.add_tokenizer_model(kind)
    if kind == "gpt2":
        characters = bytes_to_unicode()
        tokens = [*(characters[byte] for byte in range(256)), "hi", "Ġhi", "12", "<|end|>"]
        kinds = [TokenType.NORMAL] * 259 + [TokenType.CONTROL]
        writer.add_tokenizer_pre(splitting or "smollm")
        writer.add_token_merges(["h i", "Ġ hi", "1 2"])
        writer.add_eos_token_id(259)
    elif kind == "none":
        tokens, kinds = list("abcdefgh"), [TokenType.NORMAL] * 8
    else:
        words = ["h", "i", SPACE, "hi", f"{SPACE}hi"]
        tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *words]
        kinds = [TokenType.UNKNOWN, *[TokenType.CONTROL] * 2, *[TokenType.BYTE] * 256]
        kinds += [TokenType.NORMAL] * len(words)
        tokens, kinds = [*tokens, "[PAD]", "[PAD]"], [*kinds, *[TokenType.UNKNOWN] * 2]
        writer.add_token_scores([-float(index) for index in range(len(tokens))])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    return len(tokens)


@dataclass(frozen=True)
class RandomLlama:
    width: int
    hidden: int
    heads: int
    kv_heads: int
    layers: int
    context: int
    turned: int | None = None  # of each head; by default all of it
    stretch: float = 1  # the factor of linear rotary scaling

    def _shapes(self, tokens: int, tied: bool) -> dict[str, Shape]:
        width = self.width
        in_layer: dict[str, Shape] = {
            **dict.fromkeys(["attn_norm", "ffn_norm"], (width,)),
            **dict.fromkeys(["attn_q", "attn_output"], (width, width)),
            **dict.fromkeys(["attn_k", "attn_v"], (width // self.heads * self.kv_heads, width)),
            **dict.fromkeys(["ffn_gate", "ffn_up"], (self.hidden, width)),
            "ffn_down": (width, self.hidden),
        }
        return {
            **{f"blk.{i}.{name}": s for i in range(self.layers) for name, s in in_layer.items()},
            **dict.fromkeys(["token_embd"] + ["output"] * (not tied), (tokens, width)),
            "output_norm": (width,),
        }

    def write(
        self,
        path: Path | str,
        vocabulary: str = "llama",
        formats: Mapping[str, str] | None = None,
        tied: bool = False,
        architecture: str = "llama",
        shapes: Mapping[str, Shape] | None = None,
    ) -> dict[str, Array]:
        """Gives the weights as they were rounded. Matrices are Q8_0, but for those in `formats`.
        `shapes` replace those of tensors, or add others."""
        writer, random = gguf.GGUFWriter(path, architecture), np.random.default_rng(0)
        writer.add_block_count(self.layers)
        writer.add_context_length(self.context)
        writer.add_embedding_length(self.width)
        writer.add_feed_forward_length(self.hidden)
        writer.add_head_count(self.heads)
        writer.add_head_count_kv(self.kv_heads)
        writer.add_rope_freq_base(BASE)
        if self.turned:
            writer.add_rope_dimension_count(self.turned)
        if self.stretch != 1:
            writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self.stretch)
        writer.add_layer_norm_rms_eps(EPSILON)
        usual, weights = self._shapes(_add_vocabulary(writer, vocabulary), tied), {}
        for name, shape in {**usual, **(shapes or {})}.items():
            if len(shape) == 1:
                form, exact = "F32", random.uniform(0.5, 1.5, shape)
            else:
                form = (formats or {}).get(name.split(".")[-1], "Q8_0")
                exact = random.standard_normal(shape) / np.sqrt(shape[1])
            kind = gguf.GGMLQuantizationType[form]
            stored = gguf.quantize(exact.astype("float32"), kind)
            writer.add_tensor(f"{name}.weight", stored, raw_dtype=kind)
            weights[name] = gguf.dequantize(stored, kind).astype(float)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return weights

    def logits(self, weights: Mapping[str, Array], tokens: Sequence[int]) -> Array:
        """After each of the tokens."""
        count, size = len(tokens), self.width // self.heads
        turned, rates = self.turned or size, np.zeros(size // 2)
        periods = BASE ** (np.arange(0, turned, 2) / turned) * weights.get("rope_freqs", 1)
        rates[: turned // 2] = 1 / (periods * self.stretch)
        turns = np.exp(1j * np.outer(np.arange(count), rates))

        def project(x: Array, gain: str, name: str) -> Array:
            normed = x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * weights[gain]
            return np.asarray(normed @ weights[name].T)

        def heads(x: Array, at: str, part: str) -> Array:
            y = project(x, f"{at}attn_norm", f"{at}attn_{part}").reshape(count, -1, size)
            y = y if part == "v" else (y.view(complex) * turns[:, None]).view(float)
            return y.repeat(self.heads // y.shape[1], 1).swapaxes(0, 1)

        x = weights["token_embd"][list(tokens)]
        for at in (f"blk.{layer}." for layer in range(self.layers)):
            q, k, v = (heads(x, at, part) for part in "qkv")
            shares = np.tril(np.exp(q @ k.swapaxes(1, 2) / np.sqrt(size)))
            mixed = (shares / shares.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
            x = x + mixed @ weights[f"{at}attn_output"].T
            gate, up = (project(x, f"{at}ffn_norm", f"{at}ffn_{part}") for part in ("gate", "up"))
            x = x + gate / (1 + np.exp(-gate)) * up @ weights[f"{at}ffn_down"].T
        return project(x, "output_norm", "output" if "output" in weights else "token_embd")

"""A tiny Llama with random weights: its GGUF file, and its logits by NumPy."""

import gguf
import numpy as np
from gguf import TokenType
from gguf.vocab import bytes_to_unicode

WIDTH, HIDDEN, HEADS, KV_HEADS, SIZE, LAYERS, CONTEXT, BASE = 64, 96, 4, 2, 16, 2, 48, 500.0
SPACE = "\N{LOWER ONE EIGHTH BLOCK}"
WORDS = ["h", "i", SPACE, "hi", f"{SPACE}hi"]
MERGES = ["h i", "Ġ hi", "1 2"]
MIXED = {
    "attn_v": "Q5_0",
    "attn_output": "F32",
    "ffn_gate": "Q4_0",
    "ffn_up": "BF16",
    "ffn_down": "F16",
}


def add_vocabulary(writer, kind):
    writer.add_tokenizer_model(kind)
    if kind == "gpt2":
        tokens = [*map(bytes_to_unicode().get, range(256)), "hi", "Ġhi", "12", "<|end|>"]
        kinds = [TokenType.NORMAL] * 259 + [TokenType.CONTROL]
        writer.add_tokenizer_pre("smollm")
        writer.add_token_merges(MERGES)
        writer.add_eos_token_id(259)
    else:
        tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *WORDS]
        kinds = [TokenType.UNKNOWN, *[TokenType.CONTROL] * 2, *[TokenType.BYTE] * 256]
        kinds += [TokenType.NORMAL] * len(WORDS)
        writer.add_token_scores([-float(index) for index in range(len(tokens))])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    return len(tokens)


def write(path, vocabulary="llama", formats=MIXED, tied=False, architecture="llama", **shapes):
    """Gives the weights as they were rounded. `shapes` replace those of tensors, or add others."""
    writer, random = gguf.GGUFWriter(path, architecture), np.random.default_rng(0)
    writer.add_block_count(LAYERS)
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_rope_freq_base(BASE)
    writer.add_layer_norm_rms_eps(1e-5)
    tokens = add_vocabulary(writer, vocabulary)
    in_layer = {
        **dict.fromkeys(["attn_norm", "ffn_norm"], (WIDTH,)),
        **dict.fromkeys(["attn_q", "attn_output"], (WIDTH, WIDTH)),
        **dict.fromkeys(["attn_k", "attn_v"], (KV_HEADS * SIZE, WIDTH)),
        **dict.fromkeys(["ffn_gate", "ffn_up"], (HIDDEN, WIDTH)),
        "ffn_down": (WIDTH, HIDDEN),
    }
    usual = {f"blk.{i}.{name}": shape for i in range(LAYERS) for name, shape in in_layer.items()}
    usual |= dict.fromkeys(["token_embd"] + ["output"] * (not tied), (tokens, WIDTH))
    weights = {}
    for name, shape in (usual | {"output_norm": (WIDTH,)} | shapes).items():
        if len(shape) == 1:
            form, exact = "F32", random.uniform(0.5, 1.5, shape)
        else:
            form = formats.get(name.split(".")[-1], "Q8_0")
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


def logits(weights, tokens):
    """After each of the tokens."""
    count = len(tokens)
    turns = np.exp(1j * np.outer(np.arange(count), BASE ** -(np.arange(0, SIZE, 2) / SIZE)))

    def normalized(x, name):
        return x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5) * weights[name]

    def heads(x, name):
        y = (x @ weights[name].T).reshape(count, -1, SIZE)
        y = y if name.endswith("v") else (y.view(complex) * turns[:, None]).view(float)
        return y.repeat(HEADS // y.shape[1], 1).swapaxes(0, 1)

    x = weights["token_embd"][tokens]
    for at in (f"blk.{layer}." for layer in range(LAYERS)):
        q, k, v = (heads(normalized(x, at + "attn_norm"), f"{at}attn_{each}") for each in "qkv")
        shares = np.tril(np.exp(q @ k.swapaxes(1, 2) / np.sqrt(SIZE)))
        mixed = (shares / shares.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
        x = x + mixed @ weights[at + "attn_output"].T
        gate, up = (
            normalized(x, at + "ffn_norm") @ weights[at + n].T for n in ("ffn_gate", "ffn_up")
        )
        x = x + gate / (1 + np.exp(-gate)) * up @ weights[at + "ffn_down"].T
    return normalized(x, "output_norm") @ weights.get("output", weights["token_embd"]).T

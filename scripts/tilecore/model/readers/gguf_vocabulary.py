"""Text to tokens and back, with the vocabulary of a GGUF file."""

import functools
import re
from collections.abc import Callable

import sentencepiece
import tokenizers
from gguf import TokenType
from gguf.vocab import bytes_to_unicode
from sentencepiece import sentencepiece_model_pb2
from tokenizers import pre_tokenizers

from tilecore.errors import TilecoreError
from tilecore.model.readers.gguf_file import File
from tilecore.model.refusal import printable

Encoder = Callable[[str], list[int]]

_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)"
_LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# By tokenizer.ggml.pre: the patterns that cut text into words, one after another.
SPLITS = {
    "gpt-2": [_GPT2],
    **{name: [r"\p{N}", _GPT2] for name in ("smollm", "starcoder")},
    **{name: [_LLAMA3] for name in ("llama-bpe", "llama3", "llama-v3")},
}
# Files of chat models often leave these out of their settings.
ENDS_OF_TURNS = ("<|eot_id|>", "<|im_end|>", "<|end|>")


def _byte_pairs(file: File, pieces: list[str]) -> Encoder:
    name = file.setting("tokenizer.ggml.pre", str)
    if name not in SPLITS:
        raise file.refusal(
            f"it cuts words as '{printable(name)}'; tilecore knows {', '.join(SPLITS)}"
        )
    merges = [tuple(merge.split(" ", 1)) for merge in file.setting("tokenizer.ggml.merges", list)]
    ids = {piece: index for index, piece in enumerate(pieces)}
    model = tokenizers.models.BPE(
        ids, merges, byte_level=True, ignore_merges=SPLITS[name] == [_LLAMA3]
    )
    tokenizer = tokenizers.Tokenizer(model)
    splits = [pre_tokenizers.Split(tokenizers.Regex(each), "isolated") for each in SPLITS[name]]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splits)
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)


def _sentence_pieces(file: File, pieces: list[str], kinds: list[int]) -> Encoder:
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.trainer_spec.model_type = model.trainer_spec.BPE
    model.trainer_spec.byte_fallback = TokenType.BYTE in kinds
    model.normalizer_spec.remove_extra_whitespaces = False
    model.normalizer_spec.add_dummy_prefix = file.setting(
        "tokenizer.ggml.add_space_prefix", bool, True
    )
    scores = file.setting("tokenizer.ggml.scores", list)
    # SentencePiece wants one unknown token and no piece twice. Files that were padded break both.
    unknown = kinds.index(TokenType.UNKNOWN) if TokenType.UNKNOWN in kinds else None
    ids = {piece: index for index, piece in enumerate(pieces)}
    for index, (piece, score, kind) in enumerate(zip(pieces, scores, kinds, strict=True)):
        is_text = kind in (TokenType.NORMAL, TokenType.BYTE) and piece and ids[piece] == index
        if is_text and index != unknown:  # GGUF's kinds are SentencePiece's.
            model.pieces.add(piece=piece, score=score, type=kind)
        else:
            kind = TokenType.UNKNOWN if index == unknown else TokenType.CONTROL
            model.pieces.add(piece=f"token {index}", type=kind)
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())
    return lambda text: list(processor.encode(text))


@functools.cache
def _byte_of_character() -> dict[str, bytes]:
    return {character: bytes([byte]) for byte, character in bytes_to_unicode().items()}


class Vocabulary:
    def __init__(self, file: File) -> None:
        self._pieces: list[str] = file.setting("tokenizer.ggml.tokens", list)
        normal = [TokenType.NORMAL] * len(self._pieces)
        self._kinds: list[int] = file.setting("tokenizer.ggml.token_type", list, normal)
        model = file.setting("tokenizer.ggml.model", str)
        if model not in ("llama", "gpt2"):
            raise file.refusal(f"its vocabulary is '{printable(model)}', not 'llama' or 'gpt2'")
        self._of_bytes = model == "gpt2"
        try:
            self._encode = (
                _byte_pairs(file, self._pieces)
                if self._of_bytes
                else _sentence_pieces(file, self._pieces, self._kinds)
            )
            self._whole = {
                piece: index
                for index, (piece, kind) in enumerate(zip(self._pieces, self._kinds, strict=True))
                if piece and kind in (TokenType.CONTROL, TokenType.USER_DEFINED, TokenType.UNKNOWN)
            }
        except TilecoreError:
            raise
        except Exception as error:  # `tokenizers` raises nothing narrower.
            raise file.refusal(f"its vocabulary is damaged: {printable(str(error))}") from None

        def special(name: str, usual: int) -> list[int]:
            """`usual` is SentencePiece's."""
            token = file.setting(
                f"tokenizer.ggml.{name}_token_id", int, -1 if self._of_bytes else usual
            )
            return [token] if 0 <= token < len(self._pieces) else []

        usually = not self._of_bytes or SPLITS[file.setting("tokenizer.ggml.pre", str)] == [_LLAMA3]
        begins = file.setting("tokenizer.ggml.add_bos_token", bool, usually)
        self._beginning = special("bos", 1) if begins else []
        named = [self._whole[name] for name in ENDS_OF_TURNS if name in self._whole]
        self.ends = sorted({*special("eos", 2), *special("eot", -1), *named})

    def encode(self, text: str) -> list[int]:
        """A special token's name, such as <|im_start|>, stands for that token."""
        names = "|".join(map(re.escape, sorted(self._whole, key=len, reverse=True)))
        tokens = list(self._beginning)
        for part in filter(None, re.split(f"({names})", text) if names else [text]):
            tokens += [self._whole[part]] if part in self._whole else self._encode(part)
        return tokens

    def bytes_of(self, token: int) -> bytes:
        """They may be only a part of a character."""
        piece, kind = self._pieces[token], self._kinds[token]
        if kind == TokenType.BYTE and (digits := re.fullmatch("<0x([0-9A-F]{2})>", piece)):
            return bytes.fromhex(digits[1])
        if kind != TokenType.NORMAL:
            return piece.encode() if kind == TokenType.USER_DEFINED else b""
        if self._of_bytes:
            return b"".join(_byte_of_character().get(each, each.encode()) for each in piece)
        return piece.replace("\N{LOWER ONE EIGHTH BLOCK}", " ").encode()

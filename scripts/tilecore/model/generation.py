"""Continues a prompt with a language model: its project, and a run that streams the text."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tilecore import blocks, firmware
from tilecore.errors import TilecoreError
from tilecore.model import compiler, emitter, execution
from tilecore.model.graph import Array
from tilecore.model.program import Program
from tilecore.model.readers.gguf_file import File
from tilecore.model.readers.gguf_llama import BATCH, Llama
from tilecore.model.readers.gguf_vocabulary import Vocabulary


def model_files(model: Llama, program: Program, ends: list[int], name: str) -> emitter.Files:
    """The model and its interface of tokens. `ends` are those that end a text."""
    header = emitter.fill(
        "tokens.h",
        name,
        pack_version=blocks.PACK_VERSION,
        vocabulary=model.vocabulary,
        context=model.context,
        batch=BATCH,
        ends=" || ".join(f"token == {end}" for end in ends or [-1]),
    )
    return emitter.model_files(program, name) | {f"{name}_tokens.h": header}


class Generation:
    def __init__(self, path: Path, prompt: str | None, steps: int, context: int | None) -> None:
        """With no prompt, the project starts from token 0."""
        file = File(path)
        self._model, self._vocabulary = Llama(file, context), Vocabulary(file)
        self._prompt = [0] if prompt is None else self._vocabulary.encode(prompt)
        if not self._prompt:
            raise TilecoreError("the prompt has no tokens")
        if (room := self._model.context - len(self._prompt)) < 0:
            raise TilecoreError(
                f"the prompt has {len(self._prompt)} tokens, and the context holds "
                f"{self._model.context}; see --context"
            )
        self.steps = min(steps, room + 1)  # The last token is not fed back.
        self.tokens: list[int] = []  # that a run has chosen
        self.program = compiler.compile_graph(self._model.source())

    @property
    def has_ended(self) -> bool:
        return any(token in self._vocabulary.ends for token in self.tokens)

    def project(self, name: str = "model", to_file: bool = False) -> emitter.Files:
        prompt = "".join(f"    {token},\n" for token in self._prompt)
        return model_files(self._model, self.program, self._vocabulary.ends, name) | {
            f"{name}_prompt.h": f"{emitter.MARKER}\n#include <stdint.h>\n\n"
            f"#define {name.upper()}_STEPS {self.steps}\n"
            f"static const int32_t {name}_prompt[] = {{\n{prompt}}};\n",
            "main.c": emitter.fill("generate.c", name),
            **(
                {"app.mk": emitter.fill("output_file.mk", name, file=emitter.OUTPUT_FILE)}
                if to_file
                else {}
            ),
        }

    def run(
        self,
        variables: firmware.Variables,
        timeout: float,
        show: Callable[[str], None],
        keep_logits: bool,
    ) -> Array | None:
        """Shows the text as it comes, in whole characters. The logits have a row for each token."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        unfinished = bytearray()

        def take(printed: bytes) -> None:
            *lines, unfinished[:] = (bytes(unfinished) + printed).split(b"\n")
            for found in filter(None, (re.fullmatch(rb"token (\d+)\r?", line) for line in lines)):
                self.tokens.append(int(found[1]))
                show(decoder.decode(self._vocabulary.bytes_of(self.tokens[-1])))

        settings = execution.memory_for(self.program) | dict(variables)
        with execution.scratch_project(self.project(to_file=keep_logits)) as app:
            firmware.run(firmware.qemu_command({**settings, "APP": app}), timeout, take)
            show(decoder.decode(b"", final=True))
            if not keep_logits:
                return None
            if not (app / emitter.OUTPUT_FILE).exists():
                raise TilecoreError("this board cannot write the logits to a file")
            return np.fromfile(app / emitter.OUTPUT_FILE, "<f4").reshape(len(self.tokens), -1)

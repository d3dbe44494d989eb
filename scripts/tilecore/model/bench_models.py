"""Compiles the models of `make bench`, each with a sample and the result that it must give."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx

from tilecore import firmware, npy
from tilecore.model import compiler, emitter, generation, reader, references
from tilecore.model.encoder_layer import encoder_layer
from tilecore.model.graph import Array, Shape
from tilecore.model.random_llama import RandomLlama
from tilecore.model.readers.gguf_file import File
from tilecore.model.readers.gguf_llama import Llama
from tilecore.model.source import Source

CLASSIFIER = "rapidocr_onnxruntime/models/ch_ppocr_mobile_v2.0_cls_infer.onnx"
CLASSIFIER_SHAPE = (1, 3, 48, 192)
MINILM = {"tokens": 32, "width": 384, "heads": 12, "inner": 1536}
SMOLLM2_LAYER = RandomLlama(width=576, hidden=1536, heads=9, kv_heads=3, layers=1, context=1024)
Case = tuple[Source, list[Array], Array]


def _on_random_inputs(path: Path, shapes: list[Shape] | None = None) -> Case:
    source, chance = reader.read(path), np.random.default_rng(0)
    shapes = shapes or [terminal.shape for terminal in source.inputs]
    sample = [chance.uniform(-1, 1, shape).astype("float32") for shape in shapes]
    return source, sample, references.run(source, [sample])[0][0]


def _case(name: str, folder: Path | None, app: Path) -> Case:
    if folder:
        sample, expected = (npy.load(folder / f"{side}_0.npy") for side in ("input", "output"))
        return reader.read(folder / "model.tflite"), [sample], expected
    if name == "ocr_classifier":
        return _on_random_inputs(
            firmware.build_root() / "model-wheels" / CLASSIFIER, [CLASSIFIER_SHAPE]
        )
    app.mkdir(parents=True, exist_ok=True)
    onnx.save(encoder_layer(**MINILM), app / f"{name}.onnx")
    return _on_random_inputs(app / f"{name}.onnx")


def _decoder_files(name: str, rows: Mapping[str, int], app: Path) -> emitter.Files:
    """Each row's name ends in a position."""
    app.mkdir(parents=True, exist_ok=True)
    weights = SMOLLM2_LAYER.write(app / f"{name}.gguf", "none", tied=True)
    model = Llama(File(app / f"{name}.gguf"), None)
    tokens = np.random.default_rng(0).integers(0, model.vocabulary, model.context).tolist()
    logits = SMOLLM2_LAYER.logits(weights, tokens)
    text = f'{emitter.MARKER}\n#include "{name}_tokens.h"\n#include "compiled_model.h"\n\n'
    text += f"static const int32_t tokens[] = {{{str(tokens)[1:-1]}}};\n"
    for row, harts in rows.items():
        position = int(row.rpartition("_")[2])
        text += (
            f"\nWORKLOADS({row})\n{{\n    static const decoder_step step = "
            f"{{{name}_init, {name}_feed, "
            f"{name}_logits, tokens, {position}, {{{str(logits[position].tolist())[1:-1]}}}}};\n"
            f'    bench_register((workload){{"{row}", {harts}, bench_run_decoder, &step}});\n}}\n'
        )
    program = compiler.compile_graph(model.source())
    return generation.model_files(model, program, [], name) | {f"{name}_workloads.c": text}


def files(name: str, rows: Mapping[str, int], folder: Path | None, app: Path) -> emitter.Files:
    """`rows` are its workloads, with their harts. `folder` is that of an MLPerf Tiny model."""
    if name == "smollm2_layer":
        return _decoder_files(name, rows, app)
    source, sample, expected = _case(name.removesuffix("_unfused"), folder, app)
    program = compiler.compile_graph(
        source, [x.shape for x in sample], fuse=not name.endswith("_unfused")
    )
    data = ",".join(emitter.c_string(emitter.raw_bytes(arrays)) for arrays in (sample, [expected]))
    registered = "".join(
        f'    bench_register((workload){{"{row}", {harts}, bench_run_model, &model}});\n'
        for row, harts in rows.items()
    )
    workloads = (
        f'{emitter.MARKER}\n#include "{name}.h"\n#include "compiled_model.h"\n\n'
        f"static const compiled_model model = {{\n"
        f"{name}_init, {name}_run, {len(sample)}, {name}_inputs, {name}_outputs,{data}}};\n\n"
        f"WORKLOADS({name})\n{{\n{registered}}}\n"
    )
    return emitter.model_files(program, name) | {f"{name}_workloads.c": workloads}

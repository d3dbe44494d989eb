"""Makes a benchmark program of tests/bench and the MLPerf Tiny models, and prints its folder."""

import argparse
import re
import sys
from pathlib import Path

from tilecore.errors import TilecoreError
from tilecore.files import write

PLAIN_APP = "tests/bench"
# For each model, its workloads and their harts.
MODELS = {
    "ad": {"model_ad": 1},
    "kws": {"model_kws": 1},
    "resnet8": {"model_resnet8": 1, "model_resnet8_8_harts": 8},
    "vww": {"model_vww": 1},
}


def model_files(name: str, folder: Path) -> dict[str, str]:
    from tilecore import npy
    from tilecore.model import compiler, emitter, reader

    program = compiler.compile_graph(reader.read(folder / "model.tflite"))
    sample, expected = (
        emitter.c_string(npy.load(folder / f"{side}_0.npy").tobytes())
        for side in ("input", "output")
    )
    rows = "".join(
        f'    bench_register((workload){{"{row}", {harts}, bench_run_model, &model}});\n'
        for row, harts in MODELS[name].items()
    )
    workloads = (
        f'{emitter.MARKER}\n#include "{name}.h"\n#include "compiled_model.h"\n\n'
        f"static const compiled_model model = {{\n"
        f"{name}_init, {name}_run, {name}_inputs, {name}_outputs,{sample},{expected}}};\n\n"
        f"WORKLOADS({name})\n{{\n{rows}}}\n"
    )
    return emitter.model_files(program, name) | {f"{name}_workloads.c": workloads}


def prepare(models: Path, only: str, app: Path) -> str:
    files: dict[str, str] = {}
    for name, rows in MODELS.items():
        folder = models / "mlperf-tiny" / f"{name}_int8"
        wanted = [row for row in rows if re.search(only, row)]
        if wanted and folder.is_dir():
            files |= model_files(name, folder)
        elif wanted:
            print(f"SKIP {' '.join(wanted)}: there is no {folder}", file=sys.stderr)
    if not files:
        return PLAIN_APP

    from tilecore.model import emitter

    emitter.write(files, app)
    sources = " ".join(f"$(APP_DIR)/{name}" for name in files if name.endswith(".c"))
    rules = (
        f"APP_SOURCES := {sources} $(wildcard {PLAIN_APP}/*.c)\n"
        f"APP_CFLAGS += -I{PLAIN_APP}\ninclude {PLAIN_APP}/app.mk\n"
    )
    write(app / "app.mk", rules.encode())
    return str(app)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", required=True, type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--out", required=True, type=Path)
    options = parser.parse_args()
    try:
        print(prepare(options.models, options.only, options.out))
    except (TilecoreError, re.error, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Makes a benchmark program of tests/bench and some compiled models, and prints its folder. It
needs packages, and moves to the virtual environment for them, only if a model is wanted."""

import argparse
import os
import re
import sys
from pathlib import Path

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.files import write

PLAIN_APP = "tests/bench"
# For each, its folder among MLPerf Tiny's. The others come from packages.
MODELS = {
    **{name: f"{name}_int8" for name in ("ad", "kws", "resnet8", "vww")},
    **dict.fromkeys(("resnet8_float", "resnet8_float_unfused"), "resnet8_float"),
    **dict.fromkeys(
        ("ocr_classifier", "ocr_classifier_unfused", "minilm_layer", "minilm_layer_unfused"), ""
    ),
    "smollm2_layer": "",
}


def _rows(name: str) -> dict[str, int]:
    """Its workloads, and their harts."""
    if name == "smollm2_layer":
        return {f"model_{name}_at_{position}": 1 for position in (32, 512)}
    return {f"model_{name}": 1} | ({f"model_{name}_8_harts": 8} if name == "resnet8" else {})


def _wanted(options: argparse.Namespace) -> dict[str, Path | None]:
    found = {}
    for name, place in MODELS.items():
        folder = options.models / "mlperf-tiny" / place if place else None
        rows = [row for row in _rows(name) if re.search(options.only, row)]
        if options.int8_only and not place.endswith("_int8"):
            continue
        if rows and (not folder or folder.is_dir()):
            found[name] = folder
        elif rows and not options.in_venv:
            print(f"SKIP {' '.join(rows)}: there is no {folder}", file=sys.stderr)
    return found


def prepare(options: argparse.Namespace) -> str:
    if not (wanted := _wanted(options)):
        return PLAIN_APP
    if not options.in_venv:
        firmware.make("model-wheels" if None in wanted.values() else "venv", {})
        python = str(firmware.build_root() / "venv/bin/python")
        os.execv(python, [python, "-m", __spec__.name, "--in-venv", *sys.argv[1:]])

    from tilecore.model import bench_models, emitter

    files: emitter.Files = {}
    for name, folder in wanted.items():
        files |= bench_models.files(name, _rows(name), folder, options.out)
    emitter.write(files, options.out)
    sources = " ".join(f"$(APP_DIR)/{name}" for name in files if name.endswith(".c"))
    rules = (
        f"APP_SOURCES := {sources} $(wildcard {PLAIN_APP}/*.c)\n"
        f"APP_CFLAGS += -I{PLAIN_APP}\ninclude {PLAIN_APP}/app.mk\n"
    )
    write(options.out / "app.mk", rules.encode())
    return str(options.out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", required=True, type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--int8-only", action="store_true", help="for a board's small image")
    parser.add_argument("--in-venv", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        print(prepare(options))
    except (TilecoreError, re.error, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

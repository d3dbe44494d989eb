"""Puts a project's files together, and writes them."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from string import Template

from tilecore import firmware
from tilecore.errors import TilecoreError
from tilecore.files import write_all
from tilecore.generator import host_files, main_file, row_skeletons, templates
from tilecore.generator.kernel_file import KernelFile
from tilecore.generator.layout import Layout

FORMATTER = "clang-format-22"


def render(layout: Layout) -> dict[str, bytes]:
    """The contents of each file, by name."""
    kernel = KernelFile(layout)
    fields = {
        "name": layout.spec.name,
        "prefix": layout.prefix,
        "PREFIX": layout.prefix.upper(),
        **kernel.fields(),
        **host_files.fields(layout, kernel),
        **main_file.fields(layout),
        **(row_skeletons.fields(layout) if layout.by_rows else {}),
    }
    kind = "rows_" * layout.by_rows
    fields["planning"] = Template(templates.read(f"{kind}planning.c")).substitute(fields)
    sources = {
        **{f"{layout.prefix}_{name}": name for name in ("op.h", "op.c")},
        **{f"{layout.prefix}_{name}": kind + name for name in ("tiling.h", "kernel.c")},
        **{name: name for name in ("main.c", "testing.h", "testing.c", "Makefile")},
        ".gitignore": "gitignore",
    }
    files = {
        name: Template(templates.read(source)).substitute(fields).encode()
        for name, source in sources.items()
    }
    for name in ".clang-format", ".clang-tidy":
        files[name] = (firmware.source_root() / name).read_bytes()
    files[".tilecore"] = os.fsencode(firmware.PROJECT_MAKEFILE) + b"\n"
    return files


def write(files: dict[str, bytes], folder: Path, force: bool) -> None:
    """Nothing in `folder` changes until every file is ready."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise TilecoreError(f"{folder} is not a folder")
    existing = [name for name in files if os.path.lexists(folder / name)]
    if existing and not force:
        raise TilecoreError(f"{folder} already has {', '.join(existing)}; --force overwrites them")
    for name in existing:
        if (folder / name).is_dir():
            raise TilecoreError(f"{folder / name} is a folder, where the project needs a file")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".new-") as staging:
        for name, contents in files.items():
            Path(staging, name).write_bytes(contents)
        # Only the linter's own formatter knows where it would break every long line.
        if shutil.which(FORMATTER):
            sources = [name for name in files if name.endswith((".c", ".h"))]
            subprocess.run([FORMATTER, "-i", *sources], cwd=staging, check=False)
        for name in existing:  # A link is replaced, and what it leads to is left alone.
            if (folder / name).is_symlink():
                (folder / name).unlink()
        write_all((folder / name, Path(staging, name).read_bytes()) for name in files)

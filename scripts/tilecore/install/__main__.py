"""Takes DESTDIR, PREFIX and the Makefile's variables. Uses only the standard library."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from tilecore import runner
from tilecore.errors import TilecoreError
from tilecore.install import embedded

PRIVATE = Path("lib/tilecore")
TEMPLATES = {
    "tilecore.pc": "lib/pkgconfig",
    "tilecoreConfig.cmake": "lib/cmake/tilecore",
    "tilecoreConfigVersion.cmake": "lib/cmake/tilecore",
    "toolchain.cmake": "lib/cmake/tilecore",
    "tilecore.mk": "share/tilecore",
    "tilecore-run": "bin",
    "tilecore-finish": "bin",
}
EMBEDDED_TEMPLATES = {
    "embedded/tilecore.pc": "lib/pkgconfig",
    "embedded/tilecoreConfig.cmake": "lib/cmake/tilecore",
    "tilecoreConfigVersion.cmake": "lib/cmake/tilecore",
    "embedded/tilecore.mk": "share/tilecore",
}
# What tilecore-run puts in place of the marks in QEMU's command.
MARKS = {
    "/@ELF@": "$elf",
    "/@FLASH@": "${flash//,/,,}",
    "/@PLUGIN@": "${private//,/,,}/check.so",
    "@VLEN@": "$vlen",
    "@HARTS@": "$harts",
    "@ARGS,@": "$args",
    "@ARGS,,@": "${args//,/,,}",
}


def shell_command(marked: str) -> str:
    def word(text: str) -> str:
        parts = re.split(f"({'|'.join(MARKS)})", text)
        return "".join(f'"{MARKS[p]}"' if p in MARKS else shlex.quote(p) for p in parts if p)

    return " ".join(map(word, shlex.split(marked)))


def finishing(made: dict[str, str]) -> list[str]:
    """The commands that take a linked ELF, in order."""
    return [made[name] for name in ("AFTER_LINK", "ADD_CHECKSUM") if made[name]]


def fields(made: dict[str, str]) -> dict[str, str]:
    """The values for the templates. Flags that name installed files are the templates' own."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    compiling = [f for f in made["TARGET_CFLAGS"].split() if not f.startswith(("-I", "-std="))]
    # Kept from GCC's driver, which would link a libubsan that does not exist.
    compiling = [re.sub("^-fsanitize", r"-Wp,\g<0>", flag) for flag in compiling]
    linking = made["LINK_FLAGS"].replace(made["LIBC_FLAGS"], "").split()
    linking = [flag for flag in linking if not flag.startswith("-T")]
    # GCC takes picolibc's specs only once, and one command may both compile and link.
    libc = f"-isystem{made['PICOLIBC_DIR']}/include -ftls-model=local-exec"
    finish = " && ".join(f'{step} "$elf"' for step in finishing(made))
    finish = finish.replace(made["LINK_PACKAGES"], '"$packages"').replace("scripts/", '"$scripts"/')
    return {
        **made,
        "VERSION": project["version"],
        "CFLAGS": " ".join([f"-march={made['ARCH']}", *compiling, libc]),
        "LDFLAGS": " ".join([made["PICOLIBC_FLAGS"], *linking]),
        "FINISH": finish or "# This SDK's images lack nothing.",
        "QEMU_PLAIN": shell_command(made["QEMU_PLAIN"]),
        "QEMU_WITH_ARGS": shell_command(made["QEMU_WITH_ARGS"]),
    }


def complete_library(library: Path, made: dict[str, str]) -> None:
    """Adds all else that the Makefile links, so that a user's flags may follow their objects."""
    prefix = made["TOOL_PREFIX"]
    objects = [*made["BOOT_OBJECTS"].split(), made["ENGINE_OBJECT"]]
    with tempfile.TemporaryDirectory() as folder:
        if made["LIBC_FLAGS"]:
            objects.append(f"{folder}/fast_libc.o")
            flags = f"-march={made['ARCH']} -mabi={made['ABI']} -r -nostdlib {made['LIBC_FLAGS']}"
            subprocess.run([f"{prefix}gcc", *flags.split(), "-o", objects[-1]], check=True)
        # Not qs, which replaces namesakes: the boot code and the runtime each have a platform.c.o.
        subprocess.run([f"{prefix}ar", "q", library, *objects], check=True)


def copy_files(root: Path, copies: dict[Path, Path]) -> None:
    for target, source in copies.items():
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / target)


def add_board(root: Path, made: dict[str, str]) -> None:
    """What it takes to link an image for one of our boards, and to run it."""
    helpers = ["scripts/tilecore/runner.py", "scripts/publish.sh"]
    helpers += re.findall(r"scripts/\S+", " ".join(finishing(made)))
    copies = {
        PRIVATE / "memory.ld": Path(made["MEMORY_MAP"]),
        PRIVATE / "sections.ld": Path("linker/sections.ld"),
        **{PRIVATE / name: Path(name) for name in helpers},
    }
    if made["CHECK_PLUGIN"]:
        copies[PRIVATE / "check.so"] = Path(made["CHECK_PLUGIN"])
    copy_files(root, copies)
    if made["AFTER_LINK"]:
        unwanted = shutil.ignore_patterns("__pycache__", "bin")  # These hold this build's paths.
        shutil.copytree(made["LINK_PACKAGES"], root / PRIVATE / "packages", ignore=unwanted)
    complete_library(root / "lib/libtilecore.a", made)


def assemble(root: Path, made: dict[str, str]) -> None:
    copies = {
        **{path: path for path in Path("include/tilecore").rglob("*.h")},
        # Not beside the host's own cblas.h, which it would replace or hide.
        **{Path("include/tilecore/cblas", path.name): path for path in Path("include").glob("*.h")},
        Path("lib/libtilecore.a"): Path(made["LIBRARY"]),
        Path("share/tilecore/LICENSE"): Path("LICENSE"),
    }
    copy_files(root, copies)
    if made["HOSTED"]:
        embedded.state_workers(root / "include", made["HARTS"])
        embedded.complete_library(root / "lib/libtilecore.a", made)
    else:
        add_board(root, made)

    values = fields(made)
    for name, folder in (EMBEDDED_TEMPLATES if made["HOSTED"] else TEMPLATES).items():
        text = (Path(__file__).parent / f"{name}.in").read_text(encoding="utf-8")
        path = root / folder / Path(name).name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(re.sub(r"@([A-Z_]+)@", lambda mark: values[mark[1]], text), "utf-8")
        path.chmod(0o755 if folder == "bin" else 0o644)


def install(destdir: str, prefix: str, made: dict[str, str]) -> Path:
    """Every file is ready before the first one replaces an older SDK's."""
    folder = Path(prefix).expanduser().absolute()
    if not prefix or re.search(r"[^\w /.+@~=-]", str(folder)):
        raise TilecoreError(
            f"PREFIX is '{prefix}'; make, pkg-config and CMake need a path of only letters, "
            "digits, spaces and /._+@~=-"
        )
    folder = Path(destdir + str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".tilecore-") as staging:
        assemble(Path(staging), made)
        files = [path.relative_to(staging) for path in Path(staging).rglob("*") if path.is_file()]
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.move(staging / file, folder / file)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("destdir")
    parser.add_argument("prefix")
    parser.add_argument("variables", nargs="+", metavar="NAME=VALUE")
    options = parser.parse_args()
    made = dict(setting.split("=", 1) for setting in options.variables)
    try:
        folder = install(options.destdir, options.prefix, made)
    except (TilecoreError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"tilecore: {error}")
    print(f"Installed tilecore for {made['BOARD_NAME']} ({made['ARCH']}) in {folder}")


if __name__ == "__main__":
    with runner.tidy_exit():
        main()

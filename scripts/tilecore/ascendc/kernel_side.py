"""Reading kernels' source for what Ascend's compiler would learn from it."""

import re
from dataclasses import dataclass
from pathlib import Path

SOURCES = (".cpp", ".cc", ".cxx")
HEADERS = (".h", ".hpp")

_COMMENT_OR_STRING = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S
)
_ENTRY = re.compile(r"\b__global__\b[^;{}()]*?\bvoid\s+(?:__\w+__\s+)*(\w+)\s*\(([^;{}]*)\)\s*\{")
_LAUNCH = re.compile(r"(\w+)\s*(?:<[^;(){}]*?>\s*)?(<<<)[^;]*?(>>>)\s*\(")


def read(path: Path) -> str:
    """Bytes that are not UTF-8, as in GBK comments, pass through as they are."""
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


def write(files: dict[str, str], folder: Path) -> None:
    """A file that would not change keeps its age. The caller holds the build's lock."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if path.name not in files:
            path.unlink()
    for name, text in files.items():
        path, contents = folder / name, text.encode(errors="surrogateescape")
        if not path.is_file() or path.read_bytes() != contents:
            path.write_bytes(contents)


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def code_of(text: str) -> str:
    """With spaces for comments and strings, so that all else keeps its place."""
    return _COMMENT_OR_STRING.sub(lambda found: re.sub(r".", " ", found[0]), text)


def files_in(folder: Path, suffixes: tuple[str, ...], pattern: str = "*") -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.suffix in suffixes)


@dataclass
class Kernel:
    path: Path
    code: str  # its own
    reached: str  # with that of the headers beside it and below it

    @staticmethod
    def at(path: Path) -> "Kernel":
        code = code_of(read(path))
        headers = files_in(path.parent, HEADERS, "**/*")
        return Kernel(path, code, "\n".join([code, *(code_of(read(each)) for each in headers)]))

    @property
    def entries(self) -> dict[str, list[str]]:
        """The parameters of each kernel function."""
        return {
            name: [
                each.strip() for each in parameters.split(",") if each.strip() not in ("", "void")
            ]
            for name, parameters in _ENTRY.findall(self.code)
        }

    @property
    def ratio(self) -> int:
        """A kernel that uses the matrix unit too has two vector cores to each of its blocks."""
        if stated := re.search(r"KERNEL_TASK_TYPE_DEFAULT\s*\(\s*(\w+)", self.reached):
            return 2 if stated[1] == "KERNEL_TYPE_MIX_AIC_1_2" else 1
        return (
            2
            if "REGIST_MATMUL_OBJ" in self.reached and "ASCENDC_CUBE_ONLY" not in self.reached
            else 1
        )

    @property
    def depends_on_types(self) -> bool:
        return "DTYPE_" in self.reached

    @property
    def keys(self) -> list[str]:
        """The tiling keys that it tests for, as they are written."""
        tests = r"TILING_KEY_IS\s*\(\s*([\w:]+)\s*\)|TILING_KEY_VAR\s*==\s*([\w:]+)"
        return list(dict.fromkeys(a or b for a, b in re.findall(tests, self.reached)))

    @property
    def needs_constant_key(self) -> bool:
        return bool(re.search(r"(constexpr|#\s*(el)?if\b)[^;{\n]*TILING_KEY_", self.reached))

    def without_chevrons(self) -> str:
        """Its text, line for line, with each <<<...>>> as the C++ that ascendc/launch.h takes."""
        text = read(self.path)
        for found in reversed(list(_LAUNCH.finditer(self.code))):
            (start, inside), (end, after) = found.span(2), found.span(3)
            opening = f' ->* ::tc_ascend::Chevrons("{found[1]}", {self.ratio}, '
            text = f"{text[:start]}{opening}{text[inside:end]}){text[after:]}"
        return text

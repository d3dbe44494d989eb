"""Prints docs/api.md, made from the public headers. Uses only the standard library."""

import re
from collections.abc import Iterator
from pathlib import Path

from tilecore import sources

INTRODUCTION = """\
# API reference

`<tilecore/tilecore.h>` includes all that a program or a kernel needs. Each header also stands
alone, in C and in C++. `make docs` writes this page from the headers.
"""

_COMMENT = re.compile(r"/\*(.*?)\*/\n?", re.DOTALL)
_NOT_API = (
    r"(?s)^#ifdef __cplusplus\n.*?^#(else|endif).*?$",  # C++'s spelling of the same things
    r"^(#(include|if|else|endif).*|#define (\w+_H|TC_\w+_DECLS)|TC_\w+_DECLS)\n",
    r"^/\* clang-format o\w+ \*/\n",
)


def _without_bodies(text: str) -> str:
    text = re.sub(r"(?m)^(#define \w+(?:\(.*?\))?).*\\\n(?:.*\\\n)*.*", r"\1 ...", text)
    text = re.sub(r"(?ms)\n\{\n.*?^\}$", ";", text)
    text = text.replace("TC_INLINE ", "static inline ")
    for pattern in _NOT_API:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return text


def _prose(comment: str) -> str:
    """Markdown that shows the comment as written: indented lines are examples."""
    lines = []
    for line in re.sub(r"(?m)^ \* ?", "", comment.strip()).splitlines():
        if line.startswith("    "):
            lines += ["", line, ""]
        else:
            pieces = line.split("`")
            pieces[::2] = (re.sub(r"([*<]|(?<!\w)_|(?<=\])\()", r"\\\1", p) for p in pieces[::2])
            lines.append("`".join(pieces))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _blocks(header: str) -> Iterator[str]:
    """A comment that starts a line is prose. What lies between two of them is code."""
    for piece in re.split(r"(?ms)(^/\*.*?\*/\n)", _without_bodies(header)):
        if comment := _COMMENT.fullmatch(piece):
            yield _prose(comment[1])
        elif piece.strip():
            code = re.sub(r"\n{3,}", "\n\n", piece.strip())
            yield f"```c\n{code}\n```"


def public_headers() -> list[Path]:
    """Relative to include/, with the top folder's first."""
    include = sources.root() / "include"
    found = (path.relative_to(include) for path in include.rglob("*.h"))
    found = (path for path in found if "detail" not in path.parts)
    return sorted(found, key=lambda path: (len(path.parts) == 1, len(path.parts), path))


def page() -> str:
    contents, sections = ["| Header | For |", "|---|---|"], []
    for header in public_headers():
        blocks = list(_blocks((sources.root() / "include" / header).read_text("utf-8")))
        if blocks and header.name != "tilecore.h":
            purpose = re.split(r"(?<=\.) ", " ".join(blocks[0].split()))[0].replace("|", "\\|")
            anchor = re.sub(r"[./]", "", str(header))
            contents.append(f"| [{header}](#{anchor}) | {purpose} |")
            sections += [f"## {header}", *blocks]
    return "\n\n".join([INTRODUCTION.strip(), "\n".join(contents), *sections]) + "\n"


if __name__ == "__main__":
    print(page(), end="")

"""Why a part of a model cannot be compiled, and one message for all such parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tilecore.errors import TilecoreError

LAYERS_NAMED, CAUSES_SHOWN = 3, 20


@dataclass(eq=False)
class Origin:
    """A layer of the file."""

    index: int
    name: str
    result: str = ""  # its first output's type and shape


class UnsupportedError(Exception):
    """`cause` is what layers that differ only in their details have in common."""

    def __init__(self, cause: str, details: str = "") -> None:
        super().__init__(f"{cause} ({details})" if details else cause)
        self.cause = cause
        self.origin: Origin | None = None  # the innermost layer


class Problem(NamedTuple):
    origin: Origin | None
    error: UnsupportedError


def require(condition: object, cause: str, details: str = "") -> None:
    if not condition:
        raise UnsupportedError(cause, details)


def printable(text: str) -> str:
    """A name from a file, as it may go on a terminal."""
    return "".join(char if char.isprintable() else "?" for char in str(text))


def _line(problems: list[Problem]) -> str:
    origins = [problem.origin for problem in problems if problem.origin]
    if not origins:
        return str(problems[0].error)
    numbers = list(dict.fromkeys(str(origin.index) for origin in origins))
    where = f"layer{'s' * (len(numbers) > 1)} {', '.join(numbers[:LAYERS_NAMED])}"
    if len(numbers) > LAYERS_NAMED:
        where += f" and {len(numbers) - LAYERS_NAMED} more"
    return f"{where}, {', '.join(dict.fromkeys(o.name for o in origins))}: {problems[0].error}"


def refuse(problems: Iterable[Problem]) -> TilecoreError:
    """A line for each cause, with the details of its first layer."""
    by_cause: dict[str, list[Problem]] = {}
    for problem in problems:
        by_cause.setdefault(problem.error.cause, []).append(problem)
    lines = [printable(_line(alike)) for alike in by_cause.values()]
    if len(lines) > CAUSES_SHOWN:
        lines[CAUSES_SHOWN:] = [f"and {len(lines) - CAUSES_SHOWN} more causes"]
    return TilecoreError("\n  ".join(["the model has unsupported parts:", *lines]))

"""Sets a model up to be profiled, and says which layer each recorded launch belongs to."""

from collections.abc import Iterator
from dataclasses import replace

from tilecore.model import arena
from tilecore.model.graph import Array
from tilecore.model.program import Layer, Port, Program


def with_guards_as_outputs(program: Program) -> Program:
    """They tell which branches were taken."""
    guards = dict.fromkeys(launch.guard for launch in program.launches if launch.guard)
    shown = replace(program, outputs=program.outputs + [Port("", guard, None) for guard in guards])
    shown.arena_bytes = arena.arrange(arena.lifetimes(shown))
    return shown


def layers_launched(program: Program, results: list[list[Array]]) -> Iterator[Layer]:
    for outputs in results:
        values = {port.view: output for port, output in zip(program.outputs, outputs, strict=True)}
        for layer in program.layers:
            yield from (layer for each in layer.launches if not each.guard or values[each.guard])

"""What `tilecore model` prints."""

from collections.abc import Iterator

from tilecore.model import arena, emitter
from tilecore.model.execution import Result
from tilecore.model.program import Program, describe

PLAN_BYTES = 1856  # on a 64-bit core; fewer on a 32-bit one


def layers(program: Program) -> Iterator[str]:
    yield f"{'layer':>5}  {'operator':<18} {'output':<26}{'MACs':>14}"
    for index, layer in enumerate(program.layers):
        output = describe(layer.output.dtype, layer.output.shape)
        yield f"{index:5}  {layer.name:<18} {output:<26}{layer.macs:14,}"
    yield f"{'':5}  {'total':<45}{sum(layer.macs for layer in program.layers):14,}"


def memory(program: Program, result: Result | None) -> Iterator[str]:
    alive = arena.largest_live_set(arena.lifetimes(program))
    plans = result.plan_bytes if result else PLAN_BYTES * len(program.launches)
    yield f"flash: {len(emitter.lay_out_constants(program)):,} bytes of constants, besides code"
    yield f"RAM: {program.arena_bytes + plans + (result.workspace_bytes if result else 0):,} bytes"
    yield f"  arena: {program.arena_bytes:,} bytes (at most {alive:,} are alive at once)"
    yield f"  plans: {plans:,} bytes"
    if result:
        yield f"  workspace: {result.workspace_bytes:,} bytes"
    else:
        yield "  workspace: not counted; it depends on the device, and init gives it"

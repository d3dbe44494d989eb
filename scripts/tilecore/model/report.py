"""What `tilecore model` prints."""

from collections.abc import Iterator

from tilecore.model import arena, emitter, linking
from tilecore.model.execution import Image, Result
from tilecore.model.program import Layer, Program
from tilecore.model.refusal import printable

NAME_WIDTH = 32


def label(layer: Layer) -> str:
    name = printable(layer.name)
    return name if len(name) <= NAME_WIDTH else f"{name[: NAME_WIDTH - 3]}..."


def layers(program: Program) -> Iterator[str]:
    yield f"{'layer':>9}  {'operator':<{NAME_WIDTH}} {'output':<26}{'MACs':>14}"
    for layer in program.layers:
        yield f"{layer.number:>9}  {label(layer):<{NAME_WIDTH}} {layer.output:<26}{layer.macs:14,}"
    yield f"{'':9}  {'total':<{NAME_WIDTH + 27}}{sum(each.macs for each in program.layers):14,}"


def memory(program: Program, image: Image | None, result: Result | None) -> Iterator[str]:
    """With no image, it says what is left out."""
    constants, room = len(emitter.lay_out_constants(program)), linking.plan_room(program)
    alive = arena.largest_live_set(arena.lifetimes(program))
    own = program.arena_bytes + room
    workspace = result.workspace_bytes if result else 0
    workspace_known = result or not linking.may_need_workspace(program)

    if image:
        yield f"flash: {image.flash:,} bytes"
        yield f"  constants: {constants:,} bytes"
        yield f"  code: {image.flash - constants:,} bytes, with the library, boot and main.c"
        total = image.variables + image.harts + workspace
        yield f"RAM: {total:,} bytes{'' if workspace_known else ', besides the workspace'}"
    else:
        yield f"flash: {constants:,} bytes of constants, besides code"
        yield f"RAM: {own:,} bytes, besides stacks, local buffers and the runtime's variables"
    yield f"  arena: {program.arena_bytes:,} bytes (at most {alive:,} are alive at once)"
    yield f"  plans: {room:,} bytes{_use_of_room(room, result) if result else ''}"
    if workspace_known:
        yield f"  workspace: {workspace:,} bytes"
    else:
        yield "  workspace: not counted; it depends on the device, and a run gives it"
    if image:
        yield f"  the runtime's variables: {image.variables - own:,} bytes"
        yield f"  stacks and local buffers: {image.harts:,} bytes, for the board's most harts"
    else:
        yield "Give --board or --arch to link it, and see the whole of both."


def _use_of_room(room: int, result: Result) -> str:
    if result.plan_bytes <= room:
        return f" ({result.plan_bytes:,} are used)"
    return f" (some are made in every run; define MODEL_PLAN_ROOM as {result.plan_bytes})"

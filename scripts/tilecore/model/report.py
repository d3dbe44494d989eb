"""What `tilecore model` prints."""

from collections.abc import Iterable, Iterator, Sequence

from tilecore.model import arena, emitter, linking
from tilecore.model.execution import Image, Result
from tilecore.model.graph import Shape
from tilecore.model.program import Layer, Program
from tilecore.model.source import Source

NAME_WIDTH = 32


def notes(source: Source, shapes: Sequence[Shape] | None, program: Program) -> Iterator[str]:
    """What the compiler had to settle."""
    for index, terminal in enumerate(source.inputs):
        if index in program.pinned:
            value = program.pinned[index].tolist()
            yield f"The graph depends on '{terminal.name}', so that is now a constant: {value}"
        elif terminal.free_axes or terminal.any_rank:
            shape = shapes[index] if shapes else terminal.shape
            yield f"Input {terminal} is compiled as {list(shape)}"


def _lead(number: str, name: str, output: str = "") -> str:
    name = name if len(name) <= NAME_WIDTH else f"{name[: NAME_WIDTH - 3]}..."
    return f"{number:>9}  {name:<{NAME_WIDTH}} {output:<26}"


def layers(program: Program) -> Iterator[str]:
    yield f"{_lead('layer', 'operator', 'output')}{'MACs':>14}"
    for layer in program.layers:
        yield f"{_lead(layer.number, layer.name, layer.output)}{layer.macs:14,}"
    yield f"{_lead('', 'total')}{sum(layer.macs for layer in program.layers):14,}"


def times(launches: Iterable[tuple[Layer, str, float]]) -> Iterator[str]:
    """From each launch that ran: its layer, its operator and its cycles."""
    by_layer: dict[Layer, list[tuple[str, float]]] = {}
    for layer, operator, cycles in launches:
        by_layer.setdefault(layer, []).append((operator, cycles))
    total, all_macs = sum(cycles for ran in by_layer.values() for _, cycles in ran) or 1, 0

    def figures(cycles: float, macs: int) -> str:
        rate = f"{macs / (cycles or 1):.2f}" if macs else ""
        return f"{cycles:14,.0f}{cycles / total:8.1%}{rate:>11}"

    yield f"{_lead('layer', 'operator', 'output')}{'cycles':>14}   share  MAC/cycle  launches"
    for layer, ran in by_layer.items():
        macs = layer.macs * len(ran) // len(layer.launches)
        all_macs += macs
        operators = ", ".join(dict.fromkeys(operator for operator, _ in ran))
        own = figures(sum(cycles for _, cycles in ran), macs)
        yield f"{_lead(layer.number, layer.name, layer.output)}{own}  {operators}"
    yield _lead("", "total") + figures(total, all_macs)


def memory(
    program: Program, image: Image | None, result: Result | None, linkable: bool = True
) -> Iterator[str]:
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
    if program.states:
        yield f"    of which state: {sum(state.view.size for state in program.states):,} bytes"
    yield f"  plans: {room:,} bytes{_use_of_room(room, result) if result else ''}"
    if workspace_known:
        yield f"  workspace: {workspace:,} bytes"
    else:
        yield "  workspace: not counted; it depends on the device, and a run gives it"
    if image:
        yield f"  the runtime's variables: {image.variables - own:,} bytes"
        yield f"  stacks and local buffers: {image.harts:,} bytes, for the board's most harts"
    elif linkable:
        yield "Give --board or --arch to link it, and see the whole of both."


def _use_of_room(room: int, result: Result) -> str:
    if result.plan_bytes <= room:
        return f" ({result.plan_bytes:,} are used)"
    return f" (some are made in every run; define MODEL_PLAN_ROOM as {result.plan_bytes})"

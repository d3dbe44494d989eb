"""The parts of a project that differ in the row-wise and the reduction skeleton, which both walk
the last axis with the sweep."""

from tilecore.errors import TilecoreError
from tilecore.generator import c_text, host_files
from tilecore.generator.c_text import guarded, indented
from tilecore.generator.layout import Layout

# What a plan has room for beside each other; see tc_sweep_plan.
MOST_TENSORS, MOST_ATTRIBUTE_WORDS = 6, 11

COMMENTS = {
    False: "Each tile holds some whole rows. An input that is one row has a tile of one row, as "
    "tc_mul_per_col takes. A tensor that was left out has no rows.",
    True: "An input's tile holds a piece of some rows, and an output's has one element for each of "
    "them. That stays over all the pieces: set it at the first, add to it at each, and finish it "
    "at the last. An input that is one row has a tile of one row.",
}


def require_room(layout: Layout) -> None:
    words = len(host_files.parameters(layout, layout.attributes))
    if layout.model not in layout.loaded:
        raise TilecoreError(f"the {layout.skeleton} skeleton needs an input")
    if len(layout.tensors) > MOST_TENSORS or words > MOST_ATTRIBUTE_WORDS:
        raise TilecoreError(
            f"the {layout.skeleton} skeleton has room for {MOST_TENSORS} tensors and "
            f"{MOST_ATTRIBUTE_WORDS} attributes, of which a list takes two; the spec has "
            f"{len(layout.tensors)} and {words}"
        )


def fields(layout: Layout) -> dict[str, str]:
    require_room(layout)
    operands = [f"TC_TRY(add_input(&sweep, {layout.port(each)}, shape));" for each in layout.loaded]
    operands += [f"add_output(&sweep, {port});" for port in range(len(layout.spec.outputs))]
    scratch = [f"sweep.operand[{layout.port(layout.model)}].scratch = (uint16_t)each;"]
    if layout.reduces:
        output = [".rows = TC_AXES(ROWS),", ".stride = {[ROWS] = 1},"]
        cutting = "sweep.part[COLS] = TC_WHOLE; /* A row may come in pieces, all to one block. */"
        scratch.append(f"sweep.operand[{len(layout.loaded)}].scratch = (uint16_t)each;")
    else:
        strides = ".stride = {[COLS] = 1, [ROWS] = (ptrdiff_t)sweep->length[COLS]},"
        output = [".cols = TC_AXES(COLS),", ".rows = TC_AXES(ROWS),", strides]
        cutting = "sweep.tile[COLS] = TC_WHOLE; /* A row must fit the local buffer. */"
    return {
        "output_layout": indented(output, 2),
        "row_cutting": indented([cutting]),
        "operands": indented(operands),
        "scratch": indented(scratch),
        "compute_comment": c_text.comment(COMMENTS[layout.reduces]),
        "compute": indented(_compute(layout)),
        "large_shapes": "TC_SHAPE(7, 101, 71)" + ", TC_SHAPE(2, 20011)" * layout.reduces,
    }


def _compute(layout: Layout) -> list[str]:
    names = [layout.name[each] for each in layout.streamed]
    lines = [f"const tc_tile {name} = step->tile[{i}];" for i, name in enumerate(names)]
    if layout.reduces:
        lines.append("const bool is_first = !(step->begun >> COLS & 1);")
        lines.append("const bool is_last = !(step->unfinished >> COLS & 1);")
        names += ["is_first", "is_last"]
    else:
        lines.append(guarded("tiling->row_length == 0", "return;"))
    outputs = ", ".join(layout.name[each] for each in layout.spec.outputs)
    message = c_text.literal(f"write compute() in {layout.prefix}_kernel.c")
    return [
        *lines,
        *(f"(void){name};" for name in ["tiling", *names]),
        "",
        c_text.comment(f"Replace this line with calls such as tc_row_sum that fill {outputs}.", 4),
        c_text.call("tc_abort(", ["TC_ERROR_KERNEL", message], ");", 4),
    ]

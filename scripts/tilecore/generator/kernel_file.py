"""The parts of NAME_kernel.c that depend on the spec."""

from tilecore.generator import c_text, templates
from tilecore.generator.c_text import guarded, indented
from tilecore.generator.expressions import TileCode
from tilecore.generator.layout import Layout
from tilecore.generator.spec import Tensor


class KernelFile:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._code = TileCode(layout) if layout.formula else None
        self._converted = [each for each in layout.streamed if layout.is_converted(each)]
        # Tiles in the work type, one for each of these names, and perhaps one of bools.
        self.scratch = [layout.name[each] for each in self._converted]
        self.scratch += self._code.scratch if self._code else []
        self.mask = self._code.mask if self._code else ""

    def fields(self) -> dict[str, str]:
        layout = self._layout
        outputs = layout.spec.outputs
        helpers = ["widen"] * any(each in layout.loaded for each in self._converted)
        helpers += ["narrow"] * any(each in outputs for each in self._converted)
        helpers += ["whole_power"] * bool(self._code and self._code.uses_whole_power)
        return {
            "kernel_members": indented(self._members()),
            "kernel_helpers": "".join(templates.read(f"{name}.c") + "\n" for name in helpers),
            "copy_in": indented(
                [self._if_given(each, self._load(each)) for each in layout.loaded]
                or ["(void)self, (void)offset, (void)length; /* There are no inputs. */"]
            ),
            "compute": indented(self._compute()),
            "copy_out": indented(self._if_given(each, self._store(each)) for each in outputs),
            "kernel_set_up": indented(self._set_up()),
        }

    def _port(self, tensor: Tensor) -> str:
        return f"self->{self._layout.name[tensor]}"

    def _tile(self, tensor: Tensor) -> str:
        if tensor in self._converted:
            return self._layout.derived(tensor, "tile")
        return self._layout.name[tensor]

    def _if_given(self, tensor: Tensor, statement: str) -> str:
        optional = self._layout.may_be_absent(tensor)
        return guarded(f"{self._port(tensor)}.queue" if optional else "", statement)

    def _indent(self, tensor: Tensor) -> int:
        return 8 if self._layout.may_be_absent(tensor) else 4

    def _members(self) -> list[str]:
        names = [self._layout.name[each] for each in self._layout.streamed]
        members = [f"port {name};" for name in names]
        if self.scratch:
            members.append(f"tc_tile scratch[{len(self.scratch)}]; /* in the work type */")
        return members + [f"tc_tile {self.mask};"] * bool(self.mask)

    def _load(self, tensor: Tensor) -> str:
        port = self._port(tensor)
        arguments = [f"{port}.queue", f"window(&{port}, offset, length)"]
        return c_text.call("tc_queue_load(", arguments, ");", self._indent(tensor))

    def _store(self, tensor: Tensor) -> str:
        queue = f"{self._port(tensor)}.queue"
        arguments = [queue, f"tc_dequeue({queue})"]
        return c_text.call("tc_queue_store(", arguments, ");", self._indent(tensor))

    def _obtain(self, tensor: Tensor) -> str:
        port, tile = self._port(tensor), self._tile(tensor)
        function, arguments = "tc_dequeue", [f"{port}.queue"]
        if tensor not in self._layout.loaded:
            function = "tc_queue_alloc_for"
            arguments.append(f"window(&{port}, offset, length)")
        if not self._layout.may_be_absent(tensor):
            return c_text.call(f"tc_tile {tile} = {function}(", arguments, ");", indent=4)
        statement = self._if_given(tensor, c_text.call(f"{tile} = {function}(", arguments, ");", 8))
        return f"tc_tile {tile} = {{0}}; /* no rows if it was left out */\n{statement}"

    def _compute(self) -> list[str]:
        layout = self._layout
        outputs = layout.spec.outputs
        lines = [*map(self._obtain, layout.streamed), *self._work_tiles(), "", *self._step(), ""]
        for each in outputs:
            if each in self._converted:
                lines.append(f"narrow({self._tile(each)}, {layout.name[each]});")
        for each in [*outputs, *layout.loaded]:
            function = "tc_enqueue" if each in outputs else "tc_queue_free"
            statement = f"{function}({self._port(each)}.queue, {self._tile(each)});"
            lines.append(self._if_given(each, statement))
        return lines

    def _work_tiles(self) -> list[str]:
        lines = []
        rooms = {name: f"scratch[{i}]" for i, name in enumerate(self.scratch)}
        tensors = {self._layout.name[each]: each for each in self._converted}
        for name, room in (rooms | ({self.mask: self.mask} if self.mask else {})).items():
            function, arguments = "tc_tile_reshape", [f"self->{room}", "1", "length"]
            if tensor := tensors.get(name):
                arguments = [self._tile(tensor), f"{function}({', '.join(arguments)})"]
                function = "widen" if tensor in self._layout.loaded else "working_tile"
            lines.append(c_text.call(f"tc_tile {name} = {function}(", arguments, ");", indent=4))
        return lines

    def _step(self) -> list[str]:
        layout = self._layout
        if self._code and layout.formula:
            return [c_text.comment(layout.formula.text, indent=4), *self._code.statements]
        outputs = ", ".join(layout.name[each] for each in layout.spec.outputs)
        advice = f"Replace the next two lines with calls such as tc_add that fill {outputs}."
        message = c_text.literal(f"write compute() in {layout.prefix}_kernel.c")
        return [
            c_text.comment(advice, indent=4),
            guarded("length > 0", c_text.call("tc_abort(", ["TC_ERROR_KERNEL", message], ");", 8)),
        ]

    def _set_up(self) -> list[str]:
        layout = self._layout
        lines = []
        for each in layout.streamed:
            side = "input" if each in layout.loaded else "output"
            kind, port = "TC_QUEUE_IN" if side == "input" else "TC_QUEUE_OUT", layout.port(each)
            if each.dynamic:
                lines.append(
                    f"/* The first of a list: tc_{side}_item({port}, i) gives the others. */"
                )
            arguments = [f"tc_{side}({port})", kind, "tiling->tile_length"]
            head = f"self.{layout.name[each]} = open_port("
            statement = c_text.call(head, arguments, ");", self._indent(each))
            optional = layout.may_be_absent(each)
            lines.append(guarded(f"block->{layout.argument(each)}" if optional else "", statement))
        for each in layout.inputs[len(layout.loaded) :]:
            lines.append(f"/* No queue is left for {each.name}, tc_input({layout.port(each)}). */")
        work = "tc_scratch(tiling->work_type, 1, tiling->tile_length);"
        if len(self.scratch) == 1:
            lines.append(f"self.scratch[0] = {work}")
        elif self.scratch:
            lines.append(f"for (int i = 0; i < {len(self.scratch)}; i++)")
            lines.append(indented([f"self.scratch[i] = {work}"]))
        if self.mask:
            lines.append(f"self.{self.mask} = tc_scratch(TC_BOOL, 1, tiling->tile_length);")
        return lines

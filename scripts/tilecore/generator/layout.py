"""What the files of one project agree on: names, the tensors that stream, and the work types."""

from tilecore.errors import TilecoreError
from tilecore.generator import c_text, precision
from tilecore.generator.formula import Formula, Temporary, Variable
from tilecore.generator.spec import Attribute, Spec, Tensor

MAX_QUEUES = 16
SKELETONS = ("elementwise", "row-wise", "reduction")

# What the templates use in the functions that name variables after ports and attributes.
_TEMPLATE_NAMES = """
    args computed count fabs i known length llabs narrow offset passed plan port reference rint self
    scratch shape tile_length tiling types whole_power widen window work_type working_tile
    workspace workspace_bytes
"""
_ROW_NAMES = ("COLS", "ROWS", "is_first", "is_last", "reduced", "row_length", "state", "step")
_FUNCTIONS = {"sqrt", "exp", "log", "sin", "cos", "tanh", "erf", "floor", "ceil", "pow"}
_OWN_SUFFIXES = ("op", "plan", "tiling", "launch", "get_workspace_size")


class Layout:
    def __init__(self, spec: Spec, formula: Formula | None, skeleton: str = SKELETONS[0]) -> None:
        self.skeleton = skeleton
        self.by_rows, self.reduces = skeleton != "elementwise", skeleton == "reduction"
        if formula and self.by_rows:
            raise TilecoreError(
                f"--compute is elementwise, and cannot fill the {skeleton} skeleton"
            )
        self.spec = spec
        self.formula = formula
        self.prefix = c_text.snake_case(spec.name)
        self.tensors = spec.inputs + spec.outputs

        used = set(formula.nodes()) if formula else {*spec.inputs, *spec.attributes}
        self.attributes = [each for each in spec.attributes if each in used]
        self.inputs = [each for each in spec.inputs if each in used]
        room = MAX_QUEUES - len(spec.outputs)
        if formula and len(self.inputs) > room:
            raise TilecoreError(f"--compute: uses more than {MAX_QUEUES} tensors")
        self.loaded = self.inputs[:room]
        self.streamed = [*self.loaded, *spec.outputs]
        # The tensor whose shape the others take.
        candidates = [each for each in self.loaded or spec.inputs if not each.optional]
        self.model = (candidates or self.loaded or spec.outputs)[0]

        self._name_variables()
        self._choose_work_types()

    def _name_variables(self) -> None:
        own = [f"{self.prefix}_{suffix}" for suffix in _OWN_SUFFIXES]
        own += _ROW_NAMES * self.by_rows
        self.names = c_text.Names([*_TEMPLATE_NAMES.split(), *_FUNCTIONS, *own])
        self.name: dict[Variable | Attribute, str] = {}
        targets = self.formula.assignments if self.formula else {}
        temporaries = [each for each in targets if isinstance(each, Temporary)]
        variables: list[Variable | Attribute] = [*self.tensors, *self.spec.attributes, *temporaries]
        for each in variables:
            wanted = c_text.snake_case(each.name)
            if each in self.spec.outputs and wanted in self.name.values():
                wanted += "_out"
            self.name[each] = self.names.fresh(wanted)
        self._derived: dict[tuple[Variable | Attribute, str], str] = {}

    def derived(self, variable: Variable | Attribute, suffix: str) -> str:
        """The name of something that goes with a variable, such as x_count."""
        if (variable, suffix) not in self._derived:
            stem = self.name[variable].rstrip("_")
            self._derived[variable, suffix] = self.names.fresh(f"{stem}_{suffix}")
        return self._derived[variable, suffix]

    def _choose_work_types(self) -> None:
        outputs = [each for each in self.spec.outputs if not self.may_be_absent(each)]
        # One tensor for each distinct column of types: together they decide the work type.
        columns = {each.types: each for each in reversed([*self.loaded, *outputs])}
        self.deciders = list(reversed(columns.values()))
        self.work_types = [
            precision.work_type(
                self.formula,
                [each.types[row] for each in self.loaded],
                [each.types[row] for each in outputs],
            )
            for row in range(len(self.model.types))
            if self.formula
        ]

    def may_be_absent(self, tensor: Tensor) -> bool:
        """In the kernel. Inference refuses a call that lacks the model, or a formula's input."""
        needed = tensor is self.model or (self.formula is not None and tensor in self.inputs)
        return tensor.optional and not needed

    def is_converted(self, tensor: Tensor) -> bool:
        """Whether compute() may have to work in another tile than the tensor's own."""
        if not self.formula:
            return False
        return self.may_be_absent(tensor) or list(tensor.types) != self.work_types

    def port(self, tensor: Tensor) -> int:
        return (self.spec.inputs if tensor in self.spec.inputs else self.spec.outputs).index(tensor)

    def argument(self, tensor: Tensor) -> str:
        side = "in" if tensor in self.spec.inputs else "out"
        return f"call->args.{side}[{self.port(tensor)}]"

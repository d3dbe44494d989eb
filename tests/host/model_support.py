"""Compiling and running models, as `tilecore model` does but on many samples in one boot."""

import tflite_builder
from tilecore.model import compiler, execution, linking, reader


def compile_network(network, folder, sized_by=None, **style):
    path = folder / "model.tflite"
    path.write_bytes(tflite_builder.serialize(network, **style))
    graph = reader.read(path)
    shapes = sized_by and compiler.input_shapes(graph, sized_by, ["input"] * len(sized_by))
    return compiler.compile_graph(graph, shapes)


def run_program(program, samples, **variables):
    with execution.scratch_project(execution.project(program, samples, "model")) as app:
        result = execution.run(program, samples, app, variables, timeout=900)
    assert result.plan_bytes <= linking.plan_room(program), "some plans are made in every run"
    assert linking.may_need_workspace(program) or not result.workspace_bytes
    return result

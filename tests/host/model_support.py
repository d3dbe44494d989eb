"""Compiling and running models, as `tilecore model` does but on many samples in one boot."""

import sys

import tflite_builder
from devices import device
from support import ROOT
from tilecore import cli
from tilecore.model import compiler, execution, linking, reader, remote

WHEELS = ROOT / "build/model-wheels"


def command(monkeypatch, capsys):
    """A function that runs `tilecore`, and gives its status and all that it printed."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["tilecore", *map(str, words)])
        return cli.main(), "".join(capsys.readouterr())

    return run


def run_remotely(program, samples, configuration):
    """It builds nothing."""
    return remote.run(device(configuration), program, [program.unpinned(each) for each in samples])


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

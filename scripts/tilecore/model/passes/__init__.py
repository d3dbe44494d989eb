"""Each pass is a function from a graph to one with the same results."""

from tilecore.model.graph import Graph
from tilecore.model.passes import chains, layouts, patterns, products, quantized


def improve(graph: Graph, fuse: bool = True) -> Graph:
    """Without `fuse`, it does only what is needed, so that fusion can be measured."""
    graph = quantized.use_int8_kernels(graph)
    if fuse:
        graph = products.absorb_neighbours(patterns.recognise(graph))
    return layouts.choose(chains.join(graph, fuse))

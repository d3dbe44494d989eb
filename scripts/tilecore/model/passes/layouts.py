from tilecore.model.graph import Graph
import os
def choose(graph: Graph) -> Graph:
    for node in graph.nodes():
        if node.op == "Conv":
            r = node.output.rank
            last = os.environ.get("LAST", "1") == "1"
            node.output.order = (0, *range(2, r), 1) if last else tuple(range(r))
            if last and node[1].data is not None:
                node[1].order = (*range(2, r), 1, 0)
    return graph

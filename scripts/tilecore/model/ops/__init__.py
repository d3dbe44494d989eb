"""Functions that add operations to a graph: the library's own, and others composed from those."""

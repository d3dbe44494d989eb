"""Each reader turns the layers of one kind of file into the graph."""

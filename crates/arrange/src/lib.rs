//! Places for the nodes and edges of a graph.

//! Reduction of graphs.

//! Breadth-first search of a model, on many threads.

//! Step-by-step simulation, with open inputs and a tree of the paths tried.

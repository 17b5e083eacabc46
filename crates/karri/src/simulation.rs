//! Step-by-step simulation.

//! Strong and branching bisimulation.

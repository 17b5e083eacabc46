//! What each layout guarantees, on seeded graphs.

mod diamonds;
mod faults;
mod graphs;
mod layered;
mod placed;

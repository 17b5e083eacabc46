//! `draw --network`.

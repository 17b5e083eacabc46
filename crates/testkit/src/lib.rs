//! Naive twins and seeded random inputs, for karri's tests.

pub mod naive;

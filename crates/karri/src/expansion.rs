//! The symbolic execution tree.

#[derive(Clone, Debug)]
pub struct Expansion;

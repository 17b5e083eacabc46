//! The definitions and uses of names.

#[derive(Clone, Debug)]
pub struct Index;

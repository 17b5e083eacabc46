//! Formatting source files, and their parse trees.

#[derive(Clone, Debug)]
pub struct Formatted;

#[derive(Clone, Debug)]
pub struct Tree;

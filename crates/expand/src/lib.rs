//! The symbolic execution tree of a program.

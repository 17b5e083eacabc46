//! The parse tree, for people to read.

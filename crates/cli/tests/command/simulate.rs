//! The simulator in a terminal.

//! Pictures of the compiler's Petri net.

//! The compiler's Petri net of a program, as a picture.

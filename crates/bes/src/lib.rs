//! Boolean equation systems.

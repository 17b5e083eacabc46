//! A verification toolbox for concurrent systems.

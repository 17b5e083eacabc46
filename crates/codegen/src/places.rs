//! Where each unit of a state waits.

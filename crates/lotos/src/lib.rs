//! The LOTOS front end.

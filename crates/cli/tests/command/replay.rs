//! `simulate --replay` and `--explain`.

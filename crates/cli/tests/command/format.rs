//! `fmt` and `check --tree`.

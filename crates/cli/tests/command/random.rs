//! `simulate --random`.

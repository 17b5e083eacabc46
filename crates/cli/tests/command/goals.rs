//! `find --goal`.

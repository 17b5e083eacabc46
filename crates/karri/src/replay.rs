//! Evidence in the terms of the source.

#[derive(Clone, Debug)]
pub struct Replay;

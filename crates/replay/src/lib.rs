//! Follows a trace through a model, in the terms of its source.

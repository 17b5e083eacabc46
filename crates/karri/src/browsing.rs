//! Looks at a graph of any size, a few states at a time.

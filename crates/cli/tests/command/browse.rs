//! The door of the graph view.

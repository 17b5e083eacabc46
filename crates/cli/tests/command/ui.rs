//! The workbench's server.

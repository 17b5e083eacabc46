//! Lays tokens and comments out in lines, for the formatters.

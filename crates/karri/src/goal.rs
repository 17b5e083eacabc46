//! Reaching given actions.

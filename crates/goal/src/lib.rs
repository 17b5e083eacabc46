//! A search for given actions, steered by a static distance.

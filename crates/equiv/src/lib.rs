//! Comparison of two models.

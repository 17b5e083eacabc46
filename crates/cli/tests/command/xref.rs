//! `xref`, and the warnings of `check`.

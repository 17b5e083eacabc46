//! Charts and pictures of evidence.

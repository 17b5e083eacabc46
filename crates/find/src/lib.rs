//! Search for the runs of a model that match a SEQ pattern. `docs/searching.md` has the language.
//!
//! A pattern is lowered to a property that one path can prove. In the product of the model with it,
//! the matches are the paths to states without successors, and every search is a search for those.
//!
//! Tested against a matcher written from the definition, on random graphs and patterns.

mod listing;
mod loops;
mod lower;
mod pattern;
mod search;
mod warnings;
mod words;

pub use pattern::{Pattern, Reading, check, compile};
pub use search::{Matches, Omission, Options, Search, find};
pub use words::Word;

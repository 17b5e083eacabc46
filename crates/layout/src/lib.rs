//! Lays tokens and comments out in lines, for the formatters.
//!
//! A language never writes text. It marks the gaps between the tokens of a [`Page`], and puts runs
//! of tokens in groups, in any order. So no rule can lose or move a token, none mentions comments,
//! and none needs to recurse.
//!
//! The printing is that of Oppen, *Prettyprinting* (1980), with all widths known beforehand, so it
//! is linear. It also keeps a group open if its author did. No width depends on a line break that
//! printing can add, which makes it stable.
//!
//! ```
//! use karri_layout::{Class, Lexeme, Page};
//!
//! fn letters(text: &str) -> Vec<Lexeme> {
//!     let letters = (0..).zip(text.bytes()).filter(|(_, byte)| !byte.is_ascii_whitespace());
//!     letters.map(|(start, _)| Lexeme { class: Class::Name, start, end: start + 1 }).collect()
//! }
//! let mut page = Page::new("B\nx  y E", letters, 2);
//! page.group(0, 3, 0);
//! page.block(1, 2);
//! assert_eq!(page.finish().unwrap(), "B\n  x y\nE\n");
//! ```

mod comments;
mod lexeme;
mod measure;
mod page;
mod print;
mod tree;

pub use lexeme::{Class, Lexeme};
pub use page::{Page, Rank};
pub use tree::{Node, Nodes};

use karri_source::Span;

/// The columns of a line.
const WIDTH: usize = 100;

/// What a language's formatter gives.
#[derive(Clone, Debug)]
pub struct Laid {
    pub text: String,
    /// The names of the files that the original imports.
    pub imports: Vec<Span>,
}

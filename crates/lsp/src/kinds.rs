//! The protocol's words for each kind of definition.

use gen_lsp_types::{CompletionItemKind as Item, SymbolKind as Symbol};
use karri::index::Kind;

use crate::colours::Colour;

pub struct Look {
    pub symbol: Symbol,
    pub item: Item,
    pub colour: Colour,
}

pub fn look(kind: Kind) -> Look {
    let (symbol, item, colour) = match kind {
        Kind::Module => (Symbol::Module, Item::Module, Colour::Namespace),
        Kind::Process => (Symbol::Method, Item::Method, Colour::Method),
        Kind::Gate | Kind::Exception => (Symbol::Event, Item::Event, Colour::Event),
        Kind::Type => (Symbol::Class, Item::Class, Colour::Type),
        Kind::Sort => (Symbol::Struct, Item::Struct, Colour::Struct),
        Kind::Channel => (Symbol::Interface, Item::Interface, Colour::Interface),
        Kind::Constructor => (Symbol::EnumMember, Item::EnumMember, Colour::EnumMember),
        Kind::Operation => (Symbol::Function, Item::Function, Colour::Function),
        Kind::Field => (Symbol::Field, Item::Field, Colour::Property),
        Kind::Variable | Kind::Loop => (Symbol::Variable, Item::Variable, Colour::Variable),
        Kind::Parameter => (Symbol::Variable, Item::Variable, Colour::Parameter),
    };
    Look { symbol, item, colour }
}

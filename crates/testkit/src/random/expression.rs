//! Random well-typed expressions over the sorts of `types.lotos`.

use super::dice::{Dice, LARGE_NUMBERS};

/// A sort, and how its values may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Colour,
    Pair,
    Message,
    Nat,
    Cell,
    Colours,
    Nats,
    Tree,
    Palette,
    /// Numbers too large to compute on by rewriting, and things that hold them.
    Large,
    Packet,
    LargeNats,
    /// Lists of 40 items.
    LongColours,
    LongNats,
}

use Kind::*;

/// The kinds that a program may choose from, by weight. Each also has `Bool` and `Colour`.
pub(super) const KINDS: [(u32, Kind); 13] = [
    (3, Pair),
    (3, Message),
    (8, Nat),
    (3, Cell),
    (4, Colours),
    (4, Nats),
    (2, Tree),
    (2, Palette),
    (2, Large),
    (1, Packet),
    (1, LargeNats),
    (1, LongColours),
    (1, LongNats),
];

impl Kind {
    pub fn sort(self) -> String {
        match self {
            Large => "Nat".into(),
            LargeNats | LongNats => "Nats".into(),
            LongColours => "Colours".into(),
            _ => format!("{self:?}"),
        }
    }

    pub fn is_finite(self) -> bool {
        matches!(self, Bool | Colour | Pair | Message)
    }

    /// Predicates that leave a few values of an infinite sort, with `#` for the variable.
    pub fn bounds(self) -> &'static [&'static str] {
        match self {
            Nat => &["(# lt 2)", "(# lt 3)", "(# le 1)", "(3 gt #)", "((# gt 0) and (# lt 3))"],
            Cell => &["(count (#) lt 2)"],
            Colours => &["(length (#) lt 2)"],
            _ => &[],
        }
    }

    /// Maps all values into a few, which keeps a recursion finite.
    fn clamp(self) -> &'static str {
        match self {
            Nat => "(# mod 3)",
            Cell => "wrap (#)",
            Colours | LargeNats => "take (2, #)",
            Nats => "wrap (take (2, #))",
            Tree => "prune (2, #)",
            _ => "#",
        }
    }
}

/// A result, a text with `#` for each operand, and the operands.
type Form = (Kind, &'static str, &'static [Kind]);

#[rustfmt::skip]
const TOTAL_FORMS: &[Form] = &[
    (Bool, "true", &[]), (Bool, "false", &[]), (Bool, "not (#)", &[Bool]),
    (Bool, "(# and #)", &[Bool, Bool]), (Bool, "(# or #)", &[Bool, Bool]),
    (Bool, "(# xor #)", &[Bool, Bool]), (Bool, "same (#, #)", &[Colour, Colour]),
    (Bool, "same (#, #)", &[Message, Message]), (Bool, "same (#, #)", &[Nats, Nats]),
    (Bool, "same (#, #)", &[LargeNats, LargeNats]), (Bool, "same (#, #)", &[LongNats, LongNats]),
    (Bool, "flag (#)", &[Pair]), (Bool, "isdata (#)", &[Message]), (Bool, "marked (#)", &[Cell]),
    (Bool, "(# lt #)", &[Nat, Nat]), (Bool, "(# ge #)", &[Nat, Nat]), (Bool, "(# eq #)", &[Nat, Nat]),
    (Bool, "(# ne #)", &[Nat, Nat]), (Bool, "has (#, #)", &[Colour, Palette]),
    (Bool, "(length (#) lt 2)", &[Colours]), (Bool, "(height (#) lt 2)", &[Tree]),
    (Colour, "red", &[]), (Colour, "green", &[]), (Colour, "blue", &[]),
    (Colour, "next (#)", &[Colour]), (Colour, "hue (#)", &[Pair]), (Colour, "hue (#)", &[Packet]),
    (Colour, "top (#)", &[Colours]), (Colour, "top (#)", &[LongColours]),
    (Pair, "pair (#, #)", &[Colour, Bool]), (Pair, "flip (#)", &[Pair]),
    (Message, "ping", &[]), (Message, "data (#)", &[Pair]), (Message, "ack (#)", &[Bool]),
    (Message, "reply (#)", &[Message]),
    (Nat, "0", &[]), (Nat, "1", &[]), (Nat, "2", &[]), (Nat, "Succ (#)", &[Nat]),
    (Nat, "(# + 1)", &[Nat]), (Nat, "(# + #)", &[Nat, Nat]), (Nat, "(# * #)", &[Nat, Nat]),
    (Nat, "(# div 2)", &[Nat]), (Nat, "(# mod 2)", &[Nat]), (Nat, "monus (#, #)", &[Nat, Nat]),
    (Nat, "min (#, #)", &[Nat, Nat]), (Nat, "either (#, #, #)", &[Bool, Nat, Nat]),
    (Nat, "rank (#)", &[Colour]), (Nat, "count (#)", &[Cell]), (Nat, "length (#)", &[Colours]),
    (Nat, "length (#)", &[LargeNats]), (Nat, "length (#)", &[LongNats]), (Nat, "sum (#)", &[Nats]),
    (Nat, "height (#)", &[Tree]),
    (Cell, "cell (#, #)", &[Nat, Bool]), (Cell, "wrap (#)", &[Cell]),
    (Colours, "none", &[]), (Colours, "push (#, #)", &[Colour, Colours]),
    (Colours, "append (#, #)", &[Colours, Colour]), (Colours, "reverse (#)", &[Colours]),
    (Colours, "take (1, #)", &[Colours]), (Colours, "take (3, #)", &[LongColours]),
    (Nats, "nil", &[]), (Nats, "cons (#, #)", &[Nat, Nats]), (Nats, "append (#, #)", &[Nats, Nat]),
    (Nats, "rotate (#)", &[Nats]), (Nats, "take (3, #)", &[LongNats]),
    (Tree, "leaf", &[]), (Tree, "node (#, #, #)", &[Tree, Bool, Tree]),
    (Tree, "node (#, true, leaf)", &[Tree]), (Tree, "mirror (#)", &[Tree]),
    (Palette, "blank", &[]), (Palette, "insert (#, #)", &[Colour, Palette]),
    (Palette, "remove (#, #)", &[Colour, Palette]),
    (Large, "$", &[]), (Large, "1", &[]), (Large, "either (#, #, #)", &[Bool, Large, Large]),
    (Large, "load (#)", &[Packet]), (Packet, "packet (#, #)", &[Colour, Large]),
    (LargeNats, "nil", &[]), (LargeNats, "cons (#, #)", &[Large, LargeNats]),
    (LargeNats, "reverse (#)", &[LargeNats]),
    (LongColours, "stripes (40, #)", &[Colour]), (LongColours, "rotate (#)", &[LongColours]),
    (LongColours, "reverse (#)", &[LongColours]),
    (LongNats, "wave (10)", &[]), (LongNats, "rotate (#)", &[LongNats]),
    (LongNats, "reverse (#)", &[LongNats]),
];

#[rustfmt::skip]
const PARTIAL_FORMS: &[Form] = &[
    (Bool, "same (before (#), red)", &[Colour]), (Bool, "flag (payload (#))", &[Message]),
    (Bool, "(previous (#) eq 0)", &[Nat]), (Colour, "before (#)", &[Colour]),
    (Colour, "head (#)", &[Colours]), (Pair, "payload (#)", &[Message]),
    (Nat, "previous (#)", &[Nat]), (Nat, "head (#)", &[Nats]), (Colours, "tail (#)", &[Colours]),
    (Nats, "tail (#)", &[Nats]), (Tree, "left (#)", &[Tree]), (Large, "head (#)", &[LargeNats]),
];

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub kind: Kind,
    /// A parameter is already clamped.
    pub is_parameter: bool,
}

impl Variable {
    pub fn declaration(&self) -> String {
        format!("{} : {}", self.name, self.kind.sort())
    }
}

/// Writes expressions over some variables.
pub(super) struct Expressions<'a> {
    pub dice: &'a mut Dice,
    pub variables: &'a [Variable],
    pub allows_partial: bool,
}

impl Expressions<'_> {
    pub fn any(&mut self, kind: Kind) -> String {
        let depth = self.dice.weighted(&[(4, 0), (5, 1), (2, 2)]);
        self.nested(kind, depth)
    }

    /// The argument of a process call.
    pub fn argument(&mut self, kind: Kind) -> String {
        let text = self.any(kind);
        let is_clamped =
            self.variables.iter().any(|known| known.is_parameter && known.name == text);
        if is_clamped { text } else { kind.clamp().replace('#', &text) }
    }

    /// A guard or a predicate: a Boolean or an equation.
    pub fn premise(&mut self) -> String {
        match self.dice.any(self.variables) {
            Some(known) if self.dice.percent(20) => {
                format!("{} = {}", known.name, self.nested(known.kind, 1))
            }
            _ => self.nested(Bool, 1),
        }
    }

    fn nested(&mut self, kind: Kind, depth: usize) -> String {
        let variable = self.dice.any(self.variables.iter().filter(|known| known.kind == kind));
        if let Some(variable) = variable
            && self.dice.percent(if depth == 0 { 88 } else { 15 })
        {
            return variable.name.clone();
        }
        let is_known = |operand: &Kind| self.variables.iter().any(|known| known.kind == *operand);
        let mut forms = Vec::new();
        for form @ (_, _, operands) in TOTAL_FORMS.iter().filter(|form| form.0 == kind) {
            forms.push(match depth {
                0 => (u32::from(operands.is_empty()), form),
                _ => (if operands.iter().any(is_known) { 8 } else { 1 }, form),
            });
        }
        // On a variable, a partial operation fails in some states rather than in all.
        let partial = PARTIAL_FORMS.iter().filter(|form| form.0 == kind && is_known(&form.2[0]));
        forms.extend(partial.filter(|_| self.allows_partial && depth > 0).map(|form| (40, form)));
        if forms.iter().all(|(weight, _)| *weight == 0) {
            // A kind with no constant has its constructor first.
            forms[0].0 = 1;
        }
        let (_, text, operands) = self.dice.weighted(&forms);
        let mut text = text.replace('$', &self.dice.pick(&LARGE_NUMBERS).to_string());
        for operand in *operands {
            text = text.replacen('#', &self.nested(*operand, depth.saturating_sub(1)), 1);
        }
        text
    }
}

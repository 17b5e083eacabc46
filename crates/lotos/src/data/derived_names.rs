//! The operations that each shape has: their names in LOTOS, their profiles and their meanings.

use std::borrow::Cow;

use karri_source::Span;
use karri_types::Function::{self, *};

use self::Meaning::{Negated, Plain, Swapped};
use self::Slot::{Boolean, Natural, Own, Part};
use crate::syntax::{Constructor, Shape, Shorthand, Symbols};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning {
    Plain(Function),
    Negated(Function),
    /// With its two arguments the other way round.
    Swapped(Function),
    /// Whether a value has the constructor of this rank.
    Recognises(usize),
}

/// A sort in a profile.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Own,
    Boolean,
    Natural,
    /// The items' sort; a map's keys, then its items; or a field's, in the order of first mention.
    Part(usize),
}

pub(super) struct DerivedName {
    pub spelling: Cow<'static, str>,
    pub span: Span,
    pub infix: bool,
    pub meaning: Meaning,
    pub parameters: Vec<Slot>,
    pub result: Slot,
}

/// Names as `opns` would declare them, their meaning, and their profile.
type Row = (&'static [&'static str], Meaning, &'static [Slot], Slot);

const ITEM: Slot = Part(0);

const EQUALITY: &[Row] = &[
    (&["_eq_", "_==_"], Plain(Equal), &[Own, Own], Boolean),
    (&["_ne_", "_<>_"], Plain(NotEqual), &[Own, Own], Boolean),
];

/// Sets and maps have none, since it would be taken for inclusion.
const ORDER: &[Row] = &[
    (&["_lt_", "_<_"], Plain(Less), &[Own, Own], Boolean),
    (&["_le_", "_<=_"], Plain(LessOrEqual), &[Own, Own], Boolean),
    (&["_gt_", "_>_"], Plain(Greater), &[Own, Own], Boolean),
    (&["_ge_", "_>=_"], Plain(GreaterOrEqual), &[Own, Own], Boolean),
    (&["min", "_min_"], Plain(Minimum), &[Own, Own], Own),
    (&["max", "_max_"], Plain(Maximum), &[Own, Own], Own),
];

const ENUMERATION: &[Row] = &[
    (&["ord"], Plain(Ordinal), &[Own], Natural),
    (&["val"], Plain(FromOrdinal), &[Natural], Own),
    (&["succ"], Plain(Successor), &[Own], Own),
    (&["pred"], Plain(Predecessor), &[Own], Own),
];

const COLLECTION: &[Row] = &[
    (&["IsEmpty"], Plain(IsEmpty), &[Own], Boolean),
    (&["_IsIn_"], Plain(Member), &[ITEM, Own], Boolean),
    (&["_NotIn_"], Negated(Member), &[ITEM, Own], Boolean),
    (&["Remove"], Plain(Remove), &[ITEM, Own], Own),
];

const ENDS: &[Row] =
    &[(&["Head"], Plain(Head), &[Own], ITEM), (&["Tail"], Plain(Tail), &[Own], Own)];

const LIST: &[Row] = &[
    (&["Length"], Plain(Length), &[Own], Natural),
    (&["Nth"], Plain(Element), &[Own, Natural], ITEM),
    (&["Append"], Plain(Append), &[ITEM, Own], Own),
    (&["Delete"], Plain(Delete), &[ITEM, Own], Own),
    (&["Reverse"], Plain(Reverse), &[Own], Own),
    (&["_++_"], Plain(Union), &[Own, Own], Own),
];

const UNORDERED: &[Row] =
    &[(&["Card"], Plain(Length), &[Own], Natural), (&["_Union_"], Plain(Union), &[Own, Own], Own)];

const SET: &[Row] = &[
    (&["Insert"], Plain(Insert), &[ITEM, Own], Own),
    (&["_Ints_"], Plain(Intersection), &[Own, Own], Own),
    (&["_Minus_"], Plain(Difference), &[Own, Own], Own),
    (&["_IsSubsetOf_"], Plain(Subset), &[Own, Own], Boolean),
    (&["_Includes_"], Swapped(Subset), &[Own, Own], Boolean),
];

const MAP: &[Row] = &[
    (&["Insert"], Plain(Insert), &[Part(0), Part(1), Own], Own),
    (&["Get"], Plain(Lookup), &[Part(0), Own], Part(1)),
];

/// A name in the letter case of the tables above, if it is in one.
pub(crate) fn usual_spelling(name: &str) -> &str {
    let rows = [COLLECTION, ENDS, LIST, UNORDERED, SET, MAP].into_iter().flatten();
    let mut spellings = rows.flat_map(|row| row.0).map(|spelling| spelling.trim_matches('_'));
    spellings.find(|spelling| spelling.eq_ignore_ascii_case(name)).unwrap_or(name)
}

/// Of two with one name and profile, the first counts.
pub(super) fn derived_names(shorthand: &Shorthand, symbols: &Symbols) -> Vec<DerivedName> {
    let (mut names, tables): (_, &[&[Row]]) = match &shorthand.shape {
        Shape::Constructors(constructors) => {
            let is_enumeration = constructors.iter().all(|it| it.fields.is_empty());
            let tables: &[_] = if is_enumeration { &[ORDER, ENUMERATION] } else { &[ORDER] };
            (names_of_constructors(constructors, symbols), tables)
        }
        Shape::List { .. } => (Vec::new(), &[ORDER, COLLECTION, ENDS, LIST]),
        Shape::Set { .. } => (Vec::new(), &[COLLECTION, ENDS, UNORDERED, SET]),
        Shape::Map { .. } => (Vec::new(), &[COLLECTION, UNORDERED, MAP]),
    };
    for &(spellings, meaning, parameters, result) in
        tables.iter().copied().flatten().chain(EQUALITY)
    {
        names.extend(spellings.iter().map(|spelling| DerivedName {
            spelling: spelling.trim_matches('_').into(),
            span: shorthand.sort.span,
            infix: spelling.starts_with('_'),
            meaning,
            parameters: parameters.into(),
            result,
        }));
    }
    names
}

/// Selectors, setters and recognisers.
fn names_of_constructors(constructors: &[Constructor], symbols: &Symbols) -> Vec<DerivedName> {
    let named = |prefix: &str, name: crate::syntax::Name, meaning, parameters, result| {
        let spelling = format!("{prefix}{}", symbols.text(name.symbol)).into();
        DerivedName { spelling, span: name.span, infix: false, meaning, parameters, result }
    };
    let mut seen = foldhash::HashSet::default();
    let fields = constructors.iter().flat_map(Constructor::each_field).map(|(name, _)| name);
    let fields: Vec<_> = fields.filter(|name| seen.insert(name.symbol)).zip(0..).collect();
    let selectors =
        fields.iter().map(|&(name, at)| named("", name, Plain(Get(at)), vec![Own], Part(at)));
    let setters = fields
        .iter()
        .map(|&(name, at)| named("set_", name, Plain(Set(at)), vec![Own, Part(at)], Own));
    let recognisers = constructors.iter().zip(0..).map(|(constructor, rank)| {
        named("is_", constructor.name, Meaning::Recognises(rank), vec![Own], Boolean)
    });
    selectors.chain(setters).chain(recognisers).collect()
}

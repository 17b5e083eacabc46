//! A Petri net with units, as plain data. Places and units are indices in its lists.

/// A place holds one token at most, and so do the own places of a unit together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    /// The root first. A unit's descendants directly follow it.
    pub units: Vec<Unit>,
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
}

/// A sequential process, and around its subunits a parallel or a disable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// That of the process in which it starts. A name that several share has a number.
    pub name: String,
    pub parent: Option<usize>,
    /// The assignments that come before any transition.
    pub initially: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub unit: usize,
    pub is_marked: bool,
    /// Whether the unit has stopped there.
    pub is_stop: bool,
    /// The process and the text at which it waits.
    pub process: String,
    pub span: karri_source::Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    pub kind: Kind,
    /// Its name before any hiding: `i`, `exit` and `ε` are among them.
    pub gate: String,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// The units that it empties, with their subunits, before it marks its outputs. This is how
    /// a disable interrupts, wherever the tokens are.
    pub resets: Vec<usize>,
    /// What each unit that takes part does.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Visible,
    /// `i`, a hidden gate, or an `exit` that `>>` accepts.
    Hidden,
    /// No step of the model. It fires only with a transition that needs one of its tokens.
    Epsilon,
}

/// A unit's share of a transition. Its variables are its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part {
    pub unit: usize,
    /// The guards, choices of values and assignments that lead to the action, in their order.
    pub before: Vec<String>,
    /// With their predicate, as in `!1 ?x [x > 0]`.
    pub offers: String,
    pub after: Vec<String>,
}

impl Net {
    /// Whether a unit is `outer`, or one of its descendants.
    pub fn is_within(&self, unit: usize, outer: usize) -> bool {
        self.ancestors(unit).any(|it| it == outer)
    }

    /// From the unit itself to the root.
    pub fn ancestors(&self, unit: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(unit), |&it| self.units[it].parent)
    }
}

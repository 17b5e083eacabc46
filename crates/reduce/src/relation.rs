//! The relations and reductions, and their names.

use std::fmt;
use std::str::FromStr;

use karri_refine::Bisimulation;

/// An equivalence between graphs. Each also has a preorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Strong,
    Branching,
    /// Branching bisimulation with explicit divergence.
    DivBranching,
    /// Weak bisimulation.
    Observational,
    /// Internal steps may precede the answer to a visible step, but not follow it.
    Delay,
    /// Bisimulation of the sequences made of internal steps and then one visible step.
    TauStarA,
    /// Mutual simulation of the same sequences.
    Safety,
    /// Mutual simulation, with the internal action a label like any other.
    Simulation,
    /// The same traces, with the internal action a label like any other.
    Trace,
    /// The same visible traces.
    WeakTrace,
}

/// What [`reduce`](crate::reduce) does to a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// The smallest equivalent graph; for the trace relations, the smallest deterministic one.
    Modulo(Relation),
    /// Collapses internal cycles.
    TauCompression,
    /// Collapses internal cycles, and keeps one internal loop on each.
    TauDivergence,
    /// Collapses internal cycles, and skips the internal steps that decide nothing.
    TauConfluence,
}

impl Relation {
    pub const ALL: [Relation; 10] = [
        Relation::Strong,
        Relation::Branching,
        Relation::DivBranching,
        Relation::Observational,
        Relation::Delay,
        Relation::TauStarA,
        Relation::Safety,
        Relation::Simulation,
        Relation::Trace,
        Relation::WeakTrace,
    ];

    pub fn name(self) -> &'static str {
        Reduction::Modulo(self).name()
    }

    /// Whether it abstracts from internal steps, rather than take them as steps like any other.
    pub fn is_weak(self) -> bool {
        !matches!(self, Relation::Strong | Relation::Simulation | Relation::Trace)
    }

    /// The coarsest of the three bisimulations whose quotient keeps this relation and its preorder.
    pub fn finer_bisimulation(self) -> Bisimulation {
        match self {
            Relation::DivBranching => Bisimulation::DivBranching,
            _ if self.is_weak() => Bisimulation::Branching,
            _ => Bisimulation::Strong,
        }
    }
}

impl Reduction {
    pub const ALL: [Reduction; 13] = [
        Reduction::Modulo(Relation::Strong),
        Reduction::Modulo(Relation::Branching),
        Reduction::Modulo(Relation::DivBranching),
        Reduction::Modulo(Relation::Observational),
        Reduction::Modulo(Relation::Delay),
        Reduction::Modulo(Relation::TauStarA),
        Reduction::Modulo(Relation::Safety),
        Reduction::Modulo(Relation::Simulation),
        Reduction::Modulo(Relation::Trace),
        Reduction::Modulo(Relation::WeakTrace),
        Reduction::TauCompression,
        Reduction::TauDivergence,
        Reduction::TauConfluence,
    ];

    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    /// Our name, then those of CADP and mCRL2.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Reduction::Modulo(Relation::Strong) => &["strong", "bisim"],
            Reduction::Modulo(Relation::Branching) => &["branching", "branching-bisim"],
            Reduction::Modulo(Relation::DivBranching) => &["divbranching", "dpbranching-bisim"],
            Reduction::Modulo(Relation::Observational) => &["observational", "weak", "weak-bisim"],
            Reduction::Modulo(Relation::Delay) => &["delay"],
            Reduction::Modulo(Relation::TauStarA) => &["tau-star-a", "tau*.a", "tau*a", "tau-star"],
            Reduction::Modulo(Relation::Safety) => &["safety"],
            Reduction::Modulo(Relation::Simulation) => &["simulation", "sim"],
            Reduction::Modulo(Relation::Trace) => &["trace"],
            Reduction::Modulo(Relation::WeakTrace) => &["weak-trace"],
            Reduction::TauCompression => &["tau-compression"],
            Reduction::TauDivergence => &["tau-divergence"],
            Reduction::TauConfluence => &["tau-confluence"],
        }
    }
}

impl From<Relation> for Reduction {
    fn from(relation: Relation) -> Self {
        Reduction::Modulo(relation)
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Why a text names no relation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RelationError {
    #[error("`{text}` is not a relation; use one of: {}", .choices.join(", "))]
    Unknown { text: String, choices: Vec<&'static str> },
    #[error("`{0}` is a reduction and not a relation; the relation that it keeps is `branching`")]
    OnlyReduces(Reduction),
}

/// Letter case, hyphens, underscores and spaces do not matter.
impl FromStr for Reduction {
    type Err = RelationError;

    fn from_str(text: &str) -> Result<Self, RelationError> {
        let plain = |text: &str| text.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let wanted = plain(text);
        let is_wanted = |it: &Reduction| it.spellings().iter().any(|name| plain(name) == wanted);
        Reduction::ALL.into_iter().find(is_wanted).ok_or_else(|| RelationError::Unknown {
            text: text.to_owned(),
            choices: Reduction::ALL.map(Reduction::name).to_vec(),
        })
    }
}

impl FromStr for Relation {
    type Err = RelationError;

    fn from_str(text: &str) -> Result<Self, RelationError> {
        match text.parse() {
            Ok(Reduction::Modulo(relation)) => Ok(relation),
            Ok(reduction) => Err(RelationError::OnlyReduces(reduction)),
            Err(_) => Err(RelationError::Unknown {
                text: text.to_owned(),
                choices: Relation::ALL.map(Relation::name).to_vec(),
            }),
        }
    }
}

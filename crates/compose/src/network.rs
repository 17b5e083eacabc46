//! The flat form of any composition: parts, and the rules by which they move.

use std::ops::Range;
use std::sync::Arc;

use karri_lts::{Graph, Label, Labels, Model, REFUSAL};

/// A state is a state of each part. Only rules move: a label that is in no rule is blocked.
#[derive(Clone, Debug, Default)]
pub struct Network {
    pub parts: Vec<Part>,
    pub rules: Vec<Rule>,
    /// What has priority over rules. A rival is ready where one of its rules can fire, and those
    /// yield only to earlier rivals. Their labels mean nothing.
    pub rivals: Vec<Vec<Rule>>,
    /// The labels of the rules. The internal action is spelled `i`, unless that is a visible label.
    pub labels: Labels,
    /// The parts under each parallel operator of the source, inner operators first.
    pub groups: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// For messages: a file, or a process call.
    pub name: String,
    /// Parts that are known to be identical share it. It may start at any state.
    pub graph: Arc<Graph>,
}

/// A joint step: each combination of its moves' transitions is a transition of the whole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// At least one, by increasing part, and no part twice.
    pub moves: Vec<Move>,
    pub label: Label,
    /// It cannot fire where one of these rivals is ready.
    pub yields_to: Vec<usize>,
    /// Some of its moves are refusals. Where it could fire, nothing moves, and the whole has a loop
    /// of [`REFUSAL`] and the label: an interface was too strict, unless a later partner blocks it.
    pub is_refusal: bool,
    /// What its label was, if an operator has hidden it.
    pub unhidden: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub part: usize,
    /// In that part's own table.
    pub label: Label,
}

impl Rule {
    pub fn new(moves: Vec<Move>, label: Label) -> Self {
        Rule { moves, label, yields_to: Vec::new(), is_refusal: false, unhidden: None }
    }
}

impl Network {
    /// A graph on its own.
    pub fn of_graph(name: impl Into<String>, graph: Arc<Graph>) -> Self {
        let mut is_seen = vec![false; graph.labels().count()];
        let names = graph.labels().table();
        let labels = table_for(|text| names.find(text).is_some_and(|it| it != Label::INTERNAL));
        let occurring = graph.rows().labels.iter();
        let first = occurring.filter(|own| !std::mem::replace(&mut is_seen[own.index()], true));
        let rules = first.map(|&own| {
            let refused = names.text(own).strip_prefix(REFUSAL);
            let text = refused.unwrap_or(names.text(own));
            let is_internal = text == names.text(Label::INTERNAL);
            let label = if is_internal { Label::INTERNAL } else { labels.intern(text) };
            let moves = vec![Move { part: 0, label: own }];
            Rule { is_refusal: refused.is_some(), ..Rule::new(moves, label) }
        });
        let rules = rules.collect();
        drop(names);
        Network { parts: vec![Part { name: name.into(), graph }], rules, labels, ..Self::default() }
    }

    /// Hides, renames and cuts. Each label, the internal one too, becomes what `function` gives in
    /// the new table, `labels`, or is cut for `None`.
    /// `function` is called once for each label of a rule.
    pub fn relabel_into<E>(
        self,
        labels: Labels,
        mut function: impl FnMut(Label, &Labels, &Labels) -> Result<Option<Label>, E>,
    ) -> Result<Self, E> {
        let (mut rules, mut known) = (Vec::new(), vec![None; self.labels.count()]);
        for rule in self.rules {
            let new = match known[rule.label.index()] {
                Some(new) => new,
                None => function(rule.label, &self.labels, &labels)?,
            };
            known[rule.label.index()] = Some(new);
            rules.extend(new.map(|label| Rule { label, ..rule }));
        }
        let mut network = Network { rules, labels, ..self };
        network.rivals.iter_mut().flatten().for_each(|rule| rule.label = Label::INTERNAL);
        Ok(network)
    }

    /// Whether each internal step of a part is one of the whole, whatever the other parts do. Only
    /// then may a part be reduced by a relation that abstracts from such steps.
    pub fn keeps_internal_steps(&self) -> bool {
        let mut is_free = vec![false; self.parts.len()];
        for rule in &self.rules {
            match rule.moves[..] {
                [Move { part, label: Label::INTERNAL }] if rule.label == Label::INTERNAL => {
                    is_free[part] = true;
                }
                _ if rule.moves.iter().any(|it| it.label == Label::INTERNAL) => return false,
                _ => {}
            }
        }
        let has_none = |part: &Part| !part.graph.rows().labels.contains(&Label::INTERNAL);
        self.rivals.is_empty()
            && self.parts.iter().zip(is_free).all(|(part, is_free)| is_free || has_none(part))
    }
}

/// An empty table, whose internal action has the first usual spelling that is not visible.
pub(crate) fn table_for(is_visible: impl Fn(&str) -> bool) -> Labels {
    let mut spellings =
        ["i".into(), "tau".into()].into_iter().chain((1..).map(|it| format!("i{it}")));
    Labels::with_internal(&spellings.find(|text| !is_visible(text)).expect("they never end"))
}

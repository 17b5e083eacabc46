//! What a node can do once hidden steps are skipped, listed in full.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use karri_lts::Label;

use crate::nodes::Nodes;
use crate::rules::Answering;
use crate::space::Stop;

/// The node that takes the answering step, and the node where the answer ends. Where internal
/// steps may follow, each target comes once, and its source means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub source: u32,
    pub target: u32,
}

impl Nodes<'_> {
    /// Adds what hidden steps reach, nearest first, and drops duplicates.
    ///
    /// False if a node is open. Only a few of those are followed, as they may have no end.
    pub fn saturate(&mut self, nodes: &mut Vec<u32>) -> Result<bool, Stop> {
        let mut seen = std::mem::take(&mut self.is_marked);
        let mut is_new = |node: u32| {
            if seen.len() <= node as usize {
                seen.resize(node as usize + 1, false);
            }
            !std::mem::replace(&mut seen[node as usize], true)
        };
        nodes.retain(|&node| is_new(node));
        let (mut next, mut open) = (0, 0);
        while let Some(&node) = nodes.get(next) {
            next += 1;
            open += u64::from(self.is_open(node));
            if !self.is_open(node) || open <= self.allowance >> 10 {
                for step in self.skipped_steps(node)? {
                    let target = self.target(step)?;
                    nodes.extend(is_new(target).then_some(target));
                    self.work += 1;
                }
            }
        }
        nodes.iter().for_each(|&node| seen[node as usize] = false);
        self.is_marked = seen;
        Ok(open == 0)
    }

    /// Every answer of a node to a label, or to divergence. None if an open node may have more.
    pub fn answers(
        &mut self,
        node: u32,
        label: Option<Label>,
    ) -> Result<Option<Vec<Answer>>, Stop> {
        self.space.budget.poll()?;
        let mut sources = vec![node];
        if self.saturate(&mut sources)? { self.answers_from(sources, label) } else { Ok(None) }
    }

    /// The same, given the nodes that may take the answering step.
    pub fn answers_from(
        &mut self,
        sources: impl IntoIterator<Item = u32>,
        label: Option<Label>,
    ) -> Result<Option<Vec<Answer>>, Stop> {
        let (answering, mut answers) = (self.rules.answering, Vec::new());
        for source in sources {
            if label.map_or(self.is_divergent(source), |label| self.rules.skips(label)) {
                answers.push(Answer { source, target: source });
            }
            let steps =
                label.filter(|&it| answering == Answering::Branching || !self.rules.skips(it));
            for step in steps.map_or(Ok(0..0), |label| self.steps_with(source, label))? {
                answers.push(Answer { source, target: self.target(step)? });
            }
        }
        self.work += 1 + answers.len() as u64;
        if answering != Answering::Weak {
            return Ok(Some(answers));
        }
        let Some(&first) = answers.first() else { return Ok(Some(answers)) };
        let mut targets = answers.iter().map(|answer| answer.target).collect();
        let is_whole = self.saturate(&mut targets)?;
        Ok(is_whole.then(|| targets.iter().map(|&target| Answer { target, ..first }).collect()))
    }

    /// Each label that a node can show next, with the nodes that have a step with it.
    pub fn offers(&mut self, node: u32) -> Result<IndexMap<Label, Vec<u32>, RandomState>, Stop> {
        let (mut sources, mut offers) = (vec![node], IndexMap::<_, Vec<_>, _>::default());
        self.saturate(&mut sources)?;
        for source in sources {
            for step in self.row(source)?.filter(|&step| !self.rules.skips(self.label(step))) {
                let sources = offers.entry(self.label(step)).or_default();
                sources.extend((sources.last() != Some(&source)).then_some(source));
            }
        }
        Ok(offers)
    }
}

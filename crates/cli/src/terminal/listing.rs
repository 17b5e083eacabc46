//! Menus, states, paths and trees, cut to a size that can be read.

use karri::simulation::{Move, NodeId, Process, Refusal, State};

use super::commands::{Done, mistake};
use super::dialogue::Dialogue;
use super::reply::{Branch, Menu, Step};

/// How many moves or values are listed at once.
pub const PAGE: usize = 20;
/// How many steps are shown after a command that took many, and by `trace`.
pub const LAST_STEPS: usize = 10;
const TRACE_STEPS: usize = 100;
/// A larger tree shows only the nodes this near to where paths part or end.
const WHOLE_TREE: usize = 200;
const NEAR: usize = 3;

impl Dialogue<'_> {
    /// What follows every command that moves.
    pub(super) fn show_point(&mut self) -> Done {
        (self.filter, self.listed) = (String::new(), 0);
        if self.view.quiet { Ok(()) } else { self.list_moves(0, PAGE) }
    }

    pub(super) fn filter_menu(&mut self, text: &str) -> Done {
        self.filter = if text == "all" { String::new() } else { text.to_lowercase() };
        self.list_moves(0, if text == "all" { usize::MAX } else { PAGE })
    }

    pub(super) fn list_moves(&mut self, skipped: usize, most: usize) -> Done {
        let (moves, filter) = (self.moves()?, &self.filter);
        let holds = |text: &str| text.to_lowercase().contains(filter);
        let is_listed = |&(_, entry): &(usize, &Move)| {
            let chosen = entry.chosen.iter().map(|(name, value)| format!("{name} = {value}"));
            let mut texts = entry
                .event
                .actions
                .iter()
                .map(|it| &it.process)
                .chain([&entry.event.label, &entry.event.unhidden]);
            filter.is_empty()
                || texts.any(|it| holds(it))
                || holds(&chosen.collect::<Vec<_>>().join(", "))
        };
        let listed: Vec<_> = (1..).zip(&*moves).filter(is_listed).skip(skipped).collect();
        if listed.is_empty() && !moves.is_empty() {
            self.reply
                .notes
                .push(if skipped > 0 { "that was all" } else { "no move holds that text" }.into());
        }
        let here = self.simulation.here();
        let (node, steps, has_terminated) =
            (Some(here.id), here.steps, self.simulation.has_terminated());
        let page = self.page(&here.state.clone(), moves.len(), listed, most);
        let menu = Menu { node, steps, has_terminated, ..page };
        self.listed = skipped + menu.moves.len();
        self.reply.menu = Some(menu);
        Ok(())
    }

    /// They only decide which names get a number, so a limit is not worth an error.
    pub(super) fn running(&self, state: &State) -> Vec<Process> {
        self.simulation.stepper().places(state, &self.budget).unwrap_or_default()
    }

    /// The first of these moves of a state; for a program, all.
    pub(super) fn page(
        &mut self,
        state: &State,
        count: usize,
        listed: Vec<(usize, &Move)>,
        most: usize,
    ) -> Menu {
        let most = if self.view.json { usize::MAX } else { most };
        let more = listed.len().saturating_sub(most);
        let (listed, running) = (listed.into_iter().take(most), self.running(state));
        let moves = listed.map(|it| self.describer.entry(it, &running)).collect();
        Menu { node: None, steps: 0, count, has_terminated: false, moves, more }
    }

    pub(super) fn show_state(&mut self, state: &State) -> Done {
        let stepper = self.simulation.stepper();
        let processes = stepper.processes(state, &self.budget)?;
        self.reply.behaviour = self.describer.behaviour(stepper.outline(state), &processes);
        if self.reply.behaviour.is_empty() {
            self.reply.notes.push(format!("state {}", state.words().first().unwrap_or(&0)));
        }
        Ok(())
    }

    /// The last of the steps that lead from a node to the current point.
    pub(super) fn show_steps(&mut self, from: NodeId, most: usize) {
        let mut shown = Vec::new();
        let mut node = self.simulation.here();
        while let Some((parent, event)) =
            node.from.filter(|_| node.id != from && shown.len() < most)
        {
            let parent = self.simulation.node(parent).expect("a parent is a node");
            let action = self.describer.action(event, &self.running(parent.state));
            shown.push(Step { node: Some(node.id), skipped: 0, action });
            node = parent;
        }
        shown.reverse();
        if let Some((first, from)) = shown.first_mut().zip(self.simulation.node(from)) {
            first.skipped = node.steps - from.steps;
        }
        self.reply.path = shown;
    }

    fn wants_all(&self, word: &str) -> Result<bool, Refusal> {
        match word {
            "" | "all" => Ok(word == "all" || self.view.json),
            _ => {
                Err(mistake(format!("`{word}` is not understood here"), "write `all`, or nothing"))
            }
        }
    }

    pub(super) fn trace(&mut self, word: &str) -> Done {
        self.show_steps(0, if self.wants_all(word)? { usize::MAX } else { TRACE_STEPS });
        self.reply.notes.extend(self.reply.path.is_empty().then(|| "no step leads here".into()));
        Ok(())
    }

    pub(super) fn tree(&mut self, word: &str) -> Done {
        let is_whole = self.wants_all(word)? || self.simulation.node_count() <= WHOLE_TREE;
        let (rows, here) = (self.simulation.tree().collect::<Vec<_>>(), self.simulation.here().id);
        let is_mark =
            |at: usize| at == 0 || rows.get(at).is_none_or(|row| row.2 || row.0.id == here);
        let mut skipped = 0;
        for (at, &row) in rows.iter().enumerate() {
            if is_whole || (at.saturating_sub(NEAR)..=at + NEAR).any(is_mark) {
                self.reply.tree.push(Branch::new(row, here, std::mem::take(&mut skipped)));
            } else {
                skipped += 1;
            }
        }
        Ok(())
    }
}

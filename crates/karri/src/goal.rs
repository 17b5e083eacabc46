//! Reaching given actions.

use std::sync::Arc;

use karri_goal::{Goals, Subject};
use karri_labels::{Coverage, idle_patterns};
use karri_lts::Budget;
use karri_source::Diagnostic;

use crate::opened::Source;
use crate::stack::on_large_stack;
use crate::{Opened, Outputs, Report};

/// What [`Opened::reach`] looks for.
///
/// Each text is a list with commas. An item is a gate or a whole label, as it is or as a POSIX
/// basic regular expression. It may name a gate that the model hides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Goal {
    /// The actions to reach, in this order, with any steps between.
    pub actions: Vec<String>,
    /// The actions that those steps must not be.
    pub avoided: Vec<String>,
    /// If not, lower-case letters match in upper case too.
    pub is_case_exact: bool,
}

impl Opened {
    /// Looks for a run that reaches some actions, nearest states first. It holds if there is one,
    /// and [`Report::evidence`] has it. It need not be a shortest one.
    ///
    /// ```
    /// use karri::goal::Goal;
    /// use karri::{Budget, Loader, Outcome, Outputs};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("door.lotos");
    /// let text = "specification Door [knock, open, enter] : noexit
    ///             behaviour knock; stop ||| open; enter; stop endspec";
    /// std::fs::write(&path, text).unwrap();
    ///
    /// let door = Loader::default().open(&path).unwrap();
    /// let goal = Goal { actions: vec!["enter, knock".into()], ..Goal::default() };
    /// let report = door.reach(&goal, &Budget::default(), Outputs::default());
    /// assert_eq!(report.outcome, Outcome::Holds);
    /// assert_eq!(report.trace.unwrap().join(" "), "OPEN ENTER KNOCK");
    /// ```
    pub fn reach(&self, goal: &Goal, budget: &Budget, outputs: Outputs) -> Report {
        let mut preface = self.preface.clone();
        let sources = Arc::make_mut(&mut preface.sources);
        let [wanted, avoided] =
            [("--goal", &goal.actions), ("--avoid", &goal.avoided)].map(|(name, lists)| {
                lists.iter().map(|list| sources.add(name, list)).collect::<Vec<_>>()
            });
        outputs.without_graph().around(&self.rules, preface.clone(), |_| {
            let goals = Goals::parse(&preface.sources, &wanted, &avoided, goal.is_case_exact)?;
            match self.instead_of_verdict(budget) {
                Some(report) => Ok(report),
                None => self.pursue(&goals, preface, budget),
            }
        })
    }

    /// What the model was made from, which tells of the gates that it hides.
    pub(crate) fn goal_source(&self) -> karri_goal::Source<'_> {
        let own = self.relabelled.inner();
        match (own, own.program()) {
            (_, Some((program, domains))) => karri_goal::Source::Program(program, domains),
            (Source::Network(product), _) => karri_goal::Source::Network(product.network()),
            (Source::Stored(_), _) => karri_goal::Source::Graph,
            _ => karri_goal::Source::Other,
        }
    }

    fn pursue(
        &self,
        goals: &Goals,
        mut report: Report,
        budget: &Budget,
    ) -> Result<Report, Diagnostic> {
        let (source, relabelling) = (self.goal_source(), self.relabelled.function());
        let subject = Subject { source, plain: self.source(), relabelling, model: self.model() };
        let warnings = &mut report.diagnostics;
        let inquiry = on_large_stack(|| karri_goal::reach(subject, goals, warnings, budget))?;
        let mut report = report.sought(inquiry, self.model().labels());
        let warnings = idle_patterns(&[relabelling], Coverage::Partial, || report.shown_labels());
        report.diagnostics.extend(warnings);
        Ok(report)
    }
}

//! A suite as a graph.

use karri_lts::{Budget, Columns, Graph, Halt, Label, LabelTable};
use karri_source::Diagnostic;

use crate::spelling::{Directed, Marker, Side, TEST};
use crate::{Dialect, Event, NodeId, Suite};

fn index(event: Event) -> usize {
    match event {
        Event::Silence => 0,
        Event::Otherwise => 1,
        Event::Receive(label) => 2 + 3 * label.index(),
        Event::Send { label, races } => 3 + 3 * label.index() + usize::from(races),
    }
}

impl Suite {
    /// The nodes that tests reach, numbered breadth-first. Unless there is just one test, a root
    /// comes before them. The error names a label that the dialect would take for a marker.
    pub fn to_graph(&self, dialect: Dialect, budget: &Budget) -> Result<Graph, Halt> {
        let order = self.reachable(budget)?;
        let has_root = self.tests.len() != 1;
        let mut states = vec![0; self.nodes()];
        (u32::from(has_root)..)
            .zip(&order)
            .for_each(|(state, &node)| states[node as usize] = state);
        let state = |node: NodeId| states[node as usize];
        // Where `i` is an ordinary label, it must stay one.
        let mut names = LabelTable::with_internal(self.names.text(Label::INTERNAL));
        let (mut rows, mut labels) = (Columns::default(), vec![None; 2 + 3 * self.names.count()]);
        if has_root {
            for test in &self.tests {
                // A semicolon could make the name end like a direction.
                let name = test.name.replace(';', ",");
                rows.push(names.intern(&format!("{TEST}{name}")), state(test.start));
            }
            rows.end_row()?;
        }
        for &node in &order {
            budget.poll()?;
            if let Some(verdict) = self.verdict(node) {
                rows.push(names.intern(dialect.spell(Marker::Verdict(verdict))), state(node));
            }
            for edge in self.edges(node) {
                let label = match &mut labels[index(edge.event)] {
                    Some(label) => *label,
                    unknown => *unknown.insert(names.intern(&self.spell(edge.event, dialect)?)),
                };
                rows.push(label, state(edge.target));
            }
            rows.end_row()?;
        }
        Ok(Graph::new(names.into(), 0, rows))
    }

    /// An event as karri's dialect spells it.
    pub fn event_text(&self, event: Event) -> String {
        self.spell(event, Dialect::Karri).expect("that dialect holds every label")
    }

    fn spell(&self, event: Event, dialect: Dialect) -> Result<String, Halt> {
        let (label, side) = match event {
            Event::Send { label, races: true } if dialect == Dialect::Karri => (label, Side::Races),
            Event::Send { label, .. } => (label, Side::Sends),
            Event::Receive(label) => (label, Side::Receives),
            Event::Silence if dialect == Dialect::Tgv => {
                return Ok(Side::Receives.after(dialect.spell(Marker::Silence)));
            }
            Event::Silence => return Ok(dialect.spell(Marker::Silence).into()),
            Event::Otherwise => return Ok(dialect.spell(Marker::Otherwise).into()),
        };
        let text = self.names.text(label);
        let is_confused = match dialect {
            Dialect::Karri => false,
            Dialect::Tgv => side == Side::Receives && dialect.marker(text) == Some(Marker::Silence),
            Dialect::Testor | Dialect::Process => {
                [dialect, Dialect::Testor].iter().any(|it| it.marker(text).is_some())
                    || text.starts_with(TEST)
                    || Directed::read(text).is_some()
            }
        };
        if is_confused {
            let name = dialect.name();
            let message = format!("in a test of {name}, `{text:.200}` would be read as a marker");
            let help = "rename it, or use `karri testgen`, whose tests hold any label";
            return Err(Halt::Fault(Diagnostic::error(message).help(help).into()));
        }
        Ok(if dialect.has_directions() { side.after(text) } else { text.into() })
    }
}

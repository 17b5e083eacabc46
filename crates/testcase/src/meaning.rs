//! What each label of a test's graph stands for.

use karri_lts::{Action, Graph, Label, LabelTable, Model};
use karri_source::Diagnostic;

use crate::spelling::{Directed, Marker, Side, TEST};
use crate::{Dialect, Direction, Directions, Event, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// With the verdict that it gives, if the label has one.
    Event(Event, Option<Verdict>),
    Verdict {
        verdict: Verdict,
        is_provisional: bool,
    },
    Test(String),
    /// The internal action, or a label of no transition.
    Nothing,
}

/// The labels of a graph, as those of a test.
pub(crate) struct Vocabulary {
    pub dialect: Dialect,
    pub names: LabelTable,
    /// Per label of the graph.
    pub meanings: Vec<Meaning>,
}

/// The visible labels that are on some transition.
fn used_labels(graph: &Graph) -> Vec<Label> {
    let mut is_used = vec![false; graph.labels().count()];
    graph.rows().labels.iter().for_each(|label| is_used[label.index()] = true);
    (1..is_used.len()).filter(|&index| is_used[index]).map(Label::from_index).collect()
}

impl Dialect {
    /// The dialect that a graph would have as a test.
    pub fn of_graph(graph: &Graph) -> Self {
        let (table, used) = (graph.labels().table(), used_labels(graph));
        Dialect::of(used.iter().map(|&label| table.text(label)))
    }
}

/// Whether a graph is a test and not a model: it has a verdict between colons, or passes and then
/// does nothing more. A model may have a gate `PASS` or `FAIL` of its own.
pub fn is_test(graph: &Graph) -> bool {
    let dialect = Dialect::of_graph(graph);
    let table = graph.labels().table();
    let passes = |label| {
        let text = table.text(label);
        let in_suffix = || Directed::read(text)?.verdict;
        dialect.marker(text).and_then(Marker::verdict).or_else(in_suffix) == Some(Verdict::Pass)
    };
    let is_quiet = |label| label == Label::INTERNAL || Action::read(table.text(label)).is_exit();
    let passing: Vec<_> = (0..table.count()).map(|it| passes(Label::from_index(it))).collect();
    let mut passes = graph.rows().iter().filter(|step| passing[step.1.index()]).peekable();
    let ends = |state| graph.successors(state).all(|(it, _)| passing[it.index()] || is_quiet(it));
    match dialect {
        Dialect::Karri | Dialect::Testor => true,
        Dialect::Tgv => passes.peek().is_some(),
        Dialect::Process => passes.peek().is_some() && passes.all(|(.., target)| ends(target)),
    }
}

pub(crate) fn no_verdict() -> Diagnostic {
    Diagnostic::error("it never gives a verdict")
        .help("end its branches with `PASS`, `FAIL` or `INCONCLUSIVE`; `karri testgen` makes tests")
}

impl Vocabulary {
    pub fn of(graph: &Graph, given: Option<&Directions>) -> Result<Self, Diagnostic> {
        let dialect = Dialect::of_graph(graph);
        let table = graph.labels().table();
        let mut used = used_labels(graph);
        used.sort_unstable_by_key(|&label| table.text(label));
        // Under its suffix, a label may be spelled like the internal action.
        let is_bare = |word| {
            let is_it =
                |&it: &Label| Directed::read(table.text(it)).is_some_and(|it| it.label == word);
            dialect.has_directions() && used.iter().any(is_it)
        };
        let mut internal = [table.text(Label::INTERNAL), "i", "tau"].into_iter();
        let names = LabelTable::with_internal(internal.find(|&it| !is_bare(it)).unwrap_or("\0"));
        let meanings = vec![Meaning::Nothing; table.count()];
        let (mut vocabulary, default) =
            (Vocabulary { dialect, names, meanings }, Directions::default());
        for &label in &used {
            let meaning = vocabulary.read(table.text(label), given.unwrap_or(&default))?;
            vocabulary.meanings[label.index()] = meaning;
        }
        let judges =
            |it: &Meaning| matches!(it, Meaning::Verdict { .. } | Meaning::Event(_, Some(_)));
        if !vocabulary.meanings.iter().any(judges) {
            return Err(no_verdict());
        }
        vocabulary.check_directions(given.is_some())?;
        if let Some(directions) = given.filter(|_| dialect.has_directions()) {
            vocabulary.check_agreement(directions)?;
        }
        Ok(vocabulary)
    }

    fn read(&mut self, text: &str, directions: &Directions) -> Result<Meaning, Diagnostic> {
        let dialect = self.dialect;
        let directed = Directed::read(text).filter(|_| dialect.has_directions());
        let Directed { label, side, verdict } = match (directed, dialect.marker(text)) {
            (Some(directed), _) => directed,
            (_, Some(Marker::Silence)) => return Ok(Meaning::Event(Event::Silence, None)),
            (_, Some(Marker::Otherwise)) => return Ok(Meaning::Event(Event::Otherwise, None)),
            (_, Some(marker @ (Marker::Verdict(verdict) | Marker::Provisional(verdict)))) => {
                let is_provisional = marker == Marker::Provisional(verdict);
                return Ok(Meaning::Verdict { verdict, is_provisional });
            }
            _ if text.starts_with(TEST) => return Ok(Meaning::Test(text[TEST.len()..].into())),
            _ => {
                let is_sent = directions.of(text)? == Direction::Input;
                let side = if is_sent { Side::Sends } else { Side::Receives };
                Directed { label: text, side, verdict: None }
            }
        };
        let label = if dialect == Dialect::Tgv { label.trim_end() } else { label };
        let is_silence = dialect == Dialect::Tgv && dialect.marker(label) == Some(Marker::Silence);
        let event = match side {
            Side::Receives if is_silence => Event::Silence,
            Side::Receives => Event::Receive(self.names.intern(label)),
            Side::Sends | Side::Races => {
                // Other tools do not say where a send is safe.
                let races = side == Side::Races || dialect != Dialect::Karri;
                Event::Send { label: self.names.intern(label), races }
            }
        };
        Ok(Meaning::Event(event, verdict))
    }

    /// Each label of the model, and whether it is sent.
    fn sides(&self) -> impl Iterator<Item = (Label, bool)> {
        self.meanings.iter().filter_map(|meaning| match *meaning {
            Meaning::Event(Event::Send { label, .. }, _) => Some((label, true)),
            Meaning::Event(Event::Receive(label), _) => Some((label, false)),
            _ => None,
        })
    }

    /// The first label, alphabetically, so that messages do not depend on threads.
    fn first(&self, labels: impl Iterator<Item = Label>) -> Option<&str> {
        labels.map(|label| self.names.text(label)).min()
    }

    /// Directions must come from somewhere, and no label may have both.
    fn check_directions(&self, are_given: bool) -> Result<(), Diagnostic> {
        if self.dialect.has_directions() {
            let mut is_sent = vec![false; self.names.count()];
            self.sides().for_each(|(label, sent)| is_sent[label.index()] |= sent);
            let both = self.sides().filter(|&(label, sent)| !sent && is_sent[label.index()]);
            return self.first(both.map(|it| it.0)).map_or(Ok(()), |label| {
                let error = Diagnostic::error(format!("it both sends and receives `{label:.200}`"));
                Err(error.help("a label is an input or an output; rename one of the two"))
            });
        }
        let text = |label| self.names.text(label);
        let labels = || self.sides().map(|it| it.0).filter(|&it| !Action::read(text(it)).is_exit());
        let is_mixed = labels().any(|label| Directed::read(text(label)).is_some());
        let Some(label) = self.first(labels().filter(|&it| Directed::read(text(it)).is_none()))
        else {
            return Ok(());
        };
        let help = match is_mixed {
            _ if are_given => return Ok(()),
            true => "end it in `; OUTPUT` if the tester sends it, or `; INPUT`, as other labels do",
            false if self.sides().any(|(_, sent)| sent) => return Ok(()),
            false => "name the implementation's inputs with `--io FILE` or `--input PATTERN`",
        };
        let message = format!("nothing says whether `{label:.200}` is sent or received");
        Err(Diagnostic::error(message).help(help))
    }

    fn check_agreement(&self, directions: &Directions) -> Result<(), Diagnostic> {
        let mut sides: Vec<_> = self.sides().map(|it| (self.names.text(it.0), it.1)).collect();
        sides.sort_unstable();
        for (label, is_sent) in sides {
            if is_sent != (directions.of(label)? == Direction::Input) {
                let (does, kind) =
                    if is_sent { ("sends", "output") } else { ("receives", "input") };
                let message = format!(
                    "it {does} `{label:.200}`, which the given directions make an {kind} of the \
                     implementation"
                );
                let help = "correct `--io` or `--input`; this test needs neither";
                return Err(Diagnostic::error(message).help(help));
            }
        }
        Ok(())
    }
}
